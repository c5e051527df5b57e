"""A product whose bands are rasters, as one virtual raster."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from osgeo import gdal, gdal_array

from ...core.errors import PcaError
from ..engine.windows import Tiling
from ..geometry.grid import Grid, spatial_reference
from ..read.scene import deciding_grid
from ..read.source import StoredBand, stored_bands
from ..resources import render
from .product import Layer, Mask, Product, ProductBand, lacking

_MOST_PIXELS_ACROSS = 1_000_000
_BLOCK = (2560, 1024)  # where the 10 m and 20 m tiles of Sentinel-2 end together, across
_SLACK = 0.05  # in pixels


class VirtualStack:
    def __init__(self, product: Product, resolution: float | None) -> None:
        self._product = product
        self._opened: dict[str, list[StoredBand]] = {}
        self._layers = [band.layer for band in product.bands if band.layer]
        self.stored = [
            replace(self._stored(layer), band=band.band)
            for layer, band in zip(self._layers, product.bands)
        ]
        self.grid = _grid(self.stored, resolution)
        self._fills = [_fill(*its) for its in zip(product.bands, self.stored)]
        self.dtype = np.result_type(*{band.dtype for band in self.stored})
        shared = len(set(self._fills)) == 1 and not math.isnan(self._fills[0])
        self.nodata = self._fills[0] if shared else math.nan
        # Whole numbers up to 255 are too coarse to hold a mean.
        if not shared or (self.dtype.itemsize == 1 and any(map(self._is_finer, self.stored))):
            self.dtype = np.result_type(self.dtype, "float32")

    def text(self, grid: Grid, masks: Sequence[Mask], folder: str) -> str:
        """The VRT for `folder`. `grid` is the stack's own, or a part of it."""
        bands = [
            {
                "name": band.band.name,
                "tags": band.tags,
                "gain": band.gain,
                "offset": band.offset,
                "layer": self._source(layer, grid, folder, averaged=True),
                # What a source skips, or holds as fill, stays the stack's nodata.
                "skipped": band.saturated if fill == self.nodata or math.isnan(fill) else fill,
            }
            for band, layer, fill in zip(self._product.bands, self._layers, self._fills)
        ]
        tables = [
            {"layer": self._source(mask.layer, grid, folder), "table": table}
            for mask, table in zip(masks, map(_lookup_table, masks))
        ]
        # Where there is a mask, some programs no longer look at the nodata value.
        if masks and not any(mask.hides_fill for mask in masks) and math.isfinite(self.nodata):
            layer = self._source(self._layers[-1], grid, folder)
            table = f"{self.nodata - 1}:255,{self.nodata}:0,{self.nodata + 1}:255"
            tables.append({"layer": layer, "table": table})
        kind = gdal.GetDataTypeName(gdal_array.NumericTypeCodeToGDALTypeCode(self.dtype))
        columns, rows = self._block()
        # For a mean, GDAL reads a pixel too far, and so a row of tiles, unless its source ends.
        cells = Tiling(grid.whole, (max(columns, _BLOCK[0]), max(rows, _BLOCK[1]) // 2)).windows
        tags = {**self._product.tags, "block": f"{columns} {rows}"}
        values = {"data_type": kind, "nodata": self.nodata, "tags": tags, "cells": cells}
        return render("stack.vrt", grid=grid, bands=bands, masks=tables, **values)

    def _block(self) -> tuple[int, int]:
        """The columns and rows to read at once, so that few tiles are decoded twice."""
        tiles = {}
        for band in self.stored:
            size = _pixel_size(band.file.grid) / _pixel_size(self.grid)
            tiles[size] = [max(math.ceil(side * size - _SLACK), 1) for side in band.file.block]
        (columns, rows), *others = (tiles[size] for size in sorted(tiles))
        if not any(map(self._is_finer, self.stored)) or columns >= self.grid.width:
            return columns, rows
        if others and math.lcm(columns, others[0][0]) <= _BLOCK[0]:
            columns = math.lcm(columns, others[0][0])
        return columns * max(_BLOCK[0] // columns, 1), rows * max(_BLOCK[1] // rows, 1)

    def _stored(self, layer: Layer) -> StoredBand:
        if layer.path not in self._opened:
            self._opened[layer.path] = stored_bands(layer.path)
        bands = self._opened[layer.path]
        if layer.number > len(bands):
            raise lacking(bands[0].file.name, f"band {layer.number}")
        band = bands[layer.number - 1]
        band = replace(band, file=replace(band.file, grid=layer.grid)) if layer.grid else band
        if not band.file.grid.transform:
            raise lacking(band.file.name, "georeferencing")
        return band

    def _is_finer(self, band: StoredBand) -> bool:
        return _pixel_size(band.file.grid) < 0.99 * _pixel_size(self.grid)

    def _source(
        self, layer: Layer, grid: Grid, folder: str, averaged: bool = False
    ) -> dict[str, Any]:
        band = self._stored(layer)
        own = band.file.grid
        corners = np.array([[0, 0], [own.width, 0], [own.width, own.height]])
        (left, top), (right, level), (_, bottom) = np.round(own.to_pixels_of(grid, corners), 6)
        if not (abs(level - top) < 1 and right > left and bottom > top):
            raise PcaError(
                f"{band.file.name} does not line up with the product's other files: use the "
                "files as they were downloaded."
            )
        place = np.array([left, top, right - left, bottom - top])
        split = _split(place, own) if averaged and self._is_finer(band) else 1
        place *= split
        path = _relative(layer.path, folder)
        return {
            "path": path or layer.path,
            "relative": bool(path),
            "number": layer.number,
            "width": own.width,
            "height": own.height,
            "place": np.where(_is_whole(place), place.round(), place).tolist(),
            "split": split,
        }


def _fill(band: ProductBand, stored: StoredBand) -> float:
    if band.fill is not None:
        return band.fill
    return float(stored.nodata[0][0]) if stored.nodata else math.nan


def _split(place: np.ndarray, own: Grid) -> int:
    """Into how many parts the stack's pixels are cut, along a side, for a finer band's mean.

    Builds of GDAL agree only on means of whole pixels, so each part should lie within one.
    """
    least = math.ceil(own.width / place[2] - _SLACK)
    for split in range(max(least, 2), 3 * least + 1):
        steps = split * place[2:] / (own.width, own.height)
        errors = (steps - steps.round()) * (own.width, own.height)
        if _is_whole(split * place[:2]).all() and (abs(errors) < _SLACK).all():
            return split
    return 2 * least


def _is_whole(values: np.ndarray) -> np.ndarray:
    return np.asarray(abs(values - values.round()) < _SLACK)


def _pixel_size(grid: Grid) -> float:
    _, across, _, _, up, _ = grid.transform or (0,) * 6
    return math.hypot(across, up)


def _grid(stored: Sequence[StoredBand], resolution: float | None) -> Grid:
    grid = deciding_grid(stored)
    if resolution is None or not grid.transform:
        return grid
    if grid.crs and spatial_reference(grid.crs).IsGeographic():
        raise PcaError("RESOLUTION is in metres, but this product is in degrees: leave it empty.")
    left, across, shear, top, up, down = grid.transform
    wide, high = math.hypot(across, up), math.hypot(shear, down)
    extent = grid.width * wide, grid.height * high
    if not max(extent) / _MOST_PIXELS_ACROSS <= resolution <= min(extent):
        raise PcaError(f"RESOLUTION is {resolution:g}: give a pixel size in metres, such as 20.")
    width, height = (int(side / resolution + 1e-6) for side in extent)
    across, up = across / wide * resolution, up / wide * resolution
    shear, down = shear / high * resolution, down / high * resolution
    return replace(grid, width=width, height=height, transform=(left, across, shear, top, up, down))


def _relative(path: str, folder: str) -> str | None:
    """Such a path names none of the user's folders above both, and lasts when both are moved."""
    if os.path.isfile(path):
        place = os.path.realpath(os.path.dirname(path))
        with suppress(ValueError):  # on another drive
            shared = os.path.commonpath([place, folder])
            if shared != os.path.dirname(shared):
                whole = os.path.join(place, os.path.basename(path))
                return os.path.relpath(whole, folder).replace(os.sep, "/")
    return None


def _lookup_table(mask: Mask) -> str:
    """A VRT cannot test bits, but it can interpolate a table: list both sides of every step."""
    steps = np.flatnonzero(np.diff(mask.clear))
    values = sorted({0, *steps, *(steps + 1), len(mask.clear) - 1})
    return ",".join(f"{value}:{255 * mask.clear[value]}" for value in values)
