"""The spectra of single pixels."""

from __future__ import annotations

import numpy as np
from osgeo import osr

from ...core.model.linear import Model
from ..gdal_calls import gdal_errors
from ..geometry.grid import Window, projected, spatial_reference
from .files import OpenFiles
from .scene import Scene

OUTSIDE = "outside the raster"
NO_DATA = "on nodata"
_MOST_OPEN_FILES = 64


class Probe:
    """For one thread. `scene` holds the model's bands in the model's order."""

    def __init__(self, scene: Scene, model: Model) -> None:
        self._scene = scene
        self._model = model
        self._files = OpenFiles(_MOST_OPEN_FILES)

    def pixels_at(self, points: np.ndarray, crs: str) -> np.ndarray:
        """The (column, row) under each (x, y); NaN for a point that has no place on the grid."""
        grid = self._scene.grid
        with gdal_errors("Cannot project the points onto the raster: check the CRS of both"):
            if crs and grid.map_crs:
                between = map(spatial_reference, (crs, grid.map_crs))
                points = projected(points, osr.CoordinateTransformation(*between))
            return np.floor(grid.from_map(points))

    def spectrum(self, column: float, row: float) -> np.ndarray | str:
        """The model's x at a pixel, or why there is none."""
        grid = self._scene.grid
        if not (0 <= column < grid.width and 0 <= row < grid.height):
            return OUTSIDE
        window = Window(int(column), int(row), 1, 1)
        pixel = self._model.prepared(self._scene.reader.read(self._files, window))
        return pixel.values()[:, 0] if pixel.valid[0] else NO_DATA

    def close(self) -> None:
        self._files.close()
