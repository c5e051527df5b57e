"""The report of alteration mapping: what was found, the map, the leads and the evidence."""

from __future__ import annotations

from .....core.methods.alteration.calibration import RAW
from .....core.methods.pca import STANDARDIZED
from .....jobs.alteration.alteration_map import AlterationMap
from .....jobs.alteration.custom_target import CUSTOM
from .....jobs.alteration.leads import AGREEING_SD, Lead
from .....jobs.alteration.target_scores import TargetScores
from ....wording import fixed, joined, percent
from ...figures.alteration import spectra
from ...figures.alteration_maps import MAPPED_RANKS, composite_map, lead_map
from ...page import Item, Page, Section, Table, Text
from ...provenance import provenance_section, subtitle
from .evidence import evidence_section, sides

CAUTION = (
    "An anomaly is a lead, not a mineral identification. Clay soils, dry plants, red beds, roofs "
    "and thin cloud can absorb in the same bands. Check each lead against geology, spectra or the "
    "field."
)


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
        *(section for scored in result.findings for section in _leads(result, scored)),
        *_areas(result),
        *([Section("Composite", [composite_map(result)])] if len(result.findings) > 1 else []),
        *(evidence_section(result, scored) for scored in result.findings),
        provenance_section(result.model.history, result.ground.moments.count, facts),
    ]
    return Page(f"Crosta mapping: {targets}", subtitle(result.model.history), sections)


def _summary(result: AlterationMap) -> Section:
    ground = result.ground
    doubts = [doubt for scored in result.findings for doubt in scored.doubts()]
    items: list[Item] = [Text(verdict, "lead") for verdict in result.verdicts()]
    items += [Text(warning, "warning") for warning in (*ground.warnings, *doubts)]
    return Section("Summary", [*items, lead_map(result), Text(CAUTION, "warning")])


def _leads(result: AlterationMap, scored: TargetScores) -> list[Section]:
    leads = [lead for lead in result.leads if lead.target == scored.target][:MAPPED_RANKS]
    if not leads:
        return []
    definition = (
        "Scores are means in standard deviations (SD) above bare ground. The ratio is "
        f"{' / '.join(sides(scored.selection))}. Agreeing counts how many of the two scores and "
        f"the ratio reach {AGREEING_SD:g} SD. Depth is how much deeper the absorption is than "
        "that of ordinary ground. The position is that of the strongest pixel."
    )
    header = [
        "Lead",
        "Pixels" if leads[0].hectares is None else "Hectares",
        *("Strength", "Guided", "Textbook", "Ratio", "Agreeing", "Depth (%)"),
        *(("x", "y") if leads[0].longitude is None else ("Longitude", "Latitude")),
    ]
    table = Table("The strongest leads", definition, header, list(map(_row, leads)))
    return [Section(f"Leads for {scored.target}", [table, spectra(result, scored, leads)])]


def _row(lead: Lead) -> list[str]:
    on_earth = lead.longitude is not None and lead.latitude is not None
    place = (lead.longitude or 0, lead.latitude or 0) if on_earth else lead.peak_at
    return [
        lead.name,
        f"{lead.pixel_count:,}" if lead.hectares is None else _hectares(lead.hectares),
        *(fixed(score, 1) for score in (lead.strength, lead.guided_sd, lead.textbook_sd)),
        fixed(lead.ratio, 2),
        f"{lead.agreeing} of 3",
        fixed(lead.depth_percent, 1),
        *(f"{coordinate:.{5 if on_earth else 1}f}" for coordinate in place),
    ]


def _hectares(value: float) -> str:
    return f"{value:,.1f}" if value >= 1 or not value else f"{value:.2g}"


def _areas(result: AlterationMap) -> list[Section]:
    if not any(result.class_counts):
        return []
    detector, rows = result.findings[0].detector, []
    for index, ((name, _), count) in enumerate(zip(result.classes, result.class_counts)):
        hectares = [_hectares(its) for its in result.class_hectares[index : index + 1]]
        share = percent(100 * count / result.ground.bare_count) if count else "none"
        rows.append([f"{index + 1}: {name}", f"{count:,}", *hectares, share])
    definition = (
        f"The {result.findings[0].score} score in standard deviations (SD) above the mean of bare "
        "ground"
    ) + (
        f", where the absorption is at least {detector.min_depth:g} % deeper than ordinary."
        if detector.min_depth
        else ". Every scene has such scores, altered or not."
    )
    header = ["Class", "Pixels", *["Hectares"] * bool(result.class_hectares), "Of bare ground"]
    return [Section("Anomalies", [Table("Areas", definition, header, rows)])]


def _values(result: AlterationMap) -> str:
    if result.ground.calibration.kind != RAW:
        return result.ground.calibration.kind.capitalize()
    return (
        "Uncalibrated. Each band's zero is estimated, and the scene's ground is taken as typical."
    )
