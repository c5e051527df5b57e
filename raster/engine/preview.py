"""A thinned-out copy of a raster, gathered while its blocks pass by anyway."""

from __future__ import annotations

import math

import numpy as np

from ...core.statistics.pixels import Pixels
from ..geometry.grid import Window

_MOST_PIXELS = 1 << 18
_MOST_VALUES = 1 << 22


class Preview:
    """Every `step`-th pixel of `extent` in both directions."""

    def __init__(self, extent: Window, bands: int, dtype: str = "float64") -> None:
        self.extent = extent
        self.step = math.ceil(math.sqrt(extent.size / min(_MOST_PIXELS, _MOST_VALUES / bands)))
        rows, columns = (math.ceil(side / self.step) for side in extent.shape)
        self.image = np.full((bands, rows, columns), np.nan, dtype)  # NaN: no valid pixel

    @property
    def values(self) -> np.ndarray:
        """(bands, pixels)"""
        return self.image.reshape(len(self.image), -1)

    def add(self, window: Window, image: np.ndarray, nodata: float = math.nan) -> None:
        """`image` is (bands, rows, columns). Threads may add different windows at once."""
        taken, filled = self.slices(window)
        values = self.image[(..., *filled)]
        values[:] = image[(..., *taken)]
        if not math.isnan(nodata):
            values[values == nodata] = np.nan

    def add_pixels(self, window: Window, pixels: Pixels) -> None:
        taken, filled = self.slices(window)
        valid = pixels.valid.reshape(window.shape)[taken]
        if valid.any():
            values = self.image[(..., *filled)]
            values[:] = pixels.stored.reshape(-1, *window.shape)[(..., *taken)]
            values[:, ~valid] = np.nan
            values *= pixels.gain[:, None, None]
            values += pixels.offset[:, None, None]

    def slices(self, window: Window) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
        """The rows and columns to take from a window's array, and those of `image` they go to."""
        rows, columns = window.clipped(self.extent).within(self.extent)
        taken, filled = [], []
        for part, shift in (
            (rows, self.extent.top - window.top),
            (columns, self.extent.left - window.left),
        ):
            first, stop = math.ceil(part.start / self.step), math.ceil(part.stop / self.step)
            taken.append(slice(first * self.step + shift, part.stop + shift, self.step))
            filled.append(slice(first, stop))
        return (taken[0], taken[1]), (filled[0], filled[1])
