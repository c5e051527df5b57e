"""Pixels that are costly to make, kept from one pass to the next."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ...core.statistics.pixels import Pixels
from ..geometry.grid import Window
from .spool import Spool
from .windows import Tiling


class KeptPixels:
    """Gives the pixels of any window: from kept tiles where it can, else from `make`.

    Unless they are `costly`, it only remembers which tiles have no valid pixel.
    """

    def __init__(
        self, make: Callable[[Window], Pixels], tiling: Tiling, spool: Spool, costly: bool = True
    ) -> None:
        self._make = make
        self._tiling = tiling
        self._spool = spool
        self._costly = costly
        self._empty: dict[Window, int] = {}  # with their number of bands
        self._gain = self._offset = np.empty(0)

    def get(self, window: Window, again: bool = True) -> Pixels:
        """Unless the pixels are needed `again`, their scratch space is given back."""
        tiles = self._tiling.touching(window)
        kept = [pixels for pixels in map(self._kept, tiles) if pixels]
        if tiles != [window]:
            return _joined(window, tiles, kept) if len(kept) == len(tiles) else self._make(window)
        pixels = kept[0] if kept else self._make(window)
        if not again:
            self._spool.drop((self, window))
        elif not kept:
            self.keep(window, pixels)
        return pixels

    def keep(self, tile: Window, pixels: Pixels) -> None:
        if not pixels.valid.any():
            self._empty[tile] = len(pixels.stored)
        elif self._costly:
            self._gain, self._offset = pixels.gain, pixels.offset
            self._spool.keep((self, tile), pixels.stored, pixels.valid)

    def _kept(self, tile: Window) -> Pixels | None:
        if tile in self._empty:
            return Pixels.missing(self._empty[tile], tile.size)
        arrays = self._spool.get((self, tile))
        return Pixels(arrays[0], arrays[1], self._gain, self._offset) if arrays else None


def _joined(window: Window, tiles: Sequence[Window], parts: Sequence[Pixels]) -> Pixels:
    filled = [(tile, part) for tile, part in zip(tiles, parts) if part.valid.any()]
    if not filled:
        return Pixels.missing(len(parts[0].stored), window.size)
    like = filled[0][1]
    stored = np.zeros((len(like.stored), *window.shape), like.stored.dtype)
    valid = np.zeros(window.shape, bool)
    for tile, part in filled:
        shared = tile.clipped(window)
        taken, placed = shared.within(tile), shared.within(window)
        stored[(..., *placed)] = part.stored.reshape(-1, *tile.shape)[(..., *taken)]
        valid[placed] = part.valid.reshape(tile.shape)[taken]
    return Pixels(stored.reshape(len(stored), -1), valid.ravel(), like.gain, like.offset)
