"""Minimum noise fraction of rasters."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.methods.mnf import minimum_noise_fraction, neighbour_differences, noise_free_warning
from ...core.model.linear import Model
from ...core.statistics.moments import Moments
from ...core.statistics.pixels import Pixels
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.engine.survey import survey
from ...raster.geometry.area import Area, AreaLike
from ...raster.geometry.grid import Window
from ...raster.read.imagery import Imagery, ImageryLike
from ...raster.read.region import Region
from ...raster.read.scene import Scene
from ..common.extract import Result, extract
from ..common.outputs import OutputsLike


def mnf(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    noise_area: AreaLike | None = None,
    run: Run | None = None,
) -> Result:
    """Noise comes from the counted pixels, or from all valid pixels in `noise_area`."""

    def fit(engine: Engine) -> tuple[Model, Preview]:
        scene, run = engine.scene, engine.run
        noise = _Differences(len(scene.bands))
        if noise_area is None:
            found = survey(engine, rider=(_summarise, noise.add))
        else:
            stage = run.stages(noise=1, survey=3)
            stage("noise")
            with Engine(_within(scene, noise_area, run), run) as uniform:
                for summary in uniform.fold(_summarise):
                    noise.add(summary)
            stage("survey")
            found = survey(engine)
        model = minimum_noise_fraction(found.moments, noise.moments, scene.bands)
        where = "" if noise_area is None else " inside NOISE_AREA"
        note = f"Noise from {noise.moments.count:,} pairs of valid pixels side by side{where}."
        run.feedback.info(note)
        if model.details["noise_free_components"]:
            run.feedback.warn(noise_free_warning(model))
        return model.noted(note), found.preview

    return extract(imagery, outputs, fit, run, passes=2)


class _Summary(NamedTuple):
    window: Window
    inside: Moments  # of the differences within the block
    first_column: np.ndarray  # (bands, rows), NaN where not counted
    last_column: np.ndarray


def _summarise(block: Block) -> _Summary:
    pixels, width = block.counted, block.window.width
    edges = slice(0, None, width), slice(width - 1, None, width)
    with np.errstate(all="ignore"):
        first, last = (np.where(pixels.valid[edge], pixels.values(edge), np.nan) for edge in edges)
    return _Summary(block.window, neighbour_differences(pixels, width), first, last)


class _Differences:
    """Takes blocks in window order, and adds the pairs that straddle the edge between two."""

    def __init__(self, bands: int) -> None:
        self.moments = Moments.empty(bands)
        self._previous: _Summary | None = None

    def add(self, block: _Summary) -> None:
        left, self._previous = self._previous, block
        self.moments = self.moments.merge(block.inside)
        if left and (left.window.right, left.window.top) == (block.window.left, block.window.top):
            across = Pixels.of(block.first_column - left.last_column)
            self.moments = self.moments.merge(across.moments())


def _within(scene: Scene, area: AreaLike, run: Run) -> Scene:
    """A uniform surface, such as a lake, is often just what AREA and MASK leave out."""
    region = Region(Imagery((), area=Area.of(area, "NOISE_AREA")), scene.stack, scene.grid)
    run.files.protect(region.paths)
    return replace(scene, region=region, clip=False)
