"""Overviews that are filled while a GeoTIFF is written, so that a whole scene draws at once."""

from __future__ import annotations

import math

import numpy as np
from osgeo import gdal

from ..geometry.grid import Window

_DRAWN_AT_ONCE = 2560  # pixels along a side: a large screen's
_STEP = 4  # between levels. Together they add 7 % to the file, where a step of 2 adds 33 %.


class Overviews:
    """Nearest-neighbour ones, which show the values and classes that are really there."""

    def __init__(self, dataset: gdal.Dataset, extent: Window) -> None:
        self._extent = extent
        factors = [1]
        while max(extent.shape) > _DRAWN_AT_ONCE * factors[-1]:
            factors.append(factors[-1] * _STEP)
        self._factors = factors[1:]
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
