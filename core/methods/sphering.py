"""Sphered principal components: the space in which MNF, ICA and pursuit choose a rotation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..bands.band import Band
from ..model.linear import Model
from ..statistics.kernels import product
from ..statistics.moments import Moments
from .pca import EMPTY_EIGENVALUE, conventional_signs, principal_components

_CLEAR_SKEWNESS = 0.1


def sphered(moments: Moments, bands: Sequence[Band], *, standardize: bool = False) -> Model:
    """Principal components scaled to unit variance, less those that collinear bands leave empty."""
    pca = principal_components(moments, bands, standardize=standardize)
    kept = pca.eigenvalues > EMPTY_EIGENVALUE * pca.eigenvalues[0]
    deviation = np.sqrt(pca.eigenvalues[kept])
    return replace(
        pca,
        scale=np.ones(len(bands)),
        eigenvectors=pca.weights[kept] / deviation[:, None],
        inverse=pca.scale[:, None] * pca.inverse[:, kept] * deviation,
        eigenvalues=np.ones(len(deviation)),
    )


def sphered_by_variance(moments: Moments, bands: Sequence[Band]) -> Model:
    """Of the covariance matrix, unless bands of unlike units would drown in its rounding error."""
    sphere = sphered(moments, bands)
    if sphere.component_count == len(bands):
        return sphere
    standardized = sphered(moments, bands, standardize=True)
    return standardized if standardized.component_count == len(bands) else sphere


def rotated(sphere: Model, rotation: np.ndarray) -> Model:
    """Features along the orthonormal rows of `rotation`, whose columns are leading components."""
    count, dimensions = rotation.shape
    return replace(
        sphere,
        eigenvectors=rotation @ sphere.eigenvectors[:dimensions],
        inverse=sphere.inverse[:, :dimensions] @ rotation.T,
        eigenvalues=np.ones(count),
    )


def scores_of(sphere: Model, sample: np.ndarray, dimensions: int) -> np.ndarray:
    """The leading scores (dimensions, pixels) of `sample` (bands, pixels)."""
    weights = sphere.eigenvectors[:dimensions]
    return product(weights, sample) - (weights @ sphere.centre)[:, None]


def long_tail_up(sphere: Model, rotation: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """`rotation` signed so that rare pixels are bright; if none are, as for PCA."""
    features = product(rotation, scores)
    skewness = np.mean(features * features * features, axis=1)
    by_weight = conventional_signs(rotated(sphere, rotation).eigenvectors)
    signs = np.where(np.abs(skewness) > _CLEAR_SKEWNESS, np.sign(skewness), by_weight)
    return rotation * signs[:, None]
