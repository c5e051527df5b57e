"""Making overlapping scenes agree: their gains and offsets, and which of two has the cloud."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..bands.band import Band
from .change.radiometry import gains_and_offsets

_MAD_TO_DEVIATION = 1.4826
# A cloud outshines the other scene beyond what unchanged ground does, and is bright for the area.
_BEYOND_NOISE, _BEYOND_GROUND = 4, 2.5
_EDGE_PIXELS = 3  # a cloud's thin edge is too faint for that test


@dataclass(frozen=True, eq=False)
class Overlap:
    """Two scenes, by index, and what the pixels that they share say. Arrays are per band."""

    first: int
    second: int
    sample: np.ndarray  # (2, bands, pixels)
    gain: np.ndarray  # `gain * second + offset` agrees with the first on unchanged ground
    offset: np.ndarray

    @classmethod
    def of(cls, first: int, second: int, sample: np.ndarray) -> Overlap:
        return cls(first, second, sample, *gains_and_offsets(np.concatenate(list(sample))))

    @property
    def likeness(self) -> float:
        """The rank correlation of the two, which a few clouds do not sway; the bands' median."""
        first, second = self.sample.argsort(axis=2).argsort(axis=2) / self.sample.shape[2] - 0.5
        return float(np.median(12 * np.mean(first * second, axis=1)))

    def balanced(self, gains: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        pair = [self.first, self.second]
        return self.sample * gains[pair, :, None] + offsets[pair, :, None]

    def seam(self, gains: np.ndarray, offsets: np.ndarray) -> float:
        """The typical step between the two, in percent of the values; the mean over the bands."""
        first, second = self.balanced(gains, offsets)
        level = np.median(np.abs(first), axis=1)
        step = np.abs(np.median(first - second, axis=1))
        return float(100 * np.mean(step[level > 0] / level[level > 0])) if level.any() else 0.0


def balanced(scenes: int, bands: int, overlaps: Sequence[Overlap]) -> tuple[np.ndarray, np.ndarray]:
    """Gains and offsets (scenes, bands) that suit all overlaps at once, by least squares.

    Going from neighbour to neighbour would heap every error onto the last seam of a ring.
    The first scene of each connected group keeps its values.
    """
    gains, offsets = np.ones((scenes, bands)), np.zeros((scenes, bands))
    free = [scene for scene, anchor in enumerate(anchors(scenes, overlaps)) if scene != anchor]
    if not free:
        return gains, offsets
    weights = np.sqrt([[overlap.sample.shape[2]] for overlap in overlaps])
    links = np.zeros((len(overlaps), scenes))
    for row, overlap in zip(links, overlaps):
        row[[overlap.first, overlap.second]] = -1, 1

    def solved(differences: Sequence[np.ndarray]) -> np.ndarray:
        return np.linalg.lstsq(weights * links[:, free], weights * differences, rcond=None)[0]

    gains[free] = np.exp(solved([np.log(overlap.gain) for overlap in overlaps]))
    steps = []
    for overlap in overlaps:
        level = np.median(overlap.sample[1], axis=1)
        in_first = overlap.gain * level + overlap.offset
        steps.append(gains[overlap.first] * in_first - gains[overlap.second] * level)
    offsets[free] = solved(steps)
    return gains, offsets


def anchors(scenes: int, overlaps: Sequence[Overlap]) -> list[int]:
    """For each scene, the first one that a chain of overlaps joins it to."""
    found = list(range(scenes))
    for overlap in overlaps:
        kept, merged = sorted((found[overlap.first], found[overlap.second]))
        found = [kept if anchor == merged else anchor for anchor in found]
    return found


@dataclass(frozen=True, eq=False)
class CloudTest:
    """Tells a cloud by the same ground in another scene, so it needs no unit of reflectance."""

    bands: Sequence[int]  # visible ones, in which a cloud is brighter than nearly any ground
    margin: np.ndarray
    level: np.ndarray

    @classmethod
    def of(cls, bands: Sequence[Band], pairs: Sequence[np.ndarray]) -> CloudTest | None:
        """`pairs` are balanced overlaps (2, bands, pixels). None if no band shows clouds."""
        if any(band.wavelength_nm for band in bands):
            shown = [at for at, band in enumerate(bands) if (band.wavelength_nm or 700) < 700]
        else:
            shown = [0, 1, 2] * (len(bands) >= 3 and len({band.date for band in bands}) == 1)
        if not (shown and pairs):
            return None
        shown = shown[:: len(shown) // 4 + 1]
        first, second = np.concatenate([pair[:, shown] for pair in pairs], axis=2)
        ground = np.minimum(first, second)
        level = np.median(ground, axis=1) + _BEYOND_GROUND * _spread(ground)
        return cls(shown, _BEYOND_NOISE * _spread(first - second), level)

    def hides(self, upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
        """Where `upper` is cloud and `lower` is clearer. Both are (bands, rows, columns)."""
        cloud = np.ones(upper.shape[1:], bool)
        for band, margin, level in zip(self.bands, self.margin, self.level):
            cloud &= upper[band] > np.maximum(lower[band] + margin, level)
        if not cloud.any():
            return cloud
        from scipy.ndimage import binary_dilation

        brighter = upper[self.bands[0]] > lower[self.bands[0]]
        return binary_dilation(cloud, iterations=_EDGE_PIXELS, mask=brighter)


def _spread(values: np.ndarray) -> np.ndarray:
    apart = np.abs(values - np.median(values, axis=1, keepdims=True))
    return _MAD_TO_DEVIATION * np.median(apart, axis=1)
