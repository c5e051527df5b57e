"""The best connected patches of a mask as polygons, gathered block by block.

Patches are kept as runs of pixels, and only those that win in the end are outlined.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from osgeo import gdal, ogr

from ...core.maps.runs import patch_numbers, pixels_of, runs_of
from ..gdal_calls import vectors_in_memory
from ..geometry.grid import Grid, Window

# From pixel counts (patches,) and sums (values, patches) to a number that is high for the best.
Merit = Callable[[np.ndarray, np.ndarray], np.ndarray]

_MOST_TRACED_PIXELS = 1 << 22  # a patch with a larger box is outlined in strips


@dataclass(frozen=True, eq=False)
class Patch:
    pixel_count: int
    sums: np.ndarray  # of each value over its pixels
    peak: np.ndarray  # the values of the pixel where the first of them is highest
    peak_at: tuple[float, float]  # in map coordinates
    outline: bytes  # WKB


class Pieces(NamedTuple):
    """Some patches, or their parts within one block. The last axis of each array counts them."""

    runs: np.ndarray  # (3, runs), in the whole grid
    owner: np.ndarray  # (runs,): the patch of each run
    counts: np.ndarray
    sums: np.ndarray
    peaks: np.ndarray
    peaks_at: np.ndarray  # (2, patches): column and row

    def only(self, chosen: np.ndarray) -> Pieces:
        numbers = np.full(self.counts.size, -1)
        numbers[chosen] = np.arange(chosen.size)
        owner = numbers[self.owner]
        per_patch = (array[..., chosen] for array in self[2:])
        return Pieces(self.runs[:, owner >= 0], owner[owner >= 0], *per_patch)


Found = tuple[Pieces, Pieces]  # of one block: the best whole patches, and all that reach its edge


class Patches:
    """Keeps the `most` best patches of at least `least_pixels`; by default by their first sum."""

    def __init__(
        self, most: int, merit: Merit = lambda _, sums: sums[0], least_pixels: int = 0
    ) -> None:
        self._most = most
        self._merit = merit
        self._least_pixels = least_pixels
        self._whole: list[Pieces] = []
        self._on_rims: list[Pieces] = []

    def pieces(self, window: Window, mask: np.ndarray, values: np.ndarray) -> Found:
        """`values` is (values, pixels): those of the `mask`'s true pixels. Safe on any thread."""
        return self.pieces_at(window, np.flatnonzero(mask), values)

    def pieces_at(self, window: Window, pixels: np.ndarray, values: np.ndarray) -> Found:
        """The same, for the rising flat indices of those pixels."""
        runs = runs_of(pixels, window.width)
        owner, lengths = patch_numbers(runs), runs[2] - runs[1]
        of_pixel = np.repeat(owner, lengths)
        counts = np.bincount(of_pixel)
        sums = np.array([np.bincount(of_pixel, row) for row in values])
        peak = _highest(values[0], of_pixel)
        corner = np.array([[window.left], [window.top]])
        places = np.array(np.divmod(pixels[peak], window.width)[::-1]) + corner
        edge = (runs[0] == 0) | (runs[0] == window.height - 1)
        on_rim = np.bincount(owner, edge | (runs[1] == 0) | (runs[2] == window.width)) > 0
        found = Pieces(runs + corner[[1, 0, 0]], owner, counts, sums, values[:, peak], places)
        return self._best(found, ~on_rim), found.only(np.flatnonzero(on_rim))

    def add(self, pieces: Found) -> None:
        self._whole = [self._best(_together([*self._whole, pieces[0]]))]
        self._on_rims.append(pieces[1])

    def ranked(self, grid: Grid) -> list[Patch]:
        """Best first, in the grid's map coordinates."""
        if not self._whole:
            return []
        best = self._best(_together([*self._whole, _joined(_together(self._on_rims))]))
        if not best.counts.size:
            return []
        order, ends = np.argsort(best.owner, kind="stable"), np.cumsum(np.bincount(best.owner))
        shapes = [_outline(runs) for runs in np.split(best.runs[:, order], ends[:-1], axis=1)]
        places = grid.to_map(best.peaks_at.T + 0.5).tolist()
        return [
            Patch(int(best.counts[n]), best.sums[:, n], best.peaks[:, n], (x, y), outline)
            for n, ((x, y), outline) in enumerate(zip(places, _mapped(shapes, grid)))
        ]

    def _best(self, pieces: Pieces, eligible: np.ndarray | bool = True) -> Pieces:
        large = np.flatnonzero(eligible & (pieces.counts >= self._least_pixels))
        merits = self._merit(pieces.counts[large], pieces.sums[:, large])
        order = np.lexsort([*pieces.peaks_at[::-1, large], -merits])
        return pieces.only(large[order[: self._most]])


def _highest(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each group from 0, the index of its highest value."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)
    if not sizes.size:
        return order
    tops = np.repeat(np.fmax.reduceat(values[order], np.cumsum(sizes) - sizes), sizes)
    at_top = order[~(values[order] < tops)]
    return at_top[np.flatnonzero(np.diff(groups[at_top], prepend=-1))]


def _together(parts: Sequence[Pieces]) -> Pieces:
    starts = np.cumsum([0, *(part.counts.size for part in parts)])
    renumbered = [part._replace(owner=part.owner + start) for part, start in zip(parts, starts)]
    return Pieces(*(np.concatenate(arrays, axis=-1) for arrays in zip(*renumbered)))


def _joined(parts: Pieces) -> Pieces:
    """Parts that touch across the edges of blocks become one patch."""
    owner, whole = patch_numbers(parts.runs), np.empty(parts.counts.size, "intp")
    whole[parts.owner] = owner
    counts, *sums = (np.bincount(whole, row) for row in (parts.counts, *parts.sums))
    peak = _highest(parts.peaks[0], whole)
    peaks = parts.peaks[:, peak], parts.peaks_at[:, peak]
    return Pieces(parts.runs, owner, counts.astype("intp"), np.array(sums), *peaks)


def _outline(runs: np.ndarray) -> bytes:
    """Parts that meet only at corners are separate polygons, as valid geometry needs."""
    box = Window.between(runs[1].min(), runs[0].min(), runs[2].max(), runs[0].max() + 1)
    vectors, step = vectors_in_memory(), max(_MOST_TRACED_PIXELS // box.width, 1)
    layer = vectors.CreateLayer("patch")
    for top in range(box.top, box.bottom, step):
        mask = np.zeros((min(step, box.bottom - top), box.width), "uint8")
        inside = runs[:, (runs[0] >= top) & (runs[0] < top + step)]
        mask.ravel()[pixels_of(inside - [[top], [box.left], [box.left]], box.width)] = 1
        raster = Grid(box.width, len(mask), (box.left, 1, 0, top, 0, 1)).in_memory(1)
        band = raster.GetRasterBand(1)
        band.WriteRaster(0, 0, box.width, len(mask), mask.tobytes())
        gdal.Polygonize(band, band, layer, -1)
    shape = ogr.Geometry(ogr.wkbMultiPolygon)
    for feature in layer:
        shape.AddGeometry(feature.GetGeometryRef())
    if box.height > step:
        shape = ogr.ForceToMultiPolygon(shape.UnionCascaded())
    return bytes(shape.ExportToWkb(ogr.wkbNDR))


def _mapped(shapes: Sequence[bytes], grid: Grid) -> list[bytes]:
    """The corners are moved within the WKB: through OGR, each would take a call of its own."""
    moved, rings = [bytearray(shape) for shape in shapes], []
    for shape in moved:
        at = 9  # a geometry begins with its byte order, its type and the number of its parts
        while at < len(shape):
            (ring_count,), at = struct.unpack_from("<I", shape, at + 5), at + 9
            for _ in range(ring_count):
                (count,) = struct.unpack_from("<I", shape, at)
                rings.append(np.frombuffer(shape, "<f8", 2 * count, at + 4).reshape(count, 2))
                at += 4 + 16 * count
    points, start = grid.to_map(np.vstack(rings)), 0
    for ring in rings:
        ring[:], start = points[start : start + len(ring)], start + len(ring)
    return list(map(bytes, moved))
