"""Fitting an ICA mixture to a sample: several cheap Gaussian starts, then ICA from the best.

Real covers change gradually, which the model does not allow for. Left alone, the likelihood then
spends classes on the shape of the scatter, such as the mixed pixels between two covers. Pooling
each class's covariance with the others' counters that. It would blur a true mixture, so later
iterations pool only as far as the sample shows such gradation.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...errors import PcaError
from .mixture import Mixture
from .mixture_steps import Membership, expect, gaussian_step, gradation, ica_step

MOST_CLASSES = 64
STARTS = 8
MOST_ITERATIONS = 200
TOLERANCE = 1e-3  # of the log-likelihood per pixel, over `_PATIENCE` iterations
_PATIENCE = 5
_POOLING = 0.25  # at first; later, this times the gradation
_START_ITERATIONS = 14  # at each of two poolings
_START_PIXELS = 4000
_ADAPTING_ITERATIONS = 30  # then pooling and source densities are held, or they might alternate
# A squared Mahalanobis distance that only groups of under one pixel in as many can exceed.
_OUTLYING = 1000
_TRIMMING_ROUNDS = 3
_LEAST_PIXELS = 0.5  # a class with less responsibility than this is empty


@dataclass(frozen=True, eq=False)
class Fit:
    mixture: Mixture  # classes in order of size; fewer than were asked for, if some emptied
    starts: tuple[float, ...]  # the log-likelihood per pixel that each start reached
    chosen: int  # the best of the starts that kept the most classes
    trace: tuple[float, ...]  # the log-likelihood per pixel after each ICA iteration
    converged: bool
    pooling: float  # how far each class's covariance was moved to their mean
    sample_size: int


class _Start(NamedTuple):
    mixture: Mixture
    membership: Membership


def check_classes(classes: int) -> None:
    if not 2 <= classes <= MOST_CLASSES:
        raise PcaError(f"CLASSES is {classes}: give a number from 2 to {MOST_CLASSES}.")


def fit_mixture(
    patches: np.ndarray,
    classes: int,
    seed: int = 0,
    progress: Callable[[float], None] = lambda _: None,
) -> Fit:
    """`patches` is (features, 1 + neighbours, pixels), with NaN for a missing neighbour.

    `progress` is called often, with a value from 0 to 1.
    """
    check_classes(classes)
    if patches.shape[2] < classes:
        raise PcaError(
            f"CLASSES is {classes}, but only {patches.shape[2]} pixels are valid: ask for fewer "
            "classes, or check NODATA, AREA and MASK."
        )
    patches = _without_outliers(patches)
    deviation = patches[:, 0].std(axis=1, dtype="float64")
    deviation[deviation == 0] = 1
    patches = np.ascontiguousarray(patches / deviation[:, None, None], "float32")
    generator = np.random.default_rng(seed)
    few = patches.take(generator.permutation(patches.shape[2])[:_START_PIXELS], axis=2)
    starts = _starts(few, deviation, classes, generator, lambda done: progress(done / 2))
    chosen = _best(starts)
    best = starts[chosen].mixture
    mixture, trace, pooling = _refine(best, patches, lambda done: progress((1 + done) / 2))
    mixture = replace(
        mixture, means=mixture.means * deviation, unmixing=mixture.unmixing / deviation
    )
    return Fit(
        mixture.select(np.argsort(-mixture.priors, kind="stable")),
        tuple(start.membership.log_likelihood for start in starts),
        chosen,
        tuple(trace),
        _settled(trace),
        pooling,
        patches.shape[2],
    )


def _without_outliers(patches: np.ndarray) -> np.ndarray:
    """One faulty pixel would take a class for itself, and decide which start looks best."""
    for _ in range(_TRIMMING_ROUNDS):  # a gross outlier hides lesser ones
        offsets = patches - patches[:, :1].mean(axis=2, dtype="float64", keepdims=True)
        covariance = np.atleast_2d(np.cov(offsets[:, 0]))
        scaled = np.tensordot(np.linalg.pinv(covariance, hermitian=True), offsets, 1)
        outlying = np.einsum("fnp,fnp->np", offsets, scaled) > _OUTLYING
        if not outlying.any():
            break
        patches = np.where(outlying, np.nan, patches)[..., ~outlying[0]]
    return patches


def _starts(
    patches: np.ndarray,
    deviation: np.ndarray,
    classes: int,
    generator: np.random.Generator,
    progress: Callable[[float], None],
) -> list[_Start]:
    """Gaussian mixtures from k-means, pooled fully at first and then as the best one suggests."""
    ticks = iter(np.linspace(0, 1, 2 * STARTS * _START_ITERATIONS))

    def improved(membership: Membership, pooling: float) -> _Start:
        for _ in range(_START_ITERATIONS):
            progress(float(next(ticks)))
            mixture = gaussian_step(membership.select(_alive(membership)), patches, pooling)
            membership = expect(mixture, patches)
        return _Start(mixture, membership)

    # Averaging finds patches in noise, but blurs classes that form none: try with and without.
    views = patches[:, 0], np.nanmean(patches, axis=1)
    points = [(view * (deviation / deviation.max())[:, None]).T.copy() for view in views]
    distinct = [len(np.unique(rows, axis=0)) for rows in points]
    counts = [min(classes, distinct[0], its) for its in distinct]
    labels = (_k_means(points[n % 2], counts[n % 2], generator) for n in range(STARTS))
    starts = [improved(Membership.of_labels(its), _POOLING) for its in labels]
    pooling = _POOLING * gradation(*starts[_best(starts)], patches)
    return [improved(start.membership, pooling) for start in starts]


def _best(starts: list[_Start]) -> int:
    merits = [(len(_alive(membership)), membership.log_likelihood) for _, membership in starts]
    return merits.index(max(merits))


def _refine(
    mixture: Mixture, patches: np.ndarray, progress: Callable[[float], None]
) -> tuple[Mixture, list[float], float]:
    membership = expect(mixture, patches)
    trace: list[float] = []
    while len(trace) < MOST_ITERATIONS and not _settled(trace):
        progress(len(trace) / MOST_ITERATIONS)
        alive, adapting = _alive(membership), len(trace) < _ADAPTING_ITERATIONS
        mixture, membership = mixture.select(alive), membership.select(alive)
        if adapting:
            pooling = _POOLING * gradation(mixture, membership, patches)
        mixture = ica_step(mixture, membership, patches, pooling, resign=adapting)
        membership = expect(mixture, patches)
        trace.append(membership.log_likelihood)
    return mixture.select(_alive(membership)), trace, pooling


def _settled(trace: list[float]) -> bool:
    return len(trace) > _ADAPTING_ITERATIONS and bool(np.ptp(trace[-_PATIENCE - 1 :]) < TOLERANCE)


def _alive(membership: Membership) -> np.ndarray:
    return np.flatnonzero(membership.weights.sum(axis=1) >= _LEAST_PIXELS)


def _k_means(rows: np.ndarray, classes: int, generator: np.random.Generator) -> np.ndarray:
    from scipy.cluster.vq import ClusterError, kmeans2

    try:
        seeds = _spread_seeds(rows, classes, generator)
        return kmeans2(rows, seeds, 20, minit="matrix", missing="raise")[1]
    except ClusterError:  # a cluster emptied
        return _k_means(rows, classes - 1, generator)


def _spread_seeds(rows: np.ndarray, count: int, generator: np.random.Generator) -> np.ndarray:
    """k-means++. Before version 1.7, scipy's own draws from numpy's process-wide generator."""
    seeds, nearest = [rows[generator.integers(len(rows))]], np.full(len(rows), np.inf)
    while len(seeds) < count:
        nearest = np.minimum(nearest, ((rows - seeds[-1]) ** 2).sum(axis=1))
        seeds.append(rows[generator.choice(len(rows), p=nearest / nearest.sum())])
    return np.array(seeds)
