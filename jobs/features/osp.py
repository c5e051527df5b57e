"""Orthogonal subspace projection of rasters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...core.bands.band import Band
from ...core.methods.feature_count import FeatureCount, feature_count, variance_rule
from ...core.methods.osp import (
    Candidates,
    OspDetails,
    Picks,
    orthogonal_subspace,
    squared_residuals,
)
from ...core.methods.sphering import sphered_by_variance
from ...core.model.linear import Model
from ...core.statistics.moments import Moments
from ...core.statistics.pixels import Pixels
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.engine.survey import survey
from ...raster.geometry.grid import Grid, Window
from ...raster.read.imagery import ImageryLike
from ..common.extract import Result, extract
from ..common.outputs import Outputs, OutputsLike
from .sampled import with_count_rule


def osp(
    imagery: ImageryLike, outputs: OutputsLike = None, *, run: Run | None = None
) -> Result[OspDetails]:
    """Pick as many pixels as `outputs` asks for; by default an estimated number.

    `details` has their `columns` and `rows` (from 0), map `points` and `spectra`.
    """
    wanted = Outputs.of(outputs)

    def fit(engine: Engine) -> tuple[Model, Preview]:
        run, grid = engine.run, engine.scene.grid
        stage = run.stages(survey=1, search=2)
        stage("survey")
        found = survey(engine)
        count = _count(found.moments, engine.scene.bands, wanted)

        def scan(picks: Picks) -> Iterator[tuple[Pixels, np.ndarray, np.ndarray]]:
            def check(block: Block) -> tuple[Pixels, np.ndarray, np.ndarray]:
                pixels = block.counted
                return pixels, _places(block.window, grid), squared_residuals(pixels, picks)

            stage("search")
            run.stages(this_pass=1, later_passes=1)("this_pass")
            return engine.fold(check)

        model = orthogonal_subspace(
            found.moments,
            engine.scene.bands,
            _previewed(found.preview, grid),
            scan,
            count.number,
            wanted.variance,
            tick=run.check_cancelled,
            width=grid.width,
        )
        spanned = wanted.variance is None and model.component_count < count.number
        rule = "these picks explain every pixel, to rounding" if spanned else count.rule
        return with_count_rule(_located(model, grid), rule, run), found.preview

    return extract(imagery, wanted, fit, run, passes=3, details=OspDetails)


def _count(moments: Moments, bands: Sequence[Band], wanted: Outputs) -> FeatureCount:
    if wanted.variance is not None:  # picking ends when it is reached
        return FeatureCount(len(bands), variance_rule(wanted.variance))
    return feature_count(sphered_by_variance(moments, bands), wanted.components, centred=False)


def _places(window: Window, grid: Grid, step: int = 1) -> np.ndarray:
    rows = np.arange(window.top, window.bottom, step, dtype="int64")
    return (rows[:, None] * grid.width + np.arange(window.left, window.right, step)).ravel()


def _previewed(preview: Preview, grid: Grid) -> Candidates:
    every = Candidates(preview.values, _places(preview.extent, grid, preview.step))
    return every.take(np.isfinite(preview.values[0]))


def _located(model: Model, grid: Grid) -> Model:
    details = OspDetails.of(model)
    on_map = grid.to_map(np.column_stack([details.columns, details.rows]) + 0.5)
    points = [point.tolist() if np.isfinite(point).all() else None for point in on_map]
    return replace(details, points=points, crs=grid.map_crs).added_to(model)
