"""The report of change between two dates."""

from __future__ import annotations

import numpy as np

from .....core.methods.change.components import IR_MAD, SELECTIVE, STACKED
from .....core.methods.change.magnitude import noise_threshold
from .....jobs.change.result import ChangeResult
from ....change_kinds import described
from ....wording import MANY_BANDS, fixed, percent, significant
from ...figures import change as figures
from ...figures import change_maps
from ...page import Facts, Item, Page, Section, Table, Text
from ...provenance import provenance_section, subtitle
from ..accuracy import accuracy_section, accuracy_sentence, share
from .components import components_section

_METHODS = {
    IR_MAD: "Differences of the canonical variates of the two dates, fitted to unchanged ground.",
    SELECTIVE: "Per band, the second component of its two dates, standardized over unchanged "
    "ground.",
    STACKED: "Standardized PCA of both dates' bands over all pixels. The magnitude repeats it over "
    "unchanged ground, and takes the half of the components that shows change.",
}


def change_page(result: ChangeResult) -> Page:
    model, details = result.model, result.details
    facts = [
        ("Method", f"{model.method}. {_METHODS[model.method]}"),
        ("Unchanged ground", f"Found in {details.iterations} rounds of reweighting"),
        ("Smoothing", "3 × 3 pixels, of the magnitude" if details.smoothed else "None"),
    ]
    sections = [_summary(result)]
    if result.kinds:
        sections.append(
            Section("Kinds of change", [_kinds(result), change_maps.kind_spectra(result)])
        )
    if result.assessment:
        text = (
            f"The labels of {result.assessment.name} score the map. They had no part in making it."
        )
        sections.append(accuracy_section(result.assessment, text))
    dates: list[Item] = [
        change_maps.both_dates(result),
        Text(result.shift.sentence),
        _radiometry(result),
    ]
    sections += [
        Section("The two dates", dates),
        Section("Threshold", [Text(_threshold_sentence(result)), figures.magnitude(result)]),
        components_section(result),
        provenance_section(model.history, model.moments.count, facts),
    ]
    return Page(f"Change detection by {model.method}", subtitle(model.history), sections)


def _summary(result: ChangeResult) -> Section:
    tally, area, least = result.tally, result.area, result.details.min_patch

    def amount(pixels: float, size: float) -> str:
        known = result.changed_km2 is not None
        return f"{pixels:,} pixels" + f", {significant(size)} km²" * known

    lead = f"Change was found in {percent(area.percent)} of the ground compared."
    lead = lead if tally.changed else "No change was found."
    if result.assessment:
        lead += f" {accuracy_sentence(result.assessment)}"
    facts = [
        ("Changed", amount(tally.changed, area.changed)),
        ("Compared", amount(tally.valid, area.valid)),
    ]
    if least > 1:
        removed = amount(tally.above - tally.changed, area.above - area.changed)
        facts.append(("Removed", f"{removed}, in patches of fewer than {least} pixels"))
    warnings = [Text(warning, "warning") for warning in result.warnings]
    items: list[Item] = [Text(lead, "lead"), Facts(facts), *warnings]
    return Section("Summary", [*items, change_maps.change_map(result)])


def _kinds(result: ChangeResult) -> Table:
    rows = [
        [
            its.label,
            significant(its.kind.area, 3),
            fixed(100 * its.kind.area / result.area.changed, 1),
            fixed(its.kind.magnitude, 1),
            its.sentence,
        ]
        for its in described(result)
    ]
    definition = (
        "Changed pixels are grouped by the direction in which their spectra moved. The causes "
        "named are usual ones for such a move: check them in the imagery."
    )
    header = ["Kind", f"Area ({result.area_unit})", "Share (%)", "Magnitude", "How it changed"]
    return Table("Kinds", definition, header, rows, prose=True)


def _radiometry(result: ChangeResult) -> Table:
    covariance, details = result.fit.by_band.covariance, result.details
    before, after = np.split(np.sqrt(np.diag(covariance)), 2)
    correlations = np.diag(covariance, len(before)) / (before * after)
    rows = [
        [band.name, significant(gain), significant(offset), fixed(correlation, 2)]
        for band, gain, offset, correlation in zip(
            result.pairs, details.gains, details.offsets, correlations
        )
    ]
    definition = (
        "Over unchanged ground, the later date times the gain, plus the offset, agrees with the "
        "earlier one. This is what NORMALIZED holds. A low correlation makes a band's gain unsure."
    )
    header = ["Band", "Gain", "Offset", "Correlation"]
    return Table("Radiometry", definition, header, rows, folded=len(rows) >= MANY_BANDS)


def _threshold_sentence(result: ChangeResult) -> str:
    decision = result.decision
    start = f"Change is a magnitude above {decision.value:g}"
    otherwise = f"The automatic threshold is {decision.automatic:g}."
    if decision.given:
        return f"{start}, which was set by THRESHOLD. {otherwise}"
    if decision.samples is not None:
        false, missed = (share(its, 1) for its in decision.sample_errors)
        return (
            f"{start}, which was set by SAMPLES: {false} of their pixels of no change lie above "
            f"it, and {missed} of their pixels of change lie below. {otherwise}"
        )
    if decision.value > noise_threshold(result.fit.freedom, result.details.smoothed):
        return f"{start}. Unchanged ground seldom has a higher magnitude than that."
    return f"{start}, the lowest value that noise rarely passes."
