"""Telling from their statistics whether two sets of pixels hold the same quantity."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..errors import PcaError
from ..statistics.moments import Moments

# Distances are between the two means, in deviations of both sets together. Real scenes of one
# quantity lie up to about 6 apart, even desert and rain forest; counts of two sensors 10 or more.
_NEAR, _DOUBTFUL, _FAR = 2, 4, 10
# Beyond these, a cube's components are noise, against which any two flight lines differ.
_COMPONENTS = 12
_ENOUGH_PIXELS = 30
# Ratios of level. Ground may be much darker than a model's, as a lake is, but not much brighter.
_OTHER_LEVEL, _BRIGHTEST, _DARKEST = 3, 8, 1 / 20
_OFFSETS = (1000, 0.1)  # Sentinel-2's since 2022, in counts and as reflectance


def check_same_quantity(expected: Moments, found: Moments, what: str) -> None:
    """Refuse values that have another unit or offset than those that a model was fitted to."""
    fault = _fault(expected, found)
    if fault:
        raise PcaError(
            f"{what} has {fault}. Prepare both in the same way (pca:stack gives reflectance), or "
            "set ALLOW_UNLIKE to go on all the same."
        )


def _fault(expected: Moments, found: Moments) -> str:
    distance_of, step = _distance(expected, found), found.mean - expected.mean
    distance = distance_of(step) if min(expected.count, found.count) >= _ENOUGH_PIXELS else 0
    ours, theirs = _level(expected), _level(found)
    for offset in _OFFSETS:
        is_its_scale = offset / 2 < max(ours, theirs) < 12 * offset
        rest = distance_of(step - np.copysign(offset, step.mean()))
        if is_its_scale and distance > max(_NEAR, 2 * rest):
            return (
                f"values about {offset:g} {'above' if step.mean() > 0 else 'below'} the model's in "
                "every band, which is the offset that Sentinel-2 has had since January 2022"
            )
    other_level = not ours / _OTHER_LEVEL < theirs < ours * _OTHER_LEVEL
    if not _DARKEST * ours <= theirs <= _BRIGHTEST * ours or (other_level and distance > _DOUBTFUL):
        return (
            f"values around {theirs:.4g}, but the model was fitted on values around {ours:.4g}: "
            "they are in different units (raw DN against reflectance?)"
        )
    if distance > _FAR:
        return (
            f"values that lie {distance:.0f} deviations from the model's: they seem to have other "
            "units, another offset or another sensor's calibration, or to be other bands"
        )
    return ""


def _distance(one: Moments, other: Moments) -> Callable[[np.ndarray], float]:
    """Mahalanobis's, along the leading components of both sets' correlations."""
    covariance = one.comoment / one.count + other.comoment / other.count
    deviation = np.sqrt(np.diag(covariance))
    scale = np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 0)
    variances, directions = np.linalg.eigh(covariance * np.outer(scale, scale))
    kept = np.flatnonzero(variances > 1e-6 * variances[-1])[-_COMPONENTS:]
    whitening = directions[:, kept].T * scale / np.sqrt(variances[kept, None])
    return lambda step: float(np.linalg.norm(whitening @ step))


def _level(moments: Moments) -> float:
    return float(np.sqrt(np.mean(moments.mean**2 + np.diag(moments.comoment) / moments.count)))
