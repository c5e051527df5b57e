"""The map of change, the two dates, and the spectra of each kind."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ....core.colours import GREY
from ....jobs.change.result import ChangeResult
from ...change_kinds import described
from ...change_styles import CHANGED
from ...styles import stretch, true_colour
from ...wording import joined, significant
from ..page import FULL_WIDTH, Picture
from .canvas import NO_DATA, show_image
from .change import margins, under_bands
from .map_frame import MapFrame
from .spectra import BandAxis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEGEND_WIDTH = 2.5  # inches
_KINDS_ACROSS, _SPECTRUM_HEIGHT = 3, 1.6
_PALEST, _DARKEST = 1.0, 0.5  # of the grey ground behind the colours


def change_map(result: ChangeResult) -> Picture:
    """By kind, if kinds were found."""
    frame, raster = MapFrame(result.grid, result.preview), result.kind_map or result.change
    entries = [(it.kind.number, it.label, it.colour, it.kind.area) for it in described(result)]
    entries = entries or [(1, "Change", CHANGED, result.area.changed)]
    rows, columns = result.preview.image.shape[1:]

    def draw(figure: Figure) -> None:
        from matplotlib.colors import to_rgba
        from matplotlib.patches import Patch

        widths = {"width_ratios": (FULL_WIDTH - _LEGEND_WIDTH, _LEGEND_WIDTH), "wspace": 0.03}
        axes, key = figure.subplots(1, 2, gridspec_kw=widths)
        margins(figure, 0.3, 0.3, 0.05)
        ground = np.split(result.preview.image, 2)[1].mean(axis=0)
        low, high = stretch(ground)
        behind = show_image(
            axes, np.interp(ground, (low, high), (_DARKEST, _PALEST)), limits=(0, 1)
        )
        colours = np.zeros((256, 4), "uint8")
        for number, _, colour, _ in entries:
            colours[number] = np.round(255 * np.array(to_rgba(colour)))
        classes = np.nan_to_num(raster.preview.image[0]).astype("uint8")
        axes.imshow(colours[classes], extent=behind.get_extent(), interpolation="nearest")
        axes.set_anchor("E")
        frame.draw(axes)
        unchanged = 0, "No change", "#c8c8c8", result.area.valid - result.area.changed
        handles = [
            Patch(color=colour, label=f"{label}\n{significant(area, 3)} {result.area_unit}")
            for _, label, colour, area in (*entries, unchanged)
        ]
        if np.isnan(ground).any():
            handles.append(Patch(color=NO_DATA, label="Not compared"))
        key.set_axis_off()
        key.legend(handles=handles, loc="center left", labelspacing=0.8, borderaxespad=0)

    dates = result.dates
    when = f" from {dates[0]} to {dates[1]}" if all(dates) else ""
    caption = f"Change{when}, over the later date in grey. {frame.description}"
    if raster.preview.step > 1:
        caption += f" One pixel in {raster.preview.step} is drawn each way; areas count all."
    height = np.clip((FULL_WIDTH - _LEGEND_WIDTH - 0.3) * rows / columns, 1, 7) + 0.3
    return Picture(
        "change-map", caption, draw, float(max(height, 0.42 * (len(entries) + 2))), laid_out=True
    )


def both_dates(result: ChangeResult) -> Picture:
    pairs = result.pairs
    shown = true_colour(pairs) if len(pairs) >= 3 else [0]

    def draw(figure: Figure) -> None:
        margins(figure, 0.02, 0.05)
        panels = figure.subplots(1, 2, gridspec_kw={"wspace": 0.02})
        both = zip(panels, np.split(result.preview.image, 2), result.dates)
        for (axes, image, date), name in zip(both, ("Before", "After")):
            title = f"{name}, {date}" if date else name
            show_image(axes, image[shown] if len(shown) == 3 else image[0], title)

    colours = " in red, green and blue" if len(shown) == 3 else ""
    caption = f"{joined([pairs[index].name for index in shown])}{colours}, stretched for each date."
    rows, columns = result.preview.image.shape[1:]
    height = float(np.clip(FULL_WIDTH / 2 * rows / columns, 1, 5)) + 0.25
    return Picture("before-after", caption, draw, height, laid_out=True)


def kind_spectra(result: ChangeResult) -> Picture:
    kinds = described(result)
    across = len(kinds) if len(kinds) <= _KINDS_ACROSS + 1 else _KINDS_ACROSS
    down, below = math.ceil(len(kinds) / across), under_bands(result.pairs)

    def draw(figure: Figure) -> None:
        axis, panels = (
            BandAxis(result.pairs),
            figure.subplots(down, across, sharey=True, squeeze=False),
        )
        margins(figure, 0.8, below, 0.4)
        figure.subplots_adjust(wspace=0.08, hspace=(below + 0.3) / _SPECTRUM_HEIGHT)
        for axes, its in zip(panels.flat, kinds):
            axis.line(axes, its.kind.before, color=GREY, linestyle="--", label="Before")
            axis.line(axes, its.kind.after, color=its.colour, label="After")
            axes.set_title(its.label.replace(", ", ",\n") if across > _KINDS_ACROSS else its.label)
            axis.label(axes, 100 // across)
        for axes in panels.flat[len(kinds) :]:
            axes.remove()
        panels[0, 0].set_ylabel("Band value")
        panels[0, 0].legend()

    caption = "Mean spectra of each kind. The later date is on the scale of the earlier one."
    size = (_SPECTRUM_HEIGHT + below + 0.35) * down, min(FULL_WIDTH, 4.5 * across)
    return Picture("kind-spectra", caption, draw, *size, laid_out=True)
