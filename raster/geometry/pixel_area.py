"""How much ground pixels cover."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..gdal_calls import gdal_errors
from .grid import Grid, Window, spatial_reference

_NOMINAL_WITHIN = 0.01
_MOST_NODES = 65  # a side; between them, areas are interpolated


@dataclass(frozen=True, eq=False)
class PixelAreas:
    """Square metres. Where the projection is nearly true to area, as UTM is, the nominal size."""

    uniform: float | None  # the area of every pixel, if they are alike
    _rows: np.ndarray
    _columns: np.ndarray
    _areas: np.ndarray  # of the pixels at those rows and columns

    @classmethod
    def of(cls, grid: Grid) -> PixelAreas | None:
        """None without a CRS on the Earth."""
        if not (grid.transform and grid.crs):
            return None
        crs = spatial_reference(grid.crs)
        if not (crs.IsProjected() or crs.IsGeographic()):
            return None
        _, a, b, _, c, d = grid.transform
        nominal = float(abs(a * d - b * c) * crs.GetLinearUnits() ** 2)
        few = _measured(grid, _nodes(grid.height, 3), _nodes(grid.width, 3))
        if crs.IsProjected() and not (np.abs(few / nominal - 1) > _NOMINAL_WITHIN).any():
            return cls(nominal, np.zeros(1), np.zeros(1), np.full((1, 1), nominal))
        by_row = crs.IsGeographic() and not (b or c)
        rows = _nodes(grid.height, _MOST_NODES**2 if by_row else _MOST_NODES)
        columns = _nodes(grid.width, 1 if by_row else _MOST_NODES)
        areas = np.nan_to_num(_measured(grid, rows, columns))  # 0 beyond the edge of the world
        return cls(None, rows, columns, areas) if areas.any() else None

    def within(self, window: Window) -> np.ndarray:
        """Of each pixel, as a read-only image (rows, columns)."""
        rows, columns = np.arange(window.top, window.bottom), np.arange(window.left, window.right)
        down = np.array([np.interp(rows, self._rows, its) for its in self._areas.T]).T
        if len(self._columns) > 1:
            down = np.array([np.interp(columns, self._columns, its) for its in down])
        return np.broadcast_to(down, window.shape)


def _nodes(length: int, most: int) -> np.ndarray:
    return np.unique(np.linspace(0, length - 1, most).round())


def _measured(grid: Grid, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each pixel's corners on an equal-area cylinder, which is unrolled beside the pixel."""
    equal_area = spatial_reference(grid.crs).CloneGeogCS()
    equal_area.SetCEA(0, 0, 0, 0)
    equal_area.SetLinearUnits("metre", 1)
    metres = Grid(1, 1, (0, 1, 0, 0, 0, -1), equal_area.ExportToWkt())
    around = 2 * np.pi * equal_area.GetSemiMajor()
    origins = np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 1, 2)
    corners = origins + np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    with gdal_errors("Cannot measure the pixels: check the CRS of the inputs"):
        x, y = grid.to_pixels_of(metres, corners.reshape(-1, 2)).reshape(-1, 4, 2).T
    x = (x - x[0] + around / 2) % around - around / 2
    twice = (x[2] - x[0]) * (y[3] - y[1]) - (x[3] - x[1]) * (y[2] - y[0])
    return np.abs(twice).reshape(len(rows), len(columns)) / 2
