"""The linear methods on numpy arrays and xarray DataArrays, for scripts. They need only numpy.

A table is (pixels, bands), as in scikit-learn. An image is (bands, rows, columns), as GDAL and
rasterio read it. A DataArray is read by the names of its dimensions. `band_axis` says otherwise.
NaN, infinity, masked values and `nodata` are nodata.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..bands.band import Band
from ..bands.selection import Listed, as_text
from ..bands.validity import nodata_text
from ..errors import PcaError
from ..methods.decorrelation import decorrelation
from ..methods.noise.denoising import NO_NOISE_WARNING, denoised_by, given_noise
from ..methods.noise.estimate import regression_noise
from ..methods.reconstruction import RESTORED, chosen_gains, rebuild
from ..model.contract import FittedModel
from ..model.file import load_model
from ..model.linear import Model
from ..model.same_quantity import check_same_quantity
from ..python_names import with_python_names
from ..statistics.pixels import Pixels
from .cube import Cube
from .gaps import NodataLike, log
from .labels import band_labels
from .methods import METHODS, neighbours_in, pca

__all__ = ["PcaError", "decorrelate", "fit", "invert", "load_model", "reconstruct", "transform"]

_CHECKED_PIXELS = 4096
_python_names: Callable[[Any], Any] = partial(with_python_names, bundles=())


def fit(
    data: Any,
    method: str = "pca",
    *,
    bands: Sequence[Band | str] | None = None,
    band_axis: int | str | None = None,
    nodata: NodataLike = None,
    **options: Any,
) -> Model:
    """Fit a method to the pixels that are valid in every band that is not empty or constant.

    Parameters
    ----------
    data : (bands, rows, columns), (pixels, bands), or a DataArray.
    method : "pca", "mnf", "ica", "pursuit", "osp", "segmented" or "crosta".
    bands : a name or a `Band` for each band.
    band_axis : the axis, or the name of the dimension, that holds the bands.
    nodata : stored values that are not data, such as -9999, [0, 255] or "<0". In an image, fill
        is also looked for, as in a file, unless this is "none".
    options : the method's own, as in the job of its name.
        pca: standardize, normalize, centred, robust, and rotation with components or variance.
        mnf: noise, and noise_raster, which is a dark frame laid out like `data`.
        ica: components, variance, seed, iterations. pursuit: components, variance, seed, refine.
        osp: components, variance. segmented: segments.
        crosta: reflects and absorbs, which list bands from 1, and standardize.

    Returns
    -------
    A `Model`, with `eigenvectors` (components, bands), `eigenvalues` and `percent` (components,),
    and `bands`. `history.dropped_bands` has those that were left out.
    """
    if method not in METHODS:
        raise PcaError(f'method is "{method}": choose one of {", ".join(METHODS)}.')
    known = list(inspect.signature(METHODS[method]).parameters)[1:]
    if unknown := [name for name in options if name not in known]:
        raise PcaError(f"{method} has no use for {unknown[0]}: it takes {', '.join(known)}.")
    cube, history = Cube.of(data, band_axis, nodata, bands).usable()
    history = replace(history, nodata=nodata_text(nodata))
    return replace(_python_names(METHODS[method])(cube, **options), history=history)


@_python_names
def transform(
    model: FittedModel,
    data: Any,
    components: int = 0,
    *,
    variance: float | None = None,
    band_axis: int | str | None = None,
    nodata: NodataLike = None,
    allow_unlike: bool = False,
) -> Any:
    """The scores of a model's components, or the classes or maps of a model that has none.

    Parameters
    ----------
    model : from `fit`, from a job, or from `load_model`.
    data : as in `fit`. Bands with names or wavelengths may come in any order. Others must be the
        model's bands in its order, or all the bands that it was fitted from.
    components : how many of the leading components. 0: all.
    variance : in place of `components`, the percentage of the variance that they must hold.
    band_axis, nodata : as in `fit`. By default the model's nodata holds again.
    allow_unlike : go on although the values are unlike those that the model was fitted to.

    Returns
    -------
    Float64 values laid out like `data`, with components in place of bands, and NaN as nodata.
    A DataArray keeps its other coordinates, and has the dimension `component`.
    """
    cube = _for_model(model, data, band_axis, nodata, allow_unlike)
    if isinstance(model, Model):
        count = model.count_to_keep(components, variance)
        scores = model.prepared(cube.pixels).project(model.forward(range(count)), "float64")
        return cube.shaped(scores, "component", component=model.labels[:count])
    own = model.transform(components, variance)
    if own.margin and not cube.image_shape:
        raise PcaError(f"This {model.method} model looks at neighbouring pixels: give an image.")
    values = own.compute(cube.pixels, cube.image_shape or (cube.stored.shape[1], 1))
    values = np.where(values == own.nodata, np.nan, values.astype("float64"))
    return cube.shaped(values, "component", component=list(own.names))


def invert(model: Model, scores: Any, *, band_axis: int | str | None = None) -> Any:
    """The model's bands from the scores of some of its components. The others count as their mean.

    Parameters
    ----------
    model : the one that gave the scores.
    scores : (components, rows, columns) or (pixels, components) of the leading components, or a
        DataArray of any components, labelled as `transform` labels them.
    band_axis : the axis, or the name of the dimension, that holds the components.

    Returns
    -------
    Float64 values laid out like `scores`, with `model.bands` in place of the components.
    """
    count = _linear(model).component_count
    cube = Cube.of(scores, band_axis, "none", counts=[count], scores=True)
    if len(cube.bands) > count:
        raise PcaError(
            f"The model has {count} components, but the array has {len(cube.bands)}: "
            "check its shape and band_axis."
        )
    names = [band.name for band in cube.bands]
    by_name = set(names) <= set(model.labels)
    present = [model.labels.index(name) for name in names] if by_name else range(len(names))
    values = cube.pixels.project(model.backward(present), "float64")
    return cube.shaped(values, "band", **band_labels(model.bands))


@_python_names
def reconstruct(
    data: Any,
    *,
    keep: Listed = "",
    variance: float | None = None,
    model: Model | None = None,
    band_axis: int | str | None = None,
    nodata: NodataLike = None,
    allow_unlike: bool = False,
) -> Any:
    """Remove the noise from the bands, or rebuild them from the components that you choose.

    Parameters
    ----------
    data, band_axis, nodata : as in `fit`.
    keep : the components to keep, counted from 1, such as "1-3" or [1, 2, 3].
    variance : in place of `keep`, the percentage of the variance to keep. With neither, the noise
        is measured, and each component is kept as far as it is signal.
    model : its components are used in place of the data's own.
    allow_unlike : as in `transform`.

    Returns
    -------
    Float64 values laid out like `data`, without its empty and constant bands.
    """
    if model is None:
        cube = Cube.of(data, band_axis, nodata).usable()[0]
    else:
        cube = _for_model(_linear(model), data, band_axis, nodata, allow_unlike)
    if as_text(keep).strip() or variance is not None:
        model = model or pca(cube)
        gains = chosen_gains(model, as_text(keep), variance)
    else:
        pixels = model.prepared(cube.pixels) if model else cube.pixels
        moments = pixels.moments()
        noise = given_noise(model) or regression_noise(moments, neighbours_in(cube, pixels))
        model, gains = denoised_by(moments, noise, cube.bands, model)
        if not noise:
            log.warning(NO_NOISE_WARNING)
    return cube.as_bands(rebuild(model, gains, cube.pixels, [RESTORED], "float64")[RESTORED])


def decorrelate(
    data: Any,
    *,
    standardize: bool = True,
    band_axis: int | str | None = None,
    nodata: NodataLike = None,
) -> Any:
    """The decorrelation stretch: uncorrelated bands that keep their means and deviations.

    Parameters
    ----------
    data, band_axis, nodata : as in `fit`. All bands are stretched, so give only a few.
    standardize : rotate by the correlation matrix, not by the covariance matrix.

    Returns
    -------
    Float64 values laid out like `data`, without its empty and constant bands.
    """
    cube = Cube.of(data, band_axis, nodata).usable()[0]
    stretch = decorrelation(pca(cube, standardize=standardize))
    return cube.as_bands(cube.pixels.project(stretch, "float64"))


def _linear(model: FittedModel) -> Model:
    if not isinstance(model, Model):
        raise PcaError(f"This {model.method} model has no components: use it with transform.")
    return model


def _for_model(
    model: FittedModel, data: Any, band_axis: int | str | None, nodata: NodataLike, unlike: bool
) -> Cube:
    counts = len(model.bands), model.history.input_band_count
    nodata = model.history.nodata if nodata is None else nodata
    cube = Cube.of(data, band_axis, nodata, counts=counts).for_model(model)
    valid = np.flatnonzero(cube.pixels.valid)
    if valid.size and not unlike:
        few = Pixels.of(cube.pixels.values(valid[:: valid.size // _CHECKED_PIXELS + 1]))
        if (moments := model.prepared(few).moments()).count:
            check_same_quantity(model.moments, moments, "The array")
    return cube
