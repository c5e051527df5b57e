"""How much ground the classes of a map cover."""

from __future__ import annotations

import numpy as np

from ...raster.geometry.grid import Grid, Window
from ...raster.geometry.pixel_area import PixelAreas

KM2, PIXELS = "km²", "pixels"


class Ground:
    """Measures in square kilometres or, on a grid without a CRS, in pixels."""

    def __init__(self, grid: Grid) -> None:
        self._areas = PixelAreas.of(grid)
        self.unit = KM2 if self._areas else PIXELS
        self._uniform = 1.0 if not self._areas else (self._areas.uniform or 0) / 1e6

    def under(self, window: Window, mask: np.ndarray) -> float:
        """The area of the true pixels of an image of the window."""
        if self._uniform:
            return self._uniform * int(np.count_nonzero(mask))
        return float(self.each(window, mask).sum())

    def each(self, window: Window, mask: np.ndarray) -> np.ndarray:
        """The same, pixel by pixel."""
        if self._areas and not self._uniform:
            return self._areas.within(window)[mask] / 1e6
        return np.full(np.count_nonzero(mask), self._uniform)
