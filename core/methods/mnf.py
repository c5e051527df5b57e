"""Minimum noise fraction (Green and others 1988): components in order of signal-to-noise ratio."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..bands.band import Band, listing
from ..errors import PcaError
from ..model.linear import Model
from ..statistics.kernels import moments_of
from ..statistics.moments import Moments, pooled
from ..statistics.pieces import BATCH_VALUES, pieces
from ..statistics.pixels import Pixels
from .pca import conventional_signs
from .sphering import rotated, sphered

MNF = "mnf"
LEAST_NOISE_FRACTION = 1e-8  # keeps the scores of a noise-free direction finite


def neighbour_differences(pixels: Pixels, width: int) -> Moments:
    """Moments of right neighbour less pixel, where both are valid, in rows of `width` pixels."""
    stored = pixels.stored
    paired = pixels.valid[1:] & pixels.valid[:-1]
    paired[width - 1 :: width] = False
    exact = _difference_type(stored)

    def moments_in(part: slice) -> Moments:
        values = stored[:, part.start : part.stop + 1]
        with np.errstate(all="ignore"):  # pixels that are not valid may hold anything
            differences = np.subtract(values[:, 1:], values[:, :-1], dtype=exact)
        return moments_of(differences, paired[part])

    moments = pooled(map(moments_in, pieces(paired.size, len(stored), BATCH_VALUES)))
    return moments.rescaled(pixels.gain, np.zeros(len(stored)))


def _difference_type(stored: np.ndarray) -> str:
    """The cheapest type in which no difference is rounded or overflows."""
    if stored.dtype.kind not in "iu" or stored.itemsize > 2:
        return "float64"
    # Unsigned values above 32767 wrap round in int16, but their differences come out right.
    return "int16" if int(stored.max()) - int(stored.min()) < 1 << 15 else "float32"


def minimum_noise_fraction(moments: Moments, differences: Moments, bands: Sequence[Band]) -> Model:
    """Noise is half the covariance of `differences`, and has unit variance in every component.

    The generalised eigenproblem is solved by sphering the data rather than the noise, so the
    noise covariance is never inverted and may be singular.
    """
    sphere = sphered(moments, bands, standardize=True)
    if differences.count <= sphere.component_count:
        raise PcaError(
            f"The noise of {len(bands)} bands cannot be estimated from {differences.count:g} pairs "
            "of valid pixels side by side: enlarge NOISE_AREA, AREA or MASK, or use fewer BANDS."
        )
    noise = differences.covariance / 2
    fractions, columns = np.linalg.eigh(sphere.eigenvectors @ noise @ sphere.eigenvectors.T)
    noise_free = int(np.sum(fractions < LEAST_NOISE_FRACTION))
    if noise_free == len(fractions):
        raise PcaError(
            "Neighbouring pixels show no noise, so MNF has nothing to rank by: choose another "
            "NOISE_AREA, or use PCA."
        )
    eigenvalues = 1 / np.maximum(fractions, LEAST_NOISE_FRACTION)
    model = rotated(sphere, columns.T)
    gain = np.sqrt(eigenvalues) * conventional_signs(model.eigenvectors)
    return replace(
        model,
        method=MNF,
        prefix="MNF",
        eigenvectors=model.eigenvectors * gain[:, None],
        inverse=model.inverse / gain,
        eigenvalues=eigenvalues,
        captions=tuple(f"SNR {snr_text(value - 1)}" for value in eigenvalues),
        details={
            "snr": (eigenvalues - 1).tolist(),
            "noise_deviation": (differences.deviation / np.sqrt(2)).tolist(),
            "noise_pairs": int(differences.count),
            "noise_free_components": noise_free,
        },
    )


def snr_text(snr: float) -> str:
    """Sampling error can put the estimate for pure noise just below 0."""
    return f"{max(snr, 0):.{0 if snr >= 100 else 1 if snr >= 10 else 2}f}"


def noise_free_warning(model: Model) -> str:
    labels = listing(model.labels[: model.details["noise_free_components"]])
    return (
        f"No noise could be measured in {labels}, whose SNR is therefore capped: a band may be "
        "smooth, or saturated where the noise was taken."
    )
