"""Where an output's sources are, recorded without the names of their folders.

Those name users and their clients, and outputs are passed on. A folder is recorded as two bytes of
its name's checksum: enough to pick it out of a listing, and too little to tell its name.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath

from ...core.model.history import split_source, without_folders
from ..credentials import without_secrets

_MARK = "*"  # which no folder's name can begin with on Windows, and hardly any does elsewhere


def routes_to(source: str, folder: str) -> list[str]:
    """The way to a source from the root of its disk and from `folder`; or else its name alone."""
    before, path, after = split_source(source)
    routes = []
    if os.path.exists(path):
        if not os.path.abspath(path).startswith("\\\\"):  # which would name a server
            routes.append(os.path.abspath(path))
        with suppress(ValueError):  # on another drive
            routes.append(os.path.relpath(path, folder))
    disguised = [before + _disguised(PurePath(route)) + after for route in routes]
    return disguised or [without_folders(without_secrets(source))]


def follow(routes: Sequence[str], folder: str) -> list[str]:
    """The sources that these routes lead to now, the nearest first; or else the source's name."""
    found = []
    for route in reversed(routes):
        before, path, after = split_source(route)
        steps = PurePath(path).parts
        ends = list(_ends(os.path.abspath(folder), steps))
        if len(ends) == 1:  # of two namesakes, either could be the wrong one
            found.append(before + ends[0] + after)
    return found or [without_folders(routes[-1])]


def _disguised(route: PurePath) -> str:
    folders = (
        part if part in (route.anchor, os.pardir) else _token(part) for part in route.parts[:-1]
    )
    return PurePath(*folders, route.name).as_posix()


def _token(name: str) -> str:
    return f"{_MARK}{zlib.crc32(os.fsencode(name.casefold())) & 0xFFFF:04x}"


def _ends(start: str, steps: Sequence[str]) -> Iterator[str]:
    if not steps:
        yield from filter(os.path.exists, [os.path.normpath(start)])
        return
    names = [steps[0]]
    if steps[0].startswith(_MARK):
        with suppress(OSError):
            names = sorted(name for name in os.listdir(start) if _token(name) == steps[0])
    for name in names:
        yield from _ends(os.path.join(start, name), steps[1:])
