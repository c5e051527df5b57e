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
from .map_frame import MapFrame
from .spectra import BandAxis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEGEND_WIDTH = 2.5  # inches
_KINDS_ACROSS = 3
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

        widths = {"width_ratios": (FULL_WIDTH - _LEGEND_WIDTH, _LEGEND_WIDTH)}
        axes, key = figure.subplots(1, 2, gridspec_kw=widths)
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

    dates = _dates(result)
    when = f" from {dates[0]} to {dates[1]}" if all(dates) else ""
    caption = f"Change{when}, over the later date in grey. {frame.description}"
    if raster.preview.step > 1:
        caption += f" One pixel in {raster.preview.step} is drawn each way; areas count all."
    height = np.clip((FULL_WIDTH - _LEGEND_WIDTH - 0.3) * rows / columns, 1, 7) + 0.55
    return Picture("change-map", caption, draw, float(max(height, 0.42 * (len(entries) + 2))))


def both_dates(result: ChangeResult) -> Picture:
    pairs = result.pairs
    shown = true_colour(pairs) if len(pairs) >= 3 else [0]

    def draw(figure: Figure) -> None:
        both = zip(figure.subplots(1, 2), np.split(result.preview.image, 2), _dates(result))
        for (axes, image, date), name in zip(both, ("Before", "After")):
            title = f"{name}, {date}" if date else name
            show_image(axes, image[shown] if len(shown) == 3 else image[0], title)

    colours = " in red, green and blue" if len(shown) == 3 else ""
    caption = f"{joined([pairs[index].name for index in shown])}{colours}, stretched for each date."
    rows, columns = result.preview.image.shape[1:]
    height = float(np.clip(FULL_WIDTH / 2 * rows / columns, 1, 5)) + 0.25
    return Picture("before-after", caption, draw, height)


def kind_spectra(result: ChangeResult) -> Picture:
    kinds = described(result)
    across = len(kinds) if len(kinds) <= _KINDS_ACROSS + 1 else _KINDS_ACROSS
    down = math.ceil(len(kinds) / across)

    def draw(figure: Figure) -> None:
        axis, panels = (
            BandAxis(result.pairs),
            figure.subplots(down, across, sharey=True, squeeze=False),
        )
        for axes, its in zip(panels.flat, kinds):
            axis.line(axes, its.kind.before, color=GREY, linestyle="--", label="Before")
            axis.line(axes, its.kind.after, color=its.colour, label="After")
            axes.set_title(its.label)
            axis.label(axes, 100 // across)
        for axes in panels.flat[len(kinds) :]:
            axes.remove()
        panels[0, 0].set_ylabel("Band value")
        panels[0, 0].legend()

    caption = "Mean spectra of each kind. The later date is on the scale of the earlier one."
    return Picture("kind-spectra", caption, draw, 2.4 * down, min(FULL_WIDTH, 4.5 * across))


def _dates(result: ChangeResult) -> list[str | None]:
    return [band.date for band in result.model.bands[:: len(result.pairs)]]
