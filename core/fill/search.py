"""All the fill of one raster, from a sample of its stored values."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from .band_values import fill_values
from .evidence import CODES, adjoining, ends_in_a_cliff, gap, lies_apart
from .patterns import Pattern, fill_patterns, matching


@dataclass(frozen=True, eq=False)
class Fill:
    patterns: list[Pattern]
    values: list[set[float]]  # per band: fill whatever the other bands hold
    seen: list[float]  # the values of either kind that the sample holds
    valid: np.ndarray  # the sample's validity without the fill


def find_fill(
    stored: np.ndarray, valid: np.ndarray, whole: bool, zero_reserved: Collection[int] = ()
) -> Fill:
    """`stored` and `valid` are (bands, patches, rows, columns); they may cover the `whole` raster.

    `zero_reserved` are the bands whose makers keep 0 for fill.
    """
    varying = [band for band, its in enumerate(_data(stored, valid)) if varies(its)]
    patterns = fill_patterns(stored, valid, varying, whole)
    valid, seen = valid.copy(), set()
    collar = np.zeros(stored.shape[1:], bool)
    for pattern in patterns:
        place = matching(pattern, stored)
        if place.any():
            valid[list(pattern)] &= ~place
            seen |= set(pattern.values())
            collar |= place & (not any(pattern.values()))

    values = fill_values(_data(stored, valid), seen)
    for band, its in enumerate(values):
        image, reserved = stored[band], band in zero_reserved
        seen |= its
        for value in its:
            valid[band] &= image != image.dtype.type(value)
        has_collar = collar.any() and any(pattern.get(band) == 0 for pattern in patterns)
        if (reserved or has_collar) and _zero_is_fill(image, valid[band], collar, reserved, whole):
            its.add(0.0)
            seen |= set() if image.all() else {0.0}
            valid[band] &= image != 0
    if not whole:
        _add_what_may_lie_elsewhere(values, _data(stored, valid), seen - {0.0})
    patterns = [its for its in patterns if not all(v in values[b] for b, v in its.items())]
    return Fill(patterns, values, sorted(seen), valid)


def varies(values: np.ndarray) -> bool:
    return bool(len(values) and (values[0] != values[-1] or values.min() < values.max()))


def _data(stored: np.ndarray, valid: np.ndarray) -> list[np.ndarray]:
    return [image.ravel() if its.all() else image[its] for image, its in zip(stored, valid)]


def _zero_is_fill(
    image: np.ndarray, valid: np.ndarray, collar: np.ndarray, reserved: bool, whole: bool
) -> bool:
    """A sensor's bands end at different places, so each has zeros of its own along the `collar`."""
    zeros = valid & (image == 0)
    data = valid & ~zeros
    if not data.any() or gap(0, image[data]) < 0:
        return False
    if reserved and (collar.any() or not zeros.any()):  # the pixels bear out the file's name
        return True
    if not zeros.any():
        return not whole and lies_apart(0, image[data])
    if not reserved and 2 * adjoining(zeros, collar).sum() <= zeros.sum():
        return False
    count = int(zeros.sum() + collar.sum())
    return lies_apart(0, image[data], count) or ends_in_a_cliff(image, zeros, data)


def _add_what_may_lie_elsewhere(
    values: list[set[float]], data: list[np.ndarray], seen: set[float]
) -> None:
    """A sample misses small patches, so usual codes far from all its values count as fill too."""
    ends = np.array([(its.min(), its.max()) for its in data if len(its)], "float64")
    if ends.size:
        low, high = ends.min(), ends.max()
        margin = np.median(ends[:, 1] - ends[:, 0]) / 4
        far = {code for code in (*CODES, *seen) if not low - margin <= code <= high + margin}
        for its in values:
            its |= far
