"""One thread's open files, read window by window."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from osgeo import gdal

from ..engine.spool import Spool
from ..gdal_calls import close, gdal_errors, open_raster, thread_option
from ..geometry.grid import Window
from .source import RasterFile

_MOST_CACHED_BYTES = 48 << 20


class OpenFiles:
    """GDAL handles must not be shared between threads. Those beyond `limit` are not kept open."""

    def __init__(self, limit: int, spool: Spool | None = None) -> None:
        self._limit = limit
        self._spool = spool
        self._cache_limit = gdal.GetCacheUsed() + _MOST_CACHED_BYTES
        self._datasets: dict[str, gdal.Dataset] = {}
        self._cached_blocks: dict[str, tuple[int, ...]] = {}

    def read(
        self, file: RasterFile, indices: Sequence[int], window: Window, out: np.ndarray
    ) -> None:
        """Fill `out` (bands, rows, columns), whatever its type and strides."""
        spool = self._spool
        if not (spool and file.in_one_piece and self._keep_whole(spool, file, indices, out.dtype)):
            self._fill(file, indices, window, out)
            return
        for index, band in zip(indices, out):
            kept = spool.get((file, index, out.dtype))
            if kept:
                band[:] = kept[0][window.within(file.grid.whole)]
            else:
                self._fill(file, [index], window, band[None])

    def masked(self, file: RasterFile, mask: tuple[int, bool], window: Window) -> np.ndarray:
        """True where an alpha band or a band's mask hides the pixel."""
        index, its_mask = mask
        with self._reading(file, window) as dataset:
            band = dataset.GetRasterBand(index)
            band = band.GetMaskBand() if its_mask else band
            shown = band.ReadAsArray(*window)
            band.FlushCache()
        return shown == 0

    def close(self) -> None:
        self._datasets.clear()

    def _fill(
        self, file: RasterFile, indices: Sequence[int], window: Window, out: np.ndarray
    ) -> None:
        with self._reading(file, window) as dataset:
            buffer = out if len(indices) > 1 else out[0]
            if dataset.ReadAsArray(*window, buf_obj=buffer, band_list=list(indices)) is None:
                raise RuntimeError("a block is missing")  # direct I/O fails without saying so

    def _keep_whole(
        self, spool: Spool, file: RasterFile, indices: Sequence[int], dtype: np.dtype
    ) -> bool:
        """Decode them into scratch space, if there is room: GDAL's cache may not hold them all."""
        grid = file.grid.whole
        absent = [index for index in indices if (file, index, dtype) not in spool]
        if not spool.has_room(len(absent) * grid.size * dtype.itemsize):
            return False
        for index in absent:
            values = np.empty((1, *grid.shape), dtype)
            self._fill(file, [index], grid, values)
            spool.keep((file, index, dtype), values[0])
            if index == absent[-1] or not file.pixel_interleaved:
                with self._reading(file, grid) as dataset:
                    dataset.FlushCache()
        return True

    def _flushed(self, dataset: gdal.Dataset, path: str) -> gdal.Dataset:
        """A VRT lets go of the blocks of a multiband source only when it is closed."""
        dataset.FlushCache()
        kept = path in self._datasets and dataset.GetDriver().ShortName == "VRT"
        if kept and gdal.GetCacheUsed() > self._cache_limit:
            close(dataset)
            dataset = self._datasets[path] = open_raster(path)
        return dataset

    @contextmanager
    def _reading(self, file: RasterFile, window: Window) -> Iterator[gdal.Dataset]:
        dataset = self._datasets.get(file.path) or open_raster(file.path)
        if len(self._datasets) < self._limit:
            self._datasets[file.path] = dataset
        columns, rows = file.block
        blocks = (
            window.left // columns,
            window.top // rows,
            (window.right - 1) // columns,
            (window.bottom - 1) // rows,
        )
        with (
            gdal_errors(f"Cannot read {file.path}: it may be cut short or damaged"),
            thread_option("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE"),
        ):
            # GDAL would keep decoded blocks until its cache held 5 % of all memory.
            if self._cached_blocks.get(file.path, blocks) != blocks:
                dataset = self._flushed(dataset, file.path)
            self._cached_blocks[file.path] = blocks
            yield dataset
