"""One input file: its grid, its layout on disk, and how each of its bands is stored."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Union

import numpy as np
from osgeo import gdal, gdal_array

from ...core.bands.band import MAX_BANDS, Band, listing
from ...core.bands.validity import Span, spans_of_range, spans_of_value
from ...core.errors import PcaError
from ..credentials import without_secrets
from ..gdal_calls import gdal_errors, open_raster
from ..geometry.grid import Grid
from .formats.axes import check_not_side_on
from .formats.envi import by_header_alone
from .formats.metadata import (
    ALPHA,
    counts_per_unit,
    described_bands,
    file_name,
    holds_classes,
    unfit_reasons,
    valid_range,
)
from .formats.vrt import decoded_block, files_read

Place = tuple[str, int]  # a file's path, and a band's number in it

WITNESSES = 4  # unused bands, since water may be 0 in all of the infrared but not in the rest
_LARGE_VALUES = 4 << 20
_PRODUCT = re.compile(r"(_MTL\.\w+|\.tar|\.tar\.gz|\.zip)$", re.IGNORECASE)
_READ_AS_STORED = ("GTiff", "ENVI", "EHdr", "HFA", "MEM", "BMP")


@dataclass(frozen=True)
class Source:
    """A GDAL path, with what a QGIS layer knows about it that the file does not."""

    path: str
    nodata_ranges: Mapping[int, Sequence[Span]] = field(default_factory=dict)  # by band, from 1
    ignored_tags: frozenset[int] = frozenset()  # bands whose own nodata value is switched off
    crs: str = ""  # WKT that replaces the file's


SourceLike = Union[Source, str, "os.PathLike[str]"]


@dataclass(frozen=True, eq=False)
class RasterFile:
    path: str
    name: str
    grid: Grid
    band_count: int
    block: tuple[int, int]  # columns and rows of the unit that the file is decoded in
    compressed: bool  # or costly to read for another reason
    pixel_interleaved: bool
    parts: tuple[str, ...]  # every file on disk that it reads
    tags: Mapping[str, str]

    @property
    def in_one_piece(self) -> bool:
        """Whether a large file's bands can only be decoded whole."""
        whole = self.block[0] >= self.grid.width and self.block[1] >= self.grid.height
        return self.compressed and whole and self.grid.whole.size * self.band_count > _LARGE_VALUES


@dataclass(frozen=True)
class StoredBand:
    band: Band
    file: RasterFile
    index: int  # within the file, from 1
    dtype: np.dtype
    gain: float
    offset: float
    nodata: tuple[Span, ...]
    mask: tuple[int, bool] | None  # a band of the file, and whether its mask is meant or itself
    classes: bool
    unfit: str | None
    valid_range: Span | None = None  # as the file states it
    counts_per_unit: float = 1.0  # an ENVI header's reflectance scale factor; `gain` includes it
    patterns: tuple[FillPattern, ...] = ()
    group: str = ""  # tells apart sets of single-band files that each have their own fill

    @property
    def place(self) -> Place:
        return self.file.path, self.index


@dataclass(frozen=True, eq=False)
class FillPattern:
    """A pixel is fill if each of these bands has its value, whether or not the band is in use."""

    values: Mapping[Place, float]
    bands: Sequence[StoredBand]


def as_source(source: SourceLike) -> Source:
    return source if isinstance(source, Source) else Source(os.fspath(source))


def stored_bands(source: SourceLike, first_number: int = 1) -> list[StoredBand]:
    source = as_source(source)
    path, dataset = _open_image(source.path)
    if first_number - 1 + dataset.RasterCount > MAX_BANDS:
        raise PcaError(
            f"With {file_name(path)} the input has more than the {MAX_BANDS} bands that can be "
            "used: extract fewer first."
        )
    with gdal_errors(f"Cannot read the description of {path}"):
        file = _raster_file(path, dataset, source)
        check_not_side_on(dataset, file.name)
        bands = _bands_of(dataset, file, source, first_number)
        header = by_header_alone(path, dataset)
        if not header:
            return bands
        edited = _bands_of(header, file, source, first_number)
        return [_as_edited(*pair, dataset) for pair in zip(bands, edited)]


def _bands_of(
    dataset: gdal.Dataset, file: RasterFile, source: Source, first_number: int
) -> list[StoredBand]:
    unfit = list(unfit_reasons(dataset))
    alpha = next((n for n, why in enumerate(unfit, 1) if why == ALPHA), None)
    described = enumerate(zip(described_bands(dataset, file.name, first_number), unfit), 1)
    bands = [
        _stored_band(band, file, dataset.GetRasterBand(index), source, why, alpha)
        for index, (band, why) in described
    ]
    factor = counts_per_unit(dataset)
    if factor == 1 or any(band.gain != 1 for band in bands):
        return bands
    return [replace(band, gain=1 / factor, counts_per_unit=factor) for band in bands]


def _as_edited(copy: StoredBand, header: StoredBand, dataset: gdal.Dataset) -> StoredBand:
    """Whatever the header states wins. The .aux.xml adds only what a header cannot hold."""
    stated = {key: value for key, value in vars(header.band).items() if value}
    flagged_itself = dataset.GetRasterBand(copy.index).GetMetadataItem("bbl") is not None
    scaled = header if header.gain != 1 or copy.counts_per_unit != 1 else copy
    return replace(
        scaled,
        band=replace(copy.band, **stated),
        nodata=header.nodata or copy.nodata,
        unfit=header.unfit or (copy.unfit if flagged_itself else None),
    )


def _open_image(path: str) -> tuple[str, gdal.Dataset]:
    from ..products.recognition import is_product  # its readers use this module

    if is_product(path):
        raise PcaError(f"{path} is a whole product: open it with pca:stack first.")
    try:
        dataset = open_raster(path)
    except PcaError:
        if os.path.isdir(path) or (os.path.isfile(path) and _PRODUCT.search(path)):
            raise PcaError(
                f"{path} is not a raster: open a downloaded product with pca:stack first."
            ) from None
        raise
    if dataset.RasterCount:
        return path, dataset
    inside = [name for name, _ in dataset.GetSubDatasets()]
    if len(inside) == 1:
        return inside[0], open_raster(inside[0])
    if dataset.GetDriver().ShortName == "SENTINEL2":
        raise PcaError(f"{path} is a whole Sentinel-2 product: open it with pca:stack first.")
    raise PcaError(
        without_secrets(
            f"{path} holds {len(inside)} rasters: give the ones you want as inputs, "
            f"from {listing(inside, 40)}"
        )
    )


def _raster_file(path: str, dataset: gdal.Dataset, source: Source) -> RasterFile:
    driver = dataset.GetDriver().ShortName
    structure = dataset.GetMetadata("IMAGE_STRUCTURE") or {}
    parts = files_read(dataset)
    grid = Grid.of(dataset)
    compressed = "COMPRESSION" in structure or driver not in _READ_AS_STORED
    return RasterFile(
        path=path,
        name=file_name(path),
        grid=replace(grid, crs=source.crs or grid.crs),
        band_count=dataset.RasterCount,
        block=decoded_block(dataset),
        compressed=compressed or path.startswith("/vsi"),
        pixel_interleaved=structure.get("INTERLEAVE") == "PIXEL",
        parts=tuple(parts),
        tags=dataset.GetMetadata() or {},
    )


def _stored_band(
    band: Band,
    file: RasterFile,
    stored: gdal.Band,
    source: Source,
    unfit: str | None,
    alpha: int | None,
) -> StoredBand:
    index = stored.GetBand()
    if gdal.DataTypeIsComplex(stored.DataType):
        raise PcaError(f"{file.name} holds complex numbers: convert it to amplitude first.")
    dtype = np.dtype(gdal_array.GDALTypeCodeToNumericTypeCode(stored.DataType))
    gain, offset = stored.GetScale() or 1.0, stored.GetOffset() or 0.0
    tag = stored.GetNoDataValue()
    nodata = () if index in source.ignored_tags else spans_of_value(tag, dtype)
    for shown in source.nodata_ranges.get(index, ()):
        nodata += spans_of_range(shown, gain, offset, dtype)
    flags = stored.GetMaskFlags()
    mask = None if alpha is None else (alpha, False)
    if not flags & (gdal.GMF_ALL_VALID | gdal.GMF_ALPHA) and flags != gdal.GMF_NODATA:
        mask = (1 if flags & gdal.GMF_PER_DATASET else index, True)
    classes, limits = holds_classes(stored), valid_range(stored, file.tags)
    return StoredBand(band, file, index, dtype, gain, offset, nodata, mask, classes, unfit, limits)
