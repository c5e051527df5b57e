"""Fill that shows in several bands at once, such as a collar that is 0 in all of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from .evidence import MANY, ends_in_a_cliff, gap, lies_apart, quantiles

T = TypeVar("T")
Pattern = dict[int, float]  # a pixel is fill if each of these bands has its value

_MOST_CANDIDATES = 8
_JUDGED_BANDS = 8
_STANDS_OUT = 4  # times the usual number of equal pixels, which is large in an enlarged raster
_FEWEST_AMONG_OTHERS = 3


def spread_over(items: Sequence[T], most: int) -> list[T]:
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round()
    return [items[int(place)] for place in places]


def matching(pattern: Pattern, stored: np.ndarray) -> np.ndarray:
    """Where `stored` (bands, ...) has the pattern."""
    (band, value), *others = pattern.items()
    found = stored[band] == stored.dtype.type(value)
    if found.any():
        for band, value in others:
            found &= stored[band] == stored.dtype.type(value)
    return found


def fill_patterns(
    stored: np.ndarray, valid: np.ndarray, bands: Sequence[int], whole: bool
) -> list[Pattern]:
    """Among `bands` of a sample (bands, patches, rows, columns), perhaps the `whole` raster."""
    if len(bands) < 2:
        return []
    zeros = dict.fromkeys(bands, 0.0)
    candidates = [zeros, *_repeated(stored, valid, bands), *_zeros_in_most(stored, bands)]
    places = [matching(its, stored) & valid[next(iter(its))] for its in candidates]
    # Each is judged without the others, or one fill would pass for the data beside another.
    data = ~np.any(places, axis=0)
    found = []
    for pattern, place in zip(candidates, places):
        if (place.any() or not whole) and _is_fill(pattern, place, stored, valid, data, len(bands)):
            found.append(pattern)
    if not found and places[0].any() and len(candidates) > 1:  # the others were ground, then
        found = [zeros] * _is_fill(zeros, places[0], stored, valid, ~places[0], len(bands))
    return found


def _repeated(stored: np.ndarray, valid: np.ndarray, bands: Sequence[int]) -> Iterator[Pattern]:
    """The most frequent pixels among those that equal their neighbour."""
    judged = spread_over(bands, _JUDGED_BANDS)
    images = stored[judged].reshape(len(judged), -1)
    alike = (images[:, 1:] == images[:, :-1]).all(axis=0) & valid[judged].all(axis=0).ravel()[1:]
    places = np.flatnonzero(alike)
    keys = sum(np.sqrt(2.5 + n) * image[places].astype("float64") for n, image in enumerate(images))
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    usual = np.median(counts) if len(counts) > 2 * _MOST_CANDIDATES else 0
    for index in np.argsort(-counts, kind="stable")[:_MOST_CANDIDATES]:
        where = np.unravel_index(places[firsts[index]], stored.shape[1:])
        pixel = stored[(list(bands), *where)]
        if counts[index] >= max(MANY / 2, _STANDS_OUT * usual) and pixel.any():
            yield dict(zip(bands, pixel.astype("float64").tolist()))


def _zeros_in_most(stored: np.ndarray, bands: Sequence[int]) -> Iterator[Pattern]:
    """A scene keeps its collar when a DEM or the like is stacked with it."""
    having = [band for band in bands if not stored[band].all()]
    fewest = max(len(bands) // 2 + 1, _FEWEST_AMONG_OTHERS)
    if len(having) >= fewest:
        zero = (stored[having] == 0).reshape(len(having), -1)
        count = zero.sum(axis=0, dtype="uint16")
        partly = zero[:, (count >= fewest) & (count < len(bands))]
        if partly.shape[1] >= MANY:
            usual = [band for band, its in zip(having, partly) if its.mean() > 0.5]
            if fewest <= len(usual) < len(bands):
                yield dict.fromkeys(usual, 0.0)


def _is_fill(
    pattern: Pattern,
    place: np.ndarray,
    stored: np.ndarray,
    valid: np.ndarray,
    data: np.ndarray,
    band_count: int,
) -> bool:
    judged = {band: data & valid[band] for band in spread_over(list(pattern), _JUDGED_BANDS)}
    pairs = [(pattern[band], stored[band][where]) for band, where in judged.items()]
    fewest, count = min(len(rest) for _, rest in pairs), int(place.sum())
    if fewest < MANY:
        return False
    if len(pattern) < band_count:  # water may be 0 in many bands, but then it is also nearly 0
        elsewhere = max(np.count_nonzero(rest == 0) for _, rest in pairs)
        beyond = sum(lies_apart(*pair) for pair in pairs)
        return bool(_STANDS_OUT * elsewhere <= count and 2 * beyond >= len(pairs))
    if not any(pattern.values()):
        # Reflectance may dip below 0, whereas an index has its zeros in the midst of its values.
        central = [low < 0 < high for low, high in (quantiles(rest, 0.1, 0.9) for _, rest in pairs)]
        if 2 * sum(central) > len(central):
            return False
        if not count:  # the sample may have missed it
            return any(gap(*pair) > 0 for pair in pairs)
    else:
        # Lossy compression overshoots a fill, but real ground is never one number in all bands.
        one_number = len(set(pattern.values())) == 1
        among = sum(gap(*pair, min(count // 10, fewest // 100) * one_number) < 0 for pair in pairs)
        if among >= (len(pairs) / 2 if one_number else 1):
            return False
    apart = [lies_apart(*pair, count) for pair in pairs]
    if len(set(pattern.values())) > 1:  # it may be the darkest or brightest of real ground
        return all(apart) or (any(apart) and max(pattern.values()) <= 0)
    if any(apart):
        return True
    cliffs = [ends_in_a_cliff(stored[band], place, where) for band, where in judged.items()]
    return bool(count >= MANY and sum(cliffs) >= (len(cliffs) / 2 if any(pattern.values()) else 1))
