"""Outputs are written beside their destinations and renamed together when all are complete."""

from __future__ import annotations

import os
import re
import secrets
import shutil
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Union

from ...core.errors import PcaError
from .sidecars import describing

PathLike = Union[str, "os.PathLike[str]"]

_WORK_FOLDER = ".raster-pca-partial-"
_ABANDONED_AFTER_SECONDS = 2 * 24 * 3600
_PROBE_BYTES = 1 << 16
_SIDECARS = (".qml", ".hdr", ".xml", ".prj", ".dbf", ".shx", ".cpg")
_publishing = threading.Lock()  # two runs with one destination must not mix their files


class Staging:
    def __init__(self) -> None:
        self._inputs: dict[object, str] = {}
        self._claims: dict[Path, Path] = {}  # destination: where it is being written
        self._folders: dict[Path, Path] = {}  # destination folder: its hidden work folder
        self._new_folders: list[Path] = []

    def protect(self, paths: Iterable[PathLike]) -> None:
        """Name files that the run reads, so that no destination may be one of them."""
        for path in (os.fspath(given) for given in paths):
            archive = re.match(r"/vsi(?:zip|tar)/\{?(.+?\.(?:zip|tar|tgz|tar\.gz))", path, re.I)
            path = archive[1] if archive else path
            if os.path.isfile(path):
                self._inputs[_identity(Path(path))] = path
        for destination in self._claims:
            self._check_not_input(destination)

    def claim(self, path: PathLike) -> None:
        """Check, before any long work, that `path` can be written and is wanted only once."""
        destination = _resolved(path)
        if any(_identity(destination) == _identity(other) for other in self._claims):
            raise PcaError(f"{path} is the destination of two outputs: give each its own file.")
        self._check_not_input(destination)
        with _os_errors(path):
            if destination.exists() and not (
                destination.is_file() and os.access(destination, os.W_OK)
            ):
                raise PcaError(
                    f"Cannot write {path}, which is a folder or read-only: choose another."
                )
            self._claims[destination] = self._work_folder(destination.parent) / destination.name

    def claim_folder(self, path: PathLike) -> None:
        """Make a folder for outputs whose names are not known yet."""
        with _os_errors(path):
            folder = _resolved(path)
            if not folder.is_dir():
                folder.mkdir()
                self._new_folders.append(folder)
            self._work_folder(folder)

    def staged(self, path: PathLike) -> Path:
        """Where a claimed destination is being written. Files made beside it move with it."""
        return self._claims[_resolved(path)]

    @contextmanager
    def writing(self, path: PathLike) -> Iterator[Path]:
        """Like `staged`, claiming `path` if need be and explaining any failure to write it."""
        if _resolved(path) not in self._claims:
            self.claim(path)
        with _os_errors(path):
            yield self.staged(path)

    def commit(self) -> None:
        """Put the new files in place, each in one step. If one cannot be, all are undone."""
        for folder, work in self._folders.items():
            for file in filter(Path.is_file, sorted(work.iterdir())):
                self._check_not_input(folder / file.name)  # a driver may add files of any name
                _check_not_cut_short(file, self._named(folder / file.name))
        with _publishing, ExitStack() as undo:
            for folder, work in self._folders.items():
                # Sidecars go first: the main file's arrival marks the result as complete.
                made = sorted(work.iterdir(), key=lambda file: file.suffix not in _SIDECARS)
                for stale in {old for file in made for old in describing(folder / file.name)}:
                    if _identity(stale) not in self._inputs:
                        _move(stale, work / f"{stale.name}.old", stale, undo)
                for file in made:
                    _publish(file, folder / file.name, undo)
            undo.pop_all()

    def clean_up(self) -> None:
        for work in self._folders.values():
            shutil.rmtree(work, ignore_errors=True)
        for folder in self._new_folders:
            with suppress(OSError):
                folder.rmdir()  # succeeds only if nothing was published there

    def _work_folder(self, folder: Path) -> Path:
        if folder not in self._folders:
            _remove_abandoned(folder)
            # Not mkdtemp: on Windows, outputs would keep its owner-only permissions.
            work = folder / f"{_WORK_FOLDER}{secrets.token_hex(4)}"
            work.mkdir()
            self._folders[folder] = work
        return self._folders[folder]

    def _named(self, path: Path) -> Path:
        """The destination that a file belongs to, such as the .shp of a .dbf."""
        owners = (claim for claim in self._claims if claim.with_suffix("") == path.with_suffix(""))
        return path if path in self._claims else next(owners, path)

    def _check_not_input(self, destination: Path) -> None:
        source = self._inputs.get(_identity(destination))
        if source:
            raise PcaError(
                f"Writing {destination} would destroy the input {source}: choose another name."
            )


def _check_not_cut_short(file: Path, named: Path) -> None:
    """Many GDAL drivers lose a file's end on a full disk in silence. Then it cannot grow either."""
    with _os_errors(named):
        size = file.stat().st_size
        with file.open("ab") as opened:
            opened.write(bytes(_PROBE_BYTES))
        os.truncate(file, size)


def _publish(new: Path, destination: Path, undo: ExitStack) -> None:
    if not destination.is_file():
        _move(new, destination, destination, undo)
        return
    backup = new.with_name(f"{new.name}.old")
    try:
        os.link(destination, backup)  # so that a killed process leaves the old file or the new
    except OSError:  # a file system without links
        _move(destination, backup, destination, undo)
        _move(new, destination, destination, undo)
    else:
        with _os_errors(destination):
            os.replace(new, destination)
        undo.callback(os.replace, backup, destination)


def _move(source: Path, target: Path, named: Path, undo: ExitStack) -> None:
    with _os_errors(named):
        os.replace(source, target)
    undo.callback(os.replace, target, source)


def _remove_abandoned(folder: Path) -> None:
    """Work folders that killed runs left behind."""
    for work in folder.glob(f"{_WORK_FOLDER}{'[0-9a-f]' * 8}"):
        with suppress(OSError):
            touched = max(path.stat().st_mtime for path in (work, *work.iterdir()))
            if time.time() - touched > _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(work)


def _resolved(path: PathLike) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: Path) -> object:
    """The same for any two names of one file: links, and letter case where it is ignored."""
    try:
        status = path.stat()
    except OSError:
        return os.path.normcase(path)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(path.resolve())


@contextmanager
def _os_errors(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PcaError(
            f"Cannot write {path} ({error.strerror or error}): check that its folder exists, "
            "is writable and has room, and that no program has the file open."
        ) from error
