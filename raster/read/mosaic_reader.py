"""Several scenes with the same bands, read as one on a grid that covers them all."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.errors import PcaError
from ...core.statistics.pixels import Pixels
from ..gdal_calls import gdal_errors
from ..geometry.grid import Grid, Window
from .files import OpenFiles
from .reader import StackReader
from .scene import Scene

# Takes the values (bands, rows, columns) so far and the next scene's: where is the next better?
Preference = Callable[[np.ndarray, np.ndarray], np.ndarray]

_MOST_EMPTY = 100  # the grid's area over that of the scenes: 50 scenes along a diagonal give 50


@dataclass(frozen=True, eq=False)
class Tile:
    """One scene in its place."""

    window: Window  # of the mosaic's grid
    reader: StackReader  # on that window

    def read(self, files: OpenFiles, window: Window) -> Pixels:
        """`window` is of the mosaic's grid, and lies within this tile's."""
        left, top = window.left - self.window.left, window.top - self.window.top
        return self.reader.read(files, Window(left, top, *window[2:]))


def lay_out(scenes: Sequence[Scene]) -> tuple[Grid, list[Tile]]:
    """The first scene's pixels, continued as far as any scene reaches."""
    lattice = scenes[0].grid
    windows = [_bounds(scene, lattice) for scene in scenes]
    corners = np.array([[its[:2], (its.right, its.bottom)] for its in windows]).reshape(-1, 2)
    whole = Window.around(corners)
    if whole.size > _MOST_EMPTY * sum(window.size for window in windows):
        raise PcaError(
            f"The scenes lie so far apart that their mosaic would have {whole.width:,} x "
            f"{whole.height:,} pixels, nearly all empty: check each scene's place and CRS."
        )
    return lattice.cropped(whole), [
        Tile(
            Window(its.left - whole.left, its.top - whole.top, *its[2:]),
            StackReader(scene.stack.stored, lattice.cropped(its)),
        )
        for scene, its in zip(scenes, windows)
    ]


def _bounds(scene: Scene, lattice: Grid) -> Window:
    name = scene.stack.files[0].name
    if not (scene.grid.transform and lattice.transform):
        raise PcaError(f"{name} is not on a map grid: georeference or warp it first.")
    with gdal_errors(f"Cannot project {name} onto the first scene: check its CRS"):
        outline = scene.grid.to_pixels_of(lattice, scene.grid.whole.lattice(32))
    if not np.isfinite(outline).all():
        raise PcaError(f"{name} has no place in the first scene's CRS: check its place and CRS.")
    return Window.between(*np.round(outline.min(axis=0)), *np.round(outline.max(axis=0)))


class MosaicReader(StackReader):
    """A pixel comes whole from the first scene that has it, unless a later one is preferred."""

    def __init__(
        self,
        tiles: Sequence[Tile],
        gains: np.ndarray,
        offsets: np.ndarray,
        gives_way: Preference | None = None,
    ) -> None:
        """`gains` and `offsets` are (scenes, bands), and apply to values, not stored numbers."""
        self.parts = tiles[0].reader.parts  # whose blocks the windows follow
        self.gain, self.offset = np.ones(gains.shape[1]), np.zeros(gains.shape[1])
        self._tiles = list(zip(tiles, gains, offsets))
        self._gives_way = gives_way

    def read(self, files: OpenFiles, window: Window, gaps: bool = False) -> Pixels:
        image = np.full((len(self.gain), *window.shape), np.nan, "float32")
        filled = np.zeros(window.shape, bool)
        for tile, gain, offset in self._tiles:
            part = window.clipped(tile.window)
            if not part.size:
                continue
            place = part.within(window)
            so_far, had = image[(..., *place)], filled[place]
            if had.all() and not self._gives_way:
                continue
            pixels = tile.read(files, part)
            values = pixels.stored.reshape(-1, *part.shape).astype("float32")
            values *= (gain * pixels.gain).astype("float32")[:, None, None]
            values += (gain * pixels.offset + offset).astype("float32")[:, None, None]
            taken = ~had
            if self._gives_way and had.any():
                taken |= self._gives_way(so_far, values)
            taken &= pixels.valid.reshape(part.shape)
            np.copyto(so_far, values, where=True if taken.all() else taken)
            had |= taken
        return Pixels.of(image.reshape(len(image), -1), filled.ravel())
