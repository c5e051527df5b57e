"""Time series: short gaps filled in time, and the vegetation vector."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..model.details import Details
from ..model.linear import Model
from ..statistics.pieces import CACHE_VALUES, pieces
from ..statistics.pixels import Pixels

_SHORT_GAP_DATES, _SHORT_GAP_DAYS = 3, 64
_FEWEST_OBSERVED = 2


@dataclass(frozen=True, eq=False)
class GapCount:
    filled: np.ndarray  # (dates,): values filled in, among the pixels that were kept
    mended: int = 0  # pixels kept with at least one filled value
    lost: int = 0  # pixels that have some values, but too long a gap

    def __add__(self, other: GapCount) -> GapCount:
        return GapCount(
            self.filled + other.filled, self.mended + other.mended, self.lost + other.lost
        )


@dataclass(frozen=True)
class SeriesDetails(Details):
    max_gap: int  # the most missing dates in a row that were filled
    filled_values: list[int]  # per date
    lost_pixels: int


def longest_filled_gap(model: Model) -> int | None:
    """None unless the model is of a time series."""
    return SeriesDetails.of(model).max_gap if "max_gap" in model.details else None


def short_gap(days: np.ndarray | None) -> int:
    """How many missing dates in a row are a short gap: 3, or 64 days' worth in a dense series."""
    if days is None:
        return _SHORT_GAP_DATES
    step = np.median(np.diff(np.unique(days)))
    return max(_SHORT_GAP_DATES, int(_SHORT_GAP_DAYS // step))


def fill_gaps(pixels: Pixels, times: np.ndarray, longest: int) -> tuple[Pixels, GapCount]:
    """Fill runs of at most `longest` NaNs in each valid pixel's series; `times` do not decrease.

    A run between two values is interpolated linearly in time, and one at either end takes the
    nearest value. A pixel with a longer run, or with fewer than two values, is no longer valid.
    """
    dates, count = pixels.stored.shape
    tally = GapCount(np.zeros(dates, "int64"))
    missing = np.isnan(pixels.stored)
    missing &= pixels.valid
    if not missing.any():
        return pixels, tally
    filled = replace(pixels, stored=pixels.stored.copy(), valid=pixels.valid.copy())
    for part in pieces(count, dates, 4 * CACHE_VALUES):
        tally += _fill_piece(filled, part.start, missing[:, part], times, longest)
    return filled, tally


def vegetation_vector(scores: np.ndarray) -> np.ndarray:
    """Length and direction of (PC1, PC2), in degrees from +PC1 towards +PC2, from 0 to 360."""
    direction = np.degrees(np.arctan2(scores[1], scores[0]))
    direction[direction < 0] += 360
    direction[direction >= 360] = 0  # the smallest negative angles round up to a full turn
    return np.stack([np.hypot(scores[0], scores[1]), direction])


def _fill_piece(
    pixels: Pixels, start: int, missing: np.ndarray, times: np.ndarray, longest: int
) -> GapCount:
    """Mend, in place, the pixels from `start` on whose gaps `missing` marks."""
    dates, width = missing.shape
    behind, ahead = _run_lengths(missing), _run_lengths(missing[::-1])[::-1]
    gaps = missing.sum(axis=0, dtype="int16")
    lost = (behind.max(axis=0) > longest) | (gaps > dates - _FEWEST_OBSERVED)
    pixels.valid[start : start + width] &= ~lost
    mendable = missing & ~lost
    for date in np.flatnonzero(mendable.any(axis=1)).tolist():
        where = np.flatnonzero(mendable[date])
        before = date - behind[date].take(where).astype("intp")
        after = date + ahead[date].take(where).astype("intp")
        where += start
        _interpolate(pixels, times, date, where, before, after)
    mended = np.count_nonzero(gaps[~lost])
    return GapCount(mendable.sum(axis=1), int(mended), int(np.count_nonzero(lost)))


def _run_lengths(missing: np.ndarray) -> np.ndarray:
    """How many dates in a row, up to and including each, are missing."""
    lengths = missing.astype("int16")
    for date in range(1, len(lengths)):
        lengths[date] *= lengths[date - 1] + 1
    return lengths


def _interpolate(
    pixels: Pixels,
    times: np.ndarray,
    date: int,
    where: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
) -> None:
    before = np.where(before < 0, after, before)
    after = np.where(after == len(times), before, after)
    first, last = (
        pixels.stored.take(side * pixels.valid.size + where) * pixels.gain[side]
        + pixels.offset[side]
        for side in (before, after)
    )
    span = times[after] - times[before]
    share = np.divide(times[date] - times[before], span, np.full(span.shape, 0.5), where=span > 0)
    value = first + share * (last - first)
    pixels.stored[date, where] = (value - pixels.offset[date]) / pixels.gain[date]
