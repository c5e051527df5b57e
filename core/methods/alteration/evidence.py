"""Whether a pixel with a high score has its target's absorption, and what else speaks for it.

Every scene has its highest scores. An anomaly must also lie on exposed ground, absorb where the
target does, and absorb more deeply than both this scene's ground and typical dry ground,
by a margin that the noise of the sensor cannot give.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...statistics.kernels import product
from ...statistics.pixels import Pixels
from ..absorption import FEWEST_BANDS, MINERAL_SPAN_NM, bands_within
from .anomalies import Marked
from .calibration import typical_ground
from .contest import Contest
from .depths import MINERALS, Library, estimator
from .exposed import Exposed

MIN_DEPTH = 3.0  # per cent: three times the error of a good sensor's band
# The rows of `Marked.evidence`. All but the last two are in deviations above the ground's mean.
SCORE, TEXTBOOK_SD, GUIDED_SD, RATIO_SD, RATIO, DEPTH = EVIDENCE = range(6)
_NOISE_DEVIATIONS = 3


@dataclass(frozen=True, eq=False)
class Absorption:
    """A target's depth as `weights @ x`, up to a constant, and where a real one begins."""

    weights: np.ndarray
    ordinary: float  # `weights @ x` on this scene's ground or typical ground, whichever is more
    contest: Contest | None = None
    unconfirmed: bool = False  # a single mineral, with too few bands for a contest

    @classmethod
    def of(cls, target: str, library: Library, spans: np.ndarray, ground: Exposed) -> Absorption:
        """`spans` (bands, 2) holds the bands' edges in nm."""
        weights, nm = estimator(target, library, spans), spans.mean(axis=1)
        contested = target in MINERALS and len(bands_within(nm, MINERAL_SPAN_NM)) >= FEWEST_BANDS
        contest = Contest.of(target, library, spans, ground) if contested else None
        typical = float(weights @ (np.log(typical_ground(nm)) - (contest or ground).shift))
        ordinary = max(ground.median(weights @ ground.sample), typical)
        return cls(weights, ordinary, contest, target in MINERALS and not contested)

    def excess(self, x: np.ndarray) -> np.ndarray:
        """How much deeper than ordinary ground, as a logarithm: 0.1 is about 10 %."""
        depth = product(self.weights.astype(x.dtype), x) - self.ordinary
        if self.contest:
            # Few bands make each measure too small for some mineral: the weights for one that has
            # a close rival, and the fit for one that absorbs at the end of the span.
            won, fitted = self.contest.held(x)
            return np.where(won, np.maximum(depth, fitted), -np.inf)
        return np.full_like(depth, -np.inf) if self.unconfirmed else depth


@dataclass(frozen=True, eq=False)
class Detector:
    """Turns one target's high scores into anomalies."""

    ground: Exposed
    absorption: Absorption
    ratio: np.ndarray  # weights on x: the logarithm of reflecting over absorbing bands
    ordinary_ratio: float
    textbook: np.ndarray  # weights on the values, for a score in deviations
    textbook_mean: float
    by_guided: bool  # which score is classed
    thresholds: tuple[float, ...]
    min_depth: float  # per cent; 0: a high score is enough

    @property
    def guided(self) -> np.ndarray:
        """Weights on x, for a score in deviations."""
        return self.absorption.weights / self._deviation(self.absorption.weights)

    def marked(self, pixels: Pixels, scores: np.ndarray) -> Marked:
        """`scores` are those that are classed, and `pixels` are valid on bare ground."""
        columns = np.flatnonzero((scores >= self._lowest()) & pixels.valid)
        values = pixels.stored.take(columns, axis=1).astype("float32")
        values *= pixels.gain[:, None].astype("float32")
        values += pixels.offset[:, None].astype("float32")
        logs = self.ground.logs
        x = values - logs.zero[:, None].astype("float32")
        x /= logs.unit[:, None].astype("float32")
        np.log(np.maximum(x, 1, out=x), out=x)
        rows = np.vstack([self.guided, self.ratio, self.ground.tests]).astype("float32")
        sums, excess = product(rows, x), self.absorption.excess(x)
        if self.min_depth:
            least = np.maximum(self.min_depth / 100, self._speckle * self.ground.dimness(x))
            # Iron oxide and clay share weights, so the target's own ratio must rise too.
            rise = 0 if self.absorption.contest else self.min_depth / 100 / _NOISE_DEVIATIONS
            real = (excess >= least) & (sums[1] > self.ordinary_ratio + rise)
            real &= (sums[2:] >= self.ground.least[:, None]).all(axis=0)
            kept = np.flatnonzero(real)
            columns, values, sums, excess = (
                its.take(kept, axis=-1) for its in (columns, values, sums[:2], excess)
            )
        evidence = np.empty((len(EVIDENCE), columns.size), "float32")
        evidence[SCORE] = scores[columns]
        evidence[TEXTBOOK_SD] = (
            product(self.textbook.astype("float32"), values) - self.textbook_mean
        )
        evidence[GUIDED_SD] = sums[0] - self.guided @ logs.centre
        evidence[RATIO_SD] = (sums[1] - self.ratio @ logs.centre) / self._deviation(self.ratio)
        evidence[RATIO] = np.exp(sums[1] + float(self.ratio @ np.log(logs.unit)))
        evidence[DEPTH] = 100 * excess.clip(0)
        strengths = sum((evidence[SCORE] >= limit).view("uint8") for limit in self.thresholds)
        return Marked(columns, np.asarray(strengths), evidence, values)

    @cached_property
    def _speckle(self) -> float:
        return _NOISE_DEVIATIONS * self.ground.noise(self.absorption.weights)

    def _lowest(self) -> float:
        """The least score worth testing."""
        absorption = self.absorption
        if absorption.contest or not (self.by_guided and self.min_depth):
            return self.thresholds[0]
        real = (
            absorption.ordinary
            + max(self.min_depth / 100, self._speckle)
            - absorption.weights @ self.ground.logs.centre
        )
        return max(self.thresholds[0], float(real) / self._deviation(absorption.weights) - 1e-3)

    def _deviation(self, weights: np.ndarray) -> float:
        variance = weights @ self.ground.logs.moments.covariance @ weights
        return max(float(variance), 1e-12) ** 0.5
