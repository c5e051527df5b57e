"""Principal components from moments."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..bands.band import Band
from ..errors import PcaError
from ..model.linear import Model
from ..statistics.moments import Moments

UNSTANDARDIZED = "unstandardized"
STANDARDIZED = "standardized"
EMPTY_EIGENVALUE = 1e-12  # below this share of the largest lies only rounding error
_TIE = 1e-9


def principal_components(
    moments: Moments,
    bands: Sequence[Band],
    *,
    standardize: bool = False,
    centred: bool = True,
    normalize: bool = False,
) -> Model:
    """All components of the covariance matrix or, if `standardize`, of the correlation matrix.

    `normalize` records that the moments are of unit-length spectra.
    """
    check_enough(moments)
    values, vectors = sorted_eigen(moments.correlation if standardize else moments.covariance)
    return Model(
        method=STANDARDIZED if standardize else UNSTANDARDIZED,
        bands=tuple(bands),
        moments=moments,
        centre=moments.mean if centred else np.zeros(len(bands)),
        scale=moments.divisor if standardize else np.ones(len(bands)),
        eigenvectors=vectors,
        inverse=vectors.T,
        eigenvalues=values,
        normalize=normalize,
    )


def sorted_eigen(symmetric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues, largest first and none negative, with one signed unit eigenvector per row."""
    values, columns = np.linalg.eigh(symmetric)
    vectors = columns.T[::-1]
    return np.maximum(values[::-1], 0), vectors * conventional_signs(vectors)[:, None]


def conventional_signs(vectors: np.ndarray) -> np.ndarray:
    """Per row, the sign that makes its largest weight positive; on a tie, the first band's."""
    size = np.abs(vectors)
    leading = np.argmax(size >= size.max(axis=1, keepdims=True) * (1 - _TIE), axis=1)
    return np.where(vectors[np.arange(len(vectors)), leading] < 0, -1.0, 1.0)


def check_enough(moments: Moments) -> None:
    if len(moments.mean) < 2:
        raise PcaError(f"At least two bands are needed, but there is {len(moments.mean)}.")
    if moments.count < 2:
        raise PcaError(
            f"At least two pixels must be valid in every band used, but {moments.count:g} "
            f"{'is' if moments.count == 1 else 'are'}: check NODATA, AREA and MASK, "
            "or leave out nearly empty bands with BANDS."
        )
    if not np.isfinite(moments.comoment).all():
        raise PcaError("The values are too large to analyse: set NODATA to the fill value.")
    if not moments.deviation.any():
        raise PcaError("All valid pixels are alike, so there is no variation to analyse.")
