"""Files beside a dataset that would wrongly describe a new one of the same name."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from ..core.errors import PcaError
from .gdal_calls import open_raster

STYLE_MARK = "Style written by Raster PCA"
_RASTERS = (".tif", ".tiff", ".img", ".dat", ".bsq", ".vrt")
_AFTER_THE_NAME = (
    ".aux.xml",
    ".ovr",
    ".ovr.aux.xml",
    ".msk",
    ".msk.ovr",
    "-wal",
    "-shm",
    "-journal",
)
_SHAPEFILE_INDEXES = (".qix", ".sbn", ".sbx")
# These replace the extension, so they may belong to a namesake. GDAL knows which.
_IF_LISTED = (".aux", ".rrd", ".ige", ".rde", ".sta")


def describing(path: Path) -> list[Path]:
    """The statistics, overviews, masks, indexes, journals and style of ours that it has."""
    found = [path.with_name(path.name + ending) for ending in _AFTER_THE_NAME]
    if path.suffix.lower() == ".shp":
        found += [path.with_suffix(suffix) for suffix in _SHAPEFILE_INDEXES]
    style = path.with_suffix(".qml")
    if path.suffix.lower() in _RASTERS and path.exists() and is_our_style(style):
        found.append(style)
    candidates = [path.with_suffix(suffix) for suffix in _IF_LISTED]
    if any(file.exists() for file in candidates):
        with suppress(PcaError):
            listed = map(Path, open_raster(str(path)).GetFileList() or ())
            found += [file for file in listed if file in candidates and file != path]
    return [file for file in found if file.is_file()]


def is_our_style(path: Path) -> bool:
    with suppress(OSError):
        return STYLE_MARK.encode() in path.read_bytes()
    return False
