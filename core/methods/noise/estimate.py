"""Estimates of the covariance of the noise.

By default, a band's noise is what the other bands cannot predict. Texture is the same in all
bands, so it is predicted and does not count. Two things are then put right with the help of
neighbouring pixels: what looks like an image is not noise, and stripes are.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...errors import PcaError
from ...model.rank import FEWEST_BANDS_FOR_HYSIME
from ...statistics.moments import Moments, variances
from ..pca import EMPTY_EIGENVALUE, check_enough
from .neighbours import Neighbours
from .stripes import stripe_patterns, variance_between

AUTO, DIFFERENCES = "auto", "differences"
NOISES = (AUTO, DIFFERENCES)  # what NOISE offers
REGRESSION, DARK_FRAME = "regression", "dark frame"

_SPARE_PIXELS = 30  # beyond one for each band: fewer leave a variance uncertain by over a quarter
_PIXELS_PER_BAND = 3  # fewer give a covariance matrix with directions of almost no noise
_CLEAR_LIKENESS = 0.1  # a correlation between neighbours that shows as patches in an image
_NEARBY_BANDS = 7  # on each side


@dataclass(frozen=True, eq=False)
class Noise:
    method: str  # REGRESSION, DIFFERENCES or DARK_FRAME
    moments: Moments  # its count is that of the pixels, or of the pairs, behind it
    row_stripes: int = 0  # how many independent patterns of stripes it includes
    column_stripes: int = 0

    @property
    def sentence(self) -> str:
        count = f"{self.moments.count:,.0f}"
        source = {
            REGRESSION: f"what the other bands cannot predict of each band, in {count} pixels",
            DARK_FRAME: f"the variation in {count} pixels of a dark frame",
        }.get(self.method, f"taken from the differences in {count} pairs of pixels side by side")
        stripes = {"rows": self.row_stripes, "columns": self.column_stripes}
        along = " and ".join(name for name, patterns in stripes.items() if patterns)
        return f"Noise is {source}." + f" Stripes along the {along} count as noise." * bool(along)


def check_choice(noise: str) -> None:
    if noise not in NOISES:
        raise PcaError(f'NOISE is "{noise}": choose {" or ".join(NOISES)}.')


def estimated_noise(moments: Moments, neighbours: Neighbours | None, choice: str = AUTO) -> Noise:
    """As NOISE chooses. A table of pixels has no `neighbours`."""
    noise = regression_noise(moments, neighbours) if choice == AUTO else None
    return noise or difference_noise(moments, neighbours)


def difference_noise(moments: Moments, neighbours: Neighbours | None) -> Noise:
    """Half the covariance of differences between pixels side by side (Green and others 1988)."""
    check_enough(moments)
    bands, independent = len(moments.mean), len(_independent_bands(moments))
    if neighbours is None:
        raise PcaError(
            f"The noise of {independent} independent bands cannot be estimated from this table: "
            "give an image, whose pixels have neighbours."
        )
    differences = neighbours.differences
    if differences.count <= independent:
        raise PcaError(
            f"The noise of {bands} bands cannot be estimated from {differences.count:g} pairs of "
            "valid pixels side by side: use more pixels (NOISE_AREA, NOISE_RASTER, AREA, MASK), "
            "or use fewer BANDS."
        )
    return Noise(DIFFERENCES, differences.rescaled(np.full(bands, 0.5**0.5), np.zeros(bands)))


def noise_of_dark_frame(
    dark: Moments, neighbours: Neighbours | None, scene: Moments, choice: str = AUTO
) -> Noise:
    """By default all that varies in it is noise, the fixed pattern of the detector too."""
    check_enough(scene)
    if dark.count < _SPARE_PIXELS:
        raise PcaError(
            f"NOISE_RASTER has {dark.count:g} valid pixels, but at least {_SPARE_PIXELS} are "
            "needed: choose a larger dark frame, or leave it empty."
        )
    if np.median(dark.deviation / scene.divisor) > 1:
        raise PcaError(
            "NOISE_RASTER varies more than the input does, so it is not the input's noise: give "
            "a dark frame in the input's units, with the same scale factor."
        )
    if choice == DIFFERENCES:
        return difference_noise(scene, neighbours)
    bands = len(dark.mean)
    few = dark.count < _PIXELS_PER_BAND * bands
    comoment = np.diag(np.diag(dark.comoment)) if few else dark.comoment
    return Noise(DARK_FRAME, Moments(dark.count, np.zeros(bands), comoment))


def regression_noise(moments: Moments, neighbours: Neighbours | None) -> Noise | None:
    """None if the pixels are too few, or if most bands are sums of the others."""
    check_enough(moments)
    bands, own = len(moments.mean), _independent_bands(moments)
    enough = len(own) + _SPARE_PIXELS
    if neighbours and neighbours.differences.count < enough:
        neighbours = None
    is_cube = len(own) >= FEWEST_BANDS_FOR_HYSIME
    if moments.count < enough or 2 * len(own) < bands or not (is_cube or neighbours):
        return None
    standardize = np.eye(bands)[own] / moments.divisor
    covariance = moments.transformed(standardize).covariance
    if neighbours:
        noise, stripes = _with_neighbours(covariance, neighbours, standardize, is_cube)
    else:
        noise, stripes = variances(_residuals(covariance), covariance), []
    noise *= (moments.count - 1) / (moments.count - len(own))  # the regression's own share
    # A band that is a sum of others has the same sum of their noise.
    to_bands = np.linalg.solve(covariance, standardize @ moments.covariance).T
    factors = to_bands @ np.hstack([np.diag(np.sqrt(noise)), *stripes])
    estimate = Moments.from_covariance(moments.count, np.zeros(bands), factors @ factors.T)
    return Noise(REGRESSION, estimate, *(its.shape[1] for its in stripes))


def _with_neighbours(
    covariance: np.ndarray, neighbours: Neighbours, standardize: np.ndarray, is_cube: bool
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The noise variances of the standardized bands, and their row and column stripes."""
    texture = neighbours.differences.transformed(standardize).covariance / 2
    lines = [its.transformed(standardize) for its in (neighbours.rows, neighbours.columns)]
    stripes = [stripe_patterns(its, covariance, texture) for its in lines]
    # Few bands predict one another poorly. Their differences hold far less signal to mistake.
    residuals = _residuals(covariance if is_cube else texture + EMPTY_EIGENVALUE * covariance)
    left = variances(residuals, covariance)
    near = np.abs(variances(residuals, texture) - np.sum((residuals @ stripes[1]) ** 2, axis=1))
    far = left - sum(variance_between(its, residuals, left) for its in lines)
    # 1 less the correlation between neighbours, stripes apart: 1 for noise, and near 0 for an
    # image. It counts twice: once to give the differences, and once for the texture in them.
    roughness = np.divide(near, far, out=np.ones(len(far)), where=far > near)
    if not is_cube:
        return near * roughness, stripes
    # Resampling makes the noise of all bands smooth, so only a band that stands out is an image.
    roughness = np.minimum(roughness / max(np.quantile(roughness, 0.75), EMPTY_EIGENVALUE), 1)
    noise = left * roughness**2
    by_chance = 4 / np.sqrt(neighbours.differences.count)
    is_image = 1 - roughness > max(_CLEAR_LIKENESS, by_chance)
    # Such a band's noise cannot be told from its content, but is like that of the bands nearby.
    unit = standardize.max(axis=1) ** 2
    return np.where(is_image, np.minimum(noise, _nearby(noise / unit) * unit), noise), stripes


def _residuals(covariance: np.ndarray) -> np.ndarray:
    """Per row, the weights that give a band less its prediction from the others."""
    precision = np.linalg.inv(covariance)
    return precision / np.diag(precision)[:, None]


def _nearby(values: np.ndarray) -> np.ndarray:
    padded = np.pad(values, _NEARBY_BANDS, "reflect")
    return np.median(sliding_window_view(padded, 2 * _NEARBY_BANDS + 1), axis=1)


def _independent_bands(moments: Moments) -> list[int]:
    """Without those that repeat others or are interpolated between them."""
    values, vectors = np.linalg.eigh(moments.correlation)
    empty = vectors[:, values <= EMPTY_EIGENVALUE * values[-1]]
    own = list(range(len(values)))
    for _ in range(empty.shape[1]):
        sizes = np.einsum("be,be->b", empty, empty)
        band = int(sizes.argmax())
        own.remove(band)
        empty = empty - np.outer(empty @ empty[band], empty[band] / sizes[band])
    return own
