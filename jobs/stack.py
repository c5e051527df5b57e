"""A downloaded product as one VRT of its reflective bands."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal, gdal_array

from ..core.bands.band import Band, listing
from ..core.errors import PcaError
from ..raster.engine.run import Run
from ..raster.geometry.grid import Grid
from ..raster.products.product import Product
from ..raster.products.recognition import open_product
from ..raster.read.metadata import band_tags
from ..raster.read.scene import deciding_grid
from ..raster.read.source import RasterFile, StoredBand, stored_bands
from ..raster.resources import render
from ..raster.write.staging import PathLike

_MOST_PIXELS_ACROSS = 1_000_000


@dataclass(frozen=True)
class Stacked:
    product: Product
    bands: list[Band]


def stack(
    product: PathLike,
    output: PathLike,
    *,
    resolution: float | None = None,
    mask_clouds: bool = False,
    run: Run | None = None,
) -> Stacked:
    """Write the VRT. `resolution` is the pixel size in metres."""
    if Path(output).suffix.lower() != ".vrt":
        raise PcaError(f"The stack {output} is a virtual raster: end its name in .vrt.")
    with run or Run() as run:
        run.files.claim(output)
        found = open_product(os.fspath(product))
        if mask_clouds and not found.clouds:
            raise PcaError(
                f"{found.name} has no QA_PIXEL or SCL file, which MASK_CLOUDS needs (Sentinel-2 "
                "has SCL from Level 2A on): switch MASK_CLOUDS off."
            )
        stored = [stored_bands(band.path)[0] for band in found.bands]
        clouds_path = [found.clouds.path] if found.clouds else []
        run.files.protect([product, *clouds_path, *(band.path for band in found.bands)])
        run.stages(open=8, write=1)("write")
        folder = os.path.dirname(os.path.realpath(output))
        bands = [
            band.sensor_band.describing(Band(band.sensor_band.code, number, date=found.date))
            for number, band in enumerate(found.bands, 1)
        ]
        grid = _grid([replace(its, band=band) for its, band in zip(stored, bands)], resolution)
        entries = [
            {
                "name": band.name,
                "tags": band_tags(band),
                "gain": calibration.gain,
                "offset": calibration.offset,
                "data_type": gdal.GetDataTypeName(
                    gdal_array.NumericTypeCodeToGDALTypeCode(its.dtype)
                ),
                "resampling": "average" if its.file.grid.width > grid.width else "nearest",
                "source": _source(its.file, grid, folder),
            }
            for band, calibration, its in zip(bands, found.bands, stored)
        ]
        clouds = None
        if mask_clouds and found.clouds:
            source = _source(stored_bands(found.clouds.path)[0].file, grid, folder)
            clouds = {"source": source, "table": _lookup_table(found.clouds.clear)}
            run.feedback.info(f"Masking {found.clouds.meaning}.")
        with run.files.writing(output) as staged:
            text = render("stack.vrt", product=found, grid=grid, bands=entries, clouds=clouds)
            staged.write_text(text, encoding="utf-8")
        for warning in found.warnings:
            run.feedback.warn(warning)
        run.feedback.info(
            f"{found.name}: {listing([band.name for band in bands], 13)} as {found.quantity}, "
            f"{grid.width} x {grid.height} pixels."
        )
        return Stacked(found, bands)


def _grid(stored: Sequence[StoredBand], resolution: float | None) -> Grid:
    grid = deciding_grid(stored)
    if not grid.transform:
        raise PcaError(f"{stored[0].file.name} has no georeferencing: download the product again.")
    if resolution is None:
        return grid
    left, across, _, top, _, down = grid.transform
    extent = grid.width * across, grid.height * -down
    if not max(extent) / _MOST_PIXELS_ACROSS <= resolution <= min(extent):
        raise PcaError(f"RESOLUTION is {resolution:g}: give a pixel size in metres, such as 20.")
    width, height = (int(side / resolution + 1e-6) for side in extent)
    transform = (left, resolution, 0, top, 0, -resolution)
    return replace(grid, width=width, height=height, transform=transform)


def _source(file: RasterFile, grid: Grid, folder: str) -> dict[str, Any]:
    corners = np.array([[0, 0], [file.grid.width, file.grid.height]])
    (left, top), (right, bottom) = np.round(file.grid.to_pixels_of(grid, corners), 6)
    # Relative paths keep a VRT saved with its product working when both are moved.
    relative = Path(file.path).is_relative_to(folder) and not file.path.startswith("/vsi")
    return {
        "path": Path(file.path).relative_to(folder).as_posix() if relative else file.path,
        "relative": relative,
        "width": file.grid.width,
        "height": file.grid.height,
        "place": [float(value) for value in (left, top, right - left, bottom - top)],
    }


def _lookup_table(clear: Sequence[bool]) -> str:
    """A VRT cannot test bits, but it can interpolate a table: list both sides of every step."""
    steps = np.flatnonzero(np.diff(clear))
    values = sorted({0, *steps, *(steps + 1), len(clear) - 1})
    return ",".join(f"{value}:{255 * clear[value]}" for value in values)
