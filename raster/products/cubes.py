"""How a cube is cut into pieces to be read."""

from __future__ import annotations

import math
from collections.abc import Sequence

PIECE_BYTES = 16 << 20
_MOST_BYTES = 64 << 20
_TILE_UNIT = 64


def pieces(
    shape: Sequence[int], chunk: Sequence[int], itemsize: int
) -> tuple[tuple[int, int], list[range]]:
    """A `Cube`'s tile and groups, which unpack each chunk once where memory allows.

    `shape` and `chunk` are (rows, columns, bands). Zeros in `chunk` stand for none.
    """
    height, width, count = shape
    rows, depth = min(chunk[0], height) or 1, min(chunk[2], count) or count
    strip = rows * width * depth * itemsize
    if strip > _MOST_BYTES:
        rows = math.ceil(rows / _TILE_UNIT) * _TILE_UNIT
        width = max(_MOST_BYTES // (rows * depth * itemsize * _TILE_UNIT), 1) * _TILE_UNIT
    else:
        more = max(PIECE_BYTES // strip, 1)
        deeper = min(more, math.ceil(count / depth))
        rows, depth = rows * (more // deeper), depth * deeper
    groups = [range(first, min(first + depth, count)) for first in range(0, count, depth)]
    return (width, rows), groups
