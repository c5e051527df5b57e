"""From the magnitude of change to a decision. Unchanged ground has a magnitude of about 1."""

from __future__ import annotations

import numpy as np

# Above this a pixel has changed beyond doubt. It neither raises its neighbours nor has a say in
# the threshold, so a cloud gets no halo and does not hide subtler change.
CERTAIN = 5.0
BIN_WIDTH = 0.01
BINS = 2000  # the last one also holds everything beyond it
_LEAST_THRESHOLD = 1.25  # with many bands, chi-square is narrower than any real noise
# The share of single noisy pixels above the lowest threshold. Smoothing removes nearly all of them.
_NOISE_ABOVE_SMOOTHED, _NOISE_ABOVE = 0.05, 0.001


def smoothed(magnitude: np.ndarray) -> np.ndarray:
    """The 3 x 3 binomial mean of the square root, squared. NaN stays NaN and is in no mean."""
    doubtful = magnitude < CERTAIN
    if not doubtful.any():
        return magnitude
    roots = np.sqrt(magnitude)
    np.copyto(roots, 0, where=~doubtful)
    mean = _binomial_sums(roots)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean /= _binomial_sums(doubtful.view("uint8"))
    mean *= mean
    np.copyto(mean, magnitude, where=~doubtful)
    return mean


def histogram(magnitudes: np.ndarray) -> np.ndarray:
    """Counts in `BINS` bins of `BIN_WIDTH` from 0."""
    bins = np.minimum(magnitudes / BIN_WIDTH, BINS - 1).astype(np.intp)
    return np.bincount(bins, minlength=BINS)


def automatic_threshold(counts: np.ndarray, freedom: int, smooth: bool) -> float:
    """Otsu's split of the doubtful magnitudes, but never one that noise alone would pass."""
    return max(otsu(counts[: round(CERTAIN / BIN_WIDTH)]), noise_threshold(freedom, smooth))


def noise_threshold(freedom: int, smooth: bool) -> float:
    from scipy.special import chdtri

    chi_square = chdtri(freedom, _NOISE_ABOVE_SMOOTHED if smooth else _NOISE_ABOVE)
    return max(round(float(np.sqrt(chi_square / freedom)), 2), _LEAST_THRESHOLD)


def otsu(counts: np.ndarray) -> float:
    """The bin edge with the most variance between the two sides (Otsu 1979)."""
    count = np.cumsum(counts, dtype="float64")
    total = np.cumsum(counts * np.arange(len(counts)), dtype="float64")
    sizes = count * (count[-1] - count)
    between = (total[-1] * count - total * count[-1]) ** 2 / np.where(sizes > 0, sizes, np.inf)
    return round((int(between.argmax()) + 1) * BIN_WIDTH, 2)


def _binomial_sums(image: np.ndarray) -> np.ndarray:
    # Sums of shifted slices: several times faster than scipy.ndimage's general filters.
    padded = np.pad(image, 1)
    pairs = padded[1:] + padded[:-1]
    rows = pairs[1:] + pairs[:-1]
    pairs = rows[:, 1:] + rows[:, :-1]
    return pairs[:, 1:] + pairs[:, :-1]
