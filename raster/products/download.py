"""The files that a user downloaded: loose, in a folder or in an archive."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from osgeo import gdal

from ...core.errors import PcaError
from ..engine.run import Run
from ..gdal_calls import gdal_errors, read_text

MAX_METADATA_BYTES = 32 << 20
_MOST_FILES = 20_000
_DEEPEST = 6  # folder/x.SAFE/GRANULE/granule/IMG_DATA/R10m/band
_ARCHIVES = {r"\.zip$": "/vsizip/", r"\.(tar|tgz|tar\.gz)$": "/vsitar/"}
_COPIED_AT_ONCE = 16 << 20


class Request:
    """What the user asked of a product, and a folder to work in for as long as `resources` last."""

    def __init__(self, run: Run, resources: ExitStack, mask_clouds: bool, variable: str) -> None:
        self.run, self.resources = run, resources
        self.mask_clouds, self.variable = mask_clouds, variable
        self.scratch = os.path.realpath(tempfile.mkdtemp(prefix="raster-pca-"))
        resources.callback(shutil.rmtree, self.scratch, ignore_errors=True)

    def unpacked(self, path: str) -> str:
        """`path` as a file on disk. Formats that are read out of order crawl inside an archive."""
        if not path.startswith("/vsi"):
            return path
        with gdal_errors(f"Cannot unpack {path}: it may be cut short or damaged"):
            copy = self.scratch_file(os.path.basename(path), gdal.VSIStatL(path).size)
            source = gdal.VSIFOpenL(path, "rb")
            try:
                with open(copy, "wb") as file:
                    while piece := gdal.VSIFReadL(1, _COPIED_AT_ONCE, source):
                        file.write(piece)
                        self.run.check_cancelled()
            finally:
                gdal.VSIFCloseL(source)
        return copy

    def scratch_file(self, name: str, size: int) -> str:
        """A path for a file of `size` bytes."""
        if size > shutil.disk_usage(self.scratch).free:
            raise PcaError(
                f"Unpacking {name} needs {size / 1e6:,.0f} MB in the temporary folder: make room "
                "there."
            )
        return f"{tempfile.mkdtemp(dir=self.scratch)}/{name}".replace(os.sep, "/")


@dataclass(frozen=True)
class Download:
    """The files of one product."""

    name: str
    files: Sequence[str]
    around: Sequence[str]  # these, and whatever else came with them
    chosen: str  # the file that the user named, if any

    def named(self, pattern: str) -> list[str]:
        """Its files in whose names `pattern` is found, in any letter case."""
        return [path for path in self.files if name_match(pattern, path)]

    def text(self, pattern: str) -> str:
        return "".join(read_text(path, MAX_METADATA_BYTES) for path in self.named(pattern))


def name_match(pattern: str, path: str) -> re.Match[str] | None:
    return re.search(pattern, os.path.basename(path), re.IGNORECASE)


def scene_in(pattern: str, path: str) -> str | None:
    """The pattern's first group, if the file's name has it."""
    found = name_match(pattern, path)
    return found[1] if found else None


def tagged(text: str, tag: str) -> list[str]:
    """The content of each XML element of this name, whatever its namespace."""
    return [its.strip() for its in re.findall(rf"<(?:\w+:)?{tag}(?:\s[^>]*)?>([^<]*)<", text)]


def is_archive(path: str) -> bool:
    return any(name_match(end, path) for end in _ARCHIVES)


def files_in(path: str, depth: int = _DEEPEST) -> list[str]:
    """GDAL paths of all files in a folder or archive."""
    prefixes = [prefix for end, prefix in _ARCHIVES.items() if name_match(end, path)]
    files: list[str] = []
    folders = [prefixes[0] + path if prefixes and os.path.isfile(path) else path]
    with gdal_errors(f"Cannot list the files of {path}: it may be cut short or damaged"):
        for _ in range(depth):
            entries = [
                f"{folder}/{name}"
                for folder in folders
                for name in sorted(gdal.ReadDir(folder) or [])
                if not name.startswith((".", "__MACOSX"))
            ]
            if len(files) + len(entries) > _MOST_FILES:
                raise PcaError(
                    f"{path} has over {_MOST_FILES:,} files: give the product a folder of its own."
                )
            is_folder = [getattr(gdal.VSIStatL(e), "IsDirectory", bool)() for e in entries]
            folders = [entry for entry, folder in zip(entries, is_folder) if folder]
            files += [entry for entry, folder in zip(entries, is_folder) if not folder]
    return files
