"""A swath laid on the map by a lookup table, one tile at a time."""

from __future__ import annotations

import math
import threading
from itertools import product
from typing import Literal

import numpy as np

from ..geometry.grid import Window
from .cubes import pieces
from .download import Request
from .hdf5 import Array

TILE = (128, 128)
_PIXELS_AT_ONCE = 256  # their spectra are turned into bands within the processor's cache


class Swath:
    """`pixels` holds, for each pixel of the map, its place in the flattened swath, or -1."""

    def __init__(self, array: Array, pixels: np.ndarray, fill: float, request: Request) -> None:
        self._array, self._pixels, self._fill, self._request = array, pixels, fill, request
        self._finding = threading.Lock()
        self._place: tuple[str, int] | None = None  # the file and offset of the plain values

    def on_map(self, window: Window, _: range) -> np.ndarray | None:
        """All bands as (bands, rows, columns); None outside the swath."""
        wanted = self._pixels[window.top : window.bottom, window.left : window.right].ravel()
        if wanted.max() < 0:
            return None
        with self._finding:
            self._place = self._place or self._array.plain_place() or self._unpack()
        count = self._array.shape[2]
        spectra = np.asarray(self._mapped(*self._place)).reshape(-1, count)
        values = np.empty((count, window.size), spectra.dtype)
        for start in range(0, window.size, _PIXELS_AT_ONCE):
            part = slice(start, start + _PIXELS_AT_ONCE)
            taken = spectra[wanted[part]]
            taken[wanted[part] < 0] = self._fill
            values[:, part] = taken.T
        return values.reshape(count, *window.shape)

    def _unpack(self) -> tuple[str, int]:
        """The map's tiles cut across the swath's chunks, and would unpack each many times."""
        array = self._array
        path = self._request.scratch_file("swath", math.prod(array.shape) * array.dtype.itemsize)
        self._mapped(path, mode="w+")
        (columns, rows), groups = pieces(array.shape, array.chunk, array.dtype.itemsize)
        tops, lefts = range(0, array.shape[0], rows), range(0, array.shape[1], columns)
        for top, left, bands in product(tops, lefts, groups):
            self._request.run.check_cancelled()
            part = self._mapped(path, mode="r+")[top : top + rows, left : left + columns]
            array.read((top, left, bands.start), part[..., bands.start : bands.stop])
        return path, 0

    def _mapped(
        self, path: str, offset: int = 0, mode: Literal["r", "r+", "w+"] = "r"
    ) -> np.ndarray:
        """Mapped anew for each use, so that what was read does not stay in memory."""
        return np.memmap(path, self._array.dtype, mode, offset, self._array.shape)
