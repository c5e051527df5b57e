"""How far a scene's values are from reflectance, judged from the values themselves."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

REFLECTANCE, SCALED, RAW = "reflectance", "scaled reflectance", "raw"

# Round figures of our own for typical dry ground, green leaves, red ground and clay.
_NM = (485, 560, 660, 700, 760, 830, 1650, 2215, 2400)
_GROUND = (0.14, 0.19, 0.24, 0.255, 0.275, 0.29, 0.345, 0.295, 0.275)
_LEAVES = (0.03, 0.06, 0.035, 0.09, 0.36, 0.4, 0.19, 0.08, 0.05)
_RED_GROUND = (0.06, 0.11, 0.22, 0.245, 0.27, 0.28, 0.42, 0.37, 0.33)
_CLAY = (*_GROUND[:-2], 0.19, 0.18)

_DARK_PERCENTILE = 0.1
_DARKEST_SHARES = (0.1, 0.85)  # of the median's reflectance, that the darkest pixels may have
_DARKEST_IS_NOT_BLACK = 0.15  # water reflects this share of the step up to the median
_MOST_REFLECTANCE = 1.5
_MOST_BYTE = 255
_MOST_DARK_REFLECTANCE = 4000  # of 10,000
_LANDSAT_BLACKS = (5000, 0.2 / 2.75e-5)  # in Level 1 of Landsat 8 and 9, and in Level 2
_MOST_MISFIT = 0.1


@dataclass(frozen=True, eq=False)
class Calibration:
    kind: str
    shared_zero: float  # the most that an offset common to all bands can be
    zero: np.ndarray  # (bands,): what a black surface would read

    @property
    def has_true_shapes(self) -> bool:
        """Whether a spectrum, less `zero`, is reflectance times some number."""
        return self.kind != RAW


def typical_ground(wavelengths_nm: np.ndarray) -> np.ndarray:
    return np.interp(wavelengths_nm, _NM, _GROUND)


def judge_calibration(values: np.ndarray, wavelengths_nm: np.ndarray) -> Calibration:
    """`values` is a sample (bands, pixels). Unknown wavelengths are NaN."""
    dark, median, bright = np.percentile(values, [_DARK_PERCENTILE, 50, 99], axis=1)
    if bright.max() <= _MOST_REFLECTANCE and median.min() > 0:
        return Calibration(REFLECTANCE, 0.0, np.zeros(len(values)))
    shared = max(float(dark.min() - _DARKEST_IS_NOT_BLACK * (median - dark).min()), 0.0)
    offset = _offset(dark, median, shared) if bright.max() > _MOST_BYTE else 0.0
    if bright.max() > _MOST_BYTE and _could_be_land(values.mean(axis=1) - offset, wavelengths_nm):
        return Calibration(SCALED, shared, np.full(len(values), offset))
    # The darkest pixels are taken to reflect the same share of the median in every band. The band
    # with the least haze, at long wavelengths, shows what that share is.
    shares = (dark - offset) / np.where(median > offset, median - offset, np.inf)
    share = np.clip(shares.min(), *_DARKEST_SHARES)
    return Calibration(RAW, shared, (dark - share * median) / (1 - share))


def _offset(dark: np.ndarray, median: np.ndarray, most: float) -> float:
    """What was added to all bands, where that shows. A desert has nothing black to show it."""
    if most > _MOST_DARK_REFLECTANCE:
        return max((black for black in _LANDSAT_BLACKS if black <= 1.05 * most), default=most)
    has_black = np.ptp(dark) < 2 * _DARKEST_IS_NOT_BLACK * np.ptp(median)
    return most if has_black else 0.0


def _could_be_land(mean: np.ndarray, wavelengths_nm: np.ndarray) -> bool:
    """Whether ground, clay, leaves and grey mix to this spectrum. Unequal gains prevent it."""
    if not (np.isfinite(wavelengths_nm).all() and (mean > 0).all()):
        return False
    surfaces = (_GROUND, _RED_GROUND, _CLAY, _LEAVES, np.ones(len(_NM)))
    parts = np.array([np.interp(wavelengths_nm, _NM, surface) for surface in surfaces]) / mean
    # Trying every mixture of up to three takes far less time than importing scipy's solver.
    for mixture in (np.array(some).T for size in (1, 2, 3) for some in combinations(parts, size)):
        shares = np.linalg.lstsq(mixture, np.ones(len(mean)), rcond=None)[0]
        misfit = np.percentile(np.abs(mixture @ shares - 1), 90)  # a cube has a few odd channels
        if shares.min() >= 0 and misfit <= _MOST_MISFIT:
            return True
    return False
