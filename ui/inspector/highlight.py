"""Lighting up, on the map, the pixels inside a lasso."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, QTimer
from qgis.PyQt.QtWidgets import QGraphicsPixmapItem

from ...core.maps.lasso import inside_lasso
from ...jobs.feature_space import Plane
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.geometry.grid import Grid, Window
from ...raster.read.probe import grid_positions
from ..layers import wkt
from .background import Lane
from .plot import pixmap_of

_KNOTS = 25  # across the screen; between them, the projection is taken as linear
_COLOURS = np.array([(0, 0, 0, 0), (0, 0, 0, 150), (255, 240, 0, 255)], "uint8")  # none, out, in
_ABOVE_THE_MAP = -5  # and below the marks of picks
_FAR_AWAY = -1e9


class _Screen(NamedTuple):
    width: int
    height: int
    knots: np.ndarray  # (x, y) on the map, row by row
    crs: str


class Highlight(QObject):
    """Drawn at once from the plot's sample, and then from the file if the map shows more detail.

    It lies over the map rather than in it, so no layer is added or drawn again.
    """

    def __init__(self, canvas: QgsMapCanvas, parent: QObject) -> None:
        super().__init__(parent)
        self._canvas = canvas
        self._selection: tuple[Plane, Preview, np.ndarray] | None = None
        self.item: QGraphicsPixmapItem | None = None
        self.lane = Lane(self)
        self._moved = QTimer(self)
        self._moved.setSingleShot(True)
        self._moved.timeout.connect(self._redraw)
        canvas.extentsChanged.connect(self._follow_the_map)
        canvas.destinationCrsChanged.connect(self._follow_the_map)

    def light(self, plane: Plane, sample: Preview, lasso: np.ndarray) -> None:
        self._selection = plane, sample, lasso
        self._redraw()

    def clear(self) -> None:
        self._selection = None
        self._hide()

    def _hide(self) -> None:
        self.lane.cancel()
        if self.item is not None:
            self._canvas.scene().removeItem(self.item)
            self.item = None

    def _follow_the_map(self) -> None:
        if self._selection:
            self._hide()
            self._moved.start(50)

    def _redraw(self) -> None:
        if self._selection:
            selection, screen = self._selection, _screen_of(self._canvas)
            self.lane.start(lambda run: _images(*selection, screen, run), self._show)

    def _show(self, rgba: np.ndarray) -> None:
        if self.item is None:
            self.item = QGraphicsPixmapItem()
            self.item.setZValue(_ABOVE_THE_MAP)
            self._canvas.scene().addItem(self.item)
        self.item.setPixmap(pixmap_of(rgba))


def _screen_of(canvas: QgsMapCanvas) -> _Screen:
    settings = canvas.mapSettings()
    width, height = settings.outputSize().width(), settings.outputSize().height()
    corners = map(settings.mapToPixel().toMapCoordinates, (0, width, 0), (0, 0, height))
    origin, right, below = np.array([(corner.x(), corner.y()) for corner in corners])
    on_map = origin + Window(0, 0, 1, 1).lattice(_KNOTS - 1) @ [right - origin, below - origin]
    return _Screen(width, height, on_map, wkt(settings.destinationCrs()))


def _images(
    plane: Plane, sample: Preview, lasso: np.ndarray, screen: _Screen, run: Run
) -> Iterator[np.ndarray]:
    columns, rows = _pixels_under(screen, plane.scene.grid)
    whole = plane.scene.grid.whole
    on_grid = (columns >= 0) & (columns < whole.width) & (rows >= 0) & (rows < whole.height)
    columns, rows = columns[on_grid].astype("int32"), rows[on_grid].astype("int32")

    def image(preview: Preview) -> np.ndarray:
        x, y = preview.image
        classes = np.isfinite(x).astype("uint8") + inside_lasso(lasso, x, y)
        left, top = preview.extent[:2]
        shown = np.zeros(on_grid.shape, "uint8")
        shown[on_grid] = classes[(rows - top) // preview.step, (columns - left) // preview.step]
        return _COLOURS.take(shown, axis=0)

    yield image(sample)
    if rows.size:
        seen = Window.between(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
        if sample.step > 1 and seen.size / sample.step**2 < rows.size / 2:
            *_, finer = plane.skim(seen, 2 * rows.size, run)
            yield image(finer)


def _pixels_under(screen: _Screen, grid: Grid) -> list[np.ndarray]:
    """The raster's column and row at the centre of each pixel of the screen."""
    knots = np.nan_to_num(grid_positions(grid, screen.knots, screen.crs), nan=_FAR_AWAY)

    def stretched(values: np.ndarray, size: int) -> np.ndarray:
        """Along the first axis."""
        before, share = np.divmod((np.arange(size) + 0.5) * (_KNOTS - 1) / size, 1)
        return (
            values[before.astype(int)]
            + share[:, None] * np.diff(values, axis=0)[before.astype(int)]
        )

    return [
        stretched(stretched(its.reshape(_KNOTS, _KNOTS).T, screen.width).T, screen.height)
        for its in knots.T
    ]
