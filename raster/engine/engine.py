"""The block engine. Threads, the memory budget, progress and cancelling exist only here.

Workers read and compute; results come back in window order, whatever the number of threads.
Each pass moves the progress through the run's current stage.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ...core.statistics.blas import one_blas_thread
from ...core.statistics.pixels import Pixels
from ..geometry.grid import Window
from ..read.scene import Scene
from ..write.writer import RasterSpec, RasterWriter, WrittenRaster, is_short_of_room
from .block import Block
from .in_order import in_order
from .kept_pixels import KeptPixels
from .preview import Preview
from .run import Run
from .scene_reader import SceneReader
from .windows import Tiling, window_shape

T = TypeVar("T")
# Takes a block, its window without the margin, and the images (bands, rows, columns) to write.
Summariser = Callable[[Block, Window, Sequence[np.ndarray]], Any]

MEMORY_BUDGET = 256 << 20  # for blocks being read, computed or waiting to be written
_BYTES_PER_VALUE = 10  # as stored, in GDAL's cache, and as a result


class Engine:
    """Used in a `with` statement, which closes its files and threads.

    With `reread`, costly input is kept decoded between passes. With `gaps`, a pixel is valid if
    any band is, and its missing bands are NaN. `results` is how many values a pixel gives, if they
    may be far more than its bands.
    """

    def __init__(
        self, scene: Scene, run: Run, *, reread: bool = False, gaps: bool = False, results: int = 0
    ) -> None:
        self.scene = scene
        self.run = run
        self.tiling = Tiling(scene.extent, window_shape(scene.reader.parts, scene.extent, results))
        bands = len(scene.bands)
        window_values = self.tiling.windows[0].size * max(bands, results)
        window_bytes = window_values * _BYTES_PER_VALUE + 24 * bands**2
        self._in_flight = int(np.clip(MEMORY_BUDGET // window_bytes, 2, 2 * run.threads + 1))
        threads = min(run.threads, self._in_flight)
        self._resources = ExitStack()
        self._resources.enter_context(one_blas_thread())
        self._reader = SceneReader(scene, run.spool, threads, gaps)
        self._resources.callback(self._reader.close)
        self._pixels = KeptPixels(
            self._reader.pixels, self.tiling, run.spool, reread and self._reader.costly
        )
        self._pool = ThreadPoolExecutor(threads, "raster-pca")
        self._resources.callback(self._pool.shutdown, cancel_futures=True)

    def __enter__(self) -> Engine:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def region_windows(self) -> list[Window]:
        return self.tiling.touching(self.scene.region.bounds)

    def derived(
        self,
        compute: Callable[[Block], np.ndarray],
        margin: int = 0,
        source: KeptPixels | None = None,
    ) -> KeptPixels:
        """A `source` for later passes: the values (bands, pixels) that `compute` makes of blocks.

        They are kept in scratch space, or else computed again. NaN is not valid.
        """

        def make(window: Window) -> Pixels:
            block = self._block(window, margin, source, again=True)
            image = block.cropped(compute(block), window)
            return Pixels.of(image.reshape(len(image), -1))

        return KeptPixels(make, self.tiling, self.run.spool)

    def fold(
        self,
        summarise: Callable[[Block], T],
        only: Sequence[Window] | None = None,
        source: KeptPixels | None = None,
    ) -> Iterator[T]:
        """Yield a summary of each block that meets the region.

        `summarise` runs on worker threads. Blocks of the scene outside the region are not read.
        """

        def task(window: Window) -> list[T]:
            in_region = self._reader.in_region(window)
            if not source and in_region is not None and not in_region.any():
                return []
            pixels = (source or self._pixels).get(window)
            return [summarise(Block(window, pixels, lambda: in_region))]

        for summaries in self._map(task, self.region_windows if only is None else only):
            yield from summaries

    def write(
        self,
        compute: Callable[[Block], Sequence[np.ndarray]],
        specs: Sequence[RasterSpec],
        margin: int = 0,
        rider: tuple[Summariser, Callable[[Any], object]] | None = None,
        source: KeptPixels | None = None,
    ) -> list[WrittenRaster]:
        """Write one raster per spec from the arrays (bands, pixels) that `compute` returns.

        With a `margin`, blocks reach that many pixels into their neighbours. A `rider` shares the
        pass: its first function runs on a worker, and its second gets the results in window order.
        This is taken to be the last pass over the scene, so kept input is let go as it is used.
        """
        extent = self.scene.extent
        previews = [Preview(extent, len(spec.bands), spec.float_type) for spec in specs]

        def task(window: Window) -> tuple[list[np.ndarray], Any]:
            block = self._block(window, margin, source, again=source is not None)
            images = [block.cropped(values, window) for values in compute(block)]
            for spec, preview, image in zip(specs, previews, images):
                preview.add(window, image, spec.nodata)
            return images, rider[0](block, window, images) if rider else None

        if is_short_of_room(specs, self.run.files, extent):
            self.run.spool.close()
        with ExitStack() as unfinished:
            writers = {}
            for index, spec in enumerate(specs):
                if spec.path is not None:
                    place = spec.path, self.run.files.staged(spec.path)
                    writers[index] = RasterWriter(spec, *place, self.scene.grid, self.tiling)
                    unfinished.callback(writers[index].abandon)
            results = unfinished.enter_context(closing(self._map(task, self.tiling.windows)))
            for (images, summary), window in zip(results, self.tiling.windows):
                for index, writer in writers.items():
                    writer.write(window, images[index])
                if rider:
                    rider[1](summary)
            for index, writer in writers.items():
                writer.finish(previews[index])
        return [WrittenRaster(spec.path, spec.names, its) for spec, its in zip(specs, previews)]

    def _block(self, window: Window, margin: int, source: KeptPixels | None, again: bool) -> Block:
        read = window.grown(margin).clipped(self.scene.extent)
        pixels = (source or self._pixels).get(read, again)
        return Block(read, pixels, partial(self._reader.in_region, read))

    def _map(self, task: Callable[[Window], T], todo: Sequence[Window]) -> Generator[T, None, None]:
        return in_order(self._pool, task, todo, self._in_flight, self.run)
