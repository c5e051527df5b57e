"""Which points lie inside a line drawn freehand."""

from __future__ import annotations

import numpy as np


def inside_lasso(lasso: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """`lasso` is (vertices, 2) and closes itself. NaN is outside.

    It goes by the winding number, so a line that overshoots its start leaves no hole.
    """
    (left, bottom), (right, top) = lasso.min(axis=0), lasso.max(axis=0)
    near = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    # Sorted by height, each edge meets one slice of the points, however many edges there are.
    near = near[np.argsort(y.ravel()[near])]
    xs, ys = x.ravel()[near].astype(float), y.ravel()[near].astype(float)
    turns = np.zeros(len(near), "int16")
    for (x0, y0), (x1, y1) in zip(lasso.tolist(), np.roll(lasso, -1, axis=0).tolist()):
        if y0 != y1:
            met = slice(*np.searchsorted(ys, sorted((y0, y1))))
            crossed = xs[met] < x0 + (ys[met] - y0) * (x1 - x0) / (y1 - y0)
            turns[met] += crossed * np.int16(1 if y1 > y0 else -1)
    inside = np.zeros(x.size, bool)
    inside[near] = turns != 0
    return inside.reshape(x.shape)
