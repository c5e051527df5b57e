"""A seeded sample of pixels whose number is not known beforehand."""

from __future__ import annotations

import numpy as np

from ...raster.engine.block import Block

_MOST_VALUES = 4 << 20


def affordable(pixels: int, bands: int) -> int:
    return min(pixels, _MOST_VALUES // bands)


class Draw:
    """Every pixel gets a random key, and those of the lowest keys are kept."""

    def __init__(self, size: int, bands: int) -> None:
        self._size = affordable(size, bands)
        self._keys, self.values = np.empty(0), np.empty((bands, 0))
        self._bar = 1.0  # the key that it takes to be kept

    def of(self, block: Block, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Keys and values of some of a block's `wanted` pixels, for `add`. Safe on any thread."""
        columns = np.flatnonzero(wanted)
        keys = np.random.default_rng(block.window[:2]).random(len(columns))
        # Another thread may be lowering the bar, which saves work but cannot change the result.
        kept = np.flatnonzero(keys <= self._bar)
        kept = kept[np.argsort(keys[kept])[: self._size]]
        return keys[kept], block.pixels.values(columns[kept])

    def add(self, drawn: tuple[np.ndarray, np.ndarray]) -> None:
        if drawn[0].size:
            keys = np.concatenate([self._keys, drawn[0]])
            kept = np.argsort(keys, kind="stable")[: self._size]
            self._keys, self.values = keys[kept], np.hstack([self.values, drawn[1]]).take(kept, 1)
            self._bar = self._keys[-1] if len(kept) == self._size else 1
