"""Measuring a shift between the dates of a pair, and reading the later one without it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ...core.maps.averaging import float_type
from ...core.methods.change import shift
from ...core.statistics.pixels import Pixels
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.run import Run
from ...raster.geometry.grid import Window
from ...raster.read.files import OpenFiles
from ...raster.read.reader import StackReader
from ...raster.read.scene import Scene

_CHIP_SIDE, _LEAST_SIDE, _CHIPS_ACROSS = 128, 32, 4


@dataclass(frozen=True)
class Shift:
    """Rows down and columns to the right by which the ground lies further on in the later date."""

    measured: tuple[float, float] | None  # None: the dates share too few edges to tell
    removed: tuple[float, float] = (0.0, 0.0)

    @property
    def sentence(self) -> str:
        if self.measured is None:
            return "No shift between the dates could be measured, as they share too few edges."
        if not any(map(shift.worth_removing, self.measured)):
            return (
                f"The dates lie within {shift.LEAST:g} pixels of each other, so neither was moved."
            )
        rows, columns = self.measured
        return (
            f"The ground lies {abs(columns):.1f} pixels {'left' if columns < 0 else 'right'} and "
            f"{abs(rows):.1f} {'up' if rows < 0 else 'down'} in the later date. This shift was "
            + ("removed." if any(self.removed) else "kept, as ALIGN is off.")
        )


def registered(scene: Scene, remove: bool, run: Run) -> tuple[Scene, Shift]:
    """The scene with its later date moved onto the earlier one, if that is wanted and needed."""
    with Engine(scene, run) as engine:
        spectra = list(engine.fold(_cross_spectrum, _chips(scene.region.bounds)))
    found = Shift(shift.measured_shift([its for its in spectra if its is not None]))
    if found.measured and remove:
        rows, columns = map(shift.worth_removing, found.measured)
        found = replace(found, removed=(rows, columns))
    if any(found.removed):
        scene = replace(scene, reader=_ShiftedReader(scene, found.removed))
    return replace(scene, notes=(*scene.notes, found.sentence)), found


def _chips(bounds: Window) -> list[Window]:
    """Windows of one size, spread evenly."""
    if min(bounds.shape) < _LEAST_SIDE:
        return []
    sides, starts = [], []
    for start, length in ((bounds.left, bounds.width), (bounds.top, bounds.height)):
        side = min(_CHIP_SIDE, length)
        count = min(length // side, _CHIPS_ACROSS)
        sides.append(side)
        starts.append([start + int((i + 0.5) * length / count - side / 2) for i in range(count)])
    return [Window(left, top, *sides) for top in starts[1] for left in starts[0]]


def _cross_spectrum(block: Block) -> np.ndarray | None:
    pixels = block.counted
    if not pixels.valid.any():
        return None
    with np.errstate(all="ignore"):  # pixels that are not valid may hold anything
        values = np.where(pixels.valid, pixels.values(slice(None)), np.nan)
    return shift.cross_spectrum(block.image(values))


class _ShiftedReader(StackReader):
    def __init__(self, scene: Scene, by: tuple[float, float]) -> None:
        stored, half = scene.stack.stored, len(scene.bands) // 2
        super().__init__(stored, scene.grid)
        self._dates = [StackReader(its, scene.grid) for its in (stored[:half], stored[half:])]
        self._grid_window = scene.grid.whole
        self._steps = [math.floor(part + 0.5) for part in by]
        self._fractions = [part - whole for part, whole in zip(by, self._steps)]

    def read(self, files: OpenFiles, window: Window, gaps: bool = False) -> Pixels:
        before = self._dates[0].read(files, window)
        margin = shift.LOBES * any(self._fractions)
        moved = window._replace(top=window.top + self._steps[0], left=window.left + self._steps[1])
        wanted = moved.grown(margin)
        held = wanted.clipped(self._grid_window)
        if not (held.size and before.valid.any()):
            return Pixels.missing(len(self.gain), window.size)
        after = self._dates[1].read(files, held)
        values, valid = after.stored.reshape(-1, *held.shape), after.valid.reshape(held.shape)
        if held != wanted:
            lacking = [
                (its.start, side - its.stop) for its, side in zip(held.within(wanted), wanted.shape)
            ]
            values, valid = np.pad(values, [(0, 0), *lacking]), np.pad(valid, lacking)
        if margin:
            values = values.astype(float_type(values.dtype), copy=False)
            values = shift.interpolated(values, valid, *self._fractions)
        stored = np.vstack([before.stored, values.reshape(len(values), -1)])
        valid = before.valid & valid[moved.within(wanted)].ravel()
        return Pixels(stored, valid, self.gain, self.offset)
