"""Which axis of an array holds the bands."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np

from ..errors import PcaError
from ..model.rank import FEWEST_BANDS_FOR_HYSIME

_BAND_NAMES = "band wavelength wl lambda channel component feature variable"
_PLACE_NAMES = (
    "x y lon lat longitude latitude easting northing row col column line sample pixel point "
    "downtrack crosstrack"
)
_LOOKED_AT = 48  # positions along each axis
_PATTERNS = 3
_CLEARLY = 2


def named_axis(dimensions: Sequence[Hashable], band_axis: int | str | None) -> int:
    """The dimension that is called a band or else, like `time`, the only one that is no place."""
    if band_axis in dimensions:
        return list(dimensions).index(band_axis)
    names = [str(name).lower().removesuffix("s") for name in dimensions]
    bands = [at for at, name in enumerate(names) if name in _BAND_NAMES.split()]
    found = bands or [at for at, name in enumerate(names) if name not in _PLACE_NAMES.split()]
    if band_axis is not None or len(found) != 1:
        raise PcaError(
            f"Cannot tell which of the dimensions {tuple(dimensions)} holds the bands: "
            "give its name as band_axis."
        )
    return found[0]


def check_bands_first(array: np.ndarray, by_values: bool = True) -> None:
    """Refuse an image that looks like (rows, columns, bands), since the fit would not fail."""
    first, middle, last = array.shape[0], array.shape[-2], array.shape[-1]
    if first < FEWEST_BANDS_FOR_HYSIME and first <= last:
        return
    verdict = _ends_in_bands(array) if by_values else None
    if verdict is None:
        verdict = last < min(first, middle) or first == middle != last
    if verdict:
        raise PcaError(
            f"The array of shape {array.shape} may have its bands last, but an image is read as "
            "(bands, rows, columns): give band_axis=-1 if they are last, or band_axis=0 if first."
        )


def _ends_in_bands(array: np.ndarray) -> bool | None:
    """A few patterns make up nearly all the bands of a scene, but not its rows or its columns."""
    few = array[tuple(slice(None, None, size // _LOOKED_AT + 1) for size in array.shape)]
    values = np.ma.masked_invalid(few.reshape(len(few), -1, few.shape[-1]).astype("float64"))
    with np.errstate(all="ignore"):
        for others in (1, 2), (0, 1), (0, 2):
            values = values - values.mean(axis=others, keepdims=True)
        first, last = _variety(values.filled(0)), _variety(values.filled(0).T)
    if first > _CLEARLY * last:
        return True
    return False if last > _CLEARLY * first else None


def _variety(values: np.ndarray) -> float:
    """What the main patterns along the first axis leave of the variance: 1 for random values."""
    table = values.reshape(len(values), -1)
    squares = np.linalg.svd(table / (np.abs(table).max() or 1), compute_uv=False) ** 2
    rest = squares[_PATTERNS:]
    return float(rest.mean() / squares.mean()) if rest.size else 0.0
