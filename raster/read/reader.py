"""Reading a stack on one grid: values in their stored type, and which of them are data."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from ...core.bands.validity import invalid_values
from ...core.fill.patterns import matching, spread_over
from ...core.maps.averaging import float_type
from ...core.statistics.pixels import Pixels
from ..geometry.alignment import Placement
from ..geometry.grid import Grid, Window
from ..geometry.resample import resampled
from .files import OpenFiles
from .source import WITNESSES, RasterFile, StoredBand

# From this many bands on, pixel-interleaved values are faster to use as they lie on disk.
_MANY_BANDS = 16
_MOST_VALUES_AT_ONCE = 16 << 20  # windows allow for the bands of INPUT, but not for those of MASK


@dataclass(frozen=True)
class Part:
    """Bands that share a grid, and are read and resampled together."""

    rows: list[int]  # their places in the stack
    bands: list[StoredBand]
    placement: Placement
    nearest: bool

    @property
    def dtype(self) -> np.dtype:
        dtype = np.result_type(*{band.dtype for band in self.bands})
        return np.dtype("float64") if dtype.itemsize > 4 else dtype


class StackReader:
    """Holds no files, so all threads share it."""

    def __init__(self, bands: Sequence[StoredBand], grid: Grid, nearest: bool = False) -> None:
        rows_of: dict[tuple[Grid, bool], list[int]] = defaultdict(list)
        for row, band in enumerate(bands):
            rows_of[band.file.grid, nearest or band.classes].append(row)
        self.parts = [
            Part(
                rows,
                [bands[row] for row in rows],
                Placement.of(its_grid, grid, bands[rows[0]].file.name),
                its_nearest,
            )
            for (its_grid, its_nearest), rows in rows_of.items()
        ]
        self.gain = np.array([band.gain for band in bands])
        self.offset = np.array([band.offset for band in bands])

    def read(self, files: OpenFiles, window: Window, gaps: bool = False) -> Pixels:
        """Valid where all bands are; with `gaps`, where any is, the others being NaN."""
        if all(part.placement.lines_up for part in self.parts) and not gaps:
            values, valid = self._as_stored(files, window)
        else:
            values = np.empty(
                (len(self.gain), *window.shape), float_type(*(part.dtype for part in self.parts))
            )
            for part in self.parts:
                values[part.rows] = _on_target(files, part, window)
            missing = np.isnan(values)
            valid = ~(missing.all(axis=0) if gaps else missing.any(axis=0))
        return Pixels(values.reshape(len(values), -1), valid.ravel(), self.gain, self.offset)

    def _as_stored(self, files: OpenFiles, window: Window) -> tuple[np.ndarray, np.ndarray]:
        valid, pieces = np.ones(window.shape, bool), []
        for part in self.parts:
            read = part.placement.source_window(window)
            pieces.append(_read(files, part, read))
            for _, invalid in _invalid(files, part, read, pieces[-1]):
                valid &= ~invalid.any(axis=0)
        if len(pieces) == 1:
            return pieces[0], valid
        values = np.empty((len(self.gain), *window.shape), np.result_type(*pieces))
        for part, piece in zip(self.parts, pieces):
            values[part.rows] = piece
        return values, valid


def stored_and_valid(files: OpenFiles, part: Part, window: Window) -> tuple[np.ndarray, np.ndarray]:
    """Both (bands, rows, columns), for a window of the part's own grid."""
    values = _read(files, part, window)
    valid = np.ones(values.shape, bool)
    for rows, invalid in _invalid(files, part, window, values):
        valid[rows] &= ~invalid
    return values, valid


def _on_target(files: OpenFiles, part: Part, window: Window) -> np.ndarray | float:
    values = _placed(files, part, window)
    for placement in part.placement.further:
        beyond = _placed(files, replace(part, placement=placement), window)
        values = np.where(np.isnan(values), beyond, values)
    return values


def _placed(files: OpenFiles, part: Part, window: Window) -> np.ndarray | float:
    read = part.placement.source_window(window)
    if not read.size:
        return np.nan
    values = _read(files, part, read)
    for rows, invalid in list(_invalid(files, part, read, values)):
        values = values.astype(float_type(values.dtype), copy=False)
        values[rows] = np.where(invalid, np.nan, values[rows])
    if part.placement.lines_up:
        return values
    return resampled(values, read, part.placement, window, part.nearest)


def _read(files: OpenFiles, part: Part, window: Window) -> np.ndarray:
    runs = list(_runs(part.bands, lambda band: band.file))
    first, indices = part.bands[0].file, [band.index for band in part.bands]
    if len(runs) == 1 and len(indices) >= _MANY_BANDS and _is_plainly_interleaved(first):
        whole = _as_on_disk(files, first, window, part.dtype)
        if indices != list(range(1, first.band_count + 1)):
            whole = whole.take(np.subtract(indices, 1), axis=2)
        return whole.transpose(2, 0, 1)
    values = np.empty((len(indices), *window.shape), part.dtype)
    for rows, band in runs:
        if _is_plainly_interleaved(band.file):
            _part_bands(files, band.file, indices[rows], window, values[rows])
        else:
            files.read(band.file, indices[rows], window, values[rows])
    return values


def _part_bands(
    files: OpenFiles, file: RasterFile, indices: Sequence[int], window: Window, out: np.ndarray
) -> None:
    """numpy parts interleaved bands up to eight times as fast as GDAL's direct I/O does."""
    rows = max(_MOST_VALUES_AT_ONCE // (window.width * file.band_count), 1)
    for top in range(0, window.height, rows):
        strip = Window(window.left, window.top + top, window.width, rows).clipped(window)
        whole = _as_on_disk(files, file, strip, out.dtype)
        for image, index in zip(out, indices):
            image[top : top + rows] = whole[..., index - 1]


def _is_plainly_interleaved(file: RasterFile) -> bool:
    return file.pixel_interleaved and not file.compressed


def _as_on_disk(files: OpenFiles, file: RasterFile, window: Window, dtype: np.dtype) -> np.ndarray:
    """All of the file's bands, as (rows, columns, bands)."""
    whole = np.empty((*window.shape, file.band_count), dtype)
    files.read(file, range(1, file.band_count + 1), window, whole.transpose(2, 0, 1))
    return whole


def _invalid(
    files: OpenFiles, part: Part, window: Window, values: np.ndarray
) -> Iterator[tuple[slice | list[int], np.ndarray]]:
    """Rows of `values`, and where they are not data: (those rows or 1, rows, columns)."""
    for rows, band in _runs(part.bands, lambda band: band.nodata):
        invalid = invalid_values(values[rows], band.nodata)
        if invalid is not None:
            yield rows, invalid
    for rows, band in _runs(part.bands, lambda band: band.mask and (band.file, band.mask)):
        if band.mask:
            yield rows, files.masked(band.file, band.mask, window)[None]
    for pattern in {pattern for band in part.bands for pattern in band.patterns}:
        marked = [row for row, band in enumerate(part.bands) if pattern in band.patterns]
        own = {row: pattern.values[part.bands[row].place] for row in marked}
        fill = matching(own, values)
        if fill.any():
            used = {part.bands[row].place for row in marked}
            unused = [band for band in pattern.bands if band.place not in used]
            others = spread_over(unused, WITNESSES)
            if others:
                theirs = {row: pattern.values[band.place] for row, band in enumerate(others)}
                fill &= matching(theirs, _read(files, replace(part, bands=others), window))
            yield marked, fill[None]


def _runs(
    bands: Sequence[StoredBand], key: Callable[[StoredBand], Hashable]
) -> Iterator[tuple[slice, StoredBand]]:
    """Each stretch of neighbours that agree in `key`, and its first band."""
    start = 0
    for _, run in groupby(bands, key):
        stop = start + len(list(run))
        yield slice(start, stop), bands[start]
        start = stop
