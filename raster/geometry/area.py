"""Polygons that choose pixels: a pixel is inside if its centre is."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Union

import numpy as np
from osgeo import gdal, ogr, osr

from ...core.bands.band import listing
from ...core.errors import PcaError
from ..gdal_calls import gdal_errors, vectors_in_memory
from .grid import Grid, Window, is_geographic, spatial_reference
from .longitudes import longitudes, reach, within_180

_KEY_FIELDS = ("fid", "id", "objectid", "ogc_fid")
_LABEL_FIELDS = ("class", "label", "class_name", "classname", "material", "change", "name", "type")
_SEGMENTS_ACROSS = 200


@dataclass(frozen=True)
class Area:
    polygons: Sequence[bytes]  # WKB
    crs: str = ""  # WKT or a code such as EPSG:4326; empty: the raster's own
    path: str = ""  # where they came from, if a file
    attributes: Sequence[Mapping[str, Any]] = ()  # one per polygon, if they have any
    parameter: str = "AREA"  # what messages call them

    @classmethod
    def of(cls, area: AreaLike, parameter: str = "") -> Area:
        if not isinstance(area, Area):
            return cls.from_file(area, parameter or "AREA")
        return replace(area, parameter=parameter or area.parameter)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], parameter: str = "AREA") -> Area:
        """All features of a vector file's first layer."""
        with gdal_errors(f"Cannot read the polygons of {parameter} from {path}"):
            dataset = gdal.OpenEx(os.fspath(path), gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR)
            layer = dataset.GetLayer(0)
            crs = layer.GetSpatialRef()
            features = [feature for feature in layer if feature.GetGeometryRef()]
            polygons = [bytes(feature.GetGeometryRef().ExportToIsoWkb()) for feature in features]
            attributes = [feature.items() for feature in features]
        return cls(
            polygons, crs.ExportToWkt() if crs else "", os.fspath(path), attributes, parameter
        )

    def by_label(self, field: str, field_parameter: str) -> dict[Any, Area]:
        """The polygons of each value of `field`, in order of appearance. Empty values are left out.

        Without a `field`, it is the one with a name such as class, or else the only one.
        """
        names = {name.casefold(): name for name in next(iter(self.attributes), ())}
        own = [key for key in names if key not in _KEY_FIELDS]
        likely = [key for key in _LABEL_FIELDS if key in names] or own * (len(own) == 1)
        name = names.get(field.casefold() or next(iter(likely), ""))
        if name is None:
            fault = f'has no field "{field}"' if field else "does not show which field is its label"
            raise PcaError(
                f"{self.parameter} {fault}: set {field_parameter} to one of its fields "
                f"({listing(list(names.values()), 20) or 'it has none'})."
            )
        groups = defaultdict(list)
        for polygon, attributes in zip(self.polygons, self.attributes):
            if attributes[name] not in (None, ""):
                groups[attributes[name]].append(polygon)
        return {label: replace(self, polygons=its, attributes=()) for label, its in groups.items()}


AreaLike = Union[Area, str, "os.PathLike[str]"]


class OutsideRaster(PcaError):
    def __init__(self, area: Area) -> None:
        super().__init__(
            f"{area.parameter} lies outside the raster: check its position and its CRS."
        )


class AreaOnGrid:
    """Burns the polygons one window at a time, so that no scene-sized mask is made."""

    def __init__(self, area: Area, grid: Grid) -> None:
        self._grid, self._parameter = grid.placed(), area.parameter
        with gdal_errors(f"Cannot project {area.parameter} onto the raster: check the CRS of both"):
            polygons = _on_map(area, grid)
            self._wkb = [bytes(polygon.ExportToWkb()) for polygon in polygons]
            envelopes = np.array([polygon.GetEnvelope() for polygon in polygons])
            on_map = envelopes[:, [0, 2, 0, 3, 1, 2, 1, 3]].reshape(-1, 2)
            corners = grid.from_map(on_map, wrap=False).reshape(-1, 4, 2)
        size = np.array([grid.width, grid.height])
        self._low = np.maximum(corners.min(axis=1), 0)
        self._high = np.minimum(corners.max(axis=1), size)
        on_grid = (self._low < self._high).all(axis=1)
        if not on_grid.any():
            raise OutsideRaster(area)
        # The slack keeps an edge that lies on a pixel boundary from adding an empty row.
        self.bounds = Window.around(
            np.vstack([self._low[on_grid] + 1e-6, self._high[on_grid] - 1e-6])
        )

    def inside(self, window: Window) -> np.ndarray:
        near = (self._high > window[:2]) & (self._low < (window.right, window.bottom))
        if not near.all(axis=1).any():
            return np.zeros(window.size, bool)
        with gdal_errors(f"Cannot draw the polygons of {self._parameter}"):
            vectors = vectors_in_memory()
            layer = vectors.CreateLayer("area")
            for index in np.flatnonzero(near.all(axis=1)):
                feature = ogr.Feature(layer.GetLayerDefn())
                feature.SetGeometryDirectly(ogr.CreateGeometryFromWkb(self._wkb[index]))
                layer.CreateFeature(feature)
            raster = self._grid.cropped(window).in_memory(1)
            gdal.RasterizeLayer(raster, [1], layer, burn_values=[1])
            return raster.ReadAsArray().ravel() > 0


def _on_map(area: Area, grid: Grid) -> list[ogr.Geometry]:
    shapes = (ogr.CreateGeometryFromWkb(wkb) for wkb in area.polygons)
    polygons = [
        shape.GetLinearGeometry()
        for shape in shapes
        if not shape.IsEmpty() and shape.GetDimension() == 2
    ]
    if not polygons:
        raise PcaError(
            f"{area.parameter} has no polygons: choose a polygon layer, or select some features."
        )
    if area.crs and grid.map_crs:
        polygons = _projected(polygons, area, grid)
    return _in_every_turn(polygons, *longitudes(grid)) if is_geographic(grid.crs) else polygons


def _projected(polygons: list[ogr.Geometry], area: Area, grid: Grid) -> list[ogr.Geometry]:
    ours, theirs = spatial_reference(grid.map_crs), spatial_reference(area.crs)
    if ours.IsSame(theirs):
        return polygons
    # Only vertices are projected, so long edges need more, and far-off parts may have no place.
    frame = _surroundings(grid, area)
    west, east, south, north = frame.GetEnvelope()
    transformation = osr.CoordinateTransformation(theirs, ours)
    near = []
    if is_geographic(area.crs):
        polygons = _in_every_turn(polygons, west, east)
    for polygon in polygons:
        left, right, bottom, top = polygon.GetEnvelope()
        if right < west or left > east or top < south or bottom > north:
            continue
        if left < west or right > east or bottom < south or top > north:
            polygon = polygon.MakeValid().Intersection(frame).Buffer(0)
        if not polygon.IsEmpty():
            polygon.Segmentize(min(east - west, north - south) / _SEGMENTS_ACROSS)
            polygon.Transform(transformation)
            near.append(polygon)
    if not near:
        raise OutsideRaster(area)
    return near


def _in_every_turn(polygons: list[ogr.Geometry], west: float, east: float) -> list[ogr.Geometry]:
    """With copies a whole turn of longitude away, where those lie between `west` and `east`."""
    copies = []
    for polygon, shift in product(polygons, (-360, 360)):
        left, right = polygon.GetEnvelope()[:2]
        if left + shift < east and right + shift > west:
            copies.append(polygon.Clone())
            _move(copies[-1], shift)
    return polygons + copies


def _move(geometry: ogr.Geometry, shift: float) -> None:
    for index in range(geometry.GetGeometryCount()):
        _move(geometry.GetGeometryRef(index), shift)
    points = () if geometry.GetDimension() == 2 else geometry.GetPoints() or ()
    for index, (x, y, *_) in enumerate(points):
        geometry.SetPoint_2D(index, x + shift, y)


def _surroundings(grid: Grid, area: Area) -> ogr.Geometry:
    """A rectangle in the area's CRS that holds the whole grid."""
    crs = spatial_reference(area.crs).ExportToWkt()
    plane = Grid(1, 1, (0, 1, 0, 0, 0, -1), crs)
    points = plane.to_map(np.vstack([reach(its, its.whole, plane) for its in within_180(grid)]))
    if not len(points):
        raise OutsideRaster(area)
    low, high = points.min(axis=0), points.max(axis=0)
    low, high = low - (high - low) / 10, high + (high - low) / 10
    if is_geographic(crs):
        low, high = np.maximum(low, (-180, -90)), np.minimum(high, (180, 90))
    (west, south), (east, north) = low, high
    ring = f"{west} {south},{east} {south},{east} {north},{west} {north},{west} {south}"
    return ogr.CreateGeometryFromWkt(f"POLYGON(({ring}))")
