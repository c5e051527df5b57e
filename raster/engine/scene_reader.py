"""A scene's pixels and region, window by window, for any of the engine's threads."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import LifoQueue

import numpy as np

from ...core.statistics.pixels import Pixels
from ..geometry.grid import Window
from ..read.files import OpenFiles
from ..read.scene import Scene
from .spool import Spool

_MOST_OPEN_FILES = 128  # macOS allows a process 256

_Test = Callable[[OpenFiles, Window], "np.ndarray | None"]


class SceneReader:
    """With `gaps`, a pixel is valid if any band is, and its missing bands are NaN."""

    def __init__(self, scene: Scene, spool: Spool, threads: int, gaps: bool) -> None:
        self._scene = scene
        self._spool = spool
        self._gaps = gaps
        if any(band.file.in_one_piece for band in scene.stack.stored):
            threads = 1  # or each would decode all of it
        self._files = [OpenFiles(_MOST_OPEN_FILES // threads, spool) for _ in range(threads)]
        self._idle: LifoQueue[OpenFiles] = LifoQueue()
        for files in self._files:
            self._idle.put(files)

    @property
    def costly(self) -> bool:
        """Whether reading the pixels again would take longer than keeping them."""
        return any(
            not part.placement.lines_up or (band.file.compressed and not band.file.in_one_piece)
            for part in self._scene.reader.parts
            for band in part.bands
        )

    def pixels(self, window: Window) -> Pixels:
        scene = self._scene
        inside = self._tested(scene.region.inside, window) if scene.clip else None
        if inside is not None and not inside.any():
            return Pixels.missing(len(scene.bands), window.size)
        with self._borrowed_files() as files:
            return scene.reader.read(files, window, self._gaps).where(inside)

    def in_region(self, window: Window) -> np.ndarray | None:
        """Which pixels meet AREA, MASK and the NDVI range; None if none of these is set."""
        inside = self._tested(self._scene.region.inside, window)
        if inside is not None and not inside.any():
            return inside
        in_range = self._tested(self._scene.region.in_ndvi_range, window)
        return inside if in_range is None else in_range if inside is None else inside & in_range

    def close(self) -> None:
        for files in self._files:
            files.close()

    def _tested(self, test: _Test, window: Window) -> np.ndarray | None:
        kept = self._spool.get((test, window))
        if kept:
            return np.unpackbits(kept[0], count=window.size).view(bool)
        with self._borrowed_files() as files:
            passed = test(files, window)
        if passed is not None:
            self._spool.keep((test, window), np.packbits(passed))
        return passed

    @contextmanager
    def _borrowed_files(self) -> Iterator[OpenFiles]:
        files = self._idle.get()
        try:
            yield files
        finally:
            self._idle.put(files)
