"""The report of alteration mapping: the map, its areas, and the evidence for each choice."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ....core.bands.band import Band, listing
from ....core.methods.alteration.calibration import RAW
from ....core.methods.alteration.crosta import Candidate, Selection
from ....core.methods.pca import STANDARDIZED
from ....jobs.alteration.alteration_map import AlterationMap
from ....jobs.alteration.presets import CUSTOM
from ....jobs.alteration.target_scores import TargetScores, disagreements
from ....raster.geometry.pixel_area import pixel_area
from ...wording import fixed, joined, percent, significant
from ..figures import alteration as figures
from ..page import Facts, Item, Page, Section, Table, Text
from ..provenance import provenance_section, subtitle
from ..tables import MOST_COLUMNS, band_table

CAUTION = (
    "An anomaly is a lead, not a mineral identification. Every scene has its highest scores, "
    "altered or not, and dry plants, salt, pale rock, red soil, roofs and cloud can all produce "
    "them. Check them against geology, spectra or the field."
)
_LISTED_PATCHES = 10


def alteration_page(result: AlterationMap) -> Page:
    targets = joined([scored.target for scored in result.findings])
    standardized = result.findings[0].selection.pca.method == STANDARDIZED
    facts = [
        ("Method", f"PCA of the {'correlation' if standardized else 'covariance'} matrix"),
        ("Values taken as", _values(result)),
    ]
    if result.findings[0].target != CUSTOM:
        facts.append(("Library", "USGS Spectral Library Version 7, U.S. Geological Survey"))
    sections = [
        _summary(result),
        *_anomalies(result),
        *(_evidence(result, scored) for scored in result.findings),
        provenance_section(result.model.history, result.ground.moments.count, facts),
    ]
    return Page(f"Crosta mapping: {targets}", subtitle(result.model.history), sections)


def _summary(result: AlterationMap) -> Section:
    ground = result.ground
    items: list[Item] = [Text(_choice(scored), "lead") for scored in result.findings]
    items += [
        Text(warning, "warning")
        for warning in (*ground.warnings, *disagreements(ground, result.findings))
    ]
    items += [Text(" ".join(ground.notes))] if ground.notes else []
    return Section("Summary", [*items, figures.overview(result), Text(CAUTION, "warning")])


def _choice(scored: TargetScores) -> str:
    selection, chosen = scored.selection, scored.selection.chosen
    reflects, absorbs = _sides(selection)
    return (
        f"{scored.target.capitalize()} is PC{chosen.index + 1}{', negated' * chosen.negated}"
        f"{' (set by COMPONENT)' * (chosen != selection.by_rule)}: its weights are "
        f"{fixed(chosen.reflecting, 2)} on {reflects} and {fixed(chosen.absorbing, 2)} on {absorbs}"
        f"{' before negation' * chosen.negated}."
    )


def _anomalies(result: AlterationMap) -> list[Section]:
    if not result.class_counts:
        return []
    area = pixel_area(result.grid)
    hectares = area and area / 1e4
    rows = [
        [f"{value}: {name}", f"{count:,}", *([f"{count * hectares:,.1f}"] if hectares else [])]
        for value, ((name, _), count) in enumerate(zip(result.classes, result.class_counts), 1)
    ]
    definition = (
        f"The {result.findings[0].score} score in standard deviations (SD) above the mean of bare "
        "ground. A normal distribution has 6.7 % above 1.5 SD, 2.3 % above 2 and 0.13 % above 3."
    )
    header = ["Class", "Pixels", *(["Hectares"] if hectares else [])]
    if result.classified_count:
        header.append("Of bare ground")
        for row, count in zip(rows, result.class_counts):
            row.append(percent(100 * count / result.classified_count) if count else "none")
    items: list[Item] = [Table("Areas", definition, header, rows)]
    if result.patches:
        rows = [
            [
                f"{rank}: {result.classes[int(patch.peak[1]) - 1][0]}",
                f"{patch.pixel_count:,}",
                f"{float(patch.sums[0]):,.0f}",
                fixed(float(patch.peak[0]), 1),
            ]
            + [f"{coordinate:.8g}" for coordinate in patch.peak_at]
            for rank, patch in enumerate(result.patches[:_LISTED_PATCHES], 1)
        ]
        header = ["Rank and class", "Pixels", "Strength", "Peak (SD)", "Peak x", "Peak y"]
        items.append(Table("The strongest patches", "Strength is the summed score.", header, rows))
    return [Section("Anomalies", items)]


def _evidence(result: AlterationMap, scored: TargetScores) -> Section:
    selection = scored.selection
    reflects, absorbs = _sides(selection)
    textbook, guided = result.previewed(np.array([scored.textbook, scored.guided]))
    ratio = figures.band_ratio(result, scored)
    with_ratio, with_guided = (_correlation(result, textbook, other) for other in (ratio, guided))
    facts = [
        ("Chosen", _described(selection.chosen)),
        ("Runner-up", _described(selection.runner_up)),
        (f"Agreement with the ratio {reflects} / {absorbs}", _r(with_ratio)),
        ("Agreement with the guided score", _r(with_guided)),
    ]
    items: list[Item] = [_eigenvectors(selection), Facts(facts)]
    if not selection.chosen.clear:
        doubt = "The chosen component lacks clear opposite weights on the diagnostic bands."
        items.append(Text(doubt, "warning"))
    passbands = result.ground.passbands
    weights = scored.guided * result.ground.passband_moments.deviation
    guide = band_table(
        "Weights of the guided score",
        "The change in the score for one standard deviation of each band.",
        [replace(band, name=_name(band)) for band in passbands.bands],
        ["Weight"],
        weights[None],
    )
    items += [figures.candidates(result, scored), replace(guide, folded=True, marked=())]
    return Section(f"Evidence for {scored.target}", items)


def _eigenvectors(selection: Selection) -> Table:
    """Components down and bands across, with signs as they were before any negation."""
    pca, pattern, chosen = selection.pca, selection.pattern, selection.chosen.index
    roles = dict.fromkeys(pattern.reflects, " (R)") | dict.fromkeys(pattern.absorbs, " (A)")
    shown = sorted({*range(min(pca.component_count, MOST_COLUMNS)), chosen})
    rows = [
        [
            pca.labels[index] + " (chosen)" * (index == chosen),
            *map(fixed, pca.eigenvectors[index]),
            significant(pca.eigenvalues[index]),
            fixed(pca.percent[index], 2),
        ]
        for index in shown
    ]
    names = [_name(band) + roles.get(index, "") for index, band in enumerate(pca.bands)]
    return Table(
        "Eigenvectors",
        "The rule takes the component whose weights on the reflecting (R) and absorbing (A) bands "
        "have opposite signs and differ most. Signs are shown before negation.",
        ["Component", *names, "Eigenvalue", "Variance (%)"],
        rows,
        marked={(shown.index(chosen), band + 1) for band in roles},
    )


def _sides(selection: Selection) -> list[str]:
    return [
        listing([_name(selection.pca.bands[index]) for index in side], 3)
        for side in (selection.pattern.reflects, selection.pattern.absorbs)
    ]


def _name(band: Band) -> str:
    """The sensor's name for it: the sixth layer of a TM stack is B7, as papers print it."""
    return band.code if band.code and band.name.lower().startswith(("band", "layer")) else band.name


def _described(candidate: Candidate | None) -> str:
    if candidate is None:
        return "None: no other component has opposite signs"
    return f"{candidate.label}, whose weights differ by {fixed(candidate.contrast, 2)}"


def _correlation(result: AlterationMap, first: np.ndarray, second: np.ndarray) -> float:
    """Over the preview's bare ground."""
    use = result.ground.bare_in_preview & np.isfinite(second)
    if use.sum() < 3 or not (np.ptp(first[use]) and np.ptp(second[use])):
        return np.nan
    return float(np.corrcoef(first[use], second[use])[0, 1])


def _r(correlation: float) -> str:
    return "too few pixels" if np.isnan(correlation) else f"r = {fixed(correlation, 2)}"


def _values(result: AlterationMap) -> str:
    if result.ground.calibration.kind != RAW:
        return result.ground.calibration.kind.capitalize()
    return "Uncalibrated. The guided score estimates each band's zero and gain from the scene."
