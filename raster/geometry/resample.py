"""Bringing a block of one grid onto another. Missing values are NaN, and no mean includes them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from osgeo import gdal, gdal_array

from ..gdal_calls import gdal_errors
from .alignment import Placement
from .grid import Window

_Sums = Callable[[np.ndarray], np.ndarray]

_WARP_ERROR_PIXELS = 0.01
_SLIVER = 1e-6  # of a pixel: an overlap this thin is rounding
_ROWS_AT_A_TIME = 16  # temporaries that stay in the cache


def resampled(
    values: np.ndarray, read: Window, placement: Placement, window: Window, nearest: bool
) -> np.ndarray:
    """`values` (bands, rows, columns) cover `read` in the source; the result covers `window`."""
    if placement.span and not nearest:
        return _mean(values, _overlap_sums(read, placement, window), 1)
    if placement.corner is None:
        return _warped(values, read, placement, window, nearest)
    factor = placement.factor
    if placement.ratio < 1:
        left, top = np.add(placement.corner, window[:2]) % factor
        repeated = values.repeat(factor, axis=2)[:, :, left : left + window.width]
        return repeated.repeat(factor, axis=1)[:, top : top + window.height]
    if nearest:
        return values[:, factor // 2 :: factor, factor // 2 :: factor]
    return _mean(values, lambda values: _block_sums(values, factor), factor**2)


def float_type(*dtypes: np.dtype) -> np.dtype:
    """The smallest floating type that holds these types exactly."""
    return np.result_type(np.float32, *dtypes)


def _mean(values: np.ndarray, sums: _Sums, total: int) -> np.ndarray:
    """`sums` adds up the values under each target pixel, with weights that add up to `total`."""
    mean = sums(values)
    mean /= total
    if values.dtype.kind != "f" or not np.isnan(mean).any():
        return mean
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return sums(np.where(present, values, 0)) / sums(present)


def _overlap_sums(read: Window, placement: Placement, window: Window) -> _Sums:
    """Area-weighted means, one axis after the other: many times faster than warping."""
    first, last = np.array(placement.span)
    step = (last - first) / (placement.target.width, placement.target.height)
    start = first + step * window[:2] - read[:2]
    across, down = (
        _overlaps(start[axis] + step[axis] * np.arange(window[2 + axis] + 1), read[2 + axis])
        for axis in (0, 1)
    )

    def weighted(values: np.ndarray) -> np.ndarray:
        # Summed in float64, so that a constant band stays constant when it is rounded.
        means = np.empty((len(values), *window.shape))
        for image, mean in zip(values, means):
            for top in range(0, window.height, _ROWS_AT_A_TIME):
                part = slice(top, top + _ROWS_AT_A_TIME)
                rows = sum(image[taken[part]] * share[part, None] for taken, share in down)
                mean[part] = sum(np.take(rows, taken, axis=1) * share for taken, share in across)
        return means

    return weighted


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


def _warped(
    values: np.ndarray, read: Window, placement: Placement, window: Window, nearest: bool
) -> np.ndarray:
    values = np.ascontiguousarray(values, float_type(values.dtype))
    result = np.full((len(values), *window.shape), np.nan, values.dtype)
    with gdal_errors("Cannot resample an input onto the common grid"):
        source, target = gdal_array.OpenArray(values), gdal_array.OpenArray(result)
        placement.source.cropped(read).georeference(source)
        placement.target.cropped(window).georeference(target)
        gdal.Warp(
            target,
            source,
            resampleAlg="near" if nearest else "average",
            srcNodata="nan",
            dstNodata="nan",
            errorThreshold=_WARP_ERROR_PIXELS,
            warpOptions=["UNIFIED_SRC_NODATA=NO", "INIT_DEST=NO_DATA"],
        )
    return result
