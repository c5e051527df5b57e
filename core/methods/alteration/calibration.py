"""How far a scene's values are from reflectance, judged from the values themselves."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

REFLECTANCE, SCALED, RAW = "reflectance", "scaled reflectance", "raw"

# Round figures of our own for typical dry ground and green leaves.
_NM = (485, 560, 660, 700, 760, 830, 1650, 2215, 2400)
_GROUND = (0.14, 0.19, 0.24, 0.255, 0.275, 0.29, 0.345, 0.295, 0.275)
_LEAVES = (0.03, 0.06, 0.035, 0.09, 0.36, 0.4, 0.19, 0.08, 0.05)

_DARK_PERCENTILE = 0.1
_DARKEST_IS_NOT_BLACK = 0.15  # it reflects this share of the step up to the median
_MOST_REFLECTANCE = 1.5
_MOST_BYTE = 255
_MOST_DARK_REFLECTANCE = 4000  # of 10,000; Landsat 8 and 9 files read 5000 or more for black
_MOST_MISFIT = 0.1


@dataclass(frozen=True, eq=False)
class Calibration:
    kind: str
    shared_zero: float  # an offset common to all bands, such as Sentinel-2's 1000
    zero: np.ndarray  # (bands,): what a black surface would read

    @property
    def certain_offset(self) -> float:
        """The shared zero, unless it could just be a scene that has nothing dark in it."""
        return self.shared_zero if self.shared_zero > _MOST_DARK_REFLECTANCE else 0.0


def typical_ground(wavelengths_nm: np.ndarray) -> np.ndarray:
    return np.interp(wavelengths_nm, _NM, _GROUND)


def judge_calibration(values: np.ndarray, wavelengths_nm: np.ndarray) -> Calibration:
    """`values` is a sample (bands, pixels). Unknown wavelengths are NaN."""
    dark, median, bright = np.percentile(values, [_DARK_PERCENTILE, 50, 99], axis=1)
    if bright.max() <= _MOST_REFLECTANCE and median.min() > 0:
        return Calibration(REFLECTANCE, 0.0, np.zeros(len(values)))
    own = _DARKEST_IS_NOT_BLACK * (median - dark)
    shared = max(float(dark.min() - own.min()), 0.0)
    if bright.max() > _MOST_BYTE and _could_be_land(values.mean(axis=1), wavelengths_nm):
        return Calibration(SCALED, shared, np.full(len(values), shared))
    return Calibration(RAW, shared, dark - own)


def _could_be_land(mean: np.ndarray, wavelengths_nm: np.ndarray) -> bool:
    """Whether ground, leaves and grey can be mixed to this spectrum. Unequal gains prevent it."""
    if not (np.isfinite(wavelengths_nm).all() and (mean > 0).all()):
        return False
    leaves = np.interp(wavelengths_nm, _NM, _LEAVES)
    parts = np.array([typical_ground(wavelengths_nm), leaves, np.ones(len(mean))]) / mean
    # Trying all seven mixtures takes far less time than importing scipy's solver.
    for mixture in (np.array(some).T for size in (1, 2, 3) for some in combinations(parts, size)):
        shares = np.linalg.lstsq(mixture, np.ones(len(mean)), rcond=None)[0]
        if shares.min() >= 0 and np.abs(mixture @ shares - 1).max() <= _MOST_MISFIT:
            return True
    return False
