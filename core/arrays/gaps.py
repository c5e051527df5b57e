"""Which values of an array are not data, by the rules that hold for files."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable
from typing import Union

import numpy as np

from ..bands.band import listing
from ..bands.validity import invalid_values, parse_nodata, spans_of
from ..fill.patterns import matching
from ..fill.search import find_fill

NodataLike = Union[str, float, Iterable[float], None]
log = logging.getLogger("raster_pca")
_SEARCHED_VALUES = 1 << 21


def missing_values(array: np.ndarray, nodata: NodataLike, declared: list[float]) -> np.ndarray:
    """Of the shape of `array`, whose bands come first. Only an image is searched for fill."""
    ranges, search = parse_nodata(nodata)
    stored = np.asarray(array)
    spans = spans_of([*ranges, *((value, value) for value in declared)], stored.dtype)
    invalid = invalid_values(stored, spans)
    missing = np.ma.getmaskarray(array) | (False if invalid is None else invalid)
    if search and array.ndim > 2:
        _add_fill(stored, missing)
    return missing


def _add_fill(stored: np.ndarray, missing: np.ndarray) -> None:
    step = math.ceil(math.sqrt(stored.size / _SEARCHED_VALUES))
    few, unusable = (its[..., ::step, ::step] for its in (stored, missing))
    shape = len(few), -1, *few.shape[-2:]
    fill = find_fill(few.reshape(shape), ~unusable.reshape(shape), whole=step == 1)
    before = np.count_nonzero(missing)
    for pattern in fill.patterns:
        missing[list(pattern)] |= matching(pattern, stored)
    for band, gaps, values in zip(stored, missing, fill.values):
        invalid = invalid_values(band, spans_of([(value, value) for value in values], band.dtype))
        if invalid is not None:
            gaps |= invalid
    if np.count_nonzero(missing) > before:
        seen = f" ({listing([f'{value:g}' for value in fill.seen], 4)})" if fill.seen else ""
        log.warning(f'Took values that look like fill{seen} as nodata; nodata="none" keeps them.')
