"""Statistics in which each pixel counts by its area."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...statistics.kernels import weighted_moments
from ...statistics.moments import Moments, pooled
from ...statistics.pieces import BATCH_VALUES, pieces
from ...statistics.pixels import Pixels


@dataclass(frozen=True, eq=False)
class Weighted:
    sums: Moments  # its count is the sum of the weights
    squares: float  # the sum of their squares
    pixel_count: float

    @classmethod
    def of(cls, pixels: Pixels, weights: np.ndarray) -> Weighted:
        """`weights` has one entry for each pixel, valid or not."""

        def moments_in(part: slice) -> Moments:
            values, valid = pixels.stored[:, part], pixels.valid[part]
            finite = values if valid.all() else np.where(valid, values, 0)
            return weighted_moments(finite, weights[part])

        weights = np.where(pixels.valid, weights, 0)
        sums = pooled(map(moments_in, pieces(weights.size, len(pixels.stored), BATCH_VALUES)))
        count = int(np.count_nonzero(weights))
        return cls(sums.rescaled(pixels.gain, pixels.offset), float(weights @ weights), count)

    @classmethod
    def evenly(cls, moments: Moments) -> Weighted:
        """Every weight is 1."""
        return cls(moments, moments.count, moments.count)

    @classmethod
    def from_moments(cls, moments: Moments, total: float, squares: float) -> Weighted:
        """The reverse of `moments`."""
        sums = Moments(total, moments.mean, moments.covariance * (total - squares / total))
        return cls(sums, squares, moments.count)

    @property
    def moments(self) -> Moments:
        """With the number of pixels, and the covariance that `numpy.cov` gives for `aweights`."""
        total, sums = self.sums.count, self.sums
        if self.pixel_count < 2:
            return Moments(self.pixel_count, sums.mean, sums.comoment)
        covariance = sums.comoment / (total - self.squares / total)
        return Moments.from_covariance(self.pixel_count, sums.mean, covariance)

    def merge(self, other: Weighted) -> Weighted:
        count = self.pixel_count + other.pixel_count
        return Weighted(self.sums.merge(other.sums), self.squares + other.squares, count)
