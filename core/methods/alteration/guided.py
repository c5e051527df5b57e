"""The guided score (ours): all components combined toward a target's spectral shape.

It is a matched filter, weighting each component by v.d / L, with allowances for doubt. A plain one
stakes everything on the smallest components, where a target that differs a little from the
library, or a slightly wrong calibration, reverses the sign.
"""

from __future__ import annotations

import numpy as np

from ...statistics.moments import Moments
from .calibration import RAW, Calibration, typical_ground
from .crosta import Pattern

# What counts as clutter, besides the scene's own covariance:
_LIBRARY_SPREAD = 0.3  # this share of the covariance among the library's shapes
_BAND_ERROR = 0.06  # this relative error in each band
# Pure minerals are paler than ground, so a share of the step toward grey is clutter too. It is
# small for a broad group, some of whose members differ from ground in little else.
_GREY_FOR_GROUP, _GREY_FOR_MINERAL = 0.01, 0.3


def library_weights(
    ground: Moments,
    clutter: Moments,
    library: np.ndarray,
    calibration: Calibration,
    wavelengths_nm: np.ndarray,
    broad: bool = True,
) -> np.ndarray:
    """Band weights toward the shapes in `library` (spectra, bands), at the ground's brightness.

    `clutter` describes all that should score low, vegetation included. The score's deviation over
    `ground` is 1.
    """
    mean, gain = ground.mean - calibration.certain_offset, np.ones(len(ground.mean))
    if calibration.kind == RAW:
        # Takes the average ground to be typical, which no gain or offset of a band can change.
        mean = typical_ground(wavelengths_nm)
        gain = _above_zero(ground, calibration) / mean
    shapes = library * (mean.mean() / library.mean(axis=1, keepdims=True))
    to_grey = mean.mean() - mean
    doubt = np.diag((_BAND_ERROR * mean) ** 2) + _LIBRARY_SPREAD * np.cov(shapes.T)
    doubt += (_GREY_FOR_GROUP if broad else _GREY_FOR_MINERAL) * np.outer(to_grey, to_grey)
    covariance = clutter.covariance + doubt * np.outer(gain, gain)
    return _matched(ground, covariance, (shapes.mean(axis=0) - mean) * gain)


def pattern_weights(
    ground: Moments, clutter: Moments, pattern: Pattern, calibration: Calibration
) -> np.ndarray:
    """Without a library: toward ground that is brighter and darker just where `pattern` says."""
    level = _above_zero(ground, calibration)
    change = np.zeros(len(level))
    change[list(pattern.reflects)] = 1 / len(pattern.reflects)
    change[list(pattern.absorbs)] = -1 / len(pattern.absorbs)
    covariance = clutter.covariance + np.diag((_BAND_ERROR * level) ** 2)
    return _matched(ground, covariance, change * level)


def _above_zero(ground: Moments, calibration: Calibration) -> np.ndarray:
    return np.maximum(ground.mean - calibration.zero, ground.divisor)


def _matched(ground: Moments, clutter: np.ndarray, difference: np.ndarray) -> np.ndarray:
    weights = np.linalg.solve(clutter, difference)
    return weights / np.sqrt(weights @ ground.covariance @ weights)
