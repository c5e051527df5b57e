"""The report of segmented PCA: the segments on the correlation matrix, and their features."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .....core.bands.band import listing, number_ranges
from .....core.colours import PALETTE
from .....core.methods.segmented import SegmentDetails
from .....core.model.linear import Model
from .....raster.engine.preview import Preview
from ....wording import fixed
from ...figures.canvas import hide_frame, plain_log_labels
from ...figures.spectra import BandAxis
from ...page import Page, Picture, Section, Table, Text
from ..model import model_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_RANKED = 20


def segmented_page(model: Model, preview: Preview | None = None) -> Page:
    count = len(SegmentDetails.of(model).segments)
    how = "found from the correlation matrix" if SegmentDetails.of(model).automatic else "as given"
    lead = (
        f"The bands form {count} segment{'s' * (count > 1)}, {how}. Each has a PCA of its own, and "
        "all features are ranked together by variance. Features of different segments may be "
        "correlated."
    )
    section = Section("Segments", [Text(lead), _figure(model), _table(model)])
    return model_page(model, preview, "Segmented PCA", [section])


def _figure(model: Model) -> Picture:
    details = SegmentDetails.of(model)

    def draw(figure: Figure) -> None:
        matrix, ranking = figure.subplots(
            1, 2, gridspec_kw={"width_ratios": (1.3, 1), "wspace": 0.08}
        )
        axis = BandAxis(model.bands)
        strength = np.abs(model.moments.correlation)[np.ix_(axis.order, axis.order)]
        shown = matrix.imshow(strength, "gray", vmax=1, interpolation="nearest")
        figure.colorbar(shown, label="Absolute correlation", shrink=0.85)
        axis.label_cells(matrix.xaxis)
        axis.label_cells(matrix.yaxis)
        hide_frame(matrix)
        ranking.set_yscale("log")
        cell_of = np.argsort(axis.order)
        owners = np.array(details.component_segments[:_MOST_RANKED])
        for index, segment in enumerate(details.segments):
            colour = PALETTE[index % len(PALETTE)]
            cells = cell_of[np.array(segment) - 1]
            low, high = cells.min() - 0.5, cells.max() + 0.5
            outline = [low, high, high, low], [low, low, high, high]
            matrix.fill(*outline, fill=False, edgecolor=colour, linewidth=2, clip_on=False)
            its = np.flatnonzero((owners == index + 1) & (model.percent[: len(owners)] > 1e-12))
            if its.size:
                name = details.segment_names[index]
                ranking.plot(its + 1, model.percent[its], "o", color=colour, label=name)
        ranking.set(xlabel="Feature", ylabel="Variance (%)")
        plain_log_labels(ranking)
        ranking.locator_params(axis="x", integer=True)
        ranking.legend(loc="upper right")

    caption = "The segments on the correlation matrix, and the leading features by segment."
    return Picture("segments", caption, draw, 4)


def _table(model: Model) -> Table:
    owners = np.array(SegmentDetails.of(model).component_segments)
    rows = []
    for index, segment in enumerate(SegmentDetails.of(model).segments):
        members, features = np.array(segment) - 1, np.flatnonzero(owners == index + 1)
        strength = np.abs(model.moments.select(list(members)).correlation)
        pairs = strength[np.triu_indices(len(members), 1)]
        rows.append(
            [
                SegmentDetails.of(model).segment_names[index],
                number_ranges([model.bands[member].number for member in members]),
                fixed(pairs.mean(), 2) if pairs.size else "",
                fixed(model.percent[features].sum(), 2),
                listing([model.labels[feature] for feature in features], 4),
            ]
        )
    header = ["Segment", "Bands", "Mean |correlation|", "Variance (%)", "Its features"]
    return Table("", "", header, rows)
