"""What each band gives to each component. Every table here is (components, bands)."""

from __future__ import annotations

import numpy as np

from .linear import Model

# A component with less than this share of the largest deviation holds only rounding error.
_EMPTY_COMPONENT = 1e-7


def loadings(model: Model) -> np.ndarray:
    return model.eigenvectors * np.sqrt(model.eigenvalues)[:, None]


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
