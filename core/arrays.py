"""PCA on numpy arrays, for scripts.

A table is (pixels, bands), as in scikit-learn. An image is (bands, rows, columns), as GDAL and
rasterio read it. `band_axis` says otherwise. NaN, infinity and masked values are nodata.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .bands.band import MAX_BANDS, Band, numbered_bands
from .errors import PcaError
from .methods.pca import principal_components
from .model.linear import Model
from .statistics.pixels import Pixels


def fit(
    data: ArrayLike,
    *,
    standardize: bool = False,
    normalize: bool = False,
    centred: bool = True,
    bands: Sequence[Band] | None = None,
    band_axis: int | None = None,
) -> Model:
    """Fit all principal components to the pixels that are valid in every band."""
    pixels = _pixels(data, band_axis)
    count = len(pixels.stored)
    if bands is not None and len(bands) != count:
        raise PcaError(f"{len(bands)} bands are described, but the array has {count}.")
    return principal_components(
        (pixels.normalized() if normalize else pixels).moments(),
        bands or numbered_bands(count),
        standardize=standardize,
        centred=centred,
        normalize=normalize,
    )


def transform(
    model: Model, data: ArrayLike, components: int = 0, *, band_axis: int | None = None
) -> np.ndarray:
    """Float64 scores of the first `components` (0: all), laid out like `data`."""
    pixels = _pixels(data, band_axis)
    if len(pixels.stored) != len(model.bands):
        raise PcaError(
            f"The model has {len(model.bands)} bands, but the array has {len(pixels.stored)}: "
            "check its shape and band_axis."
        )
    projection = model.forward(range(model.count_to_keep(components)))
    return _shaped(model.prepared(pixels).project(projection, "float64"), data, band_axis)


def invert(model: Model, scores: ArrayLike, *, band_axis: int | None = None) -> np.ndarray:
    """Band values from the scores of the leading components, laid out like `scores`."""
    pixels = _pixels(scores, band_axis)
    if len(pixels.stored) > model.component_count:
        raise PcaError(
            f"The model has {model.component_count} components, but the array has "
            f"{len(pixels.stored)}: check its shape and band_axis."
        )
    projection = model.backward(range(len(pixels.stored)))
    return _shaped(pixels.project(projection, "float64"), scores, band_axis)


def _axis(data: ArrayLike, band_axis: int | None) -> int:
    return band_axis if band_axis is not None else 0 if np.ndim(data) > 2 else -1


def _pixels(data: ArrayLike, band_axis: int | None) -> Pixels:
    array = np.asanyarray(data)
    if array.ndim == 0 or array.size == 0 or array.dtype.kind not in "iubf":
        raise PcaError(f"The array must hold real numbers, but it is {array.dtype} {array.shape}.")
    array = np.moveaxis(array, _axis(array, band_axis), 0)
    if len(array) > MAX_BANDS:
        raise PcaError(
            f"The array has {len(array)} bands, but at most {MAX_BANDS} can be used: "
            "check its shape and band_axis."
        )
    table = array.reshape(len(array), -1)
    pixels = Pixels.of(np.asarray(table))
    if np.ma.isMA(table):
        return pixels.where(~np.asarray(np.ma.getmaskarray(table).any(axis=0)))
    return pixels


def _shaped(features: np.ndarray, like: ArrayLike, band_axis: int | None) -> np.ndarray:
    axis = _axis(like, band_axis)
    shape = list(np.shape(like))
    del shape[axis]
    return np.moveaxis(features.reshape(len(features), *shape), 0, axis)
