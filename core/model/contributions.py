"""What each band gives to each component. Every table here is (components, bands)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..statistics.pixels import Pixels
from .linear import Model

# A component with less than this share of the largest deviation holds only rounding error.
_EMPTY_COMPONENT = 1e-7
_BRIGHTNESS = 0.75  # of the variance of the sum, so that only one component can have it
_LEVEL = 0.8  # the cosine between a component and equal weights


def leading(model: Model, count: int) -> Model:
    """Only its first components, whose numbers cost little even for thousands of bands."""
    return replace(
        model,
        eigenvectors=model.eigenvectors[:count],
        inverse=model.inverse[:, :count],
        eigenvalues=model.eigenvalues[:count],
        captions=model.captions[:count],
    )


def loadings(model: Model) -> np.ndarray:
    """The covariance of (scaled) bands with unit scores. For PCA, weight times deviation."""
    return model.inverse.T * np.sqrt(model.eigenvalues)[:, None]


def correlations(model: Model) -> np.ndarray:
    """Of each band with each component's scores; 0 where either does not vary."""
    deviation = np.sqrt(model.score_variance)
    divisor = np.where(has_variance(model), deviation, np.inf)
    covariance = model.weights @ model.moments.covariance
    return np.clip(covariance / np.outer(divisor, model.moments.divisor), -1, 1)


def has_variance(model: Model) -> np.ndarray:
    """Per component: false for those that repeated or collinear bands leave empty."""
    term_size = np.linalg.norm(model.weights * model.moments.deviation, axis=1)
    return np.sqrt(model.score_variance) > _EMPTY_COMPONENT * term_size


def contribution_percent(eigenvectors: np.ndarray) -> np.ndarray:
    squares = eigenvectors**2
    totals = squares.sum(axis=1, keepdims=True)
    return 100 * squares / np.where(totals > 0, totals, 1)


def terms(model: Model, spectrum: np.ndarray) -> np.ndarray:
    """Each band's part of one pixel's scores; a row adds up to that component's score."""
    return model.weights * (spectrum - model.centre)


def scores_of(model: Model, values: np.ndarray, components: Sequence[int]) -> np.ndarray:
    """(components, pixels), from the model's x (bands, pixels). NaN stays NaN."""
    if not (values.size and len(components)):
        return np.empty((len(components), values.shape[1]))
    return Pixels.of(values).project(model.forward(components), "float64")


def one_signed(weights: np.ndarray) -> int:
    """1 or -1 if nearly all bands weigh in with that sign; else 0."""
    level = weights.sum() / np.sqrt(len(weights) * np.sum(weights**2) or 1)
    against = np.sum(weights[weights * level < 0] ** 2)
    return int(np.sign(level)) if abs(level) > _LEVEL and against < 0.01 * np.sum(weights**2) else 0


def is_brightness(model: Model, index: int) -> bool:
    """Whether the component's image is that of the sum of the bands, or its negative."""
    unit = 1 / model.scale
    with_sum = model.moments.comoment @ unit / (model.moments.count - 1)
    shared = model.eigenvectors[index] @ (unit * with_sum)
    return bool(shared**2 > _BRIGHTNESS * model.score_variance[index] * (unit @ with_sum))


def scores_in_deviations(model: Model, spectrum: np.ndarray) -> np.ndarray:
    """How far one pixel's scores are from the scene's means; 0 in an empty component."""
    spread = np.where(has_variance(model), np.sqrt(model.score_variance), np.inf)
    return model.weights @ (spectrum - model.moments.mean) / spread
