"""What unchanged ground looks like, and how far a pixel lies from it.

Values are (bands, pixels): the first date's bands, then the same bands of the second date.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...statistics.kernels import product, weighted_moments
from ...statistics.moments import Moments
from ...statistics.pieces import pieces
from ..pca import sorted_eigen
from .magnitude import CERTAIN, LIKE_STABLE

MOST_ITERATIONS = 50
_WEIGHT_TOLERANCE = 1e-3  # the mean move of a pixel's weight at which iteration stops
_LEAST_NOISE = 0.02  # of the range of a band's middle half
_TRIAL_PIXELS, _TRIAL_DIRECTIONS, _TRIAL_ROUNDS = 4000, 3, 8
_CLEARLY_BETTER = 0.95
_STABLE_WEIGHT = 0.15  # of known stable ground as a whole, against the rest of the scene
_FULL_STABLE_PIXELS = 1000  # fewer get less weight
_TABLE_STEP = 1 / 512

Tick = Callable[[], object]  # called once per round, so that a run can be cancelled
# From a covariance of both dates' bands to the weights (variates, bands) that measure change.
Contrast = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class NoChange:
    mean: np.ndarray  # (bands,)
    covariance: np.ndarray  # (bands, bands), the noise floor included
    # (variates, bands): the length of `whitening @ (x - mean)` is about 1 on unchanged ground.
    whitening: np.ndarray
    misfit: float  # the geometric mean of the variates' variances along their principal axes
    iterations: int
    converged: bool

    def weights(self, values: np.ndarray) -> np.ndarray:
        """Each pixel's chi-square probability of no change."""
        freedom = len(self.whitening)
        return _probability(freedom * _squares(self.whitening, self.mean, values), freedom)


def fit_by_band(values: np.ndarray, tick: Tick) -> NoChange:
    """Unchanged ground as the differences of the band pairs show it.

    A flood or a burn can be so large and even that a start from all pixels takes it for noise.
    So starts from either half of the main directions of difference are tried too.
    """
    few = values[:, :: values.shape[1] // _TRIAL_PIXELS + 1]
    covariance = np.cov(few) + np.diag(noise_floor(few))
    contrast = difference_weights(covariance)
    directions = sorted_eigen(contrast @ covariance @ contrast.T)[1][:_TRIAL_DIRECTIONS]
    starts = [np.ones(few.shape[1])]
    for scores in directions @ contrast @ few:
        starts += [1.0 * (scores <= np.median(scores)), 1.0 * (scores >= np.median(scores))]
    plain, *others = (reweight(few, difference_weights, its, tick, _TRIAL_ROUNDS) for its in starts)
    best = min(others, key=lambda trial: trial.misfit)
    start = best if best.misfit < _CLEARLY_BETTER * plain.misfit else plain
    return reweight(values, difference_weights, start.weights(values), tick)


def reweight(
    values: np.ndarray,
    contrast: Contrast,
    weights: np.ndarray,
    tick: Tick,
    most: int = MOST_ITERATIONS,
    stable: np.ndarray | None = None,
) -> NoChange:
    """From these weights on, weigh pixels by their probability of no change (Nielsen 2007).

    Distances are first scaled to the median of chi-square. Without that, weights shrink the
    variance at every step, and the fit narrows to a few pixels of the commonest cover.

    Pixels known to be `stable` keep their weight however far they lie, short of a cloud over them.
    So they teach the fit the ways in which ground differs between the dates without changing.
    """
    from scipy.special import chdtri

    noise = np.diag(noise_floor(values))
    iterations, moved, trusted = 0, np.inf, stable
    while moved > _WEIGHT_TOLERANCE and iterations < most:
        tick()
        found = weighted_moments(values, weights)
        if trusted is not None:
            each = max(_STABLE_WEIGHT * found.count, 1) / max(trusted.shape[1], _FULL_STABLE_PIXELS)
            found = found.merge(weighted_moments(trusted, np.full(trusted.shape[1], each)))
        mean, covariance = found.mean, found.comoment / found.count + noise
        variates = contrast(covariance)
        scatter = variates @ covariance @ variates.T
        whitening = inverse_root(scatter) @ variates
        freedom, usual = len(whitening), chdtri(len(whitening), 0.5)
        squares = _squares(whitening, mean, values)
        if stable is None:
            typical = squares[squares <= CERTAIN**2 * max(_median(squares), usual)]
        else:  # more than half may have changed, so the median is of what is like stable ground
            known = _squares(whitening, mean, stable)
            middle = max(_median(known), usual)
            trusted = stable[:, known <= CERTAIN**2 * middle]
            typical = np.append(squares[squares <= LIKE_STABLE**2 * middle], middle)
        # Never below 1, or dates that agree exactly would have their rounding magnified.
        spread = max(_median(typical) / usual, 1)
        previous, weights = weights, _probability(squares / spread, freedom)
        iterations, moved = iterations + 1, np.abs(weights - previous).mean()
    misfit = float(spread * np.exp(np.linalg.slogdet(scatter)[1] / len(scatter)))
    converged = bool(moved <= _WEIGHT_TOLERANCE)
    whitening /= np.sqrt(spread * freedom)
    return NoChange(mean, covariance, whitening, misfit, iterations, converged)


def noise_floor(values: np.ndarray) -> np.ndarray:
    """Per band, the least variance to expect of noise.

    A count more or less is no change, nor is a sliver of the band's range. Both are measured in
    the middle of its values, where snow, cloud or a salt pan has no say.
    """
    low, middle, high = np.sort(values, axis=1)[:, np.arange(1, 4) * values.shape[1] // 4].T
    gaps = np.abs(values - middle[:, None])
    step = np.minimum(gaps.min(axis=1, where=gaps > 0, initial=np.inf), values.std(axis=1))
    variance = np.maximum(step**2 / 12, (_LEAST_NOISE * (high - low)) ** 2)
    return np.where(variance > 0, variance, 1.0)


def inverse_root(covariance: np.ndarray) -> np.ndarray:
    """The matrix that turns variables of this covariance into uncorrelated ones of variance 1."""
    return np.linalg.inv(np.linalg.cholesky(covariance))


def difference_weights(covariance: np.ndarray) -> np.ndarray:
    """Per band pair, the second component of its two standardized dates: after less before."""
    pairs = np.eye(len(covariance) // 2)
    return np.hstack([-pairs, pairs]) / np.sqrt(2 * np.diag(covariance))


def difference_correlations(weights: np.ndarray, moments: Moments, scale: np.ndarray) -> np.ndarray:
    """(components, pairs): of each component with each pair's difference in units of `scale`."""
    rows = np.vstack([weights, difference_weights(np.diag(scale**2))])
    scores = moments.transformed(rows)
    return np.clip(scores.correlation[: len(weights), len(weights) :], -1, 1)


def _probability(squares: np.ndarray, freedom: int) -> np.ndarray:
    """Chi-square's upper tail to 1e-6, from a table: ten times as fast as computing each value."""
    tail, slope = _tail_table(freedom)
    places = np.minimum(np.sqrt(squares) / _TABLE_STEP, len(slope) - 1)
    below = places.astype(np.intp)
    return tail.take(below) + slope.take(below) * (places - below)


@cache
def _tail_table(freedom: int) -> tuple[np.ndarray, np.ndarray]:
    from scipy.special import chdtrc

    # The root of chi-square lies around that of its freedom, with a deviation of about 0.7.
    distances = np.arange(0, np.sqrt(freedom) + 30, _TABLE_STEP)
    tail = chdtrc(freedom, distances**2)
    return tail, np.diff(tail)


def _squares(whitening: np.ndarray, mean: np.ndarray, values: np.ndarray) -> np.ndarray:
    squares, shift = np.empty(values.shape[1]), (whitening @ mean)[:, None]
    for part in pieces(values.shape[1], len(values)):
        scores = product(whitening, values[:, part]) - shift
        np.einsum("vp,vp->p", scores, scores, out=squares[part])
    return squares


def _median(values: np.ndarray) -> float:
    return float(np.partition(values, values.size // 2)[values.size // 2])
