"""Files beside a dataset that would wrongly describe a new one of the same name."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from ...core.errors import PcaError
from ..gdal_calls import open_raster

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
_IN_PLACE_OF = {
    ".shp": (".qix", ".sbn", ".sbx"),
    ".img": (".ige",),
    ".dat": (".sta",),
    ".bsq": (".sta",),
}


def describing(path: Path) -> list[Path]:
    """The statistics, overviews, masks, indexes, journals and style of ours that it has."""
    found = [path.with_name(path.name + ending) for ending in _AFTER_THE_NAME]
    found += [path.with_suffix(suffix) for suffix in _IN_PLACE_OF.get(path.suffix.lower(), ())]
    overviews = path.with_suffix(".aux")  # ERDAS's, for any format, so it may be a namesake's
    if _owner_of(overviews) == path.name:
        found.append(overviews)
    style = path.with_suffix(".qml")
    if path.suffix.lower() in _RASTERS and path.exists() and _is_our_style(style):
        found.append(style)
    return [file for file in found if file.is_file()]


def is_users_style(path: Path) -> bool:
    """QGIS drops our mark when it saves a style, so one that the user changed there is theirs."""
    return path.suffix == ".qml" and path.is_file() and not _is_our_style(path)


def _is_our_style(path: Path) -> bool:
    with suppress(OSError):
        return STYLE_MARK.encode() in path.read_bytes()
    return False


def _owner_of(overviews: Path) -> str | None:
    if overviews.is_file():
        with suppress(PcaError):
            return open_raster(str(overviews)).GetMetadataItem("HFA_DEPENDENT_FILE", "HFA")
    return None
