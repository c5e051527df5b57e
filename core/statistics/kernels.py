"""The two large products, tuned: pixels times themselves, and weights times pixels.

Both convert stored values one cache-sized piece at a time into a buffer whose last row is
ones, which turns sums and constant terms into part of the same BLAS call.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from .blas import fastest_products
from .moments import Moments, pooled
from .pieces import pieces
from .products import LoopProducts

_PIECE_BYTES = 1 << 20
_FEWEST_PIECE_PIXELS = 580  # not a power of two, whose rows would compete for cache lines
# OpenBLAS does a product of up to this many multiplications without first copying its operands.
_SMALL_PRODUCT, _FEWEST_SMALL_PIXELS = 1_000_000, 4000
# Products of 16-bit integers summed over this many pixels are still exact in float64.
_EXACT_SUM_PIXELS = 1 << 20


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right` for matrices and vectors, fast even where numpy has no BLAS."""
    dtype = np.result_type(left, right)
    fits = left.ndim <= 2 and right.ndim <= 2 and left.shape[-1] == len(right)
    if not (fits and dtype.char in "fd" and left.size and right.size):
        return left @ right
    rows = left.astype(dtype, copy=False).reshape(-1, len(right))
    columns = right.astype(dtype, copy=False).reshape(len(right), -1)
    out = np.empty((len(rows), columns.shape[1]), dtype)
    fastest_products().multiply(rows, columns, out)
    return out.reshape(left.shape[:-1] + right.shape[1:])


def moments_of(values: np.ndarray, keep: np.ndarray) -> Moments:
    """Float64 moments of the columns of `values` (bands, pixels) where `keep` is true."""
    if 0 < np.count_nonzero(keep) < keep.size // 4:
        values, keep = values[:, keep], keep[keep]
    parts = (
        slice(start, start + _EXACT_SUM_PIXELS)
        for start in range(0, keep.size or 1, _EXACT_SUM_PIXELS)
    )
    return pooled(_moments_of_part(values[:, part], keep[part]) for part in parts)


def weighted_moments(values: np.ndarray, weights: np.ndarray) -> Moments:
    """`values` (bands, pixels) must be finite. The count is the sum of the `weights`."""
    total = float(weights.sum(dtype="float64"))
    if not total:
        return Moments.empty(len(values))
    mean = product(values, weights.astype("float64")) / total
    comoment = np.zeros((len(values),) * 2)
    for part in pieces(weights.size, len(values)):
        scaled = values[:, part] - mean[:, None]
        scaled *= np.sqrt(weights[part])
        comoment += fastest_products().gram(scaled)
    return Moments(total, mean, comoment)


def project(
    values: np.ndarray,
    keep: np.ndarray,
    origin: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> np.ndarray:
    """Fill `out` with `weights @ [values - origin; 1]`, and with NaN where `keep` is false.

    The arithmetic runs in the type of `weights` (features, bands + 1).
    """
    size = _piece_size(len(values), weights.dtype)
    if _SMALL_PRODUCT // weights.size >= _FEWEST_SMALL_PIXELS:
        size = min(size, _SMALL_PRODUCT // weights.size // 16 * 16)
    with np.errstate(all="ignore"):  # pixels that are not kept may hold anything
        for part, piece, kept in _pieces(values, keep, origin, weights.dtype, size):
            if kept:
                fastest_products().multiply(weights, piece, out[:, part])
            if not kept:
                out[:, part] = np.nan
            elif kept < piece.shape[1]:
                np.copyto(out[:, part], np.nan, where=~keep[part])
    return out


def _moments_of_part(values: np.ndarray, keep: np.ndarray) -> Moments:
    bands = len(values)
    if not keep.any():
        return Moments.empty(bands)
    small_integers = values.dtype.kind in "iub" and values.itemsize <= 2
    origin = None if small_integers else _typical_pixel(values, keep)
    # BLAS works on four rows at a time: seven rows take twice as long as eight.
    ones = 2 if bands % 4 == 2 else 1
    products = np.zeros((bands + ones, bands + ones))
    size = _piece_size(bands, products.dtype)
    with np.errstate(all="ignore"):
        for part, piece, kept in _pieces(values, keep, origin, products.dtype, size, ones):
            if 0 < kept < piece.shape[1]:
                np.copyto(piece[:bands], 0, where=~keep[part])
            if kept:
                products += fastest_products().gram(piece)
    count = int(np.count_nonzero(keep))
    sums, products = products[-1, :bands], products[:bands, :bands]
    if origin is None:
        # Moving exact integer sums to a whole-numbered origin is exact too.
        origin = np.round(sums / count)
        products = products - np.outer(origin, sums)
        sums = sums - count * origin
        products -= np.outer(sums, origin)
    return Moments(count, origin + sums / count, products - np.outer(sums, sums) / count)


def _typical_pixel(values: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """A median of a few pixels: sums about it do not cancel, however large the mean."""
    kept = np.flatnonzero(keep)
    few = np.sort(values[:, kept[:: kept.size // 15 + 1]], axis=1)
    return few[:, few.shape[1] // 2].astype("float64")


def _piece_size(bands: int, dtype: np.dtype) -> int:
    return max(_PIECE_BYTES // ((bands + 1) * dtype.itemsize), _FEWEST_PIECE_PIXELS, bands)


def _pieces(
    values: np.ndarray,
    keep: np.ndarray,
    origin: np.ndarray | None,
    dtype: np.dtype,
    size: int,
    ones: int = 1,
) -> Iterator[tuple[slice, np.ndarray, int]]:
    """Yield each piece's columns, its converted values, and how many of its pixels are kept."""
    bands, pixels = values.shape
    by_loops = isinstance(fastest_products(), LoopProducts)  # they are fast only along rows
    pixel_interleaved = abs(values.strides[0]) < abs(values.strides[1]) and not by_loops
    piece = np.empty((0, 0))
    for start in range(0, pixels, size):
        part = slice(start, min(start + size, pixels))
        if piece.shape[1] != part.stop - start:
            shape = (bands + ones, part.stop - start)
            piece = np.empty(shape, dtype, order="F" if pixel_interleaved else "C")
            piece[bands:] = 1
        kept = int(np.count_nonzero(keep[part]))
        if kept:
            piece[:bands] = values[:, part]
            if origin is not None:
                piece[:bands] -= origin[:, None]
        yield part, piece, kept
