"""PRISMA L2D: a cube for each of two detectors, in one HDF5 file."""

from __future__ import annotations

import numpy as np

from ....core.errors import PcaError
from ...geometry.grid import Window
from ...read.formats.dates import date_in
from ..cubes import pieces
from ..download import Download, Request, scene_in
from ..hdf5 import Array, Hdf5
from ..product import (
    SURFACE_REFLECTANCE,
    Cube,
    Product,
    ProductBand,
    epsg_crs,
    grid_of_centres,
    lacking,
    no_cloud_mask,
)
from ..spectrometer import in_water_vapour, narrow_band, without_overlap

_FIELDS = "HDFEOS/SWATHS/PRS_L2D_HCO/Data Fields"
_DETECTORS = ("Vnir", "Swir")
# The count of a saturated pixel, and the stack's nodata: 0 is also a dark pixel's true value.
_FULL = 65535


def scene_of(path: str) -> str | None:
    return scene_in(r"^(PRS_.+)\.he5$", path)


def read(download: Download, request: Request) -> Product:
    name = download.name
    if not name.upper().startswith("PRS_L2D"):
        raise PcaError(f"{name} is not PRISMA's Level 2D, the only one on the map: order that.")
    if request.mask_clouds:
        raise no_cloud_mask(name, "cloud mask")
    file = Hdf5.of(download.files[0], request)
    arrays = [file.array(f"{_FIELDS}/{detector.upper()}_Cube") for detector in _DETECTORS]
    height, _, width = arrays[0].shape
    if arrays[1].shape[::2] != (height, width):
        raise lacking(name, "SWIR_Cube")
    vnir, swir = (_bands(file, *its) for its in zip(_DETECTORS, arrays))
    bands = vnir + swir
    second = [index >= len(vnir) for index in range(len(bands))]
    kept = np.array(without_overlap([its.band.wavelength_nm or 0 for its in bands], second), int)
    shares = kept[kept < len(vnir)], kept[kept >= len(vnir)] - len(vnir)

    def read_window(window: Window, _: range) -> np.ndarray:
        return np.concatenate([_counts(*its, window) for its in zip(arrays, shares)])

    first, last = (
        [file.numbers(f"Product_{corner}corner_{axis}")[0] for axis in ("easting", "northing")]
        for corner in ("UL", "LR")
    )
    crs = epsg_crs(int(file.numbers("Epsg_Code")[0]), name)
    grid = grid_of_centres(width, height, first, last, crs)
    cut = pieces((height, width, len(kept)), (arrays[1].chunk[0], 0, 0), 2)
    return Product(
        name=name,
        date=date_in(name),
        quantity=SURFACE_REFLECTANCE,
        bands=[bands[index] for index in kept],
        cube=Cube(grid, np.dtype("uint16"), _FULL, read_window, *cut),
    )


def _bands(file: Hdf5, detector: str, array: Array) -> list[ProductBand]:
    nm, fwhm = (file.numbers(f"List_{key}_{detector}", array.shape[1]) for key in ("Cw", "Fwhm"))
    used = file.attribute(f"List_Cw_{detector}_Flags") or [1] * len(nm)
    (low,), (high,) = (file.numbers(f"L2Scale{detector}{end}") for end in ("Min", "Max"))
    return [
        ProductBand(
            narrow_band(centre if flag else 0, width),
            (high - low) / _FULL,
            low,
            bad=in_water_vapour(centre),
        )
        for centre, width, flag in zip(nm, fwhm, used)
    ]


def _counts(array: Array, bands: np.ndarray, window: Window) -> np.ndarray:
    """The file stores (rows, bands, columns). Fill is 0 in all of a detector's bands."""
    box = np.empty((window.height, array.shape[1], window.width), array.dtype)
    counts = array.read((window.top, 0, window.left), box).transpose(1, 0, 2)[bands]
    np.copyto(counts, _FULL, where=~counts.any(axis=0))
    return counts
