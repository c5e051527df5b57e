"""What turns a preview image into a map: coordinates, a scale bar and a north arrow."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ....raster.engine.preview import Preview
from ....raster.geometry.degrees import longitude_latitude
from ....raster.geometry.grid import Grid, spatial_reference
from .canvas import label_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_EQUATOR_METRES, _ECCENTRICITY_SQUARED = 6378137.0, 0.00669438
_EDGE_POINTS = 17
_BAR_SHARE = 0.3  # of the map's width, at most
_ARROW_POINTS = 11


@dataclass(frozen=True)
class MapFrame:
    """For axes in which `show_image` has drawn an image of the `preview`'s size."""

    grid: Grid
    preview: Preview

    def draw(self, axes: Axes, coordinates: bool = True) -> None:
        """Call it last. Without a CRS there is no arrow, and the scale bar counts pixels."""
        rows, columns = self.preview.image.shape[1:]
        axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
        for spine in axes.spines.values():
            spine.set_visible(True)
        if coordinates:
            self._coordinates(axes)
        metres = self._metres()
        if metres is None:
            _scale_bar(axes, columns, self.preview.step, "pixels")
            return
        across, down = np.linalg.norm(metres, axis=0)
        axes.set_aspect(down / across)
        _scale_bar(axes, columns, across, "m")
        _north_arrow(axes, np.linalg.solve(metres, [0, 1]) * (across, -down))

    def place(self, points: np.ndarray) -> np.ndarray:
        """Where (x, y) points in the grid's map coordinates lie in the axes."""
        return (self.grid.from_map(points) - self.preview.extent[:2]) / self.preview.step - 0.5

    @property
    def description(self) -> str:
        """A sentence for the caption."""
        if not self.grid.map_crs:
            return "The raster has no coordinate system."
        name = spatial_reference(self.grid.map_crs).GetName()
        return f"Coordinates are in {name}." + " The arrow points to true north." * (
            self._metres() is not None
        )

    def _on_map(self, places: np.ndarray) -> np.ndarray:
        return self.grid.to_map((places + 0.5) * self.preview.step + self.preview.extent[:2])

    def _metres(self) -> np.ndarray | None:
        """East and north (rows) of a step across and down (columns) in the middle of the image."""
        middle = np.array(self.preview.image.shape[:0:-1]) / 2
        degrees = longitude_latitude(self.grid, self._on_map(middle + np.eye(3, 2, -1)))
        if not np.isfinite(degrees).all():
            return None
        latitude = math.radians(degrees[0, 1])
        flattened = 1 - _ECCENTRICITY_SQUARED * math.sin(latitude) ** 2
        radii = np.array([math.cos(latitude), (1 - _ECCENTRICITY_SQUARED) / flattened])
        steps = np.radians((degrees[1:] - degrees[0] + 180) % 360 - 180)
        metres = (steps * radii * _EQUATOR_METRES / math.sqrt(flattened)).T
        return metres if np.linalg.det(metres) else None

    def _coordinates(self, axes: Axes) -> None:
        """Ticks where round coordinates cross the bottom and left edges."""
        from matplotlib.ticker import MaxNLocator

        rows, columns = self.preview.image.shape[1:]
        geographic = self.grid.map_crs and spatial_reference(self.grid.map_crs).IsGeographic()
        corner = np.array([-0.5, rows - 0.5])
        for index, (axis, length) in enumerate(((axes.xaxis, columns), (axes.yaxis, rows))):
            edge = np.tile(corner, (_EDGE_POINTS, 1))
            edge[:, index] = np.linspace(-0.5, length - 0.5, _EDGE_POINTS)
            values = self._on_map(edge)[:, index]
            if abs(np.sign(np.diff(values)).sum()) != _EDGE_POINTS - 1:
                continue
            order, most = np.argsort(values), max(round(5 * length / max(rows, columns)), 2)
            low, high = values.min(), values.max()
            ticks = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
            ticks = ticks[(ticks >= low) & (ticks <= high)]
            labels = [f"{round(tick, 9) + 0:,.10g}".replace(",", " ") for tick in ticks]
            label_ticks(
                axis,
                np.interp(ticks, values[order], edge[order, index]),
                [label + "°" * bool(geographic) for label in labels],
                size=7.5,
                **({"rotation": 90, "va": "center"} if index else {}),
            )


def _scale_bar(axes: Axes, columns: int, per_column: float, unit: str) -> None:
    from matplotlib.offsetbox import AnchoredOffsetbox, AuxTransformBox, TextArea, VPacker
    from matplotlib.patches import Rectangle

    most = _BAR_SHARE * columns * per_column
    power = 10.0 ** math.floor(math.log10(most))
    length = max(step * power for step in (1, 2, 5) if step * power <= most * (1 + 1e-9))
    label = f"{length / 1000:g} km" if unit == "m" and length >= 1000 else f"{length:g} {unit}"
    bar, half = AuxTransformBox(axes.transData), length / per_column / 2
    thickness = abs(np.diff(axes.get_ylim())[0]) / 110
    for left, colour in ((0, "black"), (half, "white")):
        bar.add_artist(Rectangle((left, 0), half, thickness, fc=colour, ec="black", lw=0.6))
    text = TextArea(label, textprops={"size": 7.5})
    both = VPacker(children=[text, bar], align="center", pad=0, sep=2)
    box = AnchoredOffsetbox("lower left", pad=0.35, child=both)
    box.patch.set(alpha=0.85, linewidth=0)
    axes.add_artist(box)


def _north_arrow(axes: Axes, north: np.ndarray) -> None:
    """`north` is its direction on the page."""
    from matplotlib.offsetbox import AnchoredOffsetbox, DrawingArea
    from matplotlib.patches import Polygon
    from matplotlib.text import Text

    size = 3.2 * _ARROW_POINTS
    up = north / np.linalg.norm(north) * _ARROW_POINTS
    side, middle = np.array([up[1], -up[0]]), np.full(2, size / 2)
    area = DrawingArea(size, size)
    for sign, colour in ((-1, "black"), (1, "white")):
        corners = [0.5 * up, sign * 0.45 * side - 1.3 * up, -0.9 * up]
        area.add_artist(Polygon(middle + corners, fc=colour, ec="black", lw=0.6))
    area.add_artist(
        Text(middle[0] + up[0], middle[1] + up[1], "N", size=8, ha="center", va="center")
    )
    box = AnchoredOffsetbox("upper right", pad=0.1, child=area)
    box.patch.set(alpha=0.85, linewidth=0)
    axes.add_artist(box)
