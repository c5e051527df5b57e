"""Cutting a scene into windows that follow its files' own blocks.

The cut depends on the files alone, never on the number of threads, so results do not either.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import product

from ..geometry.grid import Window
from ..read.reader import Part

TARGET_VALUES = 4 << 20  # enough to repay the calls that a window costs
MOST_VALUES = 16 << 20
_TILE_UNIT = 64  # windows are multiples of this, so that output tiles can follow them
_SIZE_PENALTY = 0.04  # per factor e from the target size, against the share of repeated decoding


class Tiling:
    """Windows of one shape (columns, rows) that cover an extent, row by row."""

    def __init__(self, extent: Window, shape: tuple[int, int]) -> None:
        self.extent = extent
        self.shape = shape
        self.windows = self.touching(extent)

    def touching(self, window: Window) -> list[Window]:
        rows, columns = window.clipped(self.extent).within(self.extent)
        width, height = self.shape
        return [
            Window(self.extent.left + left, self.extent.top + top, *self.shape).clipped(self.extent)
            for top in range(rows.start - rows.start % height, rows.stop, height)
            for left in range(columns.start - columns.start % width, columns.stop, width)
        ]


def window_shape(parts: Sequence[Part], extent: Window, results: int = 0) -> tuple[int, int]:
    """The columns and rows that decode the fewest blocks twice, near the target size.

    Where a pixel gives more `results` than it has bands, they decide the size.
    """
    blocks: Counter[tuple[int, int, bool]] = Counter()
    for part in parts:
        ratio = part.placement.ratio
        start = part.placement.source_window(extent)
        for file, used in Counter(band.file for band in part.bands).items():
            columns, rows = (file.grid.width, 1) if file.in_one_piece else file.block
            on_edge = start.left % columns == 0 and start.top % rows == 0
            seen = (math.ceil(columns / ratio), math.ceil(rows / ratio), on_edge)
            # Interleaved bands are decoded together, used or not.
            blocks[seen] += (file.band_count if file.pixel_interleaved else used) * max(
                round(ratio**2), 1
            )
    values_per_pixel = sum(blocks.values())

    def cost(shape: tuple[int, int]) -> tuple[float, float]:
        values = shape[0] * shape[1] * max(values_per_pixel, results)
        decoded = sum(
            weight
            * _repeats(shape[0], columns, extent.width, on_edge)
            * _repeats(shape[1], rows, extent.height, on_edge)
            for (columns, rows, on_edge), weight in blocks.items()
        )
        size_misfit = abs(math.log(values / TARGET_VALUES))
        return max(values, MOST_VALUES), decoded / values_per_pixel + _SIZE_PENALTY * size_misfit

    widths = _sides({block[0] for block in blocks}, extent.width, _TILE_UNIT)
    heights = {block[1] for block in blocks}
    tiled = product(widths, _sides(heights, extent.height, _TILE_UNIT))
    striped = product([extent.width], _sides(heights, extent.height, 1))
    return min([*striped, *tiled, *product(widths, [min(16, extent.height)])], key=cost)


def _sides(blocks: set[int], length: int, unit: int) -> list[int]:
    sides = {block << doubling for block in {1, *blocks} for doubling in range(14)}
    return sorted({min(math.ceil(side / unit) * unit, length) for side in sides})


def _repeats(side: int, block: int, length: int, on_edge: bool) -> float:
    """How many times each block is decoded along one axis, on average."""
    if side >= length:
        return 1
    shared = math.gcd(side, block) if on_edge else 1
    return min((side + block - shared) / side, math.ceil(length / side))
