"""A stack with a style: QGIS finds no stretch of its own for counts with a small scale."""

from __future__ import annotations

import os
from functools import wraps
from typing import Any

from ..jobs import stack as job
from ..raster.engine.run import Run
from . import styles

_BRIGHT_LAND = 0.3


def stack_style(stacked: job.Stacked) -> str:
    """True colour, or else the longest of three wavelengths in red, as infrared pictures have."""
    count = len(stacked.bands)
    shown = styles.true_colour(stacked.bands)
    if shown == [0, 1, 2]:
        shown = [2, 1, 0] if count < 20 else [count * share // 10 for share in (5, 3, 1)]
    if stacked.raster:
        return styles.composite(stacked.raster, shown)
    shown = shown if count >= 3 else [0]
    return styles.stretched([styles.Channel(index + 1, 0, _BRIGHT_LAND) for index in shown])


@wraps(job.stack)
def stack(*given: Any, run: Run | None = None, **options: Any) -> job.Stacked:
    with run or Run() as run:
        stacked = job.stack(*given, run=run, **options)
        styles.save_style(run.files, os.fspath(stacked.path), stack_style(stacked))
        return stacked
