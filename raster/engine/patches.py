"""The strongest connected patches of anomalous pixels as polygons, gathered block by block."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from osgeo import gdal, ogr

from ...core.maps.sieve import joined_groups
from ...core.methods.alteration.anomalies import BACKGROUND, LEFT_OUT
from ..gdal_calls import vectors_in_memory
from ..geometry.grid import Grid, Window


@dataclass(frozen=True)
class Patch:
    strength: float  # the sum of its pixels' scores, in standard deviations
    pixel_count: int
    peak: float
    peak_at: tuple[float, float]
    peak_class: int
    outline: bytes  # WKB; this and `peak_at` count pixels until `Patches.ranked` maps them
    seams: tuple[tuple[int, int, int], ...] = ()  # pixel sides that it has on its block's edge


class Patches:
    """Holds the best `most` finished patches, and the pieces that may go on in another block."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._whole: list[Patch] = []
        self._open: list[Patch] = []

    def pieces(self, window: Window, classes: np.ndarray, score: np.ndarray) -> list[Patch]:
        """The candidates in one block. Safe on any thread."""
        from scipy import ndimage

        labels, count = ndimage.label((classes != BACKGROUND) & (classes != LEFT_OUT))
        where = np.flatnonzero(labels)
        owner, values = labels.ravel()[where], score.ravel()[where].astype("float64")
        strength, size = np.bincount(owner, values, count + 1), np.bincount(owner, None, count + 1)
        peak_at = np.zeros(count + 1, "int64")
        by_value = np.argsort(values, kind="stable")
        peak_at[owner[by_value]] = where[by_value]
        seams = _seams(labels, window)
        # Another thread may be raising this bar, which saves work but cannot change the result.
        bar = self._whole[-1].strength if len(self._whole) == self._most else 0
        inner = np.setdiff1d(np.flatnonzero(strength[1:] >= bar) + 1, list(seams)).astype("int64")
        wanted = [*seams, *inner[np.argsort(-strength[inner], kind="stable")[: self._most]]]
        kept = np.zeros(count + 1, "int32")
        kept[wanted] = wanted
        outlines = _outlines(kept[labels], window) if wanted else {}
        return [
            Patch(
                float(strength[label]),
                int(size[label]),
                float(score.flat[peak_at[label]]),
                (
                    window.left + peak_at[label] % window.width + 0.5,
                    window.top + peak_at[label] // window.width + 0.5,
                ),
                int(classes.flat[peak_at[label]]),
                outlines[label],
                tuple(seams.get(label, ())),
            )
            for label in wanted
        ]

    def add(self, pieces: Sequence[Patch]) -> None:
        self._open += [piece for piece in pieces if piece.seams]
        self._whole = _best([*self._whole, *(p for p in pieces if not p.seams)], self._most)

    def ranked(self, grid: Grid) -> list[Patch]:
        groups = sorted(self._groups(), key=lambda group: -sum(p.strength for p in group))
        best = _best([*self._whole, *map(_joined, groups[: self._most])], self._most)
        return [_mapped(patch, grid) for patch in best]

    def _groups(self) -> list[list[Patch]]:
        if not self._open:
            return []
        first: dict[tuple[int, int, int], int] = {}
        links = [
            (index, first.setdefault(seam, index))
            for index, piece in enumerate(self._open)
            for seam in piece.seams
        ]
        groups = defaultdict(list)
        for group, piece in zip(joined_groups(np.array(links).T, len(self._open)), self._open):
            groups[group].append(piece)
        return list(groups.values())


def _best(patches: Sequence[Patch], most: int) -> list[Patch]:
    return sorted(patches, key=lambda patch: (-patch.strength, patch.peak_at))[:most]


def _seams(labels: np.ndarray, window: Window) -> dict[int, list[tuple[int, int, int]]]:
    """Per label: (axis, the edge's position, the position along it), alike from either side."""
    seams = defaultdict(list)
    for axis, edge, start, line in (
        (0, window.top, window.left, labels[0]),
        (0, window.bottom, window.left, labels[-1]),
        (1, window.left, window.top, labels[:, 0]),
        (1, window.right, window.top, labels[:, -1]),
    ):
        for along in np.flatnonzero(line).tolist():
            seams[int(line[along])].append((axis, edge, start + along))
    return seams


def _outlines(labels: np.ndarray, window: Window) -> dict[int, bytes]:
    in_pixels = Grid(window.width, window.height, (window.left, 1, 0, window.top, 0, 1))
    raster = in_pixels.in_memory(1, gdal.GDT_Int32)
    band = raster.GetRasterBand(1)
    band.WriteArray(labels)
    vectors = vectors_in_memory()
    layer = vectors.CreateLayer("patches")
    layer.CreateField(ogr.FieldDefn("label", ogr.OFTInteger))
    gdal.Polygonize(band, band, layer, 0)
    return {f.GetField(0): bytes(f.GetGeometryRef().ExportToWkb()) for f in layer}


def _joined(pieces: Sequence[Patch]) -> Patch:
    parts = ogr.Geometry(ogr.wkbMultiPolygon)
    for piece in pieces:
        parts.AddGeometry(ogr.CreateGeometryFromWkb(piece.outline))
    return replace(
        max(pieces, key=lambda piece: piece.peak),
        strength=sum(piece.strength for piece in pieces),
        pixel_count=sum(piece.pixel_count for piece in pieces),
        outline=bytes(parts.UnionCascaded().ExportToWkb()),
        seams=(),
    )


def _mapped(patch: Patch, grid: Grid) -> Patch:
    shape = ogr.ForceToMultiPolygon(ogr.CreateGeometryFromWkb(patch.outline))
    rings = [ring for polygon in shape for ring in polygon]
    corners = [ring.GetPoints() for ring in rings]
    points = iter(grid.to_map(np.vstack([patch.peak_at, *corners])).tolist())
    x, y = next(points)
    for ring, its in zip(rings, corners):
        for index in range(len(its)):
            ring.SetPoint_2D(index, *next(points))
    return replace(patch, peak_at=(x, y), outline=bytes(shape.ExportToWkb()))
