"""Arrays whose bands are not their first axis. GDAL takes that axis for the bands all the same."""

from __future__ import annotations

import re

import numpy as np
from osgeo import gdal

from ....core.errors import PcaError

_ARRAY_DRIVERS = ("HDF5Image", "HDF4Image", "netCDF")
_SPATIAL_AXIS = re.compile(r"y|x|lat.*|lon.*|rows?|col(umn)?s?|lines?|(down|along|cross)_?track")
_SIDE = 48
_PATTERNS = 3


def check_not_side_on(dataset: gdal.Dataset, name: str) -> None:
    if dataset.GetDriver().ShortName in _ARRAY_DRIVERS and _is_side_on(dataset):
        raise PcaError(
            f"{name} does not keep its bands on its first axis, so GDAL shows it side-on, as "
            f"{dataset.RasterCount} bands of {dataset.RasterXSize} x {dataset.RasterYSize} pixels: "
            "open the product with pca:stack, or put the bands first with gdalmdimtranslate."
        )


def _is_side_on(dataset: gdal.Dataset) -> bool:
    axis = (dataset.GetMetadataItem("NETCDF_DIM_EXTRA") or "").strip("{}").lower()
    if _SPATIAL_AXIS.fullmatch(axis):
        return True
    shape = dataset.RasterCount, dataset.RasterYSize, dataset.RasterXSize
    if min(shape) < 3 or "time" in axis or dataset.GetGeoTransform(can_return_null=True):
        return False
    bands, rows, columns = (
        np.unique(np.linspace(0, side - 1, _SIDE).astype(int)) for side in shape
    )
    first = max(shape[0] // 2 - _SIDE // 2, 0) + 1  # neighbours share a compressed chunk
    top, indices = max(shape[1] // 2 - _SIDE // 2, 0), [first + n for n in range(len(bands))]
    cube = dataset.ReadAsArray(0, top, shape[2], len(rows), band_list=indices)[..., columns]
    left = [_left_by_few_patterns(cube, axis) for axis in range(3)]
    return 2 * min(left[1:]) < left[0]


def _left_by_few_patterns(cube: np.ndarray, axis: int) -> float:
    """A few spectra mix into all others, but a few rows of an image do not."""
    values = np.nan_to_num(cube.astype("float64"))
    values = np.clip(values, *np.quantile(values, (0.02, 0.98)))
    values = np.moveaxis(values, axis, 0).reshape(cube.shape[axis], -1)
    variances = np.linalg.eigvalsh(values @ values.T)
    return float(variances[: -min(_PATTERNS + 1, min(cube.shape) // 2 + 1)].sum())
