"""Figures about components: their images, weights, variance and scatter."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from ....core.bands.band import Band
from ....core.colours import BLUE, GREY, ORANGE, VERMILION
from ....core.evidence.components import END_PERCENT, Evidence
from ....core.maps.density import counts_on_plane, plot_limits
from ....core.model.contributions import contribution_percent, leading
from ....core.model.linear import Model
from ....core.model.rank import compression_ratio, reconstruction_error
from ...sentences import drawn_pattern
from ...styles import stretch
from ...wording import significant, value_name
from ..page import Picture
from .canvas import hide_frame, label_ticks, plain_log_labels, set_margins, show_image
from .spectra import BandAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_IN_SCREE = 30
_MOST_IN_HEAT_MAP = 20
_POINTS_IN_3D = 4000


def composite(scores: np.ndarray, labels: Sequence[str]) -> Picture:
    def draw(figure: Figure) -> None:
        set_margins(figure, 0, 0, 0, 0)
        show_image(figure.subplots(), scores[:3])

    height = float(np.clip(6 * scores.shape[1] / scores.shape[2], 1.5, 4.4))
    caption = f"{labels[0]}, {labels[1]} and {labels[2]} in red, green and blue, as in QGIS."
    width = float(np.clip(height * scores.shape[2] / scores.shape[1], 1.5, 9))
    return Picture("composite", caption, draw, height, width, laid_out=True)


def thumbnails(
    scores: np.ndarray, labels: Sequence[str], triplets: Sequence[Sequence[int]]
) -> Picture:
    def draw(figure: Figure) -> None:
        set_margins(figure, 0.03, 0.03, 0.03, 0.27)
        plots = figure.subplots(1, len(triplets), squeeze=False, gridspec_kw={"wspace": 0.03})
        for axes, triplet in zip(plots[0], triplets):
            show_image(axes, scores[list(triplet)], ", ".join(labels[i] for i in triplet))

    caption = (
        "Components in red, green and blue. Overall brightness and noise are left out, so colour "
        "shows what the ground is made of. The inspector puts each on the map with one click."
    )
    height = float(np.clip(3 * scores.shape[1] / scores.shape[2], 1, 4)) + 0.3
    return Picture("colours", caption, draw, height, 3 * len(triplets), laid_out=True)


def component(label: str, bands: Sequence[Band], weights: np.ndarray) -> Picture:
    """The weights alone."""

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        draw_weights(axes, label, bands, weights).label(axes, 90)

    return Picture(f"component-{label}", "", draw, 2.0)


def component_in_full(
    model: Model, index: int, image: np.ndarray | None, evidence: Evidence | None
) -> Picture:
    """A thumbnail beside the weights and, below them, the mean spectra of its two ends."""
    label, rows = model.labels[index], 2 if evidence else 1
    compact = BandAxis(model.bands).is_compact

    def draw(figure: Figure) -> None:
        widths = (1,) if image is None else (1, 1.75)
        set_margins(figure, 0.8 if image is None else 0.15, 0.6, 0.05, 0.25)
        gaps = {"wspace": 0.23, "hspace": 0.28} if compact else {}
        cells = figure.add_gridspec(rows, len(widths), width_ratios=widths, **gaps)
        if image is not None:
            thumbnail = figure.add_subplot(cells[:, 0])
            black, white = limits = stretch(image)
            show_image(thumbnail, image, limits=limits)
            thumbnail.set_xlabel(
                f"{label} from {significant(black, 3)} (black) to {significant(white, 3)} (white)"
            )
        plot = figure.add_subplot(cells[0, -1])
        pattern = drawn_pattern(model, index)
        axis = draw_weights(plot, label, model.bands, model.eigenvectors[index], pattern)
        if evidence:
            plot.tick_params(labelbottom=False)
            plot = figure.add_subplot(cells[1, -1], sharex=plot)
            axis.line(plot, model.moments.mean, color=GREY, linestyle=":", label="Scene mean")
            for name, end, colour in (
                ("Brightest", evidence.bright, ORANGE),
                ("Darkest", evidence.dark, "black"),
            ):
                axis.line(plot, end.spectrum, color=colour, label=f"{name} {END_PERCENT} %")
            plot.set_ylabel(value_name(model))
            plot.legend(loc="lower right", bbox_to_anchor=(1, 0.94), ncol=3)
        axis.label(plot, 60)

    return Picture(f"component-{label}", "", draw, 3.5 if evidence else 2.2, laid_out=compact)


def draw_weights(
    axes: Axes,
    label: str,
    bands: Sequence[Band],
    weights: np.ndarray,
    pattern: np.ndarray | None = None,
    numbers: bool = True,
) -> BandAxis:
    axis = BandAxis(bands)
    axis.signed(axes, weights, numbers, faint=pattern is not None)
    if pattern is not None:
        axis.line(axes, pattern, color="black", label="How the bands vary with it (scaled)")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.94))
    axes.set_ylabel(f"Weight in {label}")
    return axis


def scree(model: Model) -> Picture:
    first = leading(model, _MOST_IN_SCREE)

    def draw(figure: Figure) -> None:
        set_margins(figure, 0.7, 0.5, 0.15, 0.27)
        shares, total, error = figure.subplots(1, 3, gridspec_kw={"wspace": 0.42})
        count = first.component_count
        numbers, percent = np.arange(1, count + 1), first.percent
        style = {"marker": "o", "markersize": 3.5, "linewidth": 1.2}
        shares.semilogy(numbers, np.where(percent > 1e-12, percent, np.nan), color=BLUE, **style)
        plain_log_labels(shares)
        shares.set(xlabel="Component", ylabel="Variance (%)", title="Scree")
        total.plot(numbers, np.cumsum(percent), color=VERMILION, **style)
        total.ticklabel_format(axis="y", useOffset=False)
        total.set(xlabel="Components kept", ylabel="Variance held (%)", title="Cumulative variance")
        for axes in (shares, total):
            axes.locator_params(axis="x", integer=True, nbins=7)
        _error_against_compression(error, first, count)

    shown = min(model.component_count, _MOST_IN_SCREE)
    which = f"The first {shown} components. " if shown < model.component_count else ""
    caption = f"{which}On the right, numbers beside the points are the components kept."
    return Picture("variance", caption, draw, 2.7, laid_out=True)


def _error_against_compression(axes: Axes, model: Model, count: int) -> None:
    ratio, error = compression_ratio(model)[:count], reconstruction_error(model)[:count]
    axes.plot(ratio, error, color=ORANGE, marker="o", markersize=3.5, linewidth=1.2)
    axes.set_xscale("log")
    axes.xaxis.set_minor_formatter("")
    ticks = [t for t in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000) if ratio[-1] <= t <= ratio[0]]
    label_ticks(axes.xaxis, ticks, [str(tick) for tick in ticks])
    for kept in (n for n in (1, 2, 3, 5, 10, 20) if n <= count):
        point = ratio[kept - 1], error[kept - 1]
        axes.annotate(str(kept), point, (-3, 4), textcoords="offset points", ha="right", color=GREY)
    axes.margins(0.1)
    axes.set(xlabel="Compression (bands per component)", ylabel="RMS error (band units)")
    axes.set_title("Reconstruction")


def heat_map(bands: Sequence[Band], labels: Sequence[str], eigenvectors: np.ndarray) -> Picture:
    shares = contribution_percent(eigenvectors[:_MOST_IN_HEAT_MAP])
    axis = BandAxis(bands)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        most = np.percentile(shares, 99) if axis.many else 100
        shown = axes.imshow(
            shares[:, axis.order],
            "Blues",
            aspect="auto",
            vmin=0,
            vmax=most,
            interpolation="nearest",
        )
        figure.colorbar(shown, label="Contribution (%)", extend="max" if axis.many else "neither")
        axis.label_cells(axes.xaxis)
        label_ticks(axes.yaxis, range(len(shares)), labels[: len(shares)])
        axes.set_ylabel("Component")
        hide_frame(axes)
        for (row, column), share in np.ndenumerate(shares) if not axis.many else ():
            if share >= 0.5:
                sign = "+" if eigenvectors[row, column] > 0 else "−"
                colour = "white" if share > 55 else "black"
                text = axes.text(column, row, f"{sign}{share:.0f}", ha="center", va="center")
                text.set(color=colour, in_layout=False)

    signs = "" if axis.many else " The sign is that of the band's weight."
    caption = f"Each band's share of a component's squared weights: a row adds up to 100.{signs}"
    width = 9 if axis.many else min(2.6 + 0.6 * len(bands), 9)
    return Picture(
        "contributions", caption, draw, 1.1 + len(shares) * (0.16 if axis.many else 0.3), width
    )


def densities(scores: np.ndarray, names: Sequence[str]) -> Picture:
    """`scores` is (2 or 3 components, valid pixels)."""
    pairs = list(combinations(range(len(scores)), 2))

    def draw(figure: Figure) -> None:
        from matplotlib.colors import LogNorm

        limits = plot_limits(scores)
        bins = int(np.clip(np.sqrt(scores.shape[1]) / 2, 20, 110))
        counts = [counts_on_plane(scores[[x, y]], limits[[x, y]], bins) for x, y in pairs]
        norm = LogNorm(1, max(np.max(counts), 10))
        set_margins(figure, 0.8, 0.5, 0.95, 0.1)
        plots = figure.subplots(1, len(pairs), squeeze=False, gridspec_kw={"wspace": 0.45})[0]
        for axes, (x, y), count in zip(plots, pairs, counts):
            extent = (*limits[x], *limits[y])
            shown = axes.imshow(
                count,
                "viridis",
                norm,
                aspect="auto",
                origin="lower",
                extent=extent,
                interpolation="nearest",
            )
            axes.set(xlabel=names[x], ylabel=names[y])
            axes.locator_params(nbins=4)
        place = plots[-1].get_position()
        strip = figure.add_axes(
            (place.x1 + 0.15 / figure.get_figwidth(), place.y0, 0.012, place.height)
        )
        bar = figure.colorbar(shown, strip, label="Pixels", format="%g")
        bar.minorticks_off()

    caption = f"Density of {scores.shape[1]:,} pixels spread evenly over the scene."
    return Picture("density", caption, draw, 2.8, 9 if len(pairs) > 1 else 4, laid_out=True)


def cloud(scores: np.ndarray, names: Sequence[str]) -> Picture:
    def draw(figure: Figure) -> None:
        few = scores[:, :: scores.shape[1] // _POINTS_IN_3D + 1]
        limits = plot_limits(few)
        few = few[:, ((few >= limits[:, :1]) & (few <= limits[:, 1:])).all(axis=0)]
        low, high = np.percentile(few, (2, 98), axis=1, keepdims=True)
        colours = np.clip((few - low) / np.where(high > low, high - low, 1), 0, 1).T * 0.9
        set_margins(figure, 0, 0, 0, 0)
        axes = figure.add_subplot(projection="3d")
        axes.scatter(*few, c=colours, s=5, linewidths=0, depthshade=False, rasterized=True)
        axes.set(xlabel=names[0], ylabel=names[1], zlabel=names[2])
        axes.locator_params(nbins=4)
        axes.set_box_aspect((4, 4, 3), zoom=0.86)

    caption = "The first three components together. Points are coloured as in the composite."
    return Picture("cloud", caption, draw, 4.4, 5.6, laid_out=True)
