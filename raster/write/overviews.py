"""Overviews that are filled while a GeoTIFF is written, so that a whole scene draws at once."""

from __future__ import annotations

import math

import numpy as np
from osgeo import gdal

from ..geometry.grid import Window

_DRAWN_AT_ONCE = 2560  # pixels along a side: a large screen's
_STEP = 4  # between levels
# A first level of 4 adds a quarter to the time of writing. It repays that only where the pixels
# beneath would have to be unpacked; 8 serves a map that is 1,000 pixels high.
_FIRST_IF_PLAIN = 8


class Overviews:
    """Nearest-neighbour ones, which show the values and classes that are really there."""

    def __init__(self, dataset: gdal.Dataset, extent: Window, compressed: bool) -> None:
        self._extent = extent
        self._factors: list[int] = []
        factor, below = _STEP if compressed else _FIRST_IF_PLAIN, 1
        while max(extent.shape) > _DRAWN_AT_ONCE * below:
            self._factors.append(factor)
            factor, below = factor * _STEP, factor
        self._bands = [dataset.GetRasterBand(n + 1) for n in range(dataset.RasterCount)]
        if self._factors:
            dataset.BuildOverviews("NONE", self._factors)

    def write(self, window: Window, values: np.ndarray, first: int = 0) -> None:
        rows, columns = window.within(self._extent)
        for level, factor in enumerate(self._factors):
            thinned = values[:, -rows.start % factor :: factor, -columns.start % factor :: factor]
            left, top = math.ceil(columns.start / factor), math.ceil(rows.start / factor)
            for band, image in zip(self._bands[first:], thinned if thinned.size else ()):
                overview = band.GetOverview(level)
                overview.WriteArray(image, left, top)
                height = overview.GetBlockSize()[1]
                if window.right == self._extent.right and (top + len(image)) % height == 0:
                    overview.FlushCache()  # whole blocks only, so that each is compressed once
