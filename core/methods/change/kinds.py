"""Kinds of change: pixels whose spectra moved in the same direction, however far."""

from __future__ import annotations

import numpy as np

from ...errors import PcaError
from ...statistics.kernels import product

MOST_KINDS, _MOST_FOUND = 12, 6
_STARTS, _ROUNDS = 4, 30
_WORTH_A_KIND = 0.02  # the rise in the mean cosine between a pixel and its kind


def check_kind_count(count: int) -> None:
    if not 0 <= count <= MOST_KINDS:
        raise PcaError(f"KIND_COUNT is {count}: give 1 to {MOST_KINDS}, or 0 to have it chosen.")


def find_kinds(differences: np.ndarray, count: int = 0) -> np.ndarray:
    """Unit directions (kinds, bands) among `differences` (bands, pixels), the commonest first.

    A pixel's kind is the one whose product with it is highest. This is k-means on the sphere.
    Without a `count`, kinds are added while each makes the groups clearly tighter.
    """
    lengths = np.linalg.norm(differences, axis=0)
    units = differences[:, lengths > 0] / lengths[lengths > 0]
    if not units.size:
        return np.eye(1, len(differences))
    tightness, directions = _best_of_starts(units, count or 1)
    for more in range(2, 0 if count else _MOST_FOUND + 1):
        tighter, others = _best_of_starts(units, more)
        if tighter < tightness + _WORTH_A_KIND:
            break
        tightness, directions = tighter, others
    sizes = np.bincount(product(directions, units).argmax(axis=0), minlength=len(directions))
    return directions[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]


def _best_of_starts(units: np.ndarray, count: int) -> tuple[float, np.ndarray]:
    trials = (_settled(units, _seeds(units, count, seed)) for seed in range(_STARTS))
    return max(trials, key=lambda trial: trial[0])


def _seeds(units: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each next one is likely to lie far from the others (Arthur and Vassilvitskii 2007)."""
    generator, apart = np.random.default_rng(seed), np.full(units.shape[1], 2.0)
    seeds: list[np.ndarray] = []
    while len(seeds) < count and apart.max() > 1e-9:
        seeds.append(units[:, generator.choice(len(apart), p=apart / apart.sum())])
        apart = np.clip(1 - seeds[-1] @ units, 0, apart)
    return np.array(seeds)


def _settled(units: np.ndarray, directions: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean cosine of pixels with their nearest direction, and the directions."""
    tightness = -np.inf
    for _ in range(_ROUNDS):
        cosines = product(directions, units)
        nearest = cosines.max(axis=0)
        sums = product(1.0 * (cosines == nearest), units.T)
        lengths = np.linalg.norm(sums, axis=1, keepdims=True)
        directions = np.divide(sums, lengths, out=directions.copy(), where=lengths > 0)
        before, tightness = tightness, float(nearest.mean())
        if tightness - before < 1e-4:
            break
    return tightness, directions
