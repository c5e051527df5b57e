"""The reports of pca:anomaly and pca:detect."""

from __future__ import annotations

import numpy as np

from ....core.bands.band import listing
from ....core.methods.detection import matching
from ....core.model.linear import Model
from ....core.tables.numbers import is_number
from ....jobs.detection.anomaly import LOCAL, RX, AnomalyResult
from ....jobs.detection.detect import Detection
from ...detection import why_odd
from ...wording import fixed, joined, percent, significant
from ..figures.detection import MOST_PANELS, anomaly_map, best_map, found_spectra, place_spectra
from ..page import Item, Page, Section, Table, Text
from ..provenance import bands_used, provenance_section, subtitle

_MOST_ROWS, _MOST_DRAWN = 100, 24
_METHODS = {
    LOCAL: "Each pixel is compared with the most similar pixels 3, 6 and 12 pixels away. Roads and "
    "shores find their like there, and compact objects do not.",
    RX: "RX: the squared Mahalanobis distance of each pixel from the scene's mean.",
    matching.ADAPTIVE: "The cosine between pixel and reference, after playing down what the scene "
    "has much of. 1 is the same shape; ordinary ground is near 0.",
    matching.FEATURES: "The correlation between the absorptions of pixel and reference. 1 is the "
    "same shape, however shallow.",
    matching.ACE: "The adaptive coherence estimator, from 0 to 1.",
    matching.MATCHED_FILTER: "0 is the scene's mean and 1 is the reference.",
    matching.ANGLE: "The cosine of the spectral angle. 1 is the same shape.",
}


def anomaly_page(result: AnomalyResult) -> Page:
    model, places = result.model, result.places
    items: list[Item] = [anomaly_map(result)]
    sections = [Section("Where", items)]
    if places:
        first, scores = places[0], result.raster.preview.values[0]
        usual = np.median(scores[np.isfinite(scores)]) if np.isfinite(scores).any() else np.nan
        why = why_odd(first, model.bands)
        lead = (
            f"The most unusual place is at column {first.column}, row {first.row}. It scores "
            f"{significant(first.score, 3)}, where a usual pixel scores {significant(usual, 3)}."
        )
        items.insert(0, Text(lead + f" What is odd: {why}." * bool(why), "lead"))
        caution = Text(
            "Every scene has top places, so look for scores that stand clear of the rest. Clouds, "
            "glint and faulty pixels are unusual too.",
            "note",
        )
        sections.append(Section("Why", [place_spectra(result), _places(result), caution]))
    facts = [("Method", _METHODS[result.method])]
    return _page("Anomalies", model, sections, facts)


def detection_page(result: Detection) -> Page:
    found, model = result.found, result.model
    names = [f"label {name}" if is_number(name) else name for name in result.references.names]
    rows = [int(row) for row in np.lexsort((-found.top_scores, -found.counts))]
    present = [row for row in rows if found.counts[row]]
    shares = [
        f"{names[row]} on {percent(100 * found.counts[row] / model.moments.count)}"
        for row in present[:3]
    ]
    unmatched = 100 - 100 * found.counts.sum() / model.moments.count
    lead = "No pixel matches any reference."
    if present:
        lead = f"The best match is {joined(shares)} of the pixels."
        lead += f" {len(present) - 3} more materials were found." * (len(present) > 4)
        lead += " One more material was found." * (len(present) == 4)
        lead += f" Nothing matches on {percent(unmatched)}." * bool(unmatched > 0)
    drawn = [row for row in rows if np.isfinite(found.top_scores[row])][:_MOST_DRAWN]
    spectra: list[Item] = [
        found_spectra(result, drawn[start : start + MOST_PANELS], f"found-spectra-{number}")
        for number, start in enumerate(range(0, len(drawn), MOST_PANELS), 1)
    ]
    caution = Text(
        "A match is the likest of the references that you gave. A similar material that is not "
        "among them takes the same name.",
        "note",
    )
    where: list[Item] = [
        Text(lead, "lead"),
        best_map(result, rows),
        _materials(result, rows),
        caution,
    ]
    facts = [("References", f"{len(names)}, from {result.references.source}")]
    for matcher in result.matchers:
        nm = [model.bands[index].wavelength_nm or np.nan for index in matcher.bands]
        span = f" from {min(nm):.0f} to {max(nm):.0f} nm" * bool(np.isfinite(nm).all())
        which = listing([names[row] for row in matcher.rows], 3)
        how = f"For {which}, on {len(nm)} bands{span}. {_METHODS[matcher.method]}"
        facts.append((f"Method: {matcher.method}", how))
    sections = [Section("What was found", where), Section("How well it fits", spectra)]
    return _page("Detected materials", model, sections, facts)


def _page(title: str, model: Model, sections: list[Section], facts: list[tuple[str, str]]) -> Page:
    facts = [("Bands", bands_used(model.bands)), *facts]
    done = provenance_section(model.history, model.moments.count, facts)
    return Page(title, subtitle(model.history), [*sections, done])


def _places(result: AnomalyResult) -> Table:
    bands = result.model.bands
    rows = [
        [str(rank), significant(its.score, 3), str(its.column), str(its.row), why_odd(its, bands)]
        for rank, its in enumerate(result.places[:_MOST_ROWS], 1)
    ]
    return Table(
        "Top places",
        "High and low are against the pixels that it was compared with. A peak or a dip is against "
        "its own other bands. Columns and rows count from 0.",
        ["Place", "Score", "Column", "Row", "What is odd"],
        rows,
        prose=True,
    )


def _materials(result: Detection, rows: list[int]) -> Table:
    found, cells = result.found, []
    if len(rows) > _MOST_ROWS:  # of a large library, only what was found
        rows = [row for row in rows[:_MOST_ROWS] if found.counts[row]] or rows[:_MOST_DRAWN]
    for row in rows:
        matcher, count = result.matcher_of(row), found.counts[row]
        cells.append(
            [
                f"{row + 1}: {result.references.names[row]}",
                matcher.method if matcher else "not scored",
                fixed(result.threshold_of(row)),
                f"{count:,}",
                fixed(100 * count / result.model.moments.count, 2),
                fixed(found.top_scores[row]),
                "{}, {}".format(*found.top_places[row]) if matcher else "",
            ]
        )
    return Table(
        "Materials" if len(rows) == len(found.counts) else f"{len(rows)} of the materials",
        "The number is the value in the map of the best match, and the band of the scores. A match "
        "needs at least the threshold. Columns and rows count from 0.",
        [
            "Reference",
            "Method",
            "Threshold",
            "Pixels",
            "Share (%)",
            "Highest score",
            "At column, row",
        ],
        cells,
    )
