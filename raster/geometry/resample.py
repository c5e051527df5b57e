"""Bringing a block of one grid onto another. Missing values are NaN, and no mean includes them."""

from __future__ import annotations

import numpy as np
from osgeo import gdal, gdal_array

from ...core.maps.averaging import block_means, cell_means, float_type
from ..gdal_calls import gdal_errors
from .alignment import Placement
from .grid import Window

_WARP_ERROR_PIXELS = 0
_ON_THE_LINE = 1e-9  # a centre between two pixels belongs to the later one, whatever the rounding


def resampled(
    values: np.ndarray, read: Window, placement: Placement, window: Window, nearest: bool
) -> np.ndarray:
    """`values` (bands, rows, columns) cover `read` in the source; the result covers `window`."""
    if placement.span:
        return (_at_centres if nearest else cell_means)(values, *_edges(read, placement, window))
    if placement.corner is None:
        return _warped(values, read, placement, window, nearest)
    factor = placement.factor
    if placement.ratio < 1:
        left, top = np.add(placement.corner, window[:2]) % factor
        repeated = values.repeat(factor, axis=2)[:, :, left : left + window.width]
        return repeated.repeat(factor, axis=1)[:, top : top + window.height]
    if nearest:
        return values[:, factor // 2 :: factor, factor // 2 :: factor]
    return block_means(values, factor)


def _edges(read: Window, placement: Placement, window: Window) -> list[np.ndarray]:
    """Of the window's rows and of its columns, counted in the pixels of `read`."""
    first, last = np.array(placement.span)
    step = (last - first) / (placement.target.width, placement.target.height)
    start = first + step * window[:2] - read[:2]
    return [start[axis] + step[axis] * np.arange(window[2 + axis] + 1) for axis in (1, 0)]


def _at_centres(values: np.ndarray, row_edges: np.ndarray, column_edges: np.ndarray) -> np.ndarray:
    """The value under the centre of each cell; NaN outside."""
    rimmed = np.pad(
        values.astype(float_type(values.dtype)),
        [(0, 0), (1, 1), (1, 1)],
        "constant",
        constant_values=np.nan,
    )
    for axis, edges in enumerate((row_edges, column_edges), 1):
        under = np.floor((edges[:-1] + edges[1:]) / 2 + _ON_THE_LINE).astype("intp")
        rimmed = rimmed.take(under + 1, axis, mode="clip")
    return rimmed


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
            warpOptions=["UNIFIED_SRC_NODATA=NO", "INIT_DEST=NO_DATA", "SAMPLE_GRID=YES"],
        )
    return result
