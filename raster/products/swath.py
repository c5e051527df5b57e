"""A swath laid on the map by a lookup table, one tile at a time."""

from __future__ import annotations

import math
import threading

import numpy as np

from ...core.errors import PcaError
from ..engine.windows import Tiling
from ..geometry.grid import Window
from .cubes import pieces
from .download import Request
from .hdf5 import Array

TILE = (128, 128)
_PIXELS_AT_ONCE = 256  # their spectra are turned into bands within the processor's cache
_WIDEST_GAP = 16  # pixels that are read unwanted, to save a call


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
        spectra, places = self._spectra(wanted, *self._place)
        values = np.empty((spectra.shape[1], window.size), spectra.dtype)
        for start in range(0, window.size, _PIXELS_AT_ONCE):
            part = slice(start, start + _PIXELS_AT_ONCE)
            values[:, part] = spectra[places[part]].T
        return values.reshape(-1, *window.shape)

    def _spectra(self, wanted: np.ndarray, path: str, offset: int) -> tuple[np.ndarray, np.ndarray]:
        """Spectra as (n, bands), read in runs of near neighbours, and each wanted pixel's row."""
        seen = wanted >= 0
        pixels = np.unique(wanted[seen])
        breaks = np.flatnonzero(np.diff(pixels) > _WIDEST_GAP)
        firsts, lasts = pixels[np.r_[0, breaks + 1]], pixels[np.r_[breaks, -1]]
        starts = np.r_[0, np.cumsum(lasts - firsts + 1)]
        spectra = np.empty((starts[-1] + 1, self._array.shape[2]), self._array.dtype)
        spectra[-1] = self._fill
        with open(path, "rb", buffering=0) as file:
            for first, start, stop in zip(firsts.tolist(), starts, starts[1:]):
                file.seek(offset + first * spectra[0].nbytes)
                if file.readinto(spectra[start:stop].data) < spectra[start:stop].nbytes:
                    raise PcaError(f"Cannot read {path}: it may be cut short or damaged.")
        run = np.searchsorted(firsts, wanted, "right") - 1
        return spectra, np.where(seen, starts[run] + wanted - firsts[run], -1)

    def _unpack(self) -> tuple[str, int]:
        """The map's tiles cut across the swath's chunks, and would unpack each many times."""
        array = self._array
        (height, width, count), size = array.shape, array.dtype.itemsize
        path = self._request.scratch_file("swath", math.prod(array.shape) * size)
        tile, _ = pieces(array.shape, (*array.chunk[:2], 0), size)
        with open(path, "wb") as file:
            for window in Tiling(Window(0, 0, width, height), tile).windows:
                self._request.run.check_cancelled()
                box = np.empty((*window.shape, count), array.dtype)
                for row, values in enumerate(array.read((window.top, window.left, 0), box)):
                    file.seek(((window.top + row) * width + window.left) * count * size)
                    file.write(values.data)
        return path, 0
