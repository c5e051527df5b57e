"""Figures about the input bands: the mean spectrum, covariance and correlation."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ....core.colours import BLUE
from ....core.model.linear import Model
from ...wording import value_name
from ..page import Picture
from .canvas import hide_frame, set_margins
from .spectra import BandAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_CELLS = 600


def draw_mean_spectrum(
    axes: Axes, model: Model, colour: str = BLUE, spread: bool = True
) -> BandAxis:
    axis, mean, deviation = BandAxis(model.bands), model.moments.mean, model.moments.deviation
    axis.line(axes, mean, color=colour, label="Scene mean")
    if spread:
        axis.spread(axes, mean - deviation, mean + deviation, color=colour, label="± 1 deviation")
    axes.set_ylabel(value_name(model))
    return axis


def mean_spectrum(model: Model) -> Picture:
    def draw(figure: Figure) -> None:
        set_margins(figure, 0.8, 0.6, 0.05, 0.27)
        axes = figure.subplots()
        draw_mean_spectrum(axes, model).label(axes, 100)
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncol=2)

    caption = "The mean of each band, with its spread."
    return Picture("mean-spectrum", caption, draw, 2.7, laid_out=BandAxis(model.bands).is_compact)


def matrices(model: Model) -> Picture:
    compact = BandAxis(model.bands).is_compact

    def draw(figure: Figure) -> None:
        # No screen or page shows more cells than these.
        kept = range(0, len(model.bands), len(model.bands) // _MOST_CELLS + 1)
        axis, moments = BandAxis([model.bands[i] for i in kept]), model.moments.select(kept)
        named = ("Covariance", moments.covariance), ("Correlation", moments.correlation)
        set_margins(figure, 0.75, 0.75, 0.5, 0.2)
        plots = figure.subplots(1, 2, gridspec_kw={"wspace": 0.4} if compact else {})
        for axes, (name, matrix) in zip(plots, named):
            # A diverging scale would hide the structure of a matrix that is all positive.
            both_signs = matrix.min() < -0.05 * matrix.max()
            shown = axes.imshow(
                matrix[np.ix_(axis.order, axis.order)],
                "RdBu_r" if both_signs else "viridis",
                vmin=-matrix.max() if both_signs else None,
                interpolation="nearest",
            )
            figure.colorbar(shown, ax=axes, label=name, shrink=0.8)
            axis.label_cells(axes.xaxis)
            axis.label_cells(axes.yaxis)
            hide_frame(axes)

    caption = "Blocks of high correlation are groups of bands that say much the same."
    return Picture("covariance-correlation", caption, draw, 3.6, laid_out=compact)
