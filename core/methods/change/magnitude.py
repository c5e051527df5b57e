"""From the magnitude of change to a decision. Unchanged ground has a magnitude of about 1."""

from __future__ import annotations

import numpy as np

# Above this a pixel has changed beyond doubt. It neither raises its neighbours nor has a say in
# the threshold, so a cloud gets no halo and does not hide subtler change.
CERTAIN = 5.0
BIN_WIDTH = 0.01
BINS = 2000  # the last one also holds everything beyond it
DEVIATIONS = 3
LIKE_STABLE = 3  # times the median magnitude of ground that is known to be stable
_LEAST_THRESHOLD = 1.25  # with many bands, chi-square is narrower than any real noise
# The share of single noisy pixels above the lowest threshold. Smoothing removes nearly all of them.
_NOISE_ABOVE_SMOOTHED, _NOISE_ABOVE = 0.05, 0.001
_FLANK = (0.025, 0.25)  # shares of the pixels
_FENCE = 3  # times the step from the median to the upper quartile
_KAPPA_STEP, _THRESHOLD_STEP = 0.04, 0.1  # what makes a threshold clearly better, or far off


def smoothed(magnitude: np.ndarray) -> np.ndarray:
    """The 3 x 3 binomial mean of chi-square, as a magnitude. NaN stays NaN and is in no mean."""
    doubtful = magnitude < CERTAIN
    if not doubtful.any():
        return magnitude
    certain = ~doubtful
    with np.errstate(all="ignore"):
        squares = magnitude * magnitude
        np.copyto(squares, 0, where=certain)
        mean = _binomial_sums(squares)
        mean /= _binomial_sums(doubtful.view("uint8"))
    np.sqrt(mean, out=mean)
    # Only a pixel that looks changed itself may pass a threshold, or patches would get a rim.
    np.minimum(mean, np.maximum(squares, 1 + squares / 5), out=mean)
    np.copyto(mean, magnitude, where=certain)
    return mean


def histogram(magnitudes: np.ndarray) -> np.ndarray:
    """Counts in `BINS` bins of `BIN_WIDTH` from 0. NaN is not counted."""
    bins = np.minimum(magnitudes.ravel() / np.float32(BIN_WIDTH), BINS - 1)
    return np.bincount(np.fmin(bins, BINS).astype(np.intp), minlength=BINS)[:BINS]


def automatic_threshold(counts: np.ndarray, freedom: int, smooth: bool) -> float:
    """Where unchanged ground ends, but never where noise alone would pass.

    `counts` is the histogram of smoothed magnitudes, also if the map is not to be smoothed.
    """
    return max(end_of_unchanged(counts), noise_threshold(freedom, smooth))


def end_of_unchanged(counts: np.ndarray) -> float:
    """Three deviations above the middle of unchanged ground, on a logarithmic scale.

    Some covers vary more between dates than others, above all across seasons, so unchanged
    magnitudes spread further than chi-square, and about log-normally. Change only adds high
    values. So the spread is read from the low flank, and does not depend on how much has changed.
    """
    from scipy.special import ndtri

    counts = counts[: round(CERTAIN / BIN_WIDTH)]
    if not counts.any():
        return 0.0
    median, quartile = _log_quantiles(counts, (0.5, 0.75))
    # A lake can be far calmer than all other ground, and would widen the flank. What lies beyond
    # a fence around the median is left out, and the threshold stays inside that fence too.
    fence = _FENCE * (quartile - median)
    calm = np.arange(1, len(counts) + 1) * BIN_WIDTH < np.exp(median - fence)
    (low, high), (low_z, high_z) = _log_quantiles(counts * ~calm, _FLANK), ndtri(_FLANK)
    end = high + (DEVIATIONS - high_z) * (high - low) / (high_z - low_z)
    return round(min(float(np.exp(min(end, median + fence))), CERTAIN), 2)


def without_changed_majority(counts: np.ndarray, stable: np.ndarray) -> np.ndarray:
    """If most of a histogram is unlike that of `stable` ground, only the part that is like it."""
    middle = np.exp(_log_quantiles(stable, (0.5,))[0])
    like = counts * (np.arange(BINS) * BIN_WIDTH < LIKE_STABLE * middle)
    return like if 2 * like.sum() < counts.sum() else counts


def noise_threshold(freedom: int, smooth: bool) -> float:
    from scipy.special import chdtri

    chi_square = chdtri(freedom, _NOISE_ABOVE_SMOOTHED if smooth else _NOISE_ABOVE)
    return max(round(float(np.sqrt(chi_square / freedom)), 2), _LEAST_THRESHOLD)


def sampled_threshold(unchanged: np.ndarray, changed: np.ndarray, automatic: float) -> float:
    """A threshold of high kappa between two histograms of labelled pixels.

    The very highest would follow the chance of a few polygons. So this is the median of all
    thresholds, weighted steeply by their kappa and mildly by their nearness to `automatic`.
    """
    right, missed = np.cumsum(unchanged)[:-1] * 1.0, np.cumsum(changed)[:-1] * 1.0
    false, found = unchanged.sum() - right, changed.sum() - missed
    chance = (found + false) * unchanged.sum() + changed.sum() * (missed + right)
    kappa = 2 * (found * right - missed * false) / chance
    edges = np.arange(1, BINS) * BIN_WIDTH
    nearness = 1 / edges / (1 + (np.log(edges / automatic) / _THRESHOLD_STEP) ** 2)
    weights = np.cumsum(np.exp(kappa / _KAPPA_STEP) * nearness)
    return round(float(edges[np.searchsorted(weights, weights[-1] / 2)]), 2)


def _log_quantiles(counts: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
    below = np.concatenate([[0], np.cumsum(counts)]) / counts.sum()
    return np.log(np.interp(shares, below, np.arange(len(below)) * BIN_WIDTH))


def _binomial_sums(image: np.ndarray) -> np.ndarray:
    # Sums of shifted slices: several times faster than scipy.ndimage's general filters.
    padded = np.pad(image, 1)
    pairs = padded[1:] + padded[:-1]
    rows = pairs[1:] + pairs[:-1]
    pairs = rows[:, 1:] + rows[:, :-1]
    return pairs[:, 1:] + pairs[:, :-1]
