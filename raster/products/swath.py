"""A swath laid on the map by a lookup table, one tile at a time."""

from __future__ import annotations

import math
import threading
from itertools import product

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
        self._unpacking = threading.Lock()
        self._unpacked = ""

    def on_map(self, window: Window) -> np.ndarray:
        """(bands, rows, columns)"""
        _, width, count = self._array.shape
        wanted = self._pixels[window.top : window.bottom, window.left : window.right].ravel()
        seen = wanted >= 0
        if not seen.any():
            return np.full((count, *window.shape), self._fill, self._array.dtype)
        rows, columns = np.divmod(wanted[seen], width)
        box = Window.between(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
        spectra = np.empty((box.size + 1, count), self._array.dtype)
        self._read(box, spectra[:-1].reshape(*box.shape, count))
        spectra[-1] = self._fill
        places = np.full(window.size, box.size)
        places[seen] = (rows - box.top) * box.width + columns - box.left
        values = np.empty((count, window.size), spectra.dtype)
        for start in range(0, window.size, _PIXELS_AT_ONCE):
            part = slice(start, start + _PIXELS_AT_ONCE)
            values[:, part] = spectra[places[part]].T
        return values.reshape(count, *window.shape)

    def _read(self, box: Window, out: np.ndarray) -> None:
        if not any(self._array.chunk):
            self._array.read((box.top, box.left, 0), out)
            return
        with self._unpacking:
            self._unpacked = self._unpacked or self._unpack()
        out[:] = self._mapped(self._unpacked, "r")[box.top : box.bottom, box.left : box.right]

    def _unpack(self) -> str:
        """The map's tiles cut across the swath's chunks, and would unpack each many times."""
        array = self._array
        path = self._request.scratch_file("swath", math.prod(array.shape) * array.dtype.itemsize)
        self._mapped(path, "w+")
        (columns, rows), groups = pieces(array.shape, array.chunk, array.dtype.itemsize)
        tops, lefts = range(0, array.shape[0], rows), range(0, array.shape[1], columns)
        for top, left, bands in product(tops, lefts, groups):
            self._request.run.check_cancelled()
            part = self._mapped(path, "r+")[top : top + rows, left : left + columns]
            array.read((top, left, bands.start), part[..., bands.start : bands.stop])
        return path

    def _mapped(self, path: str, mode: str) -> np.ndarray:
        """Mapped anew for each use, so that what was read does not stay in memory."""
        return np.memmap(path, self._array.dtype, mode, shape=self._array.shape)  # type: ignore[call-overload]
