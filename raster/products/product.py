"""What a product holds, whoever made it, and how its files are found."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from osgeo import gdal

from ...core.errors import PcaError
from ..gdal_calls import gdal_errors
from .sensors import SensorBand

MAX_METADATA_BYTES = 32 << 20
_MOST_FILES = 20_000
_DEEPEST = 6  # folder/x.SAFE/GRANULE/granule/IMG_DATA/R10m/band
_ARCHIVES = {r"\.zip$": "/vsizip/", r"\.(tar|tgz|tar\.gz)$": "/vsitar/"}


@dataclass(frozen=True)
class ProductBand:
    path: str
    sensor_band: SensorBand
    gain: float
    offset: float


@dataclass(frozen=True)
class CloudLayer:
    path: str
    clear: Sequence[bool]  # for each value the layer can hold
    meaning: str


@dataclass(frozen=True)
class Product:
    name: str
    date: str | None
    quantity: str  # what scale and offset turn the counts into
    bands: Sequence[ProductBand]
    clouds: CloudLayer | None
    warnings: Sequence[str] = ()


def files_of(path: str) -> list[str]:
    """GDAL paths of all files in a folder or archive, or beside and below a metadata file."""
    if not os.path.exists(path):
        raise PcaError(f"The product {path} does not exist: check its path.")
    path = os.path.abspath(path).replace(os.sep, "/")
    prefix = next((v for end, v in _ARCHIVES.items() if re.search(end, path, re.I)), "")
    root = path if os.path.isdir(path) else prefix + path if prefix else os.path.dirname(path)
    files: list[str] = []
    folders = [root]
    with gdal_errors(f"Cannot list the files of {path}: it may be cut short or damaged"):
        for _ in range(_DEEPEST):
            entries = [
                f"{folder}/{name}"
                for folder in folders
                for name in sorted(gdal.ReadDir(folder) or [])
                if not name.startswith((".", "__MACOSX"))
            ]
            if len(files) + len(entries) > _MOST_FILES:
                raise PcaError(
                    f"{root} has over {_MOST_FILES:,} files: choose one product's folder."
                )
            is_folder = [getattr(gdal.VSIStatL(e), "IsDirectory", bool)() for e in entries]
            folders = [entry for entry, folder in zip(entries, is_folder) if folder]
            files += [entry for entry, folder in zip(entries, is_folder) if not folder]
    return files
