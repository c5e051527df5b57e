"""How grids lie against each other, and the one grid that several rasters are read on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...core.bands.band import listing
from ...core.errors import PcaError
from ..gdal_calls import gdal_errors
from .grid import Grid, Window
from .longitudes import reach, turns

# In pixels. Covers rounded headers, and one CRS under two names or datum realisations.
_LINE_UP_TOLERANCE = 0.05
_PARALLEL_TOLERANCE = 1e-4
_NOWHERE = Window(0, 0, 0, 0)


@dataclass(frozen=True)
class Placement:
    """A source grid as seen from the grid that it is read on."""

    source: Grid
    target: Grid
    ratio: float  # source pixels along one side of a target pixel
    # If one grid's pixels are whole blocks of the other's: the target's corner, counted in the
    # finer of the two grids' pixels from the source's corner.
    corner: tuple[int, int] | None
    # Else, if rows stay rows and columns stay columns: where the target's first and last corners
    # lie in the source's pixels.
    span: tuple[tuple[float, float], tuple[float, float]] | None = None
    # The same two grids, moved by whole turns of longitude so that other parts of them meet.
    further: tuple[Placement, ...] = ()

    @classmethod
    def of(cls, source: Grid, target: Grid, name: str) -> Placement:
        if source == target or not (source.transform and target.transform):
            _check_same_pixels(source, target, name)
            return cls(source, target, 1, (0, 0))
        pairs = turns(source, target)
        meeting = [pair for pair in pairs if len(pairs) == 1 or _footprint(*pair, name).size]
        first, *others = (cls._between(*pair, name) for pair in meeting or pairs[:1])
        return first if first.corner is not None else replace(first, further=tuple(others))

    @classmethod
    def _between(cls, source: Grid, target: Grid, name: str) -> Placement:
        points = target.whole.lattice(4)
        with gdal_errors(f"Cannot project {name} onto the other inputs: check its CRS"):
            seen = target.to_pixels_of(source, points)
            ratio = 1 / _pixel_size(source, target)
        if not np.isfinite(ratio):
            raise PcaError(f"{name} does not overlap the other inputs: check its place and CRS.")
        whole_ratio = round(ratio) if ratio > 1 else 1 / round(1 / ratio)
        in_finer = (seen - points * whole_ratio) / min(whole_ratio, 1)
        corner = np.round(in_finer[0])
        size = np.array([source.width, source.height])
        covers = (np.abs(seen - size / 2) <= size / 2 + _LINE_UP_TOLERANCE).all()
        if covers and (np.abs(in_finer - corner) <= _LINE_UP_TOLERANCE).all():
            return cls(source, target, whole_ratio, (int(corner[0]), int(corner[1])))
        if_parallel = seen[0] + (seen[-1] - seen[0]) * points / points[-1]
        if (np.abs(seen - if_parallel) <= _PARALLEL_TOLERANCE).all():
            return cls(source, target, ratio, None, (tuple(seen[0]), tuple(seen[-1])))
        return cls(source, target, ratio, None)

    @property
    def lines_up(self) -> bool:
        return self.corner is not None and self.ratio == 1

    @property
    def factor(self) -> int:
        """For nested grids, how many fine pixels lie along a coarse one."""
        return round(max(self.ratio, 1 / self.ratio))

    def source_window(self, window: Window) -> Window:
        """The source pixels needed to fill a window of the target."""
        if self.corner is None:
            seen = reach(self.target, window, self.source)
            if not len(seen):
                return _NOWHERE
            return Window.around(seen).grown(1).clipped(self.source.whole)
        edges = np.array([[window.left, window.top], [window.right, window.bottom]])
        if self.ratio >= 1:
            return Window.around(edges * self.factor + self.corner)
        return Window.around((edges + self.corner) / self.factor)


def lattice_by_size(grids: Mapping[Grid, str], finest: bool) -> Grid:
    """The coarsest or finest grid; the first among equals."""
    placed = [grid for grid in grids if grid.transform] or list(grids)
    first = placed[0]
    sizes = np.array([1 / Placement.of(grid, first, grids[grid]).ratio for grid in placed])
    best = sizes.min() if finest else sizes.max()
    return placed[int(np.argmax(np.isclose(sizes, best, rtol=0.01)))]


def common_grid(lattice: Grid, lattice_name: str, grids: Mapping[Grid, str]) -> Grid:
    """The pixels of `lattice` whose centres lie within the bounds of every grid."""
    window, met = lattice.whole, [lattice_name]
    for grid, name in grids.items():
        window = window.clipped(footprint(grid, lattice, name))
        if not window.size:
            raise PcaError(
                f"{name} does not overlap {listing(list(dict.fromkeys(met)))}: the inputs must "
                "cover a common area (for a PCA of neighbours, fit each and merge the models)."
            )
        met.append(name)
    return lattice.cropped(window)


def footprint(grid: Grid, target: Grid, name: str) -> Window:
    """The part of `target` within the bounds of `grid`."""
    if grid == target or not (grid.transform and target.transform):
        _check_same_pixels(grid, target, name)
        return target.whole
    parts = [part for pair in turns(grid, target) if (part := _footprint(*pair, name)).size]
    return Window.around(np.vstack([its.lattice(1) for its in parts])) if parts else _NOWHERE


def _footprint(grid: Grid, target: Grid, name: str) -> Window:
    with gdal_errors(f"Cannot project {name} onto the other inputs: check its CRS"):
        seen = target.to_pixels_of(grid, target.whole.lattice())
        if ((seen >= 0) & (seen <= (grid.width, grid.height))).all():
            return target.whole  # asked first, since a world map has no outline in a local CRS
        outline = reach(grid, grid.whole, target)
    if not len(outline):
        return _NOWHERE
    low, high = np.round(outline.min(axis=0)), np.round(outline.max(axis=0))
    return Window.between(*low, *high).clipped(target.whole)


def _pixel_size(grid: Grid, unit: Grid) -> float:
    """The side of a pixel of `grid` in pixels of `unit`, measured where they can both be seen."""
    for seen_from, other, power in ((unit, grid, -0.5), (grid, unit, 0.5)):
        area = seen_from.pixel_area_in(other)
        if 0 < area < np.inf:
            return float(area**power)
    return np.nan


def _check_same_pixels(grid: Grid, target: Grid, name: str) -> None:
    other_points = grid.gcps and target.gcps and grid.gcps != target.gcps
    if grid.whole != target.whole or other_points:
        raise PcaError(
            f"{name} ({grid.width} x {grid.height} pixels) cannot be laid over the other inputs "
            f"({target.width} x {target.height}), as one of them is not on a map grid: "
            "georeference or warp it first."
        )
