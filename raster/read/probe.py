"""The spectra of single pixels, and the mean spectra of regions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from osgeo import ogr, osr

from ...core.model.contract import FittedModel
from ...core.model.linear import Model
from ...core.statistics.moments import Moments, variances
from ...core.statistics.pixels import Pixels
from ..engine.windows import Tiling, window_shape
from ..gdal_calls import gdal_errors
from ..geometry.area import Area, AreaOnGrid, OutsideRaster
from ..geometry.grid import Grid, Window, projected, spatial_reference
from .as_fitted import AsFitted
from .files import OpenFiles
from .scene import Scene

OUTSIDE = "outside the raster"
NO_DATA = "on nodata"
_MOST_OPEN_FILES = 64


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The model's x at a pixel, or its mean over a region. The spreads need two pixels."""

    values: np.ndarray  # (bands,)
    pixels: int = 1
    deviation: np.ndarray | None = None  # (bands,)
    score_deviation: np.ndarray | None = None  # (components,)


class Probe:
    """For one thread at a time. Where there is no spectrum, its methods return the reason."""

    def __init__(self, scene: Scene, model: Model, whole: FittedModel | None = None) -> None:
        self._scene = scene
        self._model = model
        self._as_fitted = AsFitted(scene, model, whole)
        self._files = OpenFiles(_MOST_OPEN_FILES)

    def pixel(self, column: float, row: float) -> Spectrum | str:
        grid = self._scene.grid
        if not (0 <= column < grid.width and 0 <= row < grid.height):
            return OUTSIDE
        pixel = self._read(Window(int(column), int(row), 1, 1))
        return Spectrum(pixel.values()[:, 0]) if pixel.valid[0] else NO_DATA

    def region(self, area: Area, check: Callable[[], None] = lambda: None) -> Spectrum | str:
        """Of the pixels whose centres are inside; if there is none, of the pixel under `area`.

        `check` is called between blocks, and may raise to stop.
        """
        scene = self._scene
        try:
            placed = AreaOnGrid(area, scene.grid)
        except OutsideRaster:
            return OUTSIDE
        tiling = Tiling(scene.grid.whole, window_shape(scene.reader.parts, scene.grid.whole))
        moments, covered = Moments.empty(len(self._model.bands)), False
        for window in (its.clipped(placed.bounds) for its in tiling.touching(placed.bounds)):
            check()
            inside = placed.inside(window) if window.size else np.zeros(0, bool)
            if inside.any():
                moments, covered = moments.merge(self._read(window).where(inside).moments()), True
        if not covered:
            middle = ogr.CreateGeometryFromWkb(area.polygons[0]).Centroid().GetPoint_2D()
            return self.pixel(*pixels_at(scene.grid, np.array([middle]), area.crs)[0])
        if moments.count < 2:
            return Spectrum(moments.mean) if moments.count else NO_DATA
        spread = np.sqrt(variances(self._model.weights, moments.covariance))
        return Spectrum(moments.mean, int(moments.count), moments.deviation, spread)

    def close(self) -> None:
        self._files.close()

    def _read(self, window: Window) -> Pixels:
        return self._as_fitted(self._scene.reader.read(self._files, window, self._as_fitted.gaps))


def pixels_at(grid: Grid, points: np.ndarray, crs: str) -> np.ndarray:
    """The (column, row) under each (x, y); NaN for a point that has no place on the grid."""
    return np.floor(grid_positions(grid, points, crs))


def grid_positions(grid: Grid, points: np.ndarray, crs: str) -> np.ndarray:
    """The same, with fractions of a pixel."""
    with gdal_errors("Cannot project the points onto the raster: check the CRS of both"):
        if crs and grid.map_crs:
            between = map(spatial_reference, (crs, grid.map_crs))
            points = projected(points, osr.CoordinateTransformation(*between))
        return grid.from_map(points)
