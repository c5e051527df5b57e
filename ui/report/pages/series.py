"""The report of a time series: weights against dates, the vegetation vector, and the gaps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ....core.bands.band import Band
from ....core.colours import BLUE, GREY, PALETTE, VERMILION
from ....core.methods.series import vegetation_vector
from ....core.model.linear import Model
from ....jobs.timeseries import Series, gap_rule, gap_summary
from ....raster.read.timeline import days_of
from ...directions import hue
from ...styles import stretch
from ..figures.canvas import NO_DATA, hide_frame, label_ticks
from ..page import Item, Page, Picture, Section, Text
from .model import model_page, preview_scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COMPONENTS_PLOTTED = 4
_BIN_DEGREES = 5
_MOST_MARKED_DATES = 60


def series_page(series: Series) -> Page:
    model, preview = series.components.model, series.components.preview
    gaps: list[Item] = [
        Text(gap_summary(series.gaps, model.moments.count)),
        Text(gap_rule(series.max_gap), "note"),
    ]
    if series.gaps.mended:
        gaps.append(_filled(model, series.gaps.filled))
    extra = [Section("Weights through time", [_weights(model)])]
    if preview and np.isfinite(preview.values[0]).any():
        vector = vegetation_vector(preview_scores(model, preview, 2))
        extra.append(Section("Vegetation vector", [_vector(vector), _sectors(model)]))
    return model_page(model, preview, "Time series PCA", [*extra, Section("Gaps", gaps)])


def _time_axis(axes: Axes, bands: Sequence[Band]) -> np.ndarray:
    """Label the horizontal axis, and return the bands' places on it."""
    from matplotlib import dates

    if days_of(bands) is None:
        axes.set_xlabel("Position in the series")
        axes.locator_params(axis="x", integer=True)
        return np.arange(1.0, len(bands) + 1)
    locator = dates.AutoDateLocator(minticks=3, maxticks=13)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    return np.asarray(dates.date2num(np.array([band.date for band in bands], "datetime64[D]")))


def _marks(model: Model) -> dict[str, Any]:
    marker = "o" if len(model.bands) <= _MOST_MARKED_DATES else ""
    return {"marker": marker, "markersize": 3.5, "linewidth": 1.3}


def _weights(model: Model) -> Picture:
    count = min(model.component_count, _COMPONENTS_PLOTTED)

    def draw(figure: Figure) -> None:
        level, *plots = figure.subplots(count + 1, sharex=True)
        times = _time_axis(plots[-1], model.bands)
        mean, deviation = model.moments.mean, model.moments.deviation
        level.plot(times, mean, color=GREY, **_marks(model))
        level.fill_between(times, mean - deviation, mean + deviation, color=GREY, alpha=0.2, lw=0)
        level.set_ylabel("Mean ± 1\ndeviation")
        for axes, name, weights, colour in zip(
            plots, model.component_names, model.eigenvectors, PALETTE
        ):
            axes.axhline(0, color=GREY, linewidth=0.7)
            axes.plot(times, weights, color=colour, **_marks(model))
            axes.set_ylabel(f"Weight in\n{name}")
            axes.margins(y=0.15)
        figure.align_ylabels()

    caption = (
        "A pixel scores high in a component when it is above the scene's mean on dates of "
        "positive weight and below it on dates of negative weight. For a vegetation index, weights "
        "of one sign mean overall greenness, a wave means seasonality, and a spike one odd date."
    )
    return Picture("weights-through-time", caption, draw, 0.4 + 1.1 * (count + 1))


def _vector(vector: np.ndarray) -> Picture:
    length, direction = vector
    valid = np.isfinite(length)

    def draw(figure: Figure) -> None:
        image, plot = figure.subplots(1, 2, gridspec_kw={"width_ratios": (1.25, 1)})
        colours = np.array([hue(degrees) for degrees in range(360)])
        strength = np.nan_to_num(np.minimum(length / stretch(length)[1], 1))[..., None] ** 0.7
        rgb = 1 - strength * (1 - colours[np.nan_to_num(direction).astype(int)])
        image.imshow(np.dstack([rgb, valid]), interpolation="nearest")
        image.set(xticks=[], yticks=[], facecolor=NO_DATA)
        hide_frame(image)
        edges = np.arange(0, 361, _BIN_DEGREES)
        shares = 100 * np.histogram(direction[valid], edges)[0] / valid.sum()
        centres = edges[:-1] + _BIN_DEGREES / 2
        plot.bar(centres, shares, _BIN_DEGREES, color=[hue(degrees) for degrees in centres])
        ticks = ["0°\n+PC1", "90°\n+PC2", "180°\n−PC1", "270°\n−PC2", "360°\n+PC1"]
        label_ticks(plot.xaxis, range(0, 361, 90), ticks)
        plot.set(xlim=(0, 360), xlabel="Direction", ylabel=f"Pixels per {_BIN_DEGREES}° (%)")

    caption = (
        "The vector (PC1, PC2) of each pixel: direction as hue, and length as strength of colour, "
        "so white is the scene's average. Peaks in the histogram of directions are kinds of cover "
        f"with a common course through time ({valid.sum():,} pixels spread evenly over the scene)."
    )
    height = float(np.clip(5 * length.shape[0] / length.shape[1], 2.6, 4.6))
    return Picture("vegetation-vector", caption, draw, height)


def _sectors(model: Model) -> Picture:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        times = _time_axis(axes, model.bands)
        axes.plot(times, model.moments.mean, "--", color=GREY, linewidth=1, label="Scene mean")
        reach = model.scale[:, None] * model.inverse[:, :2] * np.sqrt(model.eigenvalues[:2])
        for degrees, (component, sign) in {
            0: (0, 1),
            90: (1, 1),
            180: (0, -1),
            270: (1, -1),
        }.items():
            course = model.moments.mean + sign * reach[:, component]
            axes.plot(times, course, color=hue(degrees), label=f"{degrees}°", **_marks(model))
        axes.set_ylabel("Index value")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncol=5)

    caption = "What the hues mean: the series of a pixel one deviation from the mean each way."
    return Picture("directions-through-time", caption, draw, 2.8)


def _filled(model: Model, filled: np.ndarray) -> Picture:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        times, shares = _time_axis(axes, model.bands), 100 * filled / model.moments.count
        width = 0.7 * np.median(np.diff(np.unique(times)))
        axes.bar(times, shares, width, color=np.where(shares > 50, VERMILION, BLUE))
        axes.set_ylabel("Pixels filled (%)")

    caption = "Filled values by date. A date that is mostly filled (red) repeats its neighbours."
    return Picture("filled-gaps", caption, draw, 2.0)
