"""Means of an image over coarser cells. Missing values are NaN, and no mean includes them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

_SLIVER = 1e-6  # of a pixel: an overlap this thin is rounding
_ROWS_AT_A_TIME = 16  # temporaries that stay in the cache


def float_type(*dtypes: np.dtype) -> np.dtype:
    """The smallest floating type that holds these types exactly."""
    return np.result_type(np.float32, *dtypes)


def block_means(values: np.ndarray, factor: int) -> np.ndarray:
    """Over squares of `factor` pixels a side. `values` is (bands, rows, columns)."""
    return _mean(values, lambda values: _block_sums(values, factor), factor**2)


def cell_means(values: np.ndarray, row_edges: np.ndarray, column_edges: np.ndarray) -> np.ndarray:
    """Area-weighted, over the cells between these edges, which are counted in pixels.

    One axis is done after the other, which is many times faster than warping.
    """
    down, across = _overlaps(row_edges, values.shape[1]), _overlaps(column_edges, values.shape[2])

    def weighted(values: np.ndarray) -> np.ndarray:
        # Summed in float64, so that a constant band stays constant when it is rounded.
        means = np.empty((len(values), len(row_edges) - 1, len(column_edges) - 1))
        for image, mean in zip(values, means):
            for top in range(0, len(mean), _ROWS_AT_A_TIME):
                part = slice(top, top + _ROWS_AT_A_TIME)
                rows = sum(image[taken[part]] * share[part, None] for taken, share in down)
                mean[part] = sum(np.take(rows, taken, axis=1) * share for taken, share in across)
        return means

    return _mean(values, weighted, 1)


def _mean(values: np.ndarray, sums: Callable[[np.ndarray], np.ndarray], total: int) -> np.ndarray:
    """`sums` adds up the values under each target pixel, with weights that add up to `total`."""
    mean = sums(values)
    mean /= total
    if values.dtype.kind != "f" or not np.isnan(mean).any():
        return mean
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return sums(np.where(present, values, 0)) / sums(present)


def _overlaps(edges: np.ndarray, length: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """For the cells between `edges`: the first pixel under each and its share, the second, ..."""
    edges = np.where(np.abs(edges - edges.round()) < _SLIVER, edges.round(), edges).clip(0, length)
    low, high = np.sort([edges[:-1], edges[1:]], axis=0)
    pixels = np.floor(low) + np.arange(max((np.ceil(high) - np.floor(low)).max(), 1))[:, None]
    with np.errstate(invalid="ignore"):  # NaN for a cell that is wholly outside
        shares = (np.minimum(high, pixels + 1) - np.maximum(low, pixels)).clip(0) / (high - low)
    return list(zip(pixels.astype("intp").clip(0, length - 1), shares))


def _block_sums(values: np.ndarray, factor: int) -> np.ndarray:
    # Strided additions, rows first: many times faster than summing a reshaped array's axes.
    rows = values[:, ::factor].astype(float_type(values.dtype))
    for start in range(1, factor):
        rows += values[:, start::factor]
    sums = rows[:, :, ::factor] + rows[:, :, 1::factor]
    for start in range(2, factor):
        sums += rows[:, :, start::factor]
    return sums
