"""Which magnitude divides change from no change, and who says so."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ...core.errors import PcaError
from ...core.methods.change.components import ChangeFit
from ...core.methods.change.magnitude import (
    BIN_WIDTH,
    automatic_threshold,
    sampled_threshold,
    without_changed_majority,
)
from ...raster.engine.engine import Engine
from ...raster.engine.kept_pixels import KeptPixels
from ...raster.geometry.area import AreaOnGrid
from .change_mask import histograms
from .known_change import CLASSES, KnownChange

_MOST_ERROR = 0.9  # of both classes together; chance gives 1


@dataclass(frozen=True, eq=False)
class Threshold:
    value: float
    automatic: float
    given: bool = False  # as THRESHOLD
    samples: np.ndarray | None = None  # (2, bins): the magnitudes of SAMPLES' no change and change

    @property
    def sample_errors(self) -> np.ndarray:
        """The shares of SAMPLES' no change and change that lie on the wrong side."""
        if self.samples is None:
            return np.zeros(2)
        below = self.samples[:, : round(self.value / BIN_WIDTH)].sum(axis=1)
        return np.abs([1, 0] - below / self.samples.sum(axis=1))


def check_threshold(threshold: float | None, sampled: bool) -> None:
    if threshold is not None and not 0 <= threshold < math.inf:
        raise PcaError(f"THRESHOLD is {threshold:g}: give a magnitude such as 2, or nothing.")
    if threshold is not None and sampled:
        raise PcaError("THRESHOLD and SAMPLES both set the threshold: give only one of them.")


def automatic(
    engine: Engine,
    fit: ChangeFit,
    smoothed: KeptPixels,
    counts: np.ndarray | None,
    stable: AreaOnGrid | None,
) -> float:
    """`counts` is the histogram of the `smoothed` magnitudes if the map is made from them."""
    smooth = counts is not None
    if counts is None:
        whole = engine.scene.extent
        counts = histograms(engine, smoothed, whole, lambda its: np.ones((1, its.size), bool))[0]
    if stable:
        known = histograms(engine, smoothed, stable.bounds, lambda its: stable.inside(its)[None])
        counts = without_changed_majority(counts, known[0])
    return automatic_threshold(counts, fit.freedom, smooth)


def from_samples(
    engine: Engine, magnitudes: KeptPixels, samples: KnownChange, otherwise: float
) -> Threshold:
    counts = histograms(engine, magnitudes, samples.layer.bounds, samples.masks)
    for name, its in zip(CLASSES, counts):
        if not its.any():
            raise PcaError(
                f"SAMPLES holds no pixel of {name.lower()} where the dates are compared: draw "
                "polygons of both change and no change, inside AREA and MASK."
            )
    found = Threshold(sampled_threshold(counts[0], counts[1], otherwise), otherwise, False, counts)
    if found.sample_errors.sum() > _MOST_ERROR:
        raise PcaError(
            "The change in SAMPLES has hardly higher magnitudes than its no change, so no "
            "threshold divides them: check that its labels are not swapped, and where it lies."
        )
    return found
