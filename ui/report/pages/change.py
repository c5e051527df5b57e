"""The report of change between two dates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....core.bands.band import Band
from ....core.methods.change.components import IR_MAD, SELECTIVE, STACKED
from ....core.methods.change.magnitude import CERTAIN, noise_threshold
from ....core.methods.change.no_change import difference_correlations
from ....core.statistics.pixels import Pixels
from ....jobs.change.change import ChangeResult
from ...wording import fixed, group_name, joined, percent, same_sign_groups, significant
from .. import tables
from ..figures import change as change_figures
from ..page import Facts, Item, Page, Section, Table, Text
from ..provenance import provenance_section, subtitle

_MOST_SHOWN = 4
_MOST_NAMED = 3
_DRIVING_SHARE = 0.7  # of the strongest correlation
_WEAKEST_CORRELATION = 0.2
_METHODS = {
    IR_MAD: "Differences of the canonical variates of the two dates, fitted to unchanged ground. "
    "The magnitude is the smaller of their chi distance and that of the band differences.",
    SELECTIVE: "Per band, the second component of its two dates, standardized over unchanged "
    "ground. The magnitude is their Mahalanobis distance.",
    STACKED: "Standardized PCA of both dates' bands over all pixels. The magnitude repeats it over "
    "unchanged ground: the smaller of the chi distances of its change half and of the band "
    "differences.",
}


def change_page(result: ChangeResult) -> Page:
    model = result.model
    before = model.bands[: len(model.bands) // 2]
    pairs = [replace(band, name=band.code or band.name, date=None) for band in before]
    facts = [
        ("Method", f"{model.method}. {_METHODS[model.method]}"),
        ("Unchanged ground", f"Found in {model.details['iterations']} rounds of reweighting"),
        ("Smoothing", "3 × 3 pixels, of the magnitude" if model.details["smoothed"] else "None"),
    ]
    sections = [
        _summary(result, pairs),
        Section("Threshold", [Text(_threshold_sentence(result)), change_figures.magnitude(result)]),
        _components(result, pairs),
        provenance_section(model.history, model.moments.count, facts),
    ]
    return Page(f"Change detection by {model.method}", subtitle(model.history), sections)


def driver_sentence(label: str, pairs: Sequence[Band], driving: np.ndarray) -> str:
    """Such as "MAD5 is high where red (B3) rose and near infrared (B4) fell"."""
    strongest = np.abs(driving).max()
    if strongest < _WEAKEST_CORRELATION:
        return f"{label} follows no band's change closely: it is mostly noise."
    signs = np.sign(driving) * (np.abs(driving) >= _DRIVING_SHARE * strongest)
    groups = same_sign_groups(pairs, signs)
    groups.sort(key=lambda group: -np.abs(driving[group]).sum())
    clauses = []
    for sign, verb in ((1, "rose"), (-1, "fell")):
        names = [group_name(pairs, group) for group in groups if signs[group[0]] == sign]
        if len(names) > _MOST_NAMED:
            clauses.append(f"many bands {verb}, most clearly {joined(names[:2])}")
        elif names:
            clauses.append(f"{joined(names)} {verb}")
    return f"{label} is high where {', and where '.join(clauses)}."


def _summary(result: ChangeResult, pairs: Sequence[Band]) -> Section:
    tally, least = result.tally, result.model.details["min_patch"]

    def amount(pixels: int) -> str:
        area = result.pixel_area and significant(pixels * result.pixel_area / 1e6)
        return f"{pixels:,} pixels" + (f", {area} km²" if area else "")

    lead = f"Change was found in {percent(tally.percent)} of the ground compared."
    facts = [("Changed", amount(tally.changed)), ("Compared", amount(tally.valid))]
    if least > 1:
        removed = amount(tally.above - tally.changed)
        facts.append(("Removed", f"{removed}, in patches of fewer than {least} pixels"))
    items: list[Item] = [Text(lead if tally.changed else "No change was found.", "lead")]
    items += [Facts(facts), *(Text(warning, "warning") for warning in result.warnings)]
    return Section("Summary", [*items, change_figures.side_by_side(result, pairs)])


def _threshold_sentence(result: ChangeResult) -> str:
    automatic = result.automatic_threshold
    noise = noise_threshold(result.fit.freedom, result.model.details["smoothed"])
    if result.threshold != automatic:
        why = f"which was set by THRESHOLD; the automatic threshold is {automatic:g}"
    elif automatic > noise:
        why = f"Otsu's split of the magnitudes below {CERTAIN:g}; noise rarely passes {noise:g}"
    else:
        why = "the lowest value that noise rarely passes; Otsu's split would be no higher"
    return f"Change is a magnitude above {result.threshold:g}, {why}."


def _components(result: ChangeResult, pairs: Sequence[Band]) -> Section:
    model, ranked = result.model, result.fit.ranked
    driving = difference_correlations(model.weights, model.moments, model.scale)
    shown = ranked[:_MOST_SHOWN]
    scores = Pixels.of(result.preview.values).project(model.forward(shown))
    images = scores.reshape(-1, *result.preview.image.shape[1:])
    note = (
        "In the pictures red is high, blue is low and white is zero. Weights are on standardized "
        "bands. A band's rise is after less before, measured against the rest of the scene."
    )
    items: list[Item] = [_ranking(result), Text(note, "note")]
    for index, image in zip(shown, images):
        label, weights = model.labels[index], model.eigenvectors[index]
        items.append(Text(driver_sentence(label, pairs, driving[index]), "caption"))
        items.append(change_figures.component(label, pairs, image, weights, driving[index]))
    labels = [model.labels[index] for index in ranked]
    definition = "The correlation of each change component with each band's rise."
    items += [
        tables.band_table("Driving bands", definition, pairs, labels, driving[ranked], 2),
        tables.band_table(
            "Weights", tables.WEIGHTS, model.bands, labels, model.eigenvectors[ranked]
        ),
    ]
    return Section("Change components", items)


def _ranking(result: ChangeResult) -> Table:
    model, ranked = result.model, result.fit.ranked
    if model.method == STACKED:
        index = model.details["change_index"]
        order = np.argsort(np.negative(index), kind="stable").tolist()
        definition = (
            "The change index is 0 for equal weights on both dates and 1 for opposite ones."
        )
        columns = {"Change index": index, "Variance (%)": model.percent}
    else:
        order = ranked
        definition = (
            "Excess is the variance over all pixels divided by that over unchanged ground. The "
            "correlation is between the dates, over unchanged ground."
        )
        excess = model.score_variance / model.eigenvalues
        # The variance of a difference of two standardized variables gives their correlation.
        correlation = 1 - model.eigenvalues / (2 if model.method == IR_MAD else 1)
        columns = {"Excess": excess, "Correlation": correlation}
    rows = [
        [
            model.labels[i],
            "change" if i in ranked else "stable",
            *(fixed(values[i], 2) for values in columns.values()),
        ]
        for i in order
    ]
    header = ["Component", "Shows", *columns]
    return Table("Ranking", definition, header, rows, folded=len(rows) > 2 * tables.MOST_COLUMNS)
