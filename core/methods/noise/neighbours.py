"""How pixels differ from their neighbours, gathered block by block in the statistics pass."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...statistics.kernels import moments_of
from ...statistics.moments import Moments, pooled
from ...statistics.pieces import BATCH_VALUES, pieces
from ...statistics.pixels import Pixels

_ENOUGH_PIXELS = 1 << 17
_LONGEST_STEP = 8  # so that a sparse mask still leaves pixels in every line


@dataclass(frozen=True, eq=False)
class Lines:
    """The rows or the columns of an image."""

    sums: np.ndarray  # (bands, lines), of the valid pixels
    counts: np.ndarray  # (lines,)

    @classmethod
    def empty(cls, bands: int, lines: int) -> Lines:
        return cls(np.zeros((bands, lines)), np.zeros(lines))

    def transformed(self, matrix: np.ndarray) -> Lines:
        return Lines(matrix @ self.sums, self.counts)

    def add(self, start: int, part: Lines) -> None:
        self.sums[:, start : start + len(part.counts)] += part.sums
        self.counts[start : start + len(part.counts)] += part.counts


class Summary(NamedTuple):
    """Of one block."""

    top: int
    left: int
    differences: Moments
    edges: np.ndarray  # (2, bands, rows): the first and the last column, NaN where not valid
    rows: Lines
    columns: Lines


class Neighbours:
    """The differences between pixels side by side, and the sums of the rows and the columns.

    Only every `step`-th pixel of a column or a row is summed, and only every `step`-th row is
    differenced. Without `lines`, the sums stay empty. The result does not depend on how the
    image is cut into blocks.
    """

    def __init__(
        self, bands: int, shape: tuple[int, int], step: int = 1, lines: bool = True
    ) -> None:
        self.differences = Moments.empty(bands)
        self.rows, self.columns = (Lines.empty(bands, count) for count in shape)
        self._step, self._lines = step, lines
        self._previous: Summary | None = None

    @classmethod
    def of(cls, pixels: Pixels, shape: tuple[int, int], step: int = 1) -> Neighbours:
        """Of a whole image."""
        neighbours = cls(len(pixels.stored), shape, step)
        neighbours.add(neighbours.summarise(pixels, shape))
        return neighbours

    def summarise(
        self, pixels: Pixels, shape: tuple[int, int], top: int = 0, left: int = 0
    ) -> Summary:
        """Threads may summarise different blocks at once."""
        image, valid = pixels.stored.reshape(-1, *shape), pixels.valid.reshape(shape)
        rows, columns = (slice(-start % self._step, None, self._step) for start in (top, left))
        thinned = replace(
            pixels, stored=image[:, rows].reshape(len(image), -1), valid=valid[rows].ravel()
        )
        sides = slice(0, None, shape[1]), slice(shape[1] - 1, None, shape[1])
        with np.errstate(all="ignore"):  # pixels that are not valid may hold anything
            edges = [np.where(thinned.valid[side], thinned.values(side), np.nan) for side in sides]
        if not self._lines:
            rows = columns = slice(0)
        return Summary(
            top,
            left,
            neighbour_differences(thinned, shape[1]),
            np.array(edges),
            _summed(pixels, image[:, :, columns], valid[:, columns], axis=1),
            _summed(pixels, image[:, rows], valid[rows], axis=0),
        )

    def add(self, block: Summary) -> None:
        """Blocks come row by row, so the pairs that straddle the edge between two are found."""
        before, self._previous = self._previous, block
        self.differences = self.differences.merge(block.differences)
        if before and (before.top, before.left + len(before.columns.counts)) == block[:2]:
            across = Pixels.of(block.edges[0] - before.edges[1])
            self.differences = self.differences.merge(across.moments())
        self.rows.add(block.top, block.rows)
        self.columns.add(block.left, block.columns)


def thinning_step(pixel_count: int) -> int:
    """For an estimate that does not need every pair of a large image."""
    return int(np.clip(pixel_count // _ENOUGH_PIXELS, 1, _LONGEST_STEP))


def neighbour_differences(pixels: Pixels, width: int) -> Moments:
    """Moments of right neighbour less pixel, where both are valid, in rows of `width` pixels."""
    stored = pixels.stored
    paired = pixels.valid[1:] & pixels.valid[:-1]
    paired[width - 1 :: width] = False
    if not paired.any():
        return Moments.empty(len(stored))
    exact = _difference_type(stored)

    def moments_in(part: slice) -> Moments:
        values = stored[:, part.start : part.stop + 1]
        with np.errstate(all="ignore"):
            differences = np.subtract(values[:, 1:], values[:, :-1], dtype=exact)
        return moments_of(differences, paired[part])

    moments = pooled(map(moments_in, pieces(paired.size, len(stored), BATCH_VALUES)))
    return moments.rescaled(pixels.gain, np.zeros(len(stored)))


def _difference_type(stored: np.ndarray) -> str:
    """The cheapest type in which no difference is rounded or overflows."""
    if stored.dtype.kind not in "iu" or stored.itemsize > 2:
        return "float64"
    # Unsigned values above 32767 wrap round in int16, but their differences come out right.
    return "int16" if int(stored.max()) - int(stored.min()) < 1 << 15 else "float32"


def _summed(pixels: Pixels, image: np.ndarray, valid: np.ndarray, axis: int) -> Lines:
    counts = valid.sum(axis=axis)
    with np.errstate(all="ignore"):
        sums = (image if valid.all() else np.where(valid, image, 0)).sum(axis + 1, "float64")
        return Lines(sums * pixels.gain[:, None] + np.outer(pixels.offset, counts), counts)
