"""Finding empty, constant and noisy bands before they can decide which pixels count."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.errors import PcaError
from ..geometry.grid import Window
from ..products.sensor_bands import check_sensor_is_used
from ..read.imagery import Imagery
from ..read.reader import StackReader
from ..read.scene import Scene, dropped_notes
from ..read.stack import Stack
from .block import Block
from .engine import Engine
from .run import Run


def open_scene(imagery: Imagery, run: Run, choose: Callable[[Stack], Stack] | None = None) -> Scene:
    """The usable bands of `imagery` on one grid. `choose` replaces the selection by `BANDS`."""
    offered = Stack.of(imagery)
    if not choose:
        check_sensor_is_used(offered.usable(imagery.bands).bands, imagery.sensor)
    stack = _with_two_bands(choose(offered) if choose else offered.usable(imagery.bands))
    return screened(stack, imagery, offered, run, lambda its: _with_two_bands(stack.without(its)))


def screened(
    stack: Stack,
    imagery: Imagery,
    offered: Stack,
    run: Run,
    keep: Callable[[dict[int, str]], Stack],
) -> Scene:
    """`keep` is told why bands of `stack` are unusable, by index, and returns those to use."""
    draft = Scene.of(stack, imagery, offered, spool=run.spool)
    run.files.protect(draft.paths)
    if draft.grid.whole.size < 2:
        raise PcaError(f"{stack.files[0].name} has only one pixel: at least two pixels are needed.")
    noisy = {
        index: "water vapour leaves only noise there"
        for index, band in enumerate(stack.stored)
        if band.place in draft.findings.noisy
    }
    return Scene.of(keep(noisy | lifeless_bands(draft, run)), imagery, offered, draft=draft)


def lifeless_bands(scene: Scene, run: Run) -> dict[int, str]:
    """The bands that are empty or constant within the region, by index.

    The first look, or one block from the middle, clears most bands. Only the rest are followed
    through the scene.
    """
    low, high = np.full((2, len(scene.bands)), np.nan)
    if scene.region.is_everywhere:
        for index, band in enumerate(scene.stack.stored):
            if band.place in scene.findings.varying and band.file.grid == scene.grid:
                low[index], high[index] = -np.inf, np.inf
    for whole_scene in (False, True):
        suspects = np.flatnonzero(~(low < high))
        if not suspects.size:
            break
        stack = scene.stack.select(list(suspects))
        theirs = replace(scene, stack=stack, reader=StackReader(stack.stored, scene.grid))
        with Engine(theirs, run, gaps=True) as engine:
            rows = engine.region_windows
            middle = _middle(engine)
            todo = sorted(rows, key=middle) if whole_scene else [min(rows, key=middle)]
            for least, most in engine.fold(_extremes, todo):
                low[suspects] = np.fmin(low[suspects], least)
                high[suspects] = np.fmax(high[suspects], most)
                if (low < high).all():
                    break
    return {
        int(index): "no valid pixels" if np.isnan(low[index]) else "the same value everywhere"
        for index in np.flatnonzero(~(low < high))
    }


def _middle(engine: Engine) -> Callable[[Window], int]:
    """A sort key: how far a window lies from the middle of the region."""
    bounds = engine.scene.region.bounds
    return lambda window: abs(window.left + window.right - bounds.left - bounds.right) + abs(
        window.top + window.bottom - bounds.top - bounds.bottom
    )


def _extremes(block: Block) -> tuple[np.ndarray, np.ndarray]:
    pixels = block.counted
    values = pixels.stored if pixels.valid.all() else pixels.stored[:, pixels.valid]
    return (
        np.fmin.reduce(values, axis=1, initial=np.nan),
        np.fmax.reduce(values, axis=1, initial=np.nan),
    )


def _with_two_bands(stack: Stack) -> Stack:
    if len(stack.stored) < 2:
        why = "; ".join(note[0].lower() + note[1:-1] for note in dropped_notes(stack))
        raise PcaError(
            f"At least two usable bands are needed, but {stack.files[0].name} gives "
            f"{len(stack.stored)}{f' ({why})' if why else ''}: add inputs, or check BANDS, "
            "NODATA, AREA and MASK."
        )
    return stack
