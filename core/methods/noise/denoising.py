"""How much of each component to keep, so that the least error is left."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...bands.band import Band
from ...model.contributions import has_variance
from ...model.linear import Model
from ...statistics.moments import Moments, variances
from ..mnf import MNF, MnfDetails, minimum_noise_fraction, noise_of
from ..pca import principal_components
from .estimate import Noise

NO_NOISE_WARNING = (
    "No noise can be measured, because the pixels are too few or the bands are already sums of "
    "one another, so nothing is removed. To choose components yourself, set KEEP."
)
_LEAST_GAIN = 0.25  # a component below this is nearly all noise, and would only cost time


def given_noise(model: Model | None) -> Noise | None:
    """The noise of an MNF whose user said where to measure it. Any other is measured afresh."""
    given = model and model.method == MNF and MnfDetails.of(model).noise_given
    return noise_of(model) if model and given else None


def denoised_by(
    moments: Moments, noise: Noise | None, bands: Sequence[Band], model: Model | None = None
) -> tuple[Model, np.ndarray]:
    """The `model`, by default the MNF of these pixels, and its gains. Without noise, they are 1."""
    if noise is None:
        model = model or principal_components(moments, bands)
        return model, np.ones(model.component_count)
    model = model or minimum_noise_fraction(moments, noise, bands)
    return model, denoising_gains(model, moments, noise.moments.covariance)


def denoising_gains(model: Model, moments: Moments, noise: np.ndarray) -> np.ndarray:
    """Per component, from 0 to 1, for pixels of these `moments` and this `noise` covariance.

    The gain is the share of a component's power that is signal (Wiener's filter). Fitted to few
    pixels, even pure noise has some strong components. The formula of Gavish and Donoho (2017)
    allows for that, and tends to Wiener's as the pixels grow in number.
    """
    back = model.scale[:, None] * model.inverse
    shift = model.weights @ (moments.mean - model.moments.mean)
    power = variances(model.weights, moments.covariance) + shift**2
    # The noise that keeping the component would bring back. In an MNF of this noise, it is 1.
    brought = np.einsum("bc,bc->c", back, noise @ model.weights.T) / np.sum(back**2, axis=0)
    fraction = np.divide(brought, power, out=np.ones(len(power)), where=power > 0)
    ratio = len(model.bands) / moments.count
    above_noise = fraction * (1 + np.sqrt(ratio)) ** 2 < 1
    squared = (1 - (1 + ratio) * fraction) ** 2 - 4 * ratio * fraction**2
    gains = np.minimum(np.sqrt(np.where(above_noise, np.maximum(squared, 0), 0)), 1)
    return np.where((gains >= _LEAST_GAIN) & has_variance(model), gains, 0)
