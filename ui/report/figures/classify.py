"""The figures of an unsupervised classification."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ....core.colours import BLUE, GREY, class_colours
from ....core.methods.classify.mixture_fit import Fit
from ....jobs.classify.classify import Classification
from ..page import Picture
from .canvas import show_image
from .map_frame import MapFrame
from .spectra import BandAxis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CONFIDENCE_RANGE = (0.5, 1.0)
_LEGEND_COLUMNS = 8
_LEGEND_ROW_HEIGHT = 0.2


def maps(result: Classification) -> Picture:
    classes, confidence = result.map.images
    colours = class_colours(len(result.map.sizes))
    frame = MapFrame(result.map.grid, result.map.preview)

    def draw(figure: Figure) -> None:
        from matplotlib.colors import ListedColormap

        left, right = figure.subplots(1, 2)
        shown = show_image(left, classes, "Classes", limits=(0.5, len(colours) + 0.5))
        shown.set_cmap(ListedColormap(colours))
        ticks = range(1, len(colours) + 1, math.ceil(len(colours) / 16))
        figure.colorbar(shown, ax=left, ticks=list(ticks), shrink=0.8).ax.invert_yaxis()
        shown = show_image(right, confidence, "Confidence", "viridis", CONFIDENCE_RANGE)
        figure.colorbar(shown, ax=right, shrink=0.8, extend="min")
        frame.draw(left)

    caption = (
        "Each pixel's class, and the model's probability of it. Low confidence marks pixels "
        "between classes; high confidence does not show that a class is one cover on the ground. "
        + frame.description
    )
    height = float(np.clip(3.7 * classes.shape[0] / classes.shape[1] + 0.5, 2, 6))
    return Picture("classes", caption, draw, height)


def spectra(result: Classification) -> Picture:
    means, moments = result.map.spectra, result.model.moments

    def draw(figure: Figure) -> None:
        along = BandAxis(result.model.bands)
        # A figure's legend takes no room in the layout of older matplotlib, so it gets a row.
        grid = figure.add_gridspec(2, 2, height_ratios=(height - legend, legend))
        left, right, key = map(figure.add_subplot, (grid[0, 0], grid[0, 1], grid[1, :]))
        right.axhline(0, color=GREY, linewidth=0.7)
        for number, (mean, colour) in enumerate(zip(means, class_colours(len(means))), 1):
            along.line(left, mean, color=colour, label=f"Class {number}")
            along.line(right, (mean - moments.mean) / moments.divisor, color=colour)
        left.set(title="Mean spectra", ylabel="Band value")
        right.set(title="Against the scene's mean", ylabel="Standard deviations")
        along.label(left)
        along.label(right)
        key.set_axis_off()
        entries = left.get_legend_handles_labels()
        key.legend(*entries, loc="center", ncol=_LEGEND_COLUMNS, columnspacing=1.2, borderpad=0)

    legend = _LEGEND_ROW_HEIGHT * math.ceil(len(means) / _LEGEND_COLUMNS) + 0.1
    height = 3.2 + legend
    caption = "The mean of each input band over all pixels of each class."
    return Picture("class-spectra", caption, draw, height)


def convergence(fit: Fit) -> Picture:
    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2, gridspec_kw={"width_ratios": (1, 2)})
        numbers = np.arange(1, len(fit.starts) + 1)
        left.scatter(
            numbers, fit.starts, color=np.where(numbers == fit.chosen + 1, BLUE, "#b4bcc4")
        )
        left.set(title="Starts", xlabel="Start", xticks=numbers, ylabel="Log-likelihood per pixel")
        right.plot(np.arange(1, len(fit.trace) + 1), fit.trace, color=BLUE)
        right.set(title="ICA mixture", xlabel="Iteration")
        for axes in (left, right):
            axes.ticklabel_format(axis="y", useOffset=False)

    caption = (
        "The fit to the sample, in features of unit variance; the start in blue was taken further. "
        "If few starts come near the best, another SEED may give other classes. The curve can dip "
        "while the pooling and the shapes of the sources are being chosen."
    )
    return Picture("convergence", caption, draw, 2.6)
