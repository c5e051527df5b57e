"""Projection pursuit by information divergence (Ifarraguerri and Chang 2000)."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..model.details import Details
from ..model.linear import Model
from ..statistics.kernels import product
from ..statistics.pieces import CACHE_VALUES, pieces
from .feature_count import feature_count
from .ica import fixed_point_update
from .sphering import long_tail_up, rotated, scores_of

PURSUIT = "pursuit"
BIN_WIDTH = 0.25
EDGES = np.arange(-20, 21) * BIN_WIDTH  # in deviations; one more bin at each end is open
GAUSSIAN = np.diff([0, *(math.erfc(-edge / math.sqrt(2)) / 2 for edge in EDGES), 1])
_EXTRA_COUNT = 0.5  # per bin, without which empty bins would decide the index

_CANDIDATES = 1024  # pixels tried as directions for each feature
_SCREENING_PIXELS = 8192
_FINALISTS = 16
_REFINING_STEPS = 12


@dataclass(frozen=True)
class PursuitDetails(Details):
    index: list[float]  # per feature: its divergence from a Gaussian
    histograms: list[list[int]]  # per feature, in the bins of `EDGES`
    dimensions: int  # that were searched
    refined: bool
    sample_size: int
    seed: int


def fit_pursuit(
    sphere: Model, sample: np.ndarray, components: int, variance: float | None, **options: Any
) -> Model:
    """`projection_pursuit`, for as many features as are asked for or else an estimate."""
    count = feature_count(sphere, components, variance)
    # However few features are wanted, a faint source must be within reach of the search.
    dimensions = max(count.number, feature_count(sphere).number)
    model = projection_pursuit(sphere, sample, dimensions, components, variance, **options)
    return count.added_to(model)


def projection_pursuit(
    sphere: Model,
    sample: np.ndarray,
    dimensions: int,
    count: int = 0,
    variance: float | None = None,
    *,
    seed: int = 0,
    refine: bool = True,
    progress: Callable[[float], None] = lambda _: None,
) -> Model:
    """Find uncorrelated features in the first `dimensions` components of `sphere`.

    Each is the least Gaussian projection of `sample` (bands, pixels) that the earlier ones leave.
    The search ends after `count` (0: `dimensions`), or once they hold `variance` percent.
    """
    random = np.random.default_rng(seed)
    scores = scores_of(sphere, sample, dimensions)
    shuffled = scores[:, random.permutation(scores.shape[1])]
    remaining, found = np.eye(dimensions), []
    for number in range(count or dimensions):
        progress(number / (count or dimensions))
        direction = _best_direction(product(remaining, shuffled).astype("float32"), random, refine)
        found.append(direction @ remaining)
        remaining = np.linalg.svd(direction[None])[2][1:] @ remaining
        if variance is not None and rotated(sphere, np.array(found)).percent.sum() >= variance:
            break
    rotation = long_tail_up(sphere, np.array(found), scores)
    counts = histograms(rotation, scores)
    indices = divergence(counts)
    captions = tuple(f"index {index:.3f}" for index in indices)
    model = replace(rotated(sphere, rotation), method=PURSUIT, prefix="PP", captions=captions)
    return PursuitDetails(
        indices.tolist(), counts.tolist(), dimensions, refine, sample.shape[1], seed
    ).added_to(model)


def histograms(directions: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Counts (directions, bins) of the projections of `scores` (dimensions, pixels)."""
    bins, counts = len(GAUSSIAN), []
    for part in pieces(len(directions), scores.shape[1], 2 * CACHE_VALUES, fewest=1):
        places = product(directions[part] / BIN_WIDTH, scores)
        places += bins / 2
        np.clip(places, 0, bins - 1, out=places)
        counts += [np.bincount(row, minlength=bins) for row in places.astype(np.intp)]
    return np.array(counts)


def divergence(counts: np.ndarray) -> np.ndarray:
    """The sum of (p - q) ln(p / q) between each histogram p and the standard Gaussian q."""
    shares = counts + _EXTRA_COUNT
    shares /= shares.sum(axis=1, keepdims=True)
    return np.sum((shares - GAUSSIAN) * np.log(shares / GAUSSIAN), axis=1)


def _best_direction(scores: np.ndarray, random: np.random.Generator, refine: bool) -> np.ndarray:
    """The pixels of `scores` come in random order, so the first of them are a fair sample.

    The search runs in their type, which need not be precise: any unit direction is a valid one.
    """
    if len(scores) == 1:
        return np.ones(1)
    candidates = _candidates(scores, random)
    few = np.ascontiguousarray(scores[:, :_SCREENING_PIXELS])
    ranking = np.argsort(-divergence(histograms(candidates, few)), kind="stable")
    finalists = candidates[ranking[:_FINALISTS]]
    if refine:
        # No pixel need point along a source. A refined direction counts only if its index wins.
        update, refined = fixed_point_update(scores), finalists
        for _ in range(_REFINING_STEPS):
            refined = _unit(update(refined))
        finalists = np.vstack([finalists, refined])
    best = finalists[[np.argmax(divergence(histograms(finalists, scores)))]]
    return _unit(best.astype("float64"))[0]


def _candidates(scores: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Directions of the outermost pixels, which point at rare materials, and of random others."""
    distances, count = np.einsum("dp,dp->p", scores, scores), scores.shape[1]
    inner = max(count - _CANDIDATES // 4, 0)
    outermost = np.argpartition(distances, inner)[inner:]
    others = generator.choice(count, min(_CANDIDATES - len(outermost), count), replace=False)
    return _unit(scores[:, np.union1d(outermost, others)].T)


def _unit(rows: np.ndarray) -> np.ndarray:
    """A row of zeros, such as a pixel at the mean, becomes the first axis."""
    rows = np.where(
        rows.any(axis=1, keepdims=True), rows, np.eye(1, rows.shape[1], dtype=rows.dtype)
    )
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
