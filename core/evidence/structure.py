"""Whether an image has spatial structure. Noise has none: a pixel says nothing of the next."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

_FEWEST_CELLS = 200  # a correlation of fewer is uncertain by more than 0.07
_DISPLAY_PERCENTILES = (2, 98)
_PAIRS = ((0, 1), (0, 2), (0, 3), (1, 2))  # of a cell's pixels: row, column and both diagonals
_STRIPE, _ACROSS_STRIPES = 0.6, 0.25


class Structure(NamedTuple):
    """Correlations between neighbouring pixels."""

    along_rows: float
    along_columns: float
    diagonal: float

    @property
    def likeness(self) -> float:
        """In the best direction, since furrows and faults are structure too."""
        return max(self)

    @property
    def stripes(self) -> str:
        """`rows` or `columns` if pixels are alike along these alone; else empty."""
        if self.likeness < _STRIPE or sorted(self)[1] > _ACROSS_STRIPES:
            return ""
        return ("rows", "columns", "")[int(np.argmax(self))]


def structure_of(cells: np.ndarray) -> Structure | None:
    """`cells` is (4, n): the pixels of squares of 2 x 2, row by row. None if they are too few."""
    if cells.shape[1] < _FEWEST_CELLS:
        return None
    # A few wild pixels would hide a pattern, and clipping them would hide a small target.
    clipped = np.clip(cells, *np.percentile(cells, _DISPLAY_PERCENTILES))
    with np.errstate(all="ignore"):
        best = np.nan_to_num(np.fmax(np.corrcoef(cells), np.corrcoef(clipped)))
    row, column, *diagonals = (float(best[pair]) for pair in _PAIRS)
    return Structure(row, column, max(diagonals))
