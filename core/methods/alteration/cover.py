"""Vegetation and water, which hide the ground and mimic alteration."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...statistics.pixels import Pixels
from .calibration import RAW, Calibration

VEGETATION_NDVI, WATER_MNDWI = 0.5, 0.2

# The wavelength wanted, and the range that will do, in nm.
GREEN, RED = (560, 450, 600), (665, 620, 700)
NEAR_INFRARED, SHORTWAVE = (840, 760, 910), (1620, 1500, 1780)


@dataclass(frozen=True)
class Index:
    """True where (high - low) / (high + low) exceeds `limit`, with each band's zero taken off."""

    high: int
    low: int
    high_zero: float
    low_zero: float
    limit: float
    low_under: float | None = None  # and the low band is darker than this

    def exceeded(self, pixels: Pixels) -> np.ndarray:
        # Rearranged into one product of stored values: several times faster than the quotient.
        high, low = self.high, self.low
        slope = (1 + self.limit) / (1 - self.limit)
        shift = slope * (pixels.offset[low] - self.low_zero) - pixels.offset[high] + self.high_zero
        dtype = np.result_type("float32", pixels.stored.dtype)
        with np.errstate(all="ignore"):
            bar = np.multiply(pixels.stored[low], slope * pixels.gain[low], dtype=dtype)
            bar += float(shift)
            gain = float(pixels.gain[high])
            found = (
                pixels.stored[high] if gain == 1 else pixels.stored[high] * np.float32(gain)
            ) > bar
            if self.low_under is not None and found.any():
                found &= pixels.band(low) < self.low_under
        return found


@dataclass(frozen=True)
class Cover:
    """A test is None if it is switched off or its bands are missing."""

    vegetation: Index | None = None
    water: Index | None = None

    def split(self, pixels: Pixels) -> tuple[np.ndarray, int, int]:
        """Which valid pixels are bare ground, and how many are vegetation and water."""
        bare, counts = pixels.valid, []
        for index in (self.water, self.vegetation):
            before = np.count_nonzero(bare)
            if index and before:
                bare = bare & ~index.exceeded(pixels)
            counts.append(int(before - np.count_nonzero(bare)))
        return bare, counts[1], counts[0]


def vegetation_index(infrared: int, red: int, calibration: Calibration, limit: float) -> Index:
    return Index(infrared, red, calibration.zero[infrared], calibration.zero[red], limit)


def water_index(
    green: int, shortwave: int, calibration: Calibration, limit: float, bright: float
) -> Index:
    """`bright` is a high value of the shortwave band in this scene.

    Water is itself the darkest object, so each band's own zero would erase its signature. Raw
    gains can lift green above shortwave on dry ground too, so there water must also be dark.
    """
    zero = calibration.shared_zero
    dark = (zero + bright) / 2 if calibration.kind == RAW else None
    return Index(green, shortwave, zero, zero, limit, dark)
