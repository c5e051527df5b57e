"""Putting finished files in place, in steps that can be undone."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...core.errors import PcaError

_PROBE_BYTES = 1 << 16
_PATIENCE_SECONDS = 2  # virus scanners and preview panes hold a file for a moment


def made_in(work: Path) -> list[Path]:
    """On exFAT and shared drives, macOS gives each file a ._ twin and moves it along by itself."""
    files = sorted(filter(Path.is_file, work.iterdir()))
    twins = {f"._{file.name}" for file in files}
    return [file for file in files if file.name not in twins]


def is_held(path: Path) -> bool:
    """Whether a program has it open so that it cannot be replaced, as is usual on Windows."""
    try:
        os.rename(path, path)
    except OSError as error:
        return isinstance(error, PermissionError) and os.name == "nt"
    return False


def check_not_held(paths: Iterable[Path]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for path in paths:
        while is_held(path):
            if time.monotonic() > deadline:
                raise PcaError(
                    f"Cannot replace {path}, which is open in a program: close it there, or "
                    "choose another name."
                )
            time.sleep(0.05)


def check_not_cut_short(file: Path, named: Path) -> None:
    """Many GDAL drivers lose a file's end on a full disk in silence. Then it cannot grow either."""
    with os_errors(named):
        size = file.stat().st_size
        with file.open("ab") as opened:
            opened.write(bytes(_PROBE_BYTES))
        os.truncate(file, size)


def publish(new: Path, destination: Path, undo: ExitStack) -> None:
    if not destination.is_file():
        move(new, destination, destination, undo)
        return
    backup = new.with_name(f"{new.name}.old")
    try:
        os.link(destination, backup)  # so that a killed process leaves the old file or the new
    except OSError:  # a file system without links
        move(destination, backup, destination, undo)
        move(new, destination, destination, undo)
    else:
        with os_errors(destination):
            os.replace(new, destination)
        undo.callback(os.replace, backup, destination)


def move(source: Path, target: Path, named: Path, undo: ExitStack) -> None:
    with os_errors(named):
        os.replace(source, target)
    undo.callback(os.replace, target, source)


@contextmanager
def os_errors(path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PcaError(
            f"Cannot write {path} ({error.strerror or error}): check that its folder exists, "
            "is writable and has room, and that no program has the file open."
        ) from error
