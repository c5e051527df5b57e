"""Outputs are written beside their destinations and renamed together when all are complete."""

from __future__ import annotations

import os
import re
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, Union

from ...core.errors import PcaError
from . import geopackage
from .publishing import (
    check_not_cut_short,
    check_not_held,
    is_held,
    made_in,
    move,
    os_errors,
    publish,
)
from .sidecars import describing, is_users_style

PathLike = Union[str, "os.PathLike[str]"]

_WORK_FOLDER = ".raster-pca-partial-"
_ABANDONED_AFTER_SECONDS = 2 * 24 * 3600
_SIDECARS = (".qml", ".hdr", ".xml", ".prj", ".dbf", ".shx", ".cpg")
_publishing = threading.Lock()  # two runs with one destination must not mix their files


class Target(NamedTuple):
    path: Path
    layer: str = ""  # if only this layer of a GeoPackage is written


class Holder:
    """The program that we run in, which may have destinations open. This one has none."""

    def check(self, target: Target) -> None:
        """Refuse a target that cannot be let go of."""

    def without(self, targets: Sequence[Target], act: Callable[[], None], replaces: bool) -> None:
        """Let go of the targets, `act`, and open them again. `replaces`: the act gives new ones."""
        act()


class Staging:
    def __init__(self, holder: Holder | None = None) -> None:
        self._holder = holder or Holder()
        self._inputs: dict[object, str] = {}
        self._claims: dict[Path, Path] = {}  # destination: where it is being written
        self._layers: dict[Path, list[str]] = {}  # of the destinations that are GeoPackages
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

    def claim(self, path: PathLike, layer: str = "") -> None:
        """Check, before any long work, that `path` can be written and is wanted only once.

        With `layer`, `path` is a GeoPackage, and all else that it holds is kept.
        """
        destination = _resolved(path)
        layers = self._layers.get(destination, [])
        shared = layer and layers and layer.lower() not in map(str.lower, layers)
        if not shared and _identity(destination) in map(_identity, self._claims):
            raise PcaError(f"{path} is the destination of two outputs: give each its own file.")
        if layer:
            self._layers[destination] = [*layers, layer]
        self._check_not_input(destination)
        with os_errors(path):
            if destination.exists() and not is_users_style(destination):
                self._check_replaceable(destination, layer)
            self._claims[destination] = self._work_folder(destination.parent) / destination.name

    def has_claimed(self, path: PathLike, layer: str = "") -> bool:
        destination = _resolved(path)
        return layer in self._layers.get(destination, []) if layer else destination in self._claims

    def claim_folder(self, path: PathLike) -> None:
        """Make a folder for outputs whose names are not known yet."""
        with os_errors(path):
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
        if not self.has_claimed(path):
            self.claim(path)
        with os_errors(path):
            yield self.staged(path)

    def commit(self) -> None:
        """Put the new files in place, each in one step. If one cannot be, all are undone."""
        files: dict[Path, Path] = {}  # destination: the new file
        for folder, work in self._folders.items():
            # Sidecars go first: the main file's arrival marks the result as complete.
            for file in sorted(made_in(work), key=lambda file: file.suffix not in _SIDECARS):
                destination = folder / file.name  # a driver may add files of any name
                if not is_users_style(destination):
                    self._check_not_input(destination)
                    check_not_cut_short(file, self._named(destination))
                    files[destination] = file
        targets = [Target(path, layer) for path in files for layer in self._added(path) or [""]]
        self._holder.without(targets, partial(self._publish, files), replaces=True)

    def clean_up(self) -> None:
        for work in self._folders.values():
            shutil.rmtree(work, ignore_errors=True)
        for folder in reversed(self._new_folders):  # the inner ones first
            with suppress(OSError):
                folder.rmdir()  # succeeds only if nothing was published there

    def _publish(self, files: dict[Path, Path]) -> None:
        with _publishing, ExitStack() as undo:
            packages = [path for path in files if self._added(path)]
            whole = [path for path in files if path not in packages]
            found = {old for path in whole for old in describing(path)}
            stale = [old for old in found if _identity(old) not in self._inputs]
            check_not_held([*whole, *stale])
            for old in stale:
                move(old, self._folders[old.parent] / f"{old.name}.old", old, undo)
            for path in whole:
                publish(files[path], path, undo)
            for path in packages:  # last, since a finished transaction cannot be undone
                geopackage.add_layers(files[path], path)
            undo.pop_all()

    def _added(self, destination: Path) -> list[str]:
        """The layers that go into it, if it is a GeoPackage already."""
        layers = self._layers.get(destination, [])
        return layers if layers and geopackage.is_geopackage(destination) else []

    def _check_replaceable(self, path: Path, layer: str) -> None:
        if not (path.is_file() and os.access(path, os.W_OK)):
            raise PcaError(f"Cannot write {path}, which is a folder or read-only: choose another.")
        target = Target(path, layer if self._added(path) else "")
        self._holder.check(target)
        if target.layer:
            geopackage.check_can_take(path, layer)
            return
        parts = [path, *[path.with_suffix(".dbf")] * (path.suffix.lower() == ".shp")]
        if any(map(is_held, parts)):
            owners = [target, Target(self._named(path))]
            self._holder.without(owners, partial(check_not_held, parts), replaces=False)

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
        if source and not self._added(destination):
            raise PcaError(
                f"Writing {destination} would destroy the input {source}: choose another name."
            )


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
    """The same for any two names of one file: through links, and in any letter case."""
    try:
        status = path.stat()
    except OSError:
        return str(path).casefold()  # most disks of Windows and macOS ignore it
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(path.resolve())
