"""NEON's airborne reflectance, tiles and flight lines, in HDF5."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from ....core.errors import PcaError
from ...geometry.grid import Grid, Window
from ...read.formats.dates import date_in
from ..cubes import pieces
from ..download import Download, Request, name_match
from ..hdf5 import Hdf5
from ..product import (
    SURFACE_REFLECTANCE,
    Cube,
    Product,
    ProductBand,
    epsg_crs,
    lacking,
    no_cloud_mask,
    numbers,
)
from ..spectrometer import in_water_vapour, narrow_band


def scene_of(path: str) -> str | None:
    if not name_match(r"\.h5$", path):
        return None
    # Tutorials hand these files out under names of their own. Reading tells of any damage.
    if not name_match("^NEON", path):
        with suppress(PcaError), Hdf5(path) as file:
            return path[:-3] if _site(file) else None
    return path[:-3]


def read(download: Download, request: Request) -> Product:
    if request.mask_clouds:
        raise no_cloud_mask(download.name, "cloud mask")
    file = Hdf5.of(download.files[0], request)
    site = _site(file)
    if not site:
        raise lacking(file.name, "Reflectance_Data")
    data, spectral = f"{site}/Reflectance_Data", f"{site}/Metadata/Spectral_Data"
    array = file.array(data)
    nm = numbers(file.values(f"{spectral}/Wavelength"), file.name, "Wavelength")
    fwhm = file.values(f"{spectral}/FWHM") if file.has(f"{spectral}/FWHM") else [0] * len(nm)
    (divisor,), (fill,) = (
        file.numbers(key, of=data) for key in ("Scale_Factor", "Data_Ignore_Value")
    )
    if not len(nm) == len(fwhm) == array.shape[2]:
        raise lacking(file.name, "Wavelength for each band")
    if divisor <= 0:
        raise lacking(file.name, "Scale_Factor")

    def read_window(window: Window, bands: range) -> np.ndarray:
        values = np.empty((len(bands), *window.shape), array.dtype)
        array.read((window.top, window.left, bands.start), values.transpose(1, 2, 0))
        return values

    grid = _grid(file, f"{site}/Metadata/Coordinate_System", *array.shape[:2])
    cut = pieces(array.shape, array.chunk, array.dtype.itemsize)
    return Product(
        name=download.name,
        date=date_in(download.name),
        quantity=SURFACE_REFLECTANCE,
        bands=[
            ProductBand(narrow_band(centre, width), 1 / divisor, bad=in_water_vapour(centre))
            for centre, width in zip(nm, fwhm)
        ],
        cube=Cube(grid, array.dtype, fill, read_window, *cut),
    )


def _site(file: Hdf5) -> str | None:
    groups = (f"{site}/Reflectance" for site in file.groups())
    return next((group for group in groups if file.has(f"{group}/Reflectance_Data")), None)


def _grid(file: Hdf5, group: str, height: int, width: int) -> Grid:
    """Map_Info is ENVI's: a pixel counted from 1, its corner's place, and the pixel size."""
    fields = str(file.values(f"{group}/Map_Info")[0]).split(",")
    placed = numbers([*fields[1:7], "nan"][:6], file.name, "Map_Info")
    if len(fields) > 11 and any(numbers([fields[11].split("=")[-1]], file.name, "Map_Info")):
        raise PcaError(f"{file.name} is turned from north, which NEON's products are not.")
    column, row, x, y, across, down = placed
    (code,) = numbers(file.values(f"{group}/EPSG Code")[:1], file.name, "EPSG Code")
    transform = (x - (column - 1) * across, across, 0, y + (row - 1) * down, 0, -down)
    return Grid(width, height, transform, epsg_crs(int(code), file.name))
