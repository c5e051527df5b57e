"""Bringing one date to the radiometry of another, over unchanged ground (Canty and others 2004)."""

from __future__ import annotations

import numpy as np

from ...statistics.kernels import weighted_moments
from .no_change import Tick, fit_by_band


def gains_and_offsets(
    sample: np.ndarray, tick: Tick = lambda: None
) -> tuple[np.ndarray, np.ndarray]:
    """Per band, what makes `gain * second + offset` agree with the first date on unchanged ground.

    `sample` is (bands, pixels) and finite: the first date's bands, then the same of the second.
    Means and deviations are matched. Least squares would flatten the second date, as both are
    noisy, and would give another answer with the dates swapped. A constant band is only shifted.
    """
    return matched(sample, fit_by_band(sample, tick).weights(sample))


def matched(sample: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same, where each pixel's probability of no change is known already."""
    unchanged = weighted_moments(sample, weights)
    means = np.split(unchanged.mean, 2)
    first, second = np.split(np.sqrt(np.diag(unchanged.comoment)), 2)
    varying = np.all(np.split(np.ptp(sample, axis=1) > 0, 2), axis=0) & (first * second > 0)
    gains = np.divide(first, second, out=np.ones_like(first), where=varying)
    return gains, means[0] - gains * means[1]
