"""The files behind a VRT."""

from __future__ import annotations

import re
from html import unescape

from osgeo import gdal

from ...gdal_calls import open_raster
from .envi import check_not_truncated

_DEEPEST_VRT = 8


def band_sources(dataset: gdal.Dataset) -> list[list[str]]:
    """The paths that each band is made from; nothing unless this is a VRT."""
    count = dataset.RasterCount if dataset.GetDriver().ShortName == "VRT" else 0
    items = (dataset.GetRasterBand(n + 1).GetMetadata("vrt_sources") or {} for n in range(count))
    texts = ("".join(map(str, its.values())) for its in items)
    return [list(map(unescape, re.findall(r"<SourceFilename[^>]*>([^<]+)<", t))) for t in texts]


def files_read(dataset: gdal.Dataset, depth: int = 0) -> list[str]:
    """Also the headers and sources of a VRT's sources, which GDAL does not list."""
    files = list(dataset.GetFileList() or [])
    if dataset.GetDriver().ShortName == "ENVI":
        check_not_truncated(dataset, files[0])
    sources = files[1:] if dataset.GetDriver().ShortName == "VRT" and depth < _DEEPEST_VRT else []
    nested = [path for path in sources if _driver_of(path) in ("VRT", "ENVI")]
    return files + [part for path in nested for part in files_read(open_raster(path), depth + 1)]


def _driver_of(path: str) -> str:
    driver = not path.lower().endswith((".ovr", ".msk")) and gdal.IdentifyDriver(path)
    return driver.ShortName if driver else ""


def decoded_block(dataset: gdal.Dataset) -> tuple[int, int]:
    """A VRT's own block size is arbitrary: what costs time is decoding its sources' blocks."""
    stated = re.fullmatch(r"([1-9]\d*) ([1-9]\d*)", dataset.GetMetadataItem("block") or "")
    if stated and dataset.GetDriver().ShortName == "VRT":  # by pca:stack
        return int(stated[1]), int(stated[2])
    sources = (dataset.GetFileList() or [])[1:] if dataset.GetDriver().ShortName == "VRT" else []
    first = next((path for path in sources if _driver_of(path)), None)
    decoded = open_raster(first) if first else dataset
    if not decoded.RasterCount:
        decoded = dataset
    columns, rows = decoded.GetRasterBand(1).GetBlockSize()
    return dataset.RasterXSize if columns >= decoded.RasterXSize else columns, rows
