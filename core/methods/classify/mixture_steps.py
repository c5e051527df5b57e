"""The two steps that fitting a mixture alternates: expectation and maximisation.

Both take `patches` (features, 1 + neighbours, pixels): each sampled pixel, then its neighbours,
with NaN for a missing one. Features have about unit variance.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...statistics.kernels import product, weighted_moments
from .mixture import FLAT, GAUSSIAN, PEAKED, Mixture, relative

# Keeps the density of a class finite when all its pixels are alike.
_VARIANCE_FLOOR = 1e-6
_LEAST_CURVATURE = 0.2  # sources near Gaussian have none, and would spin
_LONGEST_STEP = 0.5


@dataclass(frozen=True, eq=False)
class Membership:
    weights: np.ndarray  # (classes, pixels): each class's responsibility for each pixel
    pairs: np.ndarray  # (classes, classes): expected numbers of neighbouring pixels
    log_likelihood: float  # per pixel, neighbours included
    # (classes, neighbours, pixels): each class's density as a share of the highest; 0 if missing.
    evidence: np.ndarray

    @classmethod
    def of_labels(cls, labels: np.ndarray) -> Membership:
        weights = (np.unique(labels)[:, None] == labels).astype("float32")
        sizes = weights.sum(axis=1, dtype="float64")
        return cls(weights, np.outer(sizes, sizes), -np.inf, np.empty((len(sizes), 0, 0)))

    def select(self, classes: np.ndarray) -> Membership:
        pairs = self.pairs[np.ix_(classes, classes)]
        return replace(
            self, weights=self.weights[classes], pairs=pairs, evidence=self.evidence[classes]
        )


def expect(mixture: Mixture, patches: np.ndarray) -> Membership:
    features, places, pixels = patches.shape
    classes = mixture.class_count
    scores = mixture.log_densities(patches[:, 0]) + np.log(mixture.priors, dtype="float32")[:, None]
    neighbours = patches[:, 1:].reshape(features, -1)
    present = np.isfinite(neighbours[0])
    evidence, scale = relative(mixture.log_densities(neighbours))
    support = mixture.support(evidence).reshape(classes, places - 1, pixels)
    weights, largest = relative(scores + np.log(support).sum(axis=1))
    total = weights.sum(axis=0)
    weights /= total
    weights *= weights > 1e-10
    evidence *= (evidence > 1e-10) & present  # products of smaller numbers are denormal, and slow
    pairs = mixture.adjacency * np.dot(
        (weights[:, None] / support).reshape(classes, -1), evidence.T
    )
    log_likelihood = np.sum(largest + np.log(total), dtype="float64") + scale.sum(dtype="float64")
    per_pixel = float(log_likelihood / (pixels + present.sum()))
    return Membership(weights, pairs, per_pixel, evidence.reshape(support.shape))


def gaussian_step(membership: Membership, patches: np.ndarray, pooling: float) -> Mixture:
    """Gaussian classes, whose covariances are the share `pooling` of the way to their mean."""
    priors, means, covariances = _class_moments(membership, patches[:, 0])
    values, vectors = np.linalg.eigh(_pooled(covariances, priors, pooling))
    whitening = (vectors / np.sqrt(values[:, None])).transpose(0, 2, 1)
    return Mixture(priors, means, whitening, np.full(means.shape, GAUSSIAN), _adjacency(membership))


def ica_step(
    mixture: Mixture, membership: Membership, patches: np.ndarray, pooling: float, resign: bool
) -> Mixture:
    """One step towards independent sources in each class; with `resign`, new source densities."""
    pixels = patches[:, 0]
    priors, means, covariances = _class_moments(membership, pixels)
    covariances = _pooled(covariances, priors, pooling)
    unmixing, signs = mixture.unmixing.copy(), mixture.signs.copy()
    for k, weights in enumerate(membership.weights):
        members = np.flatnonzero(weights)
        weights = weights[members] / weights.sum(dtype="float64")
        sources = product(unmixing[k], pixels[:, members] - means[k, :, None])
        if resign:
            signs[k] = source_signs(sources, weights)
        spread = unmixing[k] @ covariances[k] @ unmixing[k].T
        unmixing[k] += _newton_step(sources, weights, signs[k], spread) @ unmixing[k]
    return Mixture(priors, means, unmixing, signs, _adjacency(membership))


def gradation(mixture: Mixture, membership: Membership, patches: np.ndarray) -> float:
    """How much of a pixel's offset from its class's mean a neighbour of that class shares.

    It is the largest squared correlation over the features. It is 0 where the model holds, since
    pixels are then independent given their classes, and near 1 where a cover changes gradually.
    """
    labels = membership.weights.argmax(axis=0)
    centres = mixture.means[labels].T.astype("float32")
    own_offsets, sums = patches[:, 0] - centres, np.zeros((3, len(patches)))
    for place in range(1, patches.shape[1] // 2 + 1):  # the other half gives the same directions
        alike = membership.evidence[labels, place - 1, np.arange(len(labels))] == 1
        own, theirs = own_offsets * alike, np.where(alike, patches[:, place] - centres, 0)
        pairs = (own, theirs), (own, own), (theirs, theirs)
        sums += [np.einsum("fp,fp->f", *pair) for pair in pairs]
    shared, own, theirs = sums
    return float(np.max(shared.clip(0) ** 2 / (own * theirs + _VARIANCE_FLOOR)))


def source_signs(sources: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Extended infomax's test, at unit variance so that the last choice cannot sway it."""
    unit = sources / np.sqrt(sources**2 @ weights + _VARIANCE_FLOOR)[:, None]
    tanh = np.tanh(unit)
    return np.where((1 - tanh**2 - unit * tanh) @ weights >= 0, PEAKED, FLAT)


def _newton_step(
    sources: np.ndarray, weights: np.ndarray, signs: np.ndarray, spread: np.ndarray
) -> np.ndarray:
    """The natural gradient `I - E[(sign tanh s + s) s']`, divided by the likelihood's curvature.

    `spread` is the sources' covariance after pooling. What pooling added to it counts as Gaussian
    noise, whose share of the expectation Stein's lemma gives. Near independence the curvature
    couples only the entries ij and ji, so Newton's equations come in pairs.
    """
    tanh = np.tanh(sources)
    weighted = (sources * weights).T
    own = product(sources, weighted)
    slope = 1 + signs * (1 - tanh**2 @ weights)
    gradient = np.eye(len(signs)) - own - signs[:, None] * product(tanh, weighted)
    gradient -= slope[:, None] * (spread - own)
    curvature = np.outer(slope, np.diag(spread))
    least = (curvature + curvature.T - np.hypot(curvature - curvature.T, 2)) / 2
    curvature += np.maximum(_LEAST_CURVATURE - least, 0)
    step = (curvature.T * gradient - gradient.T) / (curvature * curvature.T - 1)
    np.fill_diagonal(step, np.diag(gradient) / (1 + np.diag(spread) * (1 + signs.clip(0))))
    return step / max(np.linalg.norm(step, 2) / _LONGEST_STEP, 1)


def _class_moments(
    membership: Membership, pixels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    classes = [weighted_moments(pixels, weights) for weights in membership.weights]
    sizes = np.array([its.count for its in classes])
    covariances = np.array([its.comoment / its.count for its in classes])
    return sizes / sizes.sum(), np.array([its.mean for its in classes]), covariances


def _pooled(covariances: np.ndarray, priors: np.ndarray, pooling: float) -> np.ndarray:
    common = np.tensordot(priors, covariances, 1)
    return (1 - pooling) * covariances + pooling * common + _VARIANCE_FLOOR * np.eye(len(common))


def _adjacency(membership: Membership) -> np.ndarray:
    # Being neighbours is mutual, and one pair is added so that no neighbour is impossible.
    pairs = membership.pairs + membership.pairs.T + 1
    return pairs / pairs.sum(axis=1, keepdims=True)
