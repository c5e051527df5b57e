"""A thinned-out copy of a raster, gathered while its blocks pass by anyway."""

from __future__ import annotations

import math

import numpy as np

from ...core.statistics.pixels import Pixels
from ..geometry.grid import Window

_MOST_PIXELS = 1 << 18
_MOST_VALUES = 1 << 22
_MOST_CELLS = 1 << 13


class Preview:
    """Every `step`-th pixel of `extent` in both directions: about `most` pixels, if it is given."""

    def __init__(self, extent: Window, bands: int, dtype: str = "float64", most: int = 0) -> None:
        self.extent = extent
        self.step = _step(extent, most or min(_MOST_PIXELS, _MOST_VALUES / bands))
        self._cell_step = _step(extent, min(_MOST_CELLS, _MOST_VALUES / 16 / bands + 256))
        self._cells: dict[Window, np.ndarray] = {}
        rows, columns = (math.ceil(side / self.step) for side in extent.shape)
        self.image = np.full((bands, rows, columns), np.nan, dtype)  # NaN: no valid pixel

    @property
    def values(self) -> np.ndarray:
        """(bands, pixels)"""
        return self.image.reshape(len(self.image), -1)

    @property
    def cells(self) -> np.ndarray:
        """(bands, 4, n): squares of 2 x 2 valid pixels, since `image` may hold no neighbours."""
        parts = [part for _, part in sorted(self._cells.copy().items())]
        return np.concatenate([np.empty((len(self.image), 4, 0)), *parts], axis=2)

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
            self._add_cells(window, pixels)

    def slices(
        self, window: Window, step: int = 0
    ) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
        """The rows and columns to take from a window's array, and those of `image` they go to."""
        step = step or self.step
        rows, columns = window.clipped(self.extent).within(self.extent)
        taken, filled = [], []
        for part, shift in (
            (rows, self.extent.top - window.top),
            (columns, self.extent.left - window.left),
        ):
            first, stop = math.ceil(part.start / step), math.ceil(part.stop / step)
            taken.append(slice(first * step + shift, part.stop + shift, step))
            filled.append(slice(first, stop))
        return (taken[0], taken[1]), (filled[0], filled[1])

    def _add_cells(self, window: Window, pixels: Pixels) -> None:
        taken, _ = self.slices(window, self._cell_step)
        rows, columns = (np.arange(side - 1)[part] for side, part in zip(window.shape, taken))
        corners = (rows[:, None] * window.width + columns).ravel()
        places = corners + np.array([[0], [1], [window.width], [window.width + 1]])
        places = places[:, pixels.valid[places].all(axis=0)]
        self._cells[window] = pixels.values(places.ravel()).reshape(len(self.image), *places.shape)


def _step(extent: Window, most: float) -> int:
    return math.ceil(math.sqrt(extent.size / most))
