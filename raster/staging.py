"""Outputs are written beside their destinations and renamed together when all are complete."""

from __future__ import annotations

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Union

from ..core.errors import PcaError

PathLike = Union[str, "os.PathLike[str]"]

_STALE_SIDECARS = (".aux.xml", ".ovr", ".msk")  # they would describe the file being replaced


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
        """Move the old files aside and the new ones in. If one move fails, all are undone."""
        aside, into_place = [], []
        for folder, work in self._folders.items():
            # Sidecars go first: the main file's arrival marks the result as complete.
            made = sorted(work.iterdir(), key=lambda file: folder / file.name in self._claims)
            into_place += [(file, folder / file.name) for file in made]
            outdated = {file.name + suffix for file in made for suffix in ("", *_STALE_SIDECARS)}
            aside += [(folder / n, work / f"{n}.old") for n in outdated if (folder / n).is_file()]
        with ExitStack() as undo:
            for source, target in (*aside, *into_place):
                with _os_errors(source if (source, target) in aside else target):
                    os.replace(source, target)
                undo.callback(os.replace, target, source)
            undo.pop_all()

    def clean_up(self) -> None:
        for work in self._folders.values():
            shutil.rmtree(work, ignore_errors=True)
        for folder in self._new_folders:
            with suppress(OSError):
                folder.rmdir()  # succeeds only if nothing was published there

    def _work_folder(self, folder: Path) -> Path:
        if folder not in self._folders:
            # Not mkdtemp: on Windows, outputs would keep its owner-only permissions.
            work = folder / f".raster-pca-partial-{secrets.token_hex(4)}"
            work.mkdir()
            self._folders[folder] = work
        return self._folders[folder]

    def _check_not_input(self, destination: Path) -> None:
        source = self._inputs.get(_identity(destination))
        if source:
            raise PcaError(
                f"Writing {destination} would destroy the input {source}: choose another name."
            )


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
