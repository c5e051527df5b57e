"""How many components to keep, by the usual rules, and what dropping the rest costs."""

from __future__ import annotations

import numpy as np

from ..statistics.moments import Moments
from .linear import Model

FEWEST_BANDS_FOR_HYSIME = 17  # more than any multispectral sensor has
_RIDGE = 1e-12  # of the mean power: keeps collinear bands invertible
_NOISE_FLOOR = 1e-5  # of the mean signal power, so that noise-free data has a finite rank


def kaiser(eigenvalues: np.ndarray) -> int:
    """How many eigenvalues exceed their mean."""
    return max(int(np.sum(eigenvalues > eigenvalues.mean())), 1)


def broken_stick(eigenvalues: np.ndarray) -> int:
    """How many leading shares exceed those of a stick broken at random."""
    count = len(eigenvalues)
    expected = np.cumsum(1 / np.arange(count, 0, -1))[::-1] / count
    return max(int(np.cumprod(eigenvalues / eigenvalues.sum() > expected).sum()), 1)


def hysime_applies(moments: Moments) -> bool:
    """Its regression needs bands to spare, and several pixels for each."""
    bands = len(moments.mean)
    return bands >= FEWEST_BANDS_FOR_HYSIME and moments.count > 3 * bands


def hysime(moments: Moments) -> int:
    """The directions whose signal outweighs their noise (Bioucas-Dias and Nascimento 2008).

    A band's noise is what regression on the others leaves, so this needs many bands.
    """
    power = moments.comoment / moments.count + np.outer(moments.mean, moments.mean)
    identity = np.eye(len(power))
    precision = np.linalg.inv(power + _RIDGE * np.trace(power) / len(power) * identity)
    noise = 1 / np.diag(precision)
    predict = identity - noise[:, None] * precision
    signal = predict @ power @ predict.T
    noise = noise + _NOISE_FLOOR * np.trace(signal) / len(power)
    directions = np.linalg.eigh(signal)[1]
    seen = np.einsum("bd,bd->d", directions, power @ directions)
    return max(int(np.sum(seen > 2 * (noise @ directions**2))), 1)


def reconstruction_error(model: Model) -> np.ndarray:
    """Root-mean-square error per band value when 1, 2, ... leading components are kept."""
    covariance = model.moments.covariance
    back = model.scale[:, None] * model.inverse
    with_bands = model.weights @ covariance
    restored = ((back.T @ back) * (with_bands @ model.weights.T)).cumsum(axis=0).cumsum(axis=1)
    shared = np.einsum("cb,bc->c", with_bands, back).cumsum()
    squared = np.trace(covariance) - 2 * shared + np.diag(restored)
    squared[squared < 1e-14 * np.trace(covariance)] = 0
    count = model.moments.count
    return np.sqrt(squared * (count - 1) / count / len(model.bands))


def compression_ratio(model: Model) -> np.ndarray:
    """Values in the bands per value in 1, 2, ... components."""
    return len(model.bands) / np.arange(1, model.component_count + 1)
