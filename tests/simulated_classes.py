"""Simulated ICA mixtures, with the classifier that knows their true densities."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

MODE = np.sqrt(0.5)  # of the two-peaked sources, and each peak's deviation: the variance is 1


class Simulated(NamedTuple):
    image: np.ndarray  # (features, rows, columns)
    labels: np.ndarray  # (rows, columns), from 1
    best_accuracy: float  # of the true densities, pixel by pixel


def simulated_mixture(seed, separation=1.0, side=100, patch=1, classes=3, features=4):
    """Each class mixes Laplacian and two-peaked sources, in squares of `patch` pixels."""
    random = np.random.default_rng(seed)
    labels = np.kron(
        random.integers(classes, size=(side // patch,) * 2), np.ones((patch,) * 2, int)
    )
    flat, shape = labels.ravel(), (side * side, features)
    mixing = random.normal(size=(classes, features, features))
    means = separation * random.normal(size=(classes, features))
    peaked = random.random((classes, features)) < 0.5
    two_peaked = random.normal(random.choice([-MODE, MODE], shape), MODE)
    sources = np.where(peaked[flat], random.laplace(0, MODE, shape), two_peaked)
    pixels = np.einsum("pij,pj->pi", mixing[flat], sources) + means[flat]
    densities = []
    for k in range(classes):
        s = np.linalg.solve(mixing[k], (pixels - means[k]).T).T
        two = np.logaddexp(*(stats.norm.logpdf(s, mode, MODE) for mode in (-MODE, MODE))) - np.log(
            2
        )
        each = np.where(peaked[k], stats.laplace.logpdf(s, 0, MODE), two)
        densities.append(each.sum(axis=1) - np.linalg.slogdet(mixing[k])[1])
    best = np.mean(np.argmax(densities, axis=0) == flat)
    return Simulated(pixels.T.reshape(features, side, side), labels + 1, best)


def matched_accuracy(classes, labels):
    """Over the pixels where both are above 0."""
    both = (classes > 0) & (labels > 0)
    counts = contingency_matrix(classes[both], labels[both])
    return counts[linear_sum_assignment(-counts)].sum() / both.sum()
