"""A downloaded product as one raster of its reflective bands."""

from __future__ import annotations

import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from osgeo import gdal

from ..core.bands.band import Band, listing, number_ranges
from ..core.errors import PcaError
from ..raster.engine.run import Run
from ..raster.engine.windows import Tiling
from ..raster.gdal_calls import close, gdal_errors
from ..raster.geometry.area import Area, AreaLike, AreaOnGrid
from ..raster.geometry.grid import Grid
from ..raster.products.copying import as_cube, middle_of, write_cube
from ..raster.products.download import Request
from ..raster.products.product import Layer, Mask, Product
from ..raster.products.recognition import open_product
from ..raster.products.vrt import VirtualStack
from ..raster.write.formats import claim_rasters
from ..raster.write.writer import WrittenRaster
from .common.outputs import COUNTS, Outputs, OutputsLike

_AREA_TILE = (2048, 2048)


@dataclass(frozen=True)
class Stacked:
    """What `stack` wrote.

    Attributes
    ----------
    path : the stack's file.
    name : the product's name.
    quantity : what the values are, such as "surface reflectance".
    bands : the stack's bands, in wavelength order.
    raster : a preview of the pixels; None for a VRT of reflectance, whose range is known.
    """

    path: Path
    name: str
    quantity: str
    bands: list[Band]
    raster: WrittenRaster | None


def stack(
    product: str | os.PathLike[str],
    output: OutputsLike,
    *,
    area: AreaLike | None = None,
    resolution: float | None = None,
    mask_clouds: bool = False,
    variable: str = "",
    run: Run | None = None,
) -> Stacked:
    """Open a product as it was downloaded, and write its bands as one raster.

    Parameters
    ----------
    product : its folder or archive, or any one of its files.
    output : a .vrt, which points to the product's files, or a .tif. A path without an extension
        becomes a VRT if one can express the product, and else a GeoTIFF.
    area : polygons to cut out. Only their surroundings are read.
    resolution : the pixel size in metres, for products whose bands are rasters.
    mask_clouds : hide clouds and their shadows by the product's own mask.
    variable : the cube to take from a MATLAB file that holds several.
    """
    given = Outputs.of(output, refusing=("model", *COUNTS))
    if given.raster is None:
        raise PcaError("OUTPUT is missing: name the file that the stack is written to.")
    with run or Run() as run, ExitStack() as resources:
        stage = run.stages(open=2, write=8)
        stage("open")
        request = Request(run, resources, mask_clouds, variable)
        found = open_product(os.fspath(product), request)
        path = _destination(Path(given.raster), found, request.scratch, given, run)
        if found.cube and resolution is not None:
            raise PcaError(f"{found.name} keeps its own pixels: leave RESOLUTION empty.")
        source = found.cube or VirtualStack(found, resolution)
        polygons = None if area is None else Area.of(area)
        run.files.protect([polygons.path] if polygons else [])
        on_grid = AreaOnGrid(polygons, source.grid) if polygons else None
        extent = on_grid.bounds if on_grid else source.grid.whole
        stage("write")
        raster = None
        if not isinstance(source, VirtualStack):
            raster = write_cube(found, source, on_grid, path, given.options, run)
        elif _is_vrt(path):
            _write_vrt(found, source, on_grid, path, run)
            if "reflectance" not in found.quantity:
                with as_cube(source, found, extent, request.scratch) as cube:
                    raster = middle_of(found, cube, extent)
        else:
            with as_cube(source, found, extent, request.scratch) as cube:
                raster = write_cube(found, cube, on_grid, path, given.options, run)
        run.progress(1)
        _tell(found, source.grid.cropped(extent), run)
        bands = [band.band for band in found.bands]
        return Stacked(path, found.name, found.quantity, bands, raster)


def _is_vrt(path: Path) -> bool:
    return path.suffix.lower() == ".vrt"


def _destination(path: Path, product: Product, scratch: str, given: Outputs, run: Run) -> Path:
    """A VRT can point only to rasters that last, and that every build of GDAL opens."""
    sources = [band.layer.path for band in product.bands if band.layer]
    unpacked = os.path.basename(scratch)
    virtual = sources and not any(its.startswith("HDF4") or unpacked in its for its in sources)
    if not path.suffix:
        path = path.with_suffix(".vrt" if virtual and not given.options else ".tif")
    if not _is_vrt(path):
        claim_rasters(run.files, [path], given.options)
    elif not virtual:
        raise PcaError(f"A VRT cannot express {product.name}: end the name of OUTPUT in .tif.")
    elif given.options:
        raise PcaError(
            "A VRT holds no pixels, so COMPRESS, COG and CREATION_OPTIONS do not apply to it: "
            "end the name of OUTPUT in .tif."
        )
    else:
        run.files.claim(path)
    return path


def _write_vrt(
    product: Product, source: VirtualStack, area: AreaOnGrid | None, path: Path, run: Run
) -> None:
    grid = source.grid.cropped(area.bounds) if area else source.grid
    folder = os.path.dirname(os.path.realpath(path))
    with run.files.writing(path) as staged:
        outline = staged.with_name(f"{staged.name}.area.tif")
        masks = list(product.masks)
        if area and _write_outline(area, grid, outline):
            masks.append(Mask(Layer(str(outline)), [False, True]))
        text = source.text(grid, masks, folder)
        # The outline moves with the VRT, out of the folder that both are written in.
        staged.write_text(text.replace(f"{staged.parent.name}/", ""), encoding="utf-8")


def _write_outline(area: AreaOnGrid, grid: Grid, path: Path) -> bool:
    """A VRT cannot draw polygons. False if they fill the rectangle, which then needs no mask."""
    windows = Tiling(area.bounds, _AREA_TILE).windows
    if all(area.inside(window).all() for window in windows):
        return False
    with gdal_errors(f"Cannot write {path.name}: check that the disk has room"):
        options = ["TILED=YES", "COMPRESS=DEFLATE"]
        driver = gdal.GetDriverByName("GTiff")
        dataset = driver.Create(str(path), grid.width, grid.height, 1, gdal.GDT_Byte, options)
        grid.georeference(dataset)
        for window in windows:
            rows, columns = window.within(area.bounds)
            inside = area.inside(window).reshape(window.shape).astype("uint8")
            dataset.WriteArray(inside, columns.start, rows.start)
        close(dataset)
    return True


def _tell(product: Product, grid: Grid, run: Run) -> None:
    for warning in product.warnings:
        run.feedback.warn(warning)
    if product.clouds:
        run.feedback.info(f"Masked {product.clouds}.")
    bad = [number for number, band in enumerate(product.bands, 1) if band.bad]
    if bad:
        run.feedback.info(f"Bands {number_ranges(bad)} lie in water vapour and are flagged bad.")
    run.feedback.info(
        f"{product.name}: {listing([its.band.name for its in product.bands], 13)} as "
        f"{product.quantity}, {grid.width} x {grid.height} pixels."
    )
