"""Polygons that choose pixels: a pixel is inside if its centre is."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from osgeo import gdal, ogr, osr

from ...core.errors import PcaError
from ..gdal_calls import gdal_errors, vectors_in_memory
from .grid import Grid, Window, projected, spatial_reference

_OUTSIDE = "AREA lies outside the raster: check its position and its CRS."
_SEGMENTS_ACROSS = 200


@dataclass(frozen=True)
class Area:
    polygons: Sequence[bytes]  # WKB
    crs: str = ""  # WKT or a code such as EPSG:4326; empty: the raster's own
    path: str = ""  # where they came from, if a file

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Area:
        """All features of a vector file's first layer."""
        with gdal_errors(f"Cannot read the polygons of AREA from {path}"):
            dataset = gdal.OpenEx(os.fspath(path), gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR)
            layer = dataset.GetLayer(0)
            crs = layer.GetSpatialRef()
            polygons = [
                bytes(feature.GetGeometryRef().ExportToIsoWkb())
                for feature in layer
                if feature.GetGeometryRef()
            ]
        return cls(polygons, crs.ExportToWkt() if crs else "", os.fspath(path))


class AreaOnGrid:
    """Burns the polygons one window at a time, so that no scene-sized mask is made."""

    def __init__(self, area: Area, grid: Grid) -> None:
        self._grid = grid.placed()
        with gdal_errors("Cannot project AREA onto the raster: check the CRS of both"):
            polygons = _on_map(area, grid)
            self._wkb = [bytes(polygon.ExportToWkb()) for polygon in polygons]
            envelopes = np.array([polygon.GetEnvelope() for polygon in polygons])
            on_map = envelopes[:, [0, 2, 0, 3, 1, 2, 1, 3]].reshape(-1, 2)
            corners = grid.from_map(on_map).reshape(-1, 4, 2)
        size = np.array([grid.width, grid.height])
        self._low = np.maximum(corners.min(axis=1), 0)
        self._high = np.minimum(corners.max(axis=1), size)
        on_grid = (self._low < self._high).all(axis=1)
        if not on_grid.any():
            raise PcaError(_OUTSIDE)
        # The slack keeps an edge that lies on a pixel boundary from adding an empty row.
        self.bounds = Window.around(
            np.vstack([self._low[on_grid] + 1e-6, self._high[on_grid] - 1e-6])
        )

    def inside(self, window: Window) -> np.ndarray:
        near = (self._high > window[:2]) & (self._low < (window.right, window.bottom))
        if not near.all(axis=1).any():
            return np.zeros(window.size, bool)
        with gdal_errors("Cannot draw the polygons of AREA"):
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
        raise PcaError("AREA has no polygons: choose a polygon layer, or select some features.")
    if not (area.crs and grid.map_crs):
        return polygons
    ours, theirs = spatial_reference(grid.map_crs), spatial_reference(area.crs)
    if ours.IsSame(theirs):
        return polygons
    # Only vertices are projected, so long edges need more, and far-off parts may have no place.
    frame = _surroundings(grid, osr.CoordinateTransformation(ours, theirs))
    west, east, south, north = frame.GetEnvelope()
    transformation = osr.CoordinateTransformation(theirs, ours)
    near = []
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
        raise PcaError(_OUTSIDE)
    return near


def _surroundings(grid: Grid, to_area: osr.CoordinateTransformation) -> ogr.Geometry:
    """A rectangle in the area's CRS that holds the whole grid."""
    points = projected(grid.to_map(grid.whole.lattice()), to_area)
    points = points[np.isfinite(points).all(axis=1)]
    if not len(points):
        raise PcaError(_OUTSIDE)
    low, high = points.min(axis=0), points.max(axis=0)
    (west, south), (east, north) = low - (high - low) / 10, high + (high - low) / 10
    ring = f"{west} {south},{east} {south},{east} {north},{west} {north},{west} {south}"
    return ogr.CreateGeometryFromWkt(f"POLYGON(({ring}))")
