"""What a product holds, whoever made it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.bands.band import Band, listing
from ...core.errors import PcaError
from ..geometry.grid import Grid, Window, spatial_reference
from ..read.formats.metadata import band_tags
from .sensors import SensorBand

SURFACE_REFLECTANCE = "surface reflectance"
TOP_REFLECTANCE = "top-of-atmosphere reflectance"
RADIANCE = "radiance"


class Layer(NamedTuple):
    """One band of a raster that GDAL opens."""

    path: str
    number: int = 1
    grid: Grid | None = None  # where it lies, if the raster itself does not say


@dataclass(frozen=True)
class ProductBand:
    band: Band
    gain: float = 1.0
    offset: float = 0.0
    bad: bool = False  # kept in the stack, but flagged so that analyses leave it out
    layer: Layer | None = None  # None in a `Cube`
    fill: float | None = 0  # None: the layer's own nodata value
    saturated: float | None = None

    @property
    def tags(self) -> dict[str, str]:
        return {**band_tags(self.band), **({"bbl": "0"} if self.bad else {})}


@dataclass(frozen=True)
class Mask:
    layer: Layer
    clear: Sequence[bool]  # for each value the layer can hold
    hides_fill: bool = False

    @classmethod
    def of_bits(cls, path: str, bits: int, depth: int, hides_fill: bool = False) -> Mask:
        """Hides the pixels that have any of these bits set."""
        return cls(Layer(path), [not value & bits for value in range(1 << depth)], hides_fill)


@dataclass(frozen=True)
class Cube:
    """Pixels that are read here, window by window and on any thread."""

    grid: Grid
    dtype: np.dtype
    fill: float
    read: Callable[[Window, range], np.ndarray | None]  # (bands, rows, columns); None: all fill
    tile: tuple[int, int]  # the columns and rows that are best read at once
    groups: Sequence[range]  # and the bands, from 0
    sparse: bool = False  # much of it is fill, which a GeoTIFF need not store


@dataclass(frozen=True)
class Product:
    """Its bands are in wavelength order. They have a `layer` each, or else there is a `cube`."""

    name: str
    date: str | None
    quantity: str  # what gain and offset turn the counts into
    bands: Sequence[ProductBand]
    cube: Cube | None = None
    masks: Sequence[Mask] = ()  # those to apply, for bands with layers
    clouds: str = ""  # what is masked because MASK_CLOUDS is on
    warnings: Sequence[str] = ()

    @property
    def tags(self) -> dict[str, str]:
        return {"product": self.name, "quantity": self.quantity}


def band_of(known: SensorBand) -> Band:
    return known.describing(Band(known.code, 0))


def absent_bands(codes: Sequence[str]) -> list[str]:
    """The warning, if any, for a product that lacks these bands."""
    return [f"The product has no file for {listing(codes, 13)}."] if codes else []


def lacking(name: str, part: str) -> PcaError:
    return PcaError(f"{name} has no usable {part}: download the whole product again.")


def no_cloud_mask(name: str, part: str) -> PcaError:
    return PcaError(
        f"{name} has no {part}, so its clouds cannot be masked: switch MASK_CLOUDS off "
        '("Mask clouds and their shadows" in the dialog).'
    )


def epsg_crs(code: int, name: str) -> str:
    try:
        crs = str(spatial_reference(f"EPSG:{code}").ExportToWkt())
    except RuntimeError:
        crs = ""
    if not crs:
        raise lacking(name, f"coordinate system (it names EPSG:{code})")
    return crs


def grid_of_centres(
    width: int, height: int, first: Sequence[float], last: Sequence[float], crs: str
) -> Grid:
    """`first` and `last` are the (x, y) of the centres of the upper left and lower right pixels."""
    # Corners kept as 32-bit floats are off by up to half a metre, but pixels are whole metres.
    across = round((last[0] - first[0]) / max(width - 1, 1), 2)
    down = round((last[1] - first[1]) / max(height - 1, 1), 2)
    return Grid(
        width, height, (first[0] - across / 2, across, 0, first[1] - down / 2, 0, down), crs
    )


def numbers(values: Iterable[object], name: str, part: str) -> list[float]:
    """Metadata values, which must all be finite numbers."""
    try:
        found = [float(str(value)) for value in values]
    except ValueError:
        found = [math.nan]
    if not all(map(math.isfinite, found)):
        raise lacking(name, part)
    return found
