"""A look at a raster before the work: all of a small one, and patches from all over a large one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Window
from .files import OpenFiles
from .reader import StackReader, stored_and_valid
from .source import StoredBand

WHOLE_VALUES = 6 << 20  # up to this, a raster is read whole
_SAMPLE_VALUES = 1 << 20
_FEWEST_PIXELS = 1 << 12
_DECODED_SHARE = 0.015  # of a compressed file's blocks
_FEWEST_PATCHES, _MOST_PATCHES = 5, 32
_MOST_READS = 3000  # of one band's part of a patch
_LOWEST_PATCH = 3  # rows, to see what follows an edge
_PLASTIC = 1.324717957244746  # its powers spread any number of points evenly over a square


@dataclass(frozen=True, eq=False)
class Patches:
    stored: np.ndarray  # (bands, patches, rows, columns)
    valid: np.ndarray  # the same
    whole: bool


def read_patches(bands: Sequence[StoredBand], files: OpenFiles, glance: bool = False) -> Patches:
    """`bands` share a grid. The patches depend on their files alone; a `glance` takes one."""
    grid = bands[0].file.grid
    (part,) = StackReader(bands, grid, nearest=True).parts
    whole = not glance and grid.whole.size * len(bands) <= WHOLE_VALUES
    windows = [grid.whole] if whole else _windows(bands, glance)
    stored = np.empty((len(bands), len(windows), *windows[0].shape), part.dtype)
    valid = np.empty(stored.shape, bool)
    for index, window in enumerate(windows):
        stored[:, index], valid[:, index] = stored_and_valid(files, part, window)
    return Patches(stored, valid, whole)


def _windows(bands: Sequence[StoredBand], glance: bool) -> list[Window]:
    """The middle, the corners, and then others. Each lies within one of the file's blocks."""
    file = bands[0].file
    size = np.array([file.grid.width, file.grid.height])
    block = np.minimum((file.block[0], max(file.block[1], _LOWEST_PATCH)), size)
    affordable = _DECODED_SHARE * size.prod() / block.prod() if file.compressed else math.inf
    count = int(np.clip(affordable, _FEWEST_PATCHES, _MOST_PATCHES))
    count = min(count, max(_MOST_READS // len(bands), _FEWEST_PATCHES))
    pixels = max(_SAMPLE_VALUES // len(bands), _FEWEST_PIXELS) // count
    rows = int(min(max(math.isqrt(pixels) // 2, _LOWEST_PATCH), block[1]))
    shape = np.array([min(pixels // rows, block[0]), rows])
    steps = np.arange(1, count - _FEWEST_PATCHES + 1)[:, None] / [_PLASTIC, _PLASTIC**2]
    shares = np.vstack([[(0.5, 0.5), (0, 0), (1, 0), (0, 1), (1, 1)], (0.5 + steps) % 1])
    corners = (shares[: 1 if glance else None] * (size - shape)).astype(int)
    corners -= np.maximum(corners % block + shape - block, 0)
    return [Window(*corner, *shape.tolist()) for corner in sorted(corners.tolist(), key=_by_row)]


def _by_row(corner: list[int]) -> list[int]:
    return corner[::-1]
