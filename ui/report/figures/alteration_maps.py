"""The maps that go into a company report: anomalies with numbered leads, and the scores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from osgeo import ogr

from ....core.methods.alteration.colours import palette, shades
from ....core.methods.alteration.depths import HYDROXYL, IRON_OXIDE
from ....core.statistics.pixels import Pixels
from ....jobs.alteration.alteration_map import AlterationMap
from ....jobs.alteration.leads import Lead
from ...alteration_styles import COMPOSITE_DEVIATIONS
from ...styles import stretch
from ..page import FULL_WIDTH, Picture
from .alteration import LEFT_OUT, painted
from .map_frame import MapFrame

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAPPED_RANKS = 10
_MAP_INCHES, _TALLEST_INCHES, _MARGIN_INCHES = FULL_WIDTH - 2.8, 8.5, 0.33
_GROUND_GREYS = (0.18, 0.68)  # darker than the white of both targets together
_LABEL_POINTS = (24, 13)  # the room that a label takes, across and down
_LABEL_PLACES = [
    (x * far, y * far) for far in (1, 1.8, 2.6) for x in (15, -15) for y in (11, -11, 0)
]


def lead_map(result: AlterationMap) -> Picture:
    preview = result.ground.preview
    frame, shape = MapFrame(result.grid, preview), preview.image.shape[1:]
    leads = [lead for lead in result.leads if lead.rank <= MAPPED_RANKS]

    def draw(figure: Figure) -> None:
        pixels = Pixels.of(preview.values)
        classes = result.classified(pixels)[0].reshape(shape)
        light = np.where(classes == 255, np.nan, preview.image.mean(axis=0))
        image = painted(np.interp(light, stretch(light), _GROUND_GREYS))
        image[~pixels.valid.reshape(shape)] = 255
        for value, (_, colour) in enumerate(result.classes, 1):
            image[classes == value] = list(bytes.fromhex(colour[1:]))
        axes = _map_axes(figure, image)
        if leads:
            _outline(axes, frame, leads)
            _label(axes, frame, leads, 72 * min(_inches(shape) / shape[0], _MAP_INCHES / shape[1]))
        frame.draw(axes)
        key = [
            (colour, name[0].upper() + name[1:])
            for value, (name, colour) in enumerate(result.classes, 1)
            if value in classes
        ]
        _key(axes, result, [*key, ("#787878", "Other bare ground")])

    numbered = f"Labels point to the peaks of the first {MAPPED_RANKS} leads of each target. "
    caption = f"{numbered * bool(leads)}SD: standard deviations. {frame.description}"
    return Picture("map", caption, draw, _inches(shape) + 0.4, laid_out=True)


def composite_map(result: AlterationMap) -> Picture:
    preview, model = result.ground.preview, result.model.main
    frame, shape = MapFrame(result.grid, preview), preview.image.shape[1:]

    def draw(figure: Figure) -> None:
        pixels = Pixels.of(preview.values)
        scores = model.transform().compute(result.ground.bare(pixels), shape)
        low, high = COMPOSITE_DEVIATIONS
        deviations = scores / np.sqrt(model.score_variance)[:, None]
        image = painted(((deviations - low) / (high - low)).reshape(3, *shape))
        image[~pixels.valid.reshape(shape)] = 255
        axes = _map_axes(figure, image)
        frame.draw(axes)
        key = [(shades(target)[1], target.capitalize()) for target in (HYDROXYL, IRON_OXIDE)]
        both = palette([HYDROXYL, IRON_OXIDE])[-1]
        _key(axes, result, [*key, (both, "Both"), ("#222222", "Neither")])

    caption = (
        "H, H+F and F in red, green and blue. Every scene shows these colours, altered or not."
    )
    return Picture("composite", caption, draw, _inches(shape, 5.5) + 0.4, laid_out=True)


def _inches(shape: Sequence[int], tallest: float = _TALLEST_INCHES) -> float:
    """The height of a map."""
    return float(np.clip(_MAP_INCHES * shape[0] / shape[1], 2.4, tallest))


def _map_axes(figure: Figure, image: np.ndarray) -> Axes:
    width, height = figure.get_size_inches()
    left, bottom = _MARGIN_INCHES / width, _MARGIN_INCHES / height
    axes = figure.add_axes((left, bottom, _MAP_INCHES / width, 1 - 1.2 * bottom))
    axes.imshow(image, interpolation="none")
    axes.set(xticks=[], yticks=[])
    return axes


def _outline(axes: Axes, frame: MapFrame, leads: Sequence[Lead]) -> None:
    from matplotlib.collections import LineCollection

    shapes = [ogr.CreateGeometryFromWkb(lead.outline) for lead in leads]
    rings = [polygon.GetGeometryRef(0).GetPoints() for shape in shapes for polygon in shape]
    points = np.split(frame.place(np.vstack(rings)), np.cumsum([len(ring) for ring in rings])[:-1])
    axes.add_collection(LineCollection(points, colors="black", linewidths=0.6))


def _label(axes: Axes, frame: MapFrame, leads: Sequence[Lead], points_per_pixel: float) -> None:
    """Each label takes the nearest place that is inside the map and free of the others."""
    peaks = frame.place(np.array([lead.peak_at for lead in leads]))
    size = np.array(frame.preview.image.shape[:0:-1]) * points_per_pixel
    # The north arrow and the scale bar are in the way too.
    arrow = [(size[0] - x, y) for x in (12, 30) for y in (12, 24, 36)]
    taken = np.array([*arrow, *((x, size[1] - 14) for x in np.arange(12, size[0] / 3, 24))])
    for lead, peak in sorted(zip(leads, peaks), key=lambda its: its[0].rank):
        places = peak * points_per_pixel + _LABEL_PLACES
        free = (np.abs(places[:, None] - taken) >= _LABEL_POINTS).any(axis=2).all(axis=1)
        inside = (np.abs(places - size / 2) < (size - _LABEL_POINTS) / 2).all(axis=1)
        place = places[np.argmax(2 * inside + free)]
        taken = np.vstack([taken, place])
        at = place / points_per_pixel
        axes.plot(*np.column_stack([peak, at]), color="black", lw=0.7)
        box = {"boxstyle": "square,pad=0.15", "fc": shades(lead.target)[0], "lw": 0.5}
        axes.text(
            at[0],
            at[1],
            lead.name,
            size=7.5,
            weight="bold",
            ha="center",
            va="center",
            bbox=box,
            zorder=6,
        )


def _key(axes: Axes, result: AlterationMap, entries: Sequence[tuple[str, str]]) -> None:
    from matplotlib.patches import Patch

    if result.ground.bare_count < result.ground.count:
        entries = [*entries, (LEFT_OUT, "Vegetation and water")]
    axes.legend(
        handles=[Patch(facecolor=c, edgecolor="#444", linewidth=0.4, label=t) for c, t in entries],
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        fontsize=7.5,
        handlelength=1.2,
    )
