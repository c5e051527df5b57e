"""The points and polygons that pca:explain is asked about."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Union

import numpy as np
from osgeo import gdal, ogr

from ...core.bands.band import listing
from ...core.errors import PcaError
from ...core.tables.numbers import parse_number
from ...raster.gdal_calls import gdal_errors
from ...raster.geometry.grid import Grid
from ...raster.read.probe import pixels_at
from ...raster.write.staging import PathLike
from .delimited import SUFFIXES, read_delimited

DEGREES = "EPSG:4326"
# The names of a table's coordinate fields, which may be followed by a unit or a remark.
_COORDINATES = (
    ("lon|long|lng|longitude", "lat|latitude"),
    (
        "x|east|easting|(?:point|utm|coord)[ _]?[xe]",
        "y|north|northing|(?:point|utm|coord)[ _]?[yn]",
    ),
)


class Point(NamedTuple):
    id: object
    x: float  # NaN for a feature without a geometry
    y: float


class Polygon(NamedTuple):
    id: object
    wkb: bytes


class Feature(NamedTuple):
    id: object
    attributes: Mapping[str, Any]
    wkb: bytes  # empty without a geometry


Place = Union[Point, Polygon]


def read_features(path: PathLike) -> tuple[list[Feature], str]:
    """Those of a text table or of a vector file's first layer, and their CRS if it is stated."""
    if os.fspath(path).lower().endswith(SUFFIXES):
        sheet = read_delimited(path)
        rows = enumerate(zip(*sheet.columns), 1)
        return [Feature(number, dict(zip(sheet.names, row)), b"") for number, row in rows], ""
    with gdal_errors(f"Cannot read POINTS from {path}"):
        dataset = gdal.OpenEx(os.fspath(path), gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR)
        layer, features = dataset.GetLayer(0), []
        for feature in layer:
            shape = feature.GetGeometryRef()
            wkb = bytes(shape.ExportToIsoWkb()) if shape else b""
            features.append(Feature(feature.GetFID(), feature.items(), wkb))
        crs = layer.GetSpatialRef()
    return features, crs.ExportToWkt() if crs else ""


def places_of(features: Sequence[Feature], id_field: str, at_peaks: bool) -> Iterator[Place]:
    """A table without any geometry is placed by its coordinate fields."""
    fields = list(features[0].attributes) if features else []
    named = [field for field in fields if field.casefold() == id_field.casefold()]
    if id_field and features and not named:
        raise PcaError(f'POINTS has no field "{id_field}": choose another ID_FIELD.')
    plain_table = features and not any(feature.wkb for feature in features)
    coordinates = _coordinate_fields(fields) if plain_table else []
    if at_peaks and {"peak_x", "peak_y"} <= set(fields):
        coordinates = ["peak_x", "peak_y"]
    for feature in features:
        name = str(feature.attributes[named[0]]) if id_field else feature.id
        shape = ogr.CreateGeometryFromWkb(feature.wkb) if feature.wkb else None
        if coordinates and not (shape and shape.GetDimension() == 0):
            yield Point(name, *(_number(feature.attributes[field]) for field in coordinates))
        elif shape is None or shape.IsEmpty():
            yield Point(name, math.nan, math.nan)
        elif shape.GetDimension() == 2:
            yield Polygon(name, feature.wkb)
        elif shape.GetDimension() == 1:
            raise PcaError("POINTS holds lines: give points, or buffer the lines into polygons.")
        else:
            yield from (Point(name, *its.GetPoint_2D()) for its in list(shape) or [shape])


def positions(places: Iterable[Place]) -> np.ndarray:
    """(places, 2): each point's x and y, and each polygon's centre."""
    return np.array(
        [
            place[1:]
            if isinstance(place, Point)
            else ogr.CreateGeometryFromWkb(place.wkb).Centroid().GetPoint_2D()
            for place in places
        ],
        float,
    )


def unstated_crs(points: np.ndarray, grid: Grid) -> str:
    """The raster's own (empty), unless the points meet the raster only as degrees."""

    def meet(crs: str) -> bool:
        pixels = pixels_at(grid, points, crs)
        return bool(((pixels >= 0) & (pixels < (grid.width, grid.height))).all(axis=1).any())

    return DEGREES if not meet("") and meet(DEGREES) else ""


def _coordinate_fields(fields: Sequence[str]) -> list[str]:
    for pair in _COORDINATES:
        found = [
            [
                name
                for name in fields
                if re.fullmatch(rf"(?:{its})(?:[ _(].*)?", name.strip().lower())
            ]
            for its in pair
        ]
        if all(found):
            return [names[0] for names in found]
    raise PcaError(
        f"POINTS has no geometry, and none of its fields ({listing(fields, 12)}) is named as a "
        "coordinate: name two of them longitude and latitude, or x and y."
    )


def _number(value: Any) -> float:
    if isinstance(value, str):  # a coordinate's lone comma is its decimal mark
        value = parse_number(value, "." if "." in value else ",")
    return math.nan if value is None else float(value)
