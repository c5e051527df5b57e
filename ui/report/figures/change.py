"""The magnitude and the components in the change report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ....core.bands.band import Band
from ....core.colours import GREY
from ....core.methods.change.magnitude import BIN_WIDTH, BINS, CERTAIN
from ....jobs.change.result import ChangeResult
from ...change_styles import CHANGED, magnitude_entries
from ...styles import stretch
from ...wording import MANY_BANDS
from ..page import FULL_WIDTH, Picture
from .canvas import histogram, short, show_image
from .spectra import BandAxis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BINS_PER_BAR = 5


def magnitude(result: ChangeResult) -> Picture:
    def draw(figure: Figure) -> None:
        from matplotlib.colors import LinearSegmentedColormap

        left, axes = figure.subplots(1, 2, gridspec_kw={"width_ratios": (1, 1.05), "wspace": 0.3})
        margins(figure, 0.02, 0.45, 0.1)
        entries = magnitude_entries(result)
        top = entries[-1].value
        image = result.magnitude.preview.image[0]
        drawn = show_image(left, image, limits=(0, top))
        stops = [(entry.value / top, entry.colour) for entry in entries]
        drawn.set_cmap(LinearSegmentedColormap.from_list("magnitude", stops))
        figure.colorbar(drawn, ax=left, shrink=0.8, pad=0.03, extend="max", label="Magnitude")

        counts = result.histogram.reshape(-1, _BINS_PER_BAR).sum(axis=1)[:bars]
        edges = np.arange(bars + 1) * _BINS_PER_BAR * BIN_WIDTH
        below = edges[1:] <= result.threshold + 1e-9
        histogram(axes, counts * below, edges, color=GREY, label="No change")
        histogram(axes, counts * ~below, edges, color=CHANGED, label="Change")
        axes.axvline(result.threshold, color="black", lw=1, label=f"Threshold {result.threshold:g}")
        if result.threshold != result.automatic_threshold:
            label = f"Automatic {result.automatic_threshold:g}"
            axes.axvline(result.automatic_threshold, color="black", lw=1, ls=":", label=label)
        axes.set(xlim=(0, edges[-1]), ylim=(0.7, 2 * max(counts.max(), 5)), yscale="log")
        axes.set(xlabel="Magnitude", ylabel="Pixels")
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.minorticks_off()
        axes.legend(loc="upper right")

    reach = max(1.6 * CERTAIN, 1.5 * result.threshold) / BIN_WIDTH
    bars = int(min(reach, BINS - 1) // _BINS_PER_BAR)
    beyond = int(result.histogram[bars * _BINS_PER_BAR :].sum())
    caption = "The magnitude of change and its histogram. Unchanged ground lies around 1 or below."
    if result.details.smoothed:
        caption += f" Values above {CERTAIN:g} are not smoothed, which leaves a step there."
    if beyond:
        caption += f" Pixels beyond the axis: {beyond:,}."
    return Picture("magnitude", caption, draw, 3.4, laid_out=True)


def components(
    labels: Sequence[str], pairs: Sequence[Band], images: np.ndarray, driving: np.ndarray
) -> Picture:
    """Per component, its scores above its correlation with each band's change."""
    tall = float(np.clip(2.4 * images.shape[1] / images.shape[2], 1, 3.2))

    def draw(figure: Figure) -> None:
        shape = {"height_ratios": (tall, 1.5), "hspace": 0.08, "wspace": 0.08}
        axis, panels = (
            BandAxis(pairs),
            figure.subplots(2, len(labels), squeeze=False, gridspec_kw=shape),
        )
        margins(figure, 0.7, under_bands(pairs))
        for (thumbnail, by_band), label, image, its in zip(panels.T, labels, images, driving):
            reach = max(map(abs, stretch(image)))
            show_image(thumbnail, image, label, "RdBu_r", (-reach, reach))
            axis.signed(by_band, its, numbers=len(pairs) <= 7)
            by_band.set(ylim=(-1.25, 1.25), yticks=[-1, 0, 1] * (label == labels[0]))
            axis.label(by_band, 32)
        panels[1, 0].set_ylabel("Correlation with rise")

    caption = (
        "Red is high, blue is low and white is zero. A band's rise is after minus before, measured "
        "against the rest of the scene."
    )
    size = tall + 1.9 + under_bands(pairs), min(FULL_WIDTH, 0.8 + 2.8 * len(labels))
    return Picture("components", caption, draw, *size, laid_out=True)


def margins(figure: Figure, left: float, bottom: float, top: float = 0.25) -> None:
    """In inches. Fixed margins take half the time that a computed layout does."""
    width, height = figure.get_size_inches()
    figure.subplots_adjust(left / width, bottom / height, 1 - 0.1 / width, 1 - top / height)


def under_bands(pairs: Sequence[Band]) -> float:
    """The inches that an axis of bands needs below it, if their names are slanted."""
    longest = 0 if len(pairs) >= MANY_BANDS else max(len(short(band.name)) for band in pairs)
    return 0.55 + 0.04 * longest
