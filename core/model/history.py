"""How the pixels behind a model were chosen."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..bands.band import Band

_FOLDER_IN_COMMAND = re.compile(r"=(?:/(?!vsi)|/vsi\w+//|[A-Za-z]:[/\\]|\\\\)")


@dataclass(frozen=True)
class DroppedBand:
    band: Band
    reason: str


@dataclass(frozen=True)
class History:
    """How the pixels behind a model were chosen."""

    inputs: tuple[str, ...] = ()
    input_band_count: int = 0
    grid_pixel_count: int = 0
    dropped_bands: tuple[DroppedBand, ...] = ()
    notes: tuple[str, ...] = ()  # sentences: what was masked, resampled or flipped, and why
    nodata: str = ""  # NODATA as it was given; it holds again where the model is applied
    command: str = ""  # the qgis_process line that repeats the run

    def shareable(self) -> History:
        """As it may be written: folders name users and their clients, and files are passed on."""
        command = "" if _FOLDER_IN_COMMAND.search(self.command) else self.command
        return replace(self, inputs=tuple(map(without_folders, self.inputs)), command=command)


def split_source(source: str) -> tuple[str, str, str]:
    """A data source as what GDAL puts before its file's path, that path, and what follows it."""
    found = re.fullmatch(
        r'(\w+:(?:\w+:)?")([^"]+)(".*)|(/vsi(?:zip|tar)/\{?)(.+?\.(?:zip|tar|tgz|tar\.gz))(\}?/.*)'
        r"|()([^|]*)(.*)",
        source,
        re.IGNORECASE | re.DOTALL,
    )
    before, path, after = (part for part in found.groups() if part is not None)  # type: ignore[union-attr]
    return before, path, after


def without_folders(source: str) -> str:
    before, path, after = split_source(source)
    return before + re.split(r"[/\\]", path.rstrip("/\\"))[-1] + after


def short_names(sources: Sequence[str]) -> dict[str, str]:
    """Each source without its folders. Namesakes are told apart by made-up ones."""
    names = {source: without_folders(source) for source in sources}
    counts = Counter(names.values())
    folders: dict[str, int] = {}
    for source, name in names.items():
        if counts[name] > 1:
            before, path, after = split_source(source)
            number = folders.setdefault(path.removesuffix(split_source(name)[1]), len(folders) + 1)
            names[source] = f"{before}folder{number}/{split_source(name)[1]}{after}"
    return names
