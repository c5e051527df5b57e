"""A sparse mask as runs of pixels along its rows, and the patches that they form.

The work grows with the number of runs, where labelling an image takes a look at every pixel.
"""

from __future__ import annotations

import numpy as np


def runs_of(pixels: np.ndarray, width: int) -> np.ndarray:
    """(3, runs): row, first column and the column past the last, from rising flat indices."""
    rows = pixels // width
    firsts = np.flatnonzero(np.diff(pixels + rows, prepend=-2) != 1)
    starts = pixels[firsts] - rows[firsts] * width
    return np.array([rows[firsts], starts, starts + np.diff(firsts, append=pixels.size)])


def pixels_of(runs: np.ndarray, width: int) -> np.ndarray:
    """The reverse of `runs_of`."""
    return _ranges(runs[0] * width + runs[1], runs[2] - runs[1])


def patch_numbers(runs: np.ndarray) -> np.ndarray:
    """From 0, the same for runs that touch at a side or a corner. They may come in any order."""
    stride = int(runs[2].max(initial=0)) + 2  # so that no row wraps round
    order = np.argsort(runs[0] * stride + runs[1], kind="stable")
    starts, stops = runs[0, order] * stride + runs[1:, order]
    low = np.searchsorted(stops, starts - stride)
    above = np.searchsorted(starts, stops - stride, "right") - low
    beside = np.flatnonzero(stops[:-1] == starts[1:])  # where a block's edge cut a run
    first = np.concatenate([np.repeat(np.arange(order.size), above), beside])
    second = np.concatenate([_ranges(low, above), beside + 1])
    root = np.arange(order.size)
    while first.size:
        root[np.maximum(first, second)] = np.minimum(first, second)
        while not np.array_equal(root, higher := root[root]):
            root = higher
        first, second = root[first], root[second]
        first, second = first[first != second], second[first != second]
    numbers = np.empty_like(root)
    numbers[order] = (np.cumsum(root == np.arange(root.size)) - 1)[root]
    return numbers


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The whole numbers from each start on, joined."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
