"""A product's pixels written into a raster of their own, still as counts with a scale."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from osgeo import gdal

from ..engine.in_order import in_order
from ..engine.preview import Preview
from ..engine.run import Run
from ..engine.windows import Tiling, window_shape
from ..geometry.area import AreaOnGrid
from ..geometry.grid import Window
from ..read.files import OpenFiles
from ..read.reader import StackReader
from ..read.source import stored_bands
from ..write.formats import driver_for
from ..write.staging import PathLike
from ..write.writer import RasterSpec, RasterWriter, WrittenRaster
from .product import Cube, Product
from .vrt import VirtualStack

_MEMORY_BUDGET = 128 << 20
_SAMPLE_SIDE = 384


@contextmanager
def as_cube(stack: VirtualStack, product: Product, extent: Window, scratch: str) -> Iterator[Cube]:
    """What the VRT shows, with its mask turned into nodata."""
    path = Path(scratch, "stack.vrt")
    path.write_text(stack.text(stack.grid, product.masks, scratch), encoding="utf-8")
    stored = stored_bands(path)
    first = stored[0]
    opened: dict[int, OpenFiles] = {}

    def read(window: Window, bands: range) -> np.ndarray:
        files = opened.setdefault(threading.get_ident(), OpenFiles(1))
        values = np.empty((len(bands), *window.shape), stack.dtype)
        files.read(first.file, [index + 1 for index in bands], window, values)
        if first.mask:
            values[:, files.masked(first.file, first.mask, window)] = stack.nodata
        return values

    tile = window_shape(StackReader(stored, first.file.grid).parts, extent)
    try:
        yield Cube(stack.grid, stack.dtype, stack.nodata, read, tile, [range(len(stack.stored))])
    finally:
        for files in opened.values():
            files.close()


def write_cube(
    product: Product,
    cube: Cube,
    area: AreaOnGrid | None,
    path: PathLike,
    options: Sequence[str],
    run: Run,
) -> WrittenRaster:
    extent = area.bounds if area else cube.grid.whole
    tiling = Tiling(extent, cube.tile)
    bands = [band.band for band in product.bands]
    sparse = cube.sparse and driver_for(path).ShortName == "GTiff" and not options
    options = ["SPARSE_OK=TRUE"] if sparse else options
    describe = partial(_describe, product)
    spec = RasterSpec(path, bands, cube.dtype.name, cube.fill, options=options, describe=describe)
    preview = Preview(extent, len(bands), "float32")

    def read(piece: tuple[Window, range]) -> np.ndarray | None:
        window, group = piece
        inside = area.inside(window).reshape(window.shape) if area else np.True_
        values = cube.read(window, group) if inside.any() else None
        if values is None:
            return None if sparse else np.full((len(group), *window.shape), cube.fill, cube.dtype)
        if not inside.all():
            values = np.where(inside, values, cube.dtype.type(cube.fill))
        taken, filled = preview.slices(window)
        shown = values[(..., *taken)]
        preview.image[(group, *filled)] = np.where(shown == cube.fill, np.nan, shown)
        return values

    pieces = [(window, group) for window in tiling.windows for group in cube.groups]
    piece_bytes = tiling.windows[0].size * max(map(len, cube.groups)) * cube.dtype.itemsize
    in_flight = int(np.clip(_MEMORY_BUDGET // piece_bytes, 2, run.threads + 2))
    with ThreadPoolExecutor(run.threads, "raster-pca") as pool, ExitStack() as unfinished:
        writer = RasterWriter(spec, path, run.files.staged(path), cube.grid, tiling)
        unfinished.callback(writer.abandon)
        results = unfinished.enter_context(closing(in_order(pool, read, pieces, in_flight, run)))
        for values, (window, group) in zip(results, pieces):
            if values is not None:
                writer.write(window, values, group.start)
        writer.finish(preview)
    return _previewed(product, path, preview)


def middle_of(product: Product, cube: Cube, extent: Window) -> WrittenRaster:
    """A preview that costs little, since it reads only the middle."""
    middle = Window(extent.left + extent.width // 2, extent.top + extent.height // 2, 0, 0)
    window = middle.grown(_SAMPLE_SIDE // 2).clipped(extent)
    preview = Preview(window, len(product.bands), "float32")
    values = cube.read(window, range(len(product.bands)))
    if values is not None:
        preview.add(window, values, cube.fill)
    return _previewed(product, None, preview)


def _previewed(product: Product, path: PathLike | None, counts: Preview) -> WrittenRaster:
    for image, band in zip(counts.image, product.bands):
        image *= band.gain
        image += band.offset
    return WrittenRaster(path, [band.band.name for band in product.bands], counts)


def _describe(product: Product, dataset: gdal.Dataset) -> None:
    for key, value in product.tags.items():
        dataset.SetMetadataItem(key, value)
    for number, band in enumerate(product.bands, 1):
        stored = dataset.GetRasterBand(number)
        stored.SetMetadata(band.tags)
        stored.SetScale(band.gain)
        stored.SetOffset(band.offset)
