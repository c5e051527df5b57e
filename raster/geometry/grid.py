"""A lattice of pixels, its place on the ground, and rectangles within it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from osgeo import gdal, osr

from ...core.errors import PcaError
from ..gdal_calls import gdal_errors

# Where QGIS draws a raster that has no georeferencing.
_UNPLACED = (0.0, 1.0, 0.0, 0.0, 0.0, -1.0)


class Window(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> Window:
        return cls(int(left), int(top), max(int(right - left), 0), max(int(bottom - top), 0))

    @classmethod
    def around(cls, points: np.ndarray) -> Window:
        """The smallest window that holds all (column, row) points."""
        return cls.between(*np.floor(points.min(axis=0)), *np.ceil(points.max(axis=0)))

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def size(self) -> int:
        return self.width * self.height

    def clipped(self, other: Window) -> Window:
        return Window.between(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def grown(self, margin: int) -> Window:
        return Window.between(
            self.left - margin, self.top - margin, self.right + margin, self.bottom + margin
        )

    def within(self, outer: Window) -> tuple[slice, slice]:
        """This window's rows and columns in an array that covers `outer`."""
        return (
            slice(self.top - outer.top, self.bottom - outer.top),
            slice(self.left - outer.left, self.right - outer.left),
        )

    def lattice(self, steps: int = 16) -> np.ndarray:
        """(column, row) points spread over the window, edges included."""
        columns = np.linspace(self.left, self.right, steps + 1)
        rows = np.linspace(self.top, self.bottom, steps + 1)
        return np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)


@dataclass(frozen=True)
class Grid:
    width: int
    height: int
    transform: tuple[float, ...] | None = None
    crs: str = ""  # WKT, of the transform or of the control points
    gcps: tuple[tuple[float, float, float, float, float], ...] = ()  # x, y, z, column, row
    rpc: Mapping[str, str] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, dataset: gdal.Dataset) -> Grid:
        transform = dataset.GetGeoTransform(can_return_null=True)
        if transform == (0, 1, 0, 0, 0, 1):  # what some drivers give in place of none
            transform = None
        points = () if transform else dataset.GetGCPs()
        gcps = tuple((p.GCPX, p.GCPY, p.GCPZ, p.GCPPixel, p.GCPLine) for p in points)
        crs = dataset.GetGCPProjection() if gcps else dataset.GetProjection()
        size = dataset.RasterXSize, dataset.RasterYSize
        return cls(*size, transform, crs or "", gcps, dataset.GetMetadata("RPC") or {})

    @property
    def whole(self) -> Window:
        return Window(0, 0, self.width, self.height)

    def cropped(self, window: Window) -> Grid:
        transform, rpc = self.transform, dict(self.rpc)
        if transform:
            x, y = gdal.ApplyGeoTransform(transform, window.left, window.top)
            transform = (x, *transform[1:3], y, *transform[4:])
        for key, shift in (("SAMP_OFF", window.left), ("LINE_OFF", window.top)):
            if shift and key in rpc:
                rpc[key] = str(float(rpc[key].split()[0]) - shift)
        gcps = tuple(
            (x, y, z, column - window.left, row - window.top) for x, y, z, column, row in self.gcps
        )
        return replace(
            self, width=window.width, height=window.height, transform=transform, gcps=gcps, rpc=rpc
        )

    def georeference(self, dataset: gdal.Dataset) -> None:
        if self.transform:
            dataset.SetGeoTransform(self.transform)
        if self.gcps:
            dataset.SetGCPs([gdal.GCP(*point) for point in self.gcps], self.crs)
        elif self.crs:
            dataset.SetProjection(self.crs)
        if self.rpc:
            dataset.SetMetadata(dict(self.rpc), "RPC")

    def in_memory(self, bands: int = 0, data_type: int = gdal.GDT_Byte) -> gdal.Dataset:
        dataset = gdal.GetDriverByName("MEM").Create("", self.width, self.height, bands, data_type)
        self.georeference(dataset)
        return dataset

    def placed(self) -> Grid:
        """This grid where QGIS draws it, so that features drawn over it meet its pixels."""
        if self.transform or self.gcps or self.rpc:
            return self
        return replace(self, transform=_UNPLACED)

    @property
    def map_crs(self) -> str:
        """The CRS of `to_map` and `from_map`; empty if unknown."""
        by_rpc = self.rpc and not (self.transform or self.gcps)
        return osr.SRS_WKT_WGS84_LAT_LONG if by_rpc else self.crs

    def to_map(self, points: np.ndarray) -> np.ndarray:
        t = self.placed().transform
        if t:
            return points[:, :1] * (t[1], t[4]) + points[:, 1:] * (t[2], t[5]) + (t[0], t[3])
        return _transformed(points, self.in_memory(), None)

    def from_map(self, points: np.ndarray, wrap: bool = True) -> np.ndarray:
        """With `wrap`, a longitude is taken in the turn that lies nearest to the grid."""
        if wrap and self.transform and is_geographic(self.crs):
            middle = self.to_map(np.array([[self.width, self.height]]) / 2)[0, 0]
            points = points - np.round((points[:, :1] - middle) / 360) * (360, 0)
        return _transformed(points, self.placed().in_memory(), None, backward=True)

    def pixel_area_in(self, other: Grid) -> float:
        """The area of this grid's central pixel, in the other's pixels."""
        middle = np.array([self.width, self.height]) / 2
        origin, across, down = self.to_pixels_of(other, middle + np.eye(3, 2, -1))
        (a, b), (c, d) = across - origin, down - origin
        return float(abs(a * d - b * c))

    def to_pixels_of(self, other: Grid, points: np.ndarray) -> np.ndarray:
        """Where (column, row) points lie in another grid; NaN where they cannot be projected."""
        return _transformed(points, self.in_memory(), other.in_memory())


def spatial_reference(definition: str) -> osr.SpatialReference:
    """With x before y, whatever order the authority gives."""
    reference = osr.SpatialReference()
    reference.SetFromUserInput(definition)
    reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return reference


@lru_cache
def is_geographic(crs: str) -> bool:
    return bool(crs and spatial_reference(crs).IsGeographic())


def projected(points: np.ndarray, transformation: osr.CoordinateTransformation) -> np.ndarray:
    """(x, y) points in another CRS; NaN for those that have no place in it."""
    moved = np.full(points.shape, np.nan)
    for index, (x, y) in enumerate(points.tolist()):
        with suppress(PcaError), gdal_errors("Cannot project a point"):
            moved[index] = transformation.TransformPoint(x, y)[:2]
    return np.where(np.isfinite(moved), moved, np.nan)


def _transformed(
    points: np.ndarray, source: gdal.Dataset, target: gdal.Dataset | None, backward: bool = False
) -> np.ndarray:
    transformer = gdal.Transformer(source, target, ["INSERT_CENTER_LONG=NO"])
    gdal.PushErrorHandler("CPLQuietErrorHandler")  # points outside a projection are expected
    try:
        moved, succeeded = transformer.TransformPoints(int(backward), points.tolist())
    finally:
        gdal.PopErrorHandler()
    result = np.array(moved)[:, :2]
    result[~(np.array(succeeded, bool) & np.isfinite(result).all(axis=1))] = np.nan
    return result
