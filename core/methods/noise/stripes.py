"""Stripes along rows or columns. They run through many bands, so regression takes them for signal.

A stripe shifts a whole line against the lines beside it. Texture does not, because it averages
out along the line.
"""

from __future__ import annotations

import numpy as np

from .neighbours import Lines

_FEWEST_LINES = 8
# A field boundary or a road shifts a few lines; stripes shift so many that their steps make up
# at least this share of the variance.
_LEAST_SHARE = 0.1


def stripe_patterns(lines: Lines, covariance: np.ndarray, texture: np.ndarray) -> np.ndarray:
    """Columns (bands, patterns) whose outer products add up to the covariance of the stripes.

    `texture` is half the covariance of the differences between neighbours. A pattern counts if
    its steps from line to line are too large for both that and the scene's `covariance`.
    """
    bands = len(covariance)
    length = _typical_length(lines)
    full = lines.counts >= length / 2
    means = lines.sums / np.maximum(lines.counts, 1)
    # Second differences, which a gradient across the scene does not enter.
    steps = np.diff(means, 2)[:, full[2:] & full[1:-1] & full[:-2]]
    count = steps.shape[1]
    if count < _FEWEST_LINES:
        return np.zeros((bands, 0))
    by_chance = (1 + np.sqrt(bands / count)) ** 2 / length
    root = np.linalg.cholesky(texture / 2 + covariance * max(_LEAST_SHARE, by_chance))
    whitened = np.linalg.solve(root, steps)
    ratios, directions = np.linalg.eigh(whitened @ whitened.T / (6 * count))
    return root @ directions[:, ratios > 1] * np.sqrt(ratios[ratios > 1])


def variance_between(lines: Lines, weights: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Of the `variance` of each row of `weights`' scores, the part that whole lines share."""
    used = lines.counts > 0
    counts = lines.counts[used]
    if len(counts) < _FEWEST_LINES or counts.mean() < _FEWEST_LINES:
        return np.zeros(len(weights))
    means = weights @ (lines.sums[:, used] / counts)
    means -= np.average(means, axis=1, weights=counts)[:, None]
    return np.average(means**2, axis=1, weights=counts) - variance / counts.mean()


def _typical_length(lines: Lines) -> float:
    return float(np.median(lines.counts[lines.counts > 0])) if lines.counts.any() else 1.0
