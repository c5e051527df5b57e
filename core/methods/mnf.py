"""Minimum noise fraction (Green and others 1988): components in order of signal-to-noise ratio."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..bands.band import Band, listing
from ..errors import PcaError
from ..model.details import Details
from ..model.linear import Model
from ..statistics.moments import Moments
from .noise.estimate import DIFFERENCES, Noise
from .pca import conventional_signs
from .sphering import rotated, sphered

MNF = "mnf"
LEAST_NOISE_FRACTION = 1e-8  # keeps the scores of a noise-free direction finite


@dataclass(frozen=True)
class MnfDetails(Details):
    snr: list[float]  # per component: the eigenvalue less 1
    noise_deviation: list[float]  # per band, in its own units
    noise_pairs: int  # of pixels behind the noise; single pixels unless it is from differences
    noise_free_components: int  # the leading ones, whose SNR is capped
    noise_method: str = DIFFERENCES  # or "regression" or "dark frame"
    noise_given: bool = False  # by NOISE_AREA or NOISE_RASTER
    noise_mean: list[float] = field(default_factory=list)  # per band; needed only for merging
    row_stripes: int = 0  # how many independent patterns of stripes count as noise
    column_stripes: int = 0


def minimum_noise_fraction(
    moments: Moments, noise: Noise, bands: Sequence[Band], *, given: bool = False
) -> Model:
    """Components in which `noise` has unit variance. `given`: the user said where to measure it.

    The generalised eigenproblem is solved by sphering the data rather than the noise, so the
    noise covariance is never inverted and may be singular.
    """
    sphere = sphered(moments, bands, standardize=True)
    fractions, columns = np.linalg.eigh(noise.moments.transformed(sphere.eigenvectors).covariance)
    noise_free = int(np.sum(fractions < LEAST_NOISE_FRACTION))
    if noise_free == len(fractions):
        raise PcaError(
            "The pixels show no noise, so MNF has nothing to rank by: choose another NOISE_AREA "
            "or NOISE_RASTER, or use PCA."
        )
    eigenvalues = 1 / np.maximum(fractions, LEAST_NOISE_FRACTION)
    model = rotated(sphere, columns.T)
    gain = np.sqrt(eigenvalues) * conventional_signs(model.eigenvectors)
    model = replace(
        model,
        method=MNF,
        prefix="MNF",
        eigenvectors=model.eigenvectors * gain[:, None],
        inverse=model.inverse / gain,
        eigenvalues=eigenvalues,
        captions=tuple(f"SNR {snr_text(value - 1)}" for value in eigenvalues),
    )
    return MnfDetails(
        snr=(eigenvalues - 1).tolist(),
        noise_deviation=noise.moments.deviation.tolist(),
        noise_pairs=int(noise.moments.count),
        noise_free_components=noise_free,
        noise_method=noise.method,
        noise_given=given,
        noise_mean=noise.moments.mean.tolist(),
        row_stripes=noise.row_stripes,
        column_stripes=noise.column_stripes,
    ).added_to(model)


def noise_of(model: Model) -> Noise:
    """What an MNF was fitted with. It has unit variance in each component, so is not stored."""
    details = MnfDetails.of(model)
    mean = np.array(details.noise_mean or [0.0] * len(model.bands))
    moments = Moments.from_covariance(details.noise_pairs, mean, model.inverse @ model.inverse.T)
    return Noise(details.noise_method, moments, details.row_stripes, details.column_stripes)


def snr_text(snr: float) -> str:
    """Sampling error can put the estimate for pure noise just below 0."""
    return f"{max(snr, 0):.{0 if snr >= 100 else 1 if snr >= 10 else 2}f}"


def noise_free_warning(model: Model) -> str:
    """Empty if every component has noise."""
    labels = listing(model.labels[: MnfDetails.of(model).noise_free_components])
    return labels and (
        f"No noise could be measured in {labels}, whose SNR is therefore capped: a band may be "
        "smooth, or saturated where the noise was taken."
    )
