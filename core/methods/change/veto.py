"""A second opinion on pixels that look changed: do their bands really differ between the dates?"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...statistics.pixels import Pixels, Projection
from .no_change import NoChange

_DOUBTED = 1.25  # the magnitude from which a pixel is looked at again
_CLEARLY = 1.5  # the bands overrule the variates only if they agree better by this factor
_TOLERANCE = 0.2  # of the distance from common ground
_COMMON_TOLERANCE = 1.5  # at most, in units of noise


@dataclass(frozen=True, eq=False)
class Veto:
    """The relation between the dates is fitted to common cover, and holds less well far from it.

    Noise grows with brightness too. So a pixel of rare cover, such as a roof in a forest, may
    differ between the dates by a share of its distance from common ground. This is decided pixel by
    pixel, so that a salt pan makes no other ground less sensitive.
    """

    projection: Projection  # each date's part of the whitened difference
    tolerance: float

    @classmethod
    def of(cls, by_band: NoChange, precision: str) -> Veto:
        dates = np.eye(2).repeat(len(by_band.whitening), axis=1)
        matrix = np.vstack([by_band.whitening * date for date in dates])
        projection = Projection(matrix, by_band.mean, np.zeros(len(matrix)), precision)
        # Where noise is very low, even common ground is far in its units, and must stay sensitive.
        common = np.sqrt(np.trace(matrix @ by_band.covariance @ matrix.T) / 2)
        return cls(projection, min(_TOLERANCE, _COMMON_TOLERANCE / float(common)))

    def lower(self, pixels: Pixels, magnitudes: np.ndarray) -> None:
        """Changes the `magnitudes` of the `pixels` in place."""
        doubted = np.flatnonzero(magnitudes > _DOUBTED)
        if doubted.size:
            stored = pixels.stored.take(doubted, axis=1)
            theirs = Pixels(stored, np.ones(doubted.size, bool), pixels.gain, pixels.offset)
            scores = theirs.project(self.projection).reshape(2, -1, doubted.size)
            distance = np.einsum("dvp,dvp->dp", scores, scores).min(axis=0)  # squared, as the rest
            allowed = 1 + self.tolerance**2 * distance
            scores = scores[0] + scores[1]
            by_band = _CLEARLY * np.sqrt(np.einsum("vp,vp->p", scores, scores) / allowed)
            magnitudes[doubted] = np.fmin(magnitudes[doubted], by_band)
