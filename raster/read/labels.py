"""Labels on the grid of a scene, from a raster of classes or from polygons and points.

Both kinds give `values`, their `labels` in words, and for a window each pixel's `numbers`: the
place of its value, from 1, or 0 where it has none.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from osgeo import ogr, osr

from ...core.errors import PcaError
from ..engine.windows import Tiling, window_shape
from ..gdal_calls import gdal_errors, open_raster
from ..geometry.alignment import footprint
from ..geometry.area import Area, AreaOnGrid, OutsideRaster
from ..geometry.grid import Grid, Window, projected, spatial_reference
from .files import OpenFiles
from .reader import StackReader
from .scene import Scene
from .source import SourceLike, stored_bands

MOST_LABELS = 255


class LabelledRaster:
    """Whole numbers in the first band."""

    def __init__(
        self,
        source: SourceLike,
        parameter: str,
        scene: Scene,
        zero_is_class: bool,
        tick: Callable[[], object],
    ) -> None:
        band = stored_bands(source)[0]
        self.name, self.paths = band.file.name, band.file.parts
        self._zero_is_class, self._called = zero_is_class, f"The {parameter} {self.name}"
        self.bounds = footprint(band.file.grid, scene.grid, self.name).clipped(scene.extent)
        if not self.bounds.size:
            raise PcaError(f"{self._called} does not overlap the map: check its position and CRS.")
        self._reader = StackReader([band], scene.grid, nearest=True)
        self._files = OpenFiles(1)
        try:
            self.values: list[Any] = self._values(tick)
        finally:
            self.close()
        dataset = open_raster(band.file.path)
        dataset.GetMetadata()  # a GeoTIFF's .aux.xml is read for this, but not for category names
        names = dict(enumerate(dataset.GetRasterBand(1).GetCategoryNames() or ()))
        self.labels = [f"{value} {names.get(value, '')}".strip() for value in self.values]

    def numbers(self, window: Window) -> np.ndarray:
        values, labelled = self._read(window)
        numbers = np.zeros(window.size, "uint8")
        numbers[labelled] = np.searchsorted(self.values, values) + 1
        return numbers

    def close(self) -> None:
        self._files.close()

    def _read(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """The values of the labelled pixels, and which those are."""
        pixels = self._reader.read(self._files, window)
        values = pixels.band(0)
        labelled = pixels.valid & (self._zero_is_class | (values != 0))
        return values[labelled], labelled

    def _values(self, tick: Callable[[], object]) -> list[int]:
        values = np.empty(0)
        for window in Tiling(self.bounds, window_shape(self._reader.parts, self.bounds)).windows:
            tick()
            values = np.union1d(values, self._read(window)[0])
            if len(values) > MOST_LABELS or (values % 1).any():
                raise PcaError(
                    f"{self._called} does not hold classes: give a raster of up to "
                    f"{MOST_LABELS} different whole numbers, with nodata where unlabelled."
                )
        if not values.size:
            empty = "nodata" if self._zero_is_class else "0 or nodata"
            raise PcaError(
                f"{self._called} is {empty} at every pixel of the map: check its values and "
                "its position."
            )
        return [int(value) for value in values]


class LabelledFeatures:
    """A polygon labels the pixels whose centres it holds, and a point the pixel that holds it.

    A pixel that is given two different labels has none.
    """

    def __init__(self, area: Area, field: str, scene: Scene) -> None:
        self.name = os.path.basename(area.path) or area.parameter
        self.paths = (area.path,)
        field_parameter = f"{area.parameter}_FIELD"
        if not area.polygons:
            raise PcaError(f"{area.parameter} has no polygons or points: choose a layer that has.")
        groups = area.by_label(field, field_parameter)
        if not 0 < len(groups) <= MOST_LABELS:
            raise PcaError(
                f"{area.parameter} has {len(groups)} different labels: give features with 1 to "
                f"{MOST_LABELS} labels, and set {field_parameter} to the field that holds them."
            )
        self.values: list[Any] = sorted(groups, key=lambda value: (isinstance(value, str), value))
        self.labels = [
            f"{value:g}" if isinstance(value, float) else str(value) for value in self.values
        ]
        self._shapes = [_placed(groups[value], scene.grid) for value in self.values]
        corners = [points for _, points in self._shapes]
        for box in (polygons.bounds for polygons, _ in self._shapes if polygons):
            corners.append(np.array([box[:2], (box.right - 1, box.bottom - 1)]))
        pixels = np.vstack(corners)
        if not len(pixels):
            raise OutsideRaster(area)
        self.bounds = Window.around(pixels + 0.5).clipped(scene.extent)

    def numbers(self, window: Window) -> np.ndarray:
        numbers, claims = np.zeros((2, window.size), "uint8")
        for number, (polygons, points) in enumerate(self._shapes, 1):
            inside = polygons.inside(window) if polygons else np.zeros(window.size, bool)
            columns, rows = (_within(points, window) - window[:2]).T
            inside[rows * window.width + columns] = True
            numbers[inside] = number
            claims += inside
        return numbers * (claims == 1)

    def close(self) -> None:
        """No file stays open."""


def _placed(area: Area, grid: Grid) -> tuple[AreaOnGrid | None, np.ndarray]:
    """The polygons, if any lie on the grid, and the (column, row) of each point that does."""
    others, points, polygons = [], [], None
    for wkb in area.polygons:
        shape = ogr.CreateGeometryFromWkb(wkb)
        if shape.GetDimension() > 0:
            others.append(wkb)
        elif not shape.IsEmpty():
            points += [point.GetPoint_2D() for point in ogr.ForceToMultiPoint(shape)]
    if others:
        with suppress(OutsideRaster):
            polygons = AreaOnGrid(replace(area, polygons=others), grid)
    places = np.reshape(points, (-1, 2))
    if points and area.crs and grid.map_crs:
        with gdal_errors(f"Cannot project {area.parameter} onto the raster: check the CRS of both"):
            both = map(spatial_reference, (area.crs, grid.map_crs))
            places = projected(places, osr.CoordinateTransformation(*both))
    places = grid.from_map(places) if points else places
    return polygons, _within(places, grid.whole).astype("intp")


def _within(points: np.ndarray, window: Window) -> np.ndarray:
    return points[((points >= window[:2]) & (points < (window.right, window.bottom))).all(axis=1)]
