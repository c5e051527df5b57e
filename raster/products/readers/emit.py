"""EMIT L2A reflectance: a swath in netCDF, placed on the map by its lookup table."""

from __future__ import annotations

import re

import numpy as np

from ...geometry.grid import Grid, spatial_reference
from ...read.formats.dates import date_in
from ..download import Download, Request, scene_in
from ..hdf5 import Hdf5
from ..product import (
    SURFACE_REFLECTANCE,
    Cube,
    Product,
    ProductBand,
    lacking,
    no_cloud_mask,
    numbers,
)
from ..spectrometer import in_water_vapour, narrow_band
from ..swath import TILE, Swath

_FILE = r"^EMIT_L2A_(?:RFL|RFLUNCERT|MASK)_\d+_(\d{8}T\d{6}).*\.nc$"
_BANDS = "sensor_band_parameters"
_FILL, _NOT_RETRIEVED = -9999, np.float32(-0.01)
# The file's aggregate flag also hides water and thick haze, which are ground worth seeing.
_HIDING_FLAGS = re.compile(r"(cloud|cirrus|spacecraft).*flag", re.IGNORECASE)
CLOUDS = "cloud, its dilated edge, cirrus and the space station's parts by the mask file"


def scene_of(path: str) -> str | None:
    time = scene_in(_FILE, path)
    return time and f"EMIT_L2A_{time}"


def read(download: Download, request: Request) -> Product:
    paths = download.named("_RFL_")
    if not paths:
        raise lacking(download.name, "reflectance file (EMIT_L2A_RFL)")
    file = Hdf5.of(download.chosen if download.chosen in paths else paths[-1], request)
    array = file.array("reflectance")
    height, width, count = array.shape
    nm, fwhm = (
        numbers(file.values(f"{_BANDS}/{key}"), file.name, key) for key in ("wavelengths", "fwhm")
    )
    if file.has(f"{_BANDS}/good_wavelengths"):
        bad = [not good for good in file.values(f"{_BANDS}/good_wavelengths")]
    else:
        row = array.read((height // 2, 0, 0), np.empty((1, width, count), array.dtype))[0]
        unset = (row == _NOT_RETRIEVED).any(axis=0) & np.isin(
            row, np.array([_NOT_RETRIEVED, _FILL], row.dtype)
        ).all(0)
        bad = [bool(its) or in_water_vapour(centre) for its, centre in zip(unset, nm)]
    if not len(nm) == len(fwhm) == len(bad) == count:
        raise lacking(file.name, "wavelengths for each band")
    pixels = _lookup_table(file, height, width)
    if request.mask_clouds:
        hidden = _clouds(download, request, (height, width))
        pixels[hidden.ravel()[pixels]] = -1
    swath = Swath(array, pixels, _FILL, request)
    crs = spatial_reference("EPSG:4326").ExportToWkt()
    grid = Grid(pixels.shape[1], len(pixels), tuple(file.numbers("geotransform", 6)), crs)
    return Product(
        name=file.name[:-3],
        date=date_in(download.name),
        quantity=SURFACE_REFLECTANCE,
        bands=[ProductBand(narrow_band(*its), bad=flag) for *its, flag in zip(nm, fwhm, bad)],
        cube=Cube(grid, array.dtype, _FILL, swath.on_map, TILE, [range(count)], sparse=True),
        clouds=CLOUDS * request.mask_clouds,
    )


def _lookup_table(file: Hdf5, height: int, width: int) -> np.ndarray:
    """For each pixel of the map, its place in the flattened swath, or -1."""
    columns, rows = (file.array(f"location/glt_{axis}", 2).whole() for axis in "xy")
    if columns.shape != rows.shape or columns.max() > width or rows.max() > height:
        raise lacking(file.name, "lookup table (glt_x and glt_y)")
    seen = (columns > 0) & (rows > 0)
    return np.where(seen, (rows.astype("int32") - 1) * width + columns - 1, -1).astype("int32")


def _clouds(download: Download, request: Request, shape: tuple[int, int]) -> np.ndarray:
    paths = download.named("_MASK_")
    if not paths:
        raise no_cloud_mask(download.name, "mask file (EMIT_L2A_MASK) beside it")
    file = Hdf5.of(paths[-1], request)
    names = file.values(f"{_BANDS}/mask_bands")
    flags = [index for index, name in enumerate(names) if _HIDING_FLAGS.search(str(name))]
    mask = file.array("mask")
    if not flags or mask.shape != (*shape, len(names)):
        raise lacking(file.name, "cloud flag for this scene")
    return np.asarray((mask.whole()[..., flags] > 0).any(axis=2))
