"""The magnitude and the components in the change report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ....core.bands.band import Band
from ....core.colours import BLUE, GREY, ORANGE
from ....core.methods.change.magnitude import BIN_WIDTH, BINS, CERTAIN
from ....jobs.change.result import ChangeResult
from ...change_styles import CHANGED, magnitude_entries
from ..page import Picture
from .canvas import histogram, show_image
from .spectra import BandAxis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BINS_PER_BAR = 5


def magnitude(result: ChangeResult) -> Picture:
    def draw(figure: Figure) -> None:
        from matplotlib.colors import LinearSegmentedColormap

        left, axes = figure.subplots(1, 2, gridspec_kw={"width_ratios": (1, 1.15)})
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
        axes.tick_params(axis="y", which="minor", left=False, labelleft=False)
        axes.legend(loc="upper right")

    reach = max(1.6 * CERTAIN, 1.5 * result.threshold) / BIN_WIDTH
    bars = int(min(reach, BINS - 1) // _BINS_PER_BAR)
    beyond = int(result.histogram[bars * _BINS_PER_BAR :].sum())
    caption = "The magnitude of change and its histogram. Unchanged ground lies around 1 or below."
    if result.details.smoothed:
        caption += f" Values above {CERTAIN:g} are not smoothed, which leaves a step there."
    if beyond:
        caption += f" Pixels beyond the axis: {beyond:,}."
    return Picture("magnitude", caption, draw, 3.4)


def component(
    label: str, pairs: Sequence[Band], image: np.ndarray, weights: np.ndarray, driving: np.ndarray
) -> Picture:
    """Its scores, its weights on each date, and its correlation with each band's change."""

    def draw(figure: Figure) -> None:
        thumbnail, by_date, by_band = figure.subplots(1, 3)
        reach = float(np.nanpercentile(np.abs(image), 99)) if np.isfinite(image).any() else 0
        show_image(thumbnail, image, label, "RdBu_r", (-(reach or 1), reach or 1))
        axis = BandAxis(pairs)
        by_date.axhline(0, color=GREY, linewidth=0.7)
        for its, colour, name, shift in zip(
            np.split(weights, 2), (BLUE, ORANGE), ("Before", "After"), (-0.19, 0.19)
        ):
            if axis.many:
                axis.line(by_date, its, color=colour, label=name)
            else:
                by_date.bar(axis.x + shift, its, 0.38, color=colour, label=name)
        by_date.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncol=2)
        by_date.set_ylabel("Weight")
        axis.signed(by_band, driving, numbers=len(pairs) <= 7)
        by_band.set(ylabel="Correlation with rise", ylim=(-1.15, 1.15))
        for axes in (by_date, by_band):
            axis.label(axes, 32)

    return Picture(f"component-{label}", "", draw, 2.6)
