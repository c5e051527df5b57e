"""Count, mean and co-moment of pixels: all that most methods need to know about an image."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np


@dataclass(frozen=True, eq=False)
class Moments:
    count: float  # a number of pixels, or the sum of their weights
    mean: np.ndarray  # (bands,)
    comoment: np.ndarray  # (bands, bands): summed products of deviations from the mean

    @classmethod
    def empty(cls, bands: int) -> Moments:
        return cls(0, np.zeros(bands), np.zeros((bands, bands)))

    @classmethod
    def from_covariance(cls, count: float, mean: np.ndarray, covariance: np.ndarray) -> Moments:
        return cls(count, mean, covariance * (count - 1))

    @property
    def covariance(self) -> np.ndarray:
        return self.comoment / (self.count - 1)

    @property
    def deviation(self) -> np.ndarray:
        return np.sqrt(np.maximum(np.diag(self.comoment), 0) / (self.count - 1))

    @property
    def divisor(self) -> np.ndarray:
        """The deviation, with 1 for a constant band, which then stays 0 when standardized."""
        return np.where(self.deviation > 0, self.deviation, 1.0)

    @property
    def correlation(self) -> np.ndarray:
        return self.covariance / np.outer(self.divisor, self.divisor)

    def merge(self, other: Moments) -> Moments:
        """The moments of both sets of pixels together (Chan, Golub and LeVeque's update)."""
        if not self.count or not other.count:
            return self if self.count else other
        count = self.count + other.count
        step = other.mean - self.mean
        comoment = np.outer(step, step)
        comoment *= self.count * other.count / count
        comoment += self.comoment
        comoment += other.comoment
        return Moments(count, self.mean + step * (other.count / count), comoment)

    def select(self, indices: Sequence[int]) -> Moments:
        chosen = list(indices)
        return Moments(self.count, self.mean[chosen], self.comoment[np.ix_(chosen, chosen)])

    def transformed(self, matrix: np.ndarray) -> Moments:
        """The moments of `matrix @ x`."""
        return Moments(self.count, matrix @ self.mean, matrix @ self.comoment @ matrix.T)

    def rescaled(self, gain: np.ndarray, offset: np.ndarray) -> Moments:
        """The moments of `gain * x + offset`."""
        return Moments(self.count, self.mean * gain + offset, self.comoment * np.outer(gain, gain))


def variances(weights: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Of the scores that each row of `weights` gives."""
    return np.maximum(np.einsum("cb,cb->c", weights @ covariance, weights), 0)


def pooled(parts: Iterable[Moments]) -> Moments:
    """Merge in the order given, so that the same parts always give the same bits."""
    return reduce(Moments.merge, parts)
