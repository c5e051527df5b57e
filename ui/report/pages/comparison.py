"""The report of an eigenvector table from other software, and of a comparison with a reference."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ....core.bands.band import listing
from ....core.colours import BLUE, ORANGE
from ....core.model.comparison import ALIKE_DEGREES, Comparison
from ....core.model.contributions import contribution_percent
from ....core.tables.eigen_table import EigenTable
from ...sentences import pattern_sentence
from ...wording import fixed, significant
from .. import tables
from ..figures import components as component_figures
from ..figures.canvas import short
from ..figures.spectra import BandAxis
from ..page import Facts, Item, Page, Picture, Section, Table, Text
from ..provenance import bands_used, made_by

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SHOWN = 8
_MOST_SKEW = 0.2


def table_page(table: EigenTable, extra: Sequence[Section] = ()) -> Page:
    vectors, labels = table.eigenvectors, table.labels
    sentences = [
        pattern_sentence(label, table.bands, vector)
        for label, vector in zip(labels[:_MOST_SHOWN], vectors)
    ]
    lead = f"{len(labels)} components of {len(table.bands)} bands. {table.orientation}"
    summary: list[Item] = [Text(lead, "lead")]
    if table.skew > _MOST_SKEW:
        warning = (
            "These vectors are not at right angles, as eigenvectors are. The table may be a "
            "covariance or correlation matrix, have a misprint, or be read the wrong way round."
        )
        summary.append(Text(warning, "warning"))
    components: list[Item] = []
    for label, vector, sentence in zip(labels, vectors, sentences):
        figure = component_figures.component(label, table.bands, vector)
        components += [Text(sentence, "caption"), figure]
    shares = contribution_percent(vectors)
    evidence: list[Item] = [
        component_figures.heat_map(table.bands, labels, vectors),
        tables.band_table("Weights", "As the table gives them.", table.bands, labels, vectors, 4),
        tables.band_table("Contributions", tables.CONTRIBUTIONS, table.bands, labels, shares, 1),
    ]
    if table.eigenvalues is not None:
        rows = [[label, significant(value, 6)] for label, value in zip(labels, table.eigenvalues)]
        evidence.append(Table("Eigenvalues", "", ["Component", "Eigenvalue"], rows))
    facts = [("Table", table.name), ("Bands", bands_used(table.bands)), ("Made by", made_by())]
    sections = [
        Section("Summary", [*summary, *map(Text, sentences[:3])]),
        *extra,
        Section("Components", components),
        Section("Contributions", evidence),
        Section("What was done", [Facts(facts)]),
    ]
    return Page("Eigenvector table", table.name, sections)


def comparison_sentence(comparison: Comparison) -> str:
    by_verdict: dict[str, list[str]] = {}
    for pair in comparison.pairs:
        by_verdict.setdefault(pair.verdict, []).append(comparison.ours.labels[pair.ours])
    parts = [f"{verdict}: {listing(labels)}" for verdict, labels in by_verdict.items()]
    return f"Against {comparison.theirs.name}, {'; '.join(parts)}."


def comparison_section(comparison: Comparison) -> Section:
    ours, theirs = comparison.ours, comparison.theirs
    rows = [
        [
            ours.labels[pair.ours],
            theirs.labels[pair.theirs],
            f"{fixed(pair.degrees, 1)}°",
            pair.verdict,
        ]
        for pair in comparison.pairs
    ]
    definition = (
        "Each component with its nearest in the reference. An inverted one gives the same image "
        f"with bright and dark exchanged. The angle ignores sign; beyond {ALIKE_DEGREES}° the two "
        f"differ. Bands were paired by {comparison.band_rule}. {theirs.orientation}"
    )
    table = Table(
        "Components side by side",
        definition,
        ["Component", "In the reference", "Angle", "Verdict"],
        rows,
        marked={(row, 3) for row, pair in enumerate(comparison.pairs) if pair.verdict != "matches"},
        folded=len(rows) > 30,
        prose=True,
    )
    items: list[Item] = [Text(comparison_sentence(comparison), "lead"), table, _overlay(comparison)]
    return Section("Against the reference", items)


def _overlay(comparison: Comparison) -> Picture:
    ours, pairs = comparison.ours, comparison.pairs[:6]
    columns = 2 if len(pairs) in (2, 4) else 3
    rows = int(np.ceil(len(pairs) / columns))

    def draw(figure: Figure) -> None:
        axis = BandAxis(ours.bands)
        for place, pair in enumerate(pairs, 1):
            axes = figure.add_subplot(rows, columns, place)
            axes.axhline(0, color="grey", linewidth=0.7)
            axis.line(axes, ours.unit_vectors[pair.ours], color=BLUE, label=short(ours.name))
            reference = comparison.their_vectors[pair.theirs]
            axis.line(axes, reference, color=ORANGE, linestyle="--", label="Reference")
            axis.label(axes, 30)
            axes.set(ylabel="Weight", title=f"{ours.labels[pair.ours]}: {pair.verdict}")
        figure.axes[0].legend()

    caption = "Unit-length weights, with the signs that each source gives them."
    return Picture("comparison", caption, draw, 2.2 * rows)
