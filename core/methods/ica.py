"""Independent components by symmetric FastICA with the log cosh contrast (Hyvärinen 1999)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..bands.band import listing
from ..errors import PcaError
from ..model.details import Details
from ..model.linear import Model
from ..statistics.kernels import product
from ..statistics.pieces import pieces
from .feature_count import feature_count
from .sphering import long_tail_up, rotated, scores_of

ICA = "ica"
ITERATIONS = 1000
TOLERANCE = 1e-6  # of 1 - cosine between successive directions: a turn of 0.08 degrees
_FULL_STEPS = 50  # later steps are halved, which ends the cycles that full ones can fall into
_GAUSSIAN_LOG_COSH = 0.3745672075


@dataclass(frozen=True)
class IcaDetails(Details):
    negentropy: list[float]  # per component: 0 for a Gaussian
    converged: bool
    settled: list[bool]  # per component
    largest_turns: list[float]  # per iteration: 1 - cosine
    sample_size: int
    seed: int


def fit_ica(
    sphere: Model, sample: np.ndarray, components: int, variance: float | None, **options: Any
) -> Model:
    """`independent_components`, as many as COMPONENTS or VARIANCE asks for or else an estimate."""
    count = feature_count(sphere, components, variance)
    return count.added_to(independent_components(sphere, sample, count.number, **options))


def check_iterations(iterations: int) -> None:
    if iterations < 1:
        raise PcaError(f"ITERATIONS is {iterations}: give 1 or more.")


def independent_components(
    sphere: Model,
    sample: np.ndarray,
    count: int,
    *,
    seed: int = 0,
    iterations: int = ITERATIONS,
    progress: Callable[[float], None] = lambda _: None,
) -> Model:
    """Unmix the first `count` components of `sphere`, judged on `sample` (bands, pixels).

    Features have unit variance. The least Gaussian comes first, with its long tail bright.
    """
    scores = scores_of(sphere, sample, count)
    update = fixed_point_update(scores)
    rotation = _orthonormal(np.random.default_rng(seed).normal(size=(count, count)))
    turns, largest_turns = np.ones(count), []
    for iteration in range(iterations):
        progress(iteration / iterations)
        target = _orthonormal(update(rotation))
        cosines = np.einsum("cd,cd->c", target, rotation)
        turns = np.maximum(1 - np.abs(cosines), 0)
        largest_turns.append(float(turns.max()))
        if turns.max() < TOLERANCE:
            break
        target *= np.where(cosines < 0, -1, 1)[:, None]
        rotation = target if iteration < _FULL_STEPS else _orthonormal(rotation + target)
    negentropy = _negentropy(product(rotation, scores))
    order = np.argsort(-negentropy, kind="stable")
    details = IcaDetails(
        negentropy=negentropy[order].tolist(),
        converged=bool(turns.max() < TOLERANCE),
        settled=(turns[order] < TOLERANCE).tolist(),
        largest_turns=largest_turns,
        sample_size=sample.shape[1],
        seed=seed,
    )
    model = rotated(sphere, long_tail_up(sphere, rotation[order], scores))
    return details.added_to(replace(model, method=ICA, prefix="IC"))


def convergence_warning(model: Model) -> str:
    """Empty if it converged."""
    details = IcaDetails.of(model)
    if details.converged:
        return ""
    moving = [label for label, done in zip(model.labels, details.settled) if not done]
    iterations = len(details.largest_turns)
    return (
        f"FastICA did not converge in {iterations} iteration{'s' * (iterations > 1)}: "
        f"{listing(moving)} had not settled, and may differ with another SEED. Nearly Gaussian "
        "components have no best direction, so ask for fewer COMPONENTS, or raise ITERATIONS."
    )


def fixed_point_update(scores: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """FastICA's step on `scores` (dimensions, pixels), from unit rows to rows of any length."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    size = centred.shape[1]
    # The scene is sphered exactly and a sample only nearly, so this stands in for the identity.
    covariance = product(centred, centred.T) / size

    parts = [centred[:, part] for part in pieces(size, len(centred))]

    def update(directions: np.ndarray) -> np.ndarray:
        pull, power = np.zeros_like(directions), np.zeros_like(directions[:, 0])
        for piece in parts:
            squashed = product(directions, piece)
            np.tanh(squashed, out=squashed)
            power += np.einsum("cp,cp->c", squashed, squashed)
            pull += product(squashed, piece.T)
        return pull / size - (1 - power / size)[:, None] * (directions @ covariance)

    return update


def _orthonormal(rows: np.ndarray) -> np.ndarray:
    """The nearest orthogonal matrix, which favours no row."""
    left, _, right = np.linalg.svd(rows)
    return left @ right


def _negentropy(features: np.ndarray) -> np.ndarray:
    """Hyvärinen's approximation, up to a constant factor: 0 for a Gaussian."""
    log_cosh = np.logaddexp(features, -features) - np.log(2)
    return (log_cosh.mean(axis=1) - _GAUSSIAN_LOG_COSH) ** 2
