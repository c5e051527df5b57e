"""The best connected patches of a mask as polygons, gathered block by block."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from osgeo import gdal, ogr

from ...core.maps.patches import Rim, labelled, rim, whole_patches
from ..gdal_calls import vectors_in_memory
from ..geometry.grid import Grid, Window

# From pixel counts (patches,) and sums (values, patches) to a number that is high for the best.
Merit = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Patch:
    pixel_count: int
    sums: np.ndarray  # of each value over its pixels
    peak: np.ndarray  # the values of the pixel where the first of them is highest
    peak_at: tuple[float, float]
    outline: bytes  # WKB; this and `peak_at` count pixels until `Patches.ranked` maps them


class Pieces(NamedTuple):
    """What one block holds."""

    whole: list[Patch]
    on_rim: list[Patch]  # one for each label of `rim`
    rim: Rim


class Patches:
    """Keeps the `most` best patches of at least `least_pixels`; by default by their first sum."""

    def __init__(
        self, most: int, merit: Merit = lambda _, sums: sums[0], least_pixels: int = 0
    ) -> None:
        self._most = most
        self._merit = merit
        self._least_pixels = least_pixels
        self._whole: list[Patch] = []
        self._bar = -np.inf  # the merit that it takes to join them
        self._on_rims: list[Patch] = []
        self._rims: list[Rim] = []

    def pieces(self, window: Window, mask: np.ndarray, values: np.ndarray) -> Pieces:
        """`values` is (values, pixels): those of the `mask`'s true pixels. Safe on any thread."""
        labels, sizes = labelled(mask)
        its_rim, where = rim(labels, sizes, window.top, window.left), np.flatnonzero(mask)
        owner = labels.ravel()[where]
        sums = np.array([np.bincount(owner, row, len(sizes)) for row in values])
        peak, by_value = np.zeros(len(sizes), "intp"), np.argsort(values[0], kind="stable")
        peak[owner[by_value]] = by_value
        inner = np.setdiff1d(np.flatnonzero(sizes >= max(self._least_pixels, 1)), its_rim.labels)
        merits = self._merit(sizes[inner], sums[:, inner])
        order = np.argsort(-merits, kind="stable")[: self._most]
        # Another thread may be raising the bar, which saves work but cannot change the result.
        wanted = np.concatenate([inner[order[merits[order] >= self._bar]], its_rim.labels])
        kept = np.zeros(len(sizes), "int32")
        kept[wanted] = wanted
        outlines = _outlines(kept[labels], window) if wanted.size else {}
        rows, columns = np.divmod(where[peak[wanted]], window.width)
        places = zip((window.left + columns + 0.5).tolist(), (window.top + rows + 0.5).tolist())
        found = [
            Patch(int(sizes[n]), sums[:, n].copy(), values[:, peak[n]].copy(), place, outlines[n])
            for n, place in zip(wanted.tolist(), places)
        ]
        cut = len(found) - len(its_rim.labels)
        return Pieces(found[:cut], found[cut:], its_rim)

    def add(self, pieces: Pieces) -> None:
        self._on_rims += pieces.on_rim
        self._rims.append(pieces.rim)
        self._whole += pieces.whole
        if len(self._whole) > 2 * self._most:
            self._whole = self._best(self._whole)
            self._bar = self._merits(self._whole)[-1]

    def ranked(self, grid: Grid) -> list[Patch]:
        """Best first, in the grid's map coordinates."""
        groups = defaultdict(list)
        for number, piece in zip(whole_patches(self._rims).tolist(), self._on_rims):
            groups[number].append(piece)
        parts = {_summed(group): group for group in groups.values()}
        large = [patch for patch in parts if patch.pixel_count >= self._least_pixels]
        best = self._best([*self._whole, *large])
        return [_mapped(patch, parts.get(patch, [patch]), grid) for patch in best]

    def _merits(self, patches: Sequence[Patch]) -> np.ndarray:
        counts = np.array([patch.pixel_count for patch in patches])
        return self._merit(counts, np.array([patch.sums for patch in patches]).T)

    def _best(self, patches: Sequence[Patch]) -> list[Patch]:
        merits = self._merits(patches).tolist() if patches else []
        ranked = sorted(zip(merits, patches), key=lambda its: (-its[0], its[1].peak_at))
        return [patch for _, patch in ranked[: self._most]]


def _outlines(labels: np.ndarray, window: Window) -> dict[int, bytes]:
    """A patch's parts that meet only at corners are separate polygons, as valid geometry needs."""
    in_pixels = Grid(window.width, window.height, (window.left, 1, 0, window.top, 0, 1))
    raster = in_pixels.in_memory(1, gdal.GDT_Int32)
    band = raster.GetRasterBand(1)
    band.WriteArray(labels)
    vectors = vectors_in_memory()
    layer = vectors.CreateLayer("patches")
    layer.CreateField(ogr.FieldDefn("label", ogr.OFTInteger))
    gdal.Polygonize(band, band, layer, 0)
    shapes: dict[int, ogr.Geometry] = defaultdict(lambda: ogr.Geometry(ogr.wkbMultiPolygon))
    for feature in layer:
        shapes[feature.GetField(0)].AddGeometry(feature.GetGeometryRef())
    return {label: bytes(shape.ExportToWkb()) for label, shape in shapes.items()}


def _summed(pieces: Sequence[Patch]) -> Patch:
    """With the outline of only one piece: joining outlines is slow, and few are wanted."""
    return replace(
        max(pieces, key=lambda piece: piece.peak[0]),
        pixel_count=sum(piece.pixel_count for piece in pieces),
        sums=np.sum([piece.sums for piece in pieces], axis=0),
    )


def _mapped(patch: Patch, pieces: Sequence[Patch], grid: Grid) -> Patch:
    shape = ogr.Geometry(ogr.wkbMultiPolygon)
    for piece in pieces:
        for polygon in ogr.CreateGeometryFromWkb(piece.outline):
            shape.AddGeometry(polygon)
    if len(pieces) > 1:
        shape = ogr.ForceToMultiPolygon(shape.UnionCascaded())
    rings = [ring for polygon in shape for ring in polygon]
    corners = [ring.GetPoints() for ring in rings]
    points = iter(grid.to_map(np.vstack([patch.peak_at, *corners])).tolist())
    x, y = next(points)
    for ring, its in zip(rings, corners):
        for index in range(len(its)):
            ring.SetPoint_2D(index, *next(points))
    return replace(patch, peak_at=(x, y), outline=bytes(shape.ExportToWkb()))
