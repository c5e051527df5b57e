"""Ground that shows its rock: sunlit, dry and with few plants. Depths are judged against it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...bands.band import Band, nearest_band
from ...model.logarithmic import LogModel, logarithms
from ...statistics.kernels import weighted_moments
from .calibration import Calibration, typical_ground
from .cover import GREEN, NEAR_INFRARED, RED, SHORTWAVE

_THIN_PLANTS = 0.2  # this much NDVI below the limit for dense vegetation
_PLANTS_OVER_BAREST = 1.5  # near infrared over red, where unknown gains leave NDVI in doubt
_LEAST_LIGHT = 0.4  # of the median at 1600 nm, where shade and wet ground are darkest
_LEAST_OVER_GREEN = 0.8  # 1600 nm over green: rock has more, and cloud, salt and mud have less
# 1600 nm over the near infrared, against the median or else in itself. The water in salt crusts,
# gypsum and damp ground darkens 1600 nm as well as 2200 nm. Hydroxyl darkens mainly the second.
_LEAST_OVER_INFRARED = 0.75, 0.85
_MEDIAN_STEP = 0.6745 * 2**0.5  # between two normal values of deviation 1
_FEWEST_PIXELS = 100
_ORDINARY = float(np.log(100))  # the x of ordinary ground: a unit is one per cent of it


class Sample(NamedTuple):
    """Of bare ground."""

    values: np.ndarray  # (bands, pixels)
    weights: np.ndarray  # how many pixels each stands for
    pairs: np.ndarray  # (2, bands, pairs): the values of pixels that lie side by side


@dataclass(frozen=True, eq=False)
class Exposed:
    logs: LogModel  # a model without scores: its x, and the moments of x on exposed ground
    shift: np.ndarray  # (bands,): from x to the logarithm of reflectance, but for a constant
    has_true_shapes: bool  # or else `shift` takes this ground to be typical
    tests: np.ndarray  # (tests, bands): a pixel is exposed where `tests @ x >= least`
    least: np.ndarray
    sample: np.ndarray  # of x (bands, pixels) on exposed ground
    weights: np.ndarray  # how many pixels each of the sample stands for
    share: float  # of the bare ground
    steps: np.ndarray  # (bands, pairs): the change in x from a pixel to its neighbour
    light: int | None  # the band that shows how well a pixel is lit

    @classmethod
    def of(
        cls,
        bands: Sequence[Band],
        sample: Sample,
        calibration: Calibration,
        vegetation_ndvi: float,
    ) -> Exposed:
        values, weights, pairs = sample
        level = np.array([_quantile(band, weights, 0.5) for band in values]) - calibration.zero
        unit = np.maximum(level, values.std(axis=1) / 10 + np.finfo("float32").tiny) / 100
        x = logarithms(values, calibration.zero, unit)
        nm = np.array([band.wavelength_nm or 0 for band in bands])
        # Where the gains are unknown, this scene's ground is taken to be typical.
        shift = np.log(unit / unit.max() if calibration.has_true_shapes else typical_ground(nm))
        green, red, infrared, shortwave = (
            nearest_band(bands, *role) for role in (GREEN, RED, NEAR_INFRARED, SHORTWAVE)
        )
        one, tests, least = np.eye(len(bands)), [], []
        if shortwave is not None:
            tests.append(one[shortwave])
            least.append(_ORDINARY + np.log(_LEAST_LIGHT))
        if shortwave is not None and green is not None:
            tests.append(one[shortwave] - one[green])
            least.append(np.log(_LEAST_OVER_GREEN) - tests[-1] @ shift)
        if shortwave is not None and infrared is not None:
            tests.append(one[shortwave] - one[infrared])
            for_scene, in_itself = np.log(_LEAST_OVER_INFRARED)
            least.append(min(for_scene, in_itself - tests[-1] @ shift))
        if red is not None and infrared is not None and vegetation_ndvi < 1:
            ndvi = max(vegetation_ndvi - _THIN_PLANTS, min(vegetation_ndvi, _THIN_PLANTS))
            most = np.log((1 + ndvi) / (1 - ndvi) * unit[red] / unit[infrared])
            if not calibration.has_true_shapes:
                barest = _quantile(x[infrared] - x[red], weights, 0.05)
                most = max(most, barest + np.log(_PLANTS_OVER_BAREST))
            tests.append(one[red] - one[infrared])
            least.append(-most)
        matrix, bounds = np.reshape(tests, (-1, len(bands))), np.array(least)
        kept = (matrix @ x >= bounds[:, None]).all(axis=0)
        share = float(weights[kept].sum() / weights.sum())
        if kept.sum() >= _FEWEST_PIXELS:
            x, weights = x[:, kept], weights[kept]
        moments, none = weighted_moments(x, weights), np.zeros((0, len(bands)))
        parts = (moments.mean, np.ones(len(bands)), none, none.T, np.zeros(0))
        logs = LogModel("guided", tuple(bands), moments, *parts, zero=calibration.zero, unit=unit)
        steps = np.subtract(*(logarithms(side, calibration.zero, unit) for side in pairs))
        return cls(
            logs,
            shift,
            calibration.has_true_shapes,
            matrix,
            bounds,
            x,
            weights,
            share,
            steps,
            shortwave,
        )

    def noise(self, weights: np.ndarray) -> float:
        """The deviation of `weights @ x` that is mere speckle, from neighbours' differences."""
        steps = np.abs(weights @ self.steps)
        return float(np.median(steps)) / _MEDIAN_STEP if steps.size else 0.0

    def dimness(self, x: np.ndarray) -> np.ndarray | float:
        """How many times darker than ordinary ground, at least 1. Noise in x grows as much."""
        return 1.0 if self.light is None else np.exp((_ORDINARY - x[self.light]).clip(0))

    def median(self, per_pixel: np.ndarray) -> float:
        """Of a value for each pixel of the sample."""
        return _quantile(per_pixel, self.weights, 0.5)


def _quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = np.argsort(values)
    below = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(below, share * below[-1])]])
