"""Orthogonal subspace projection of rasters."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.methods.osp import (
    Candidates,
    OspDetails,
    Picks,
    orthogonal_subspace,
    pick_count,
    squared_residuals,
)
from ...core.model.linear import Model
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
from .sampled import log_count


def osp(
    imagery: ImageryLike, outputs: OutputsLike = None, *, run: Run | None = None
) -> Result[OspDetails]:
    """Pick the most distinct pixels, and project the scene on them.

    Parameters
    ----------
    imagery : a path, a list of paths, or `Imagery`.
    outputs : a path for the features, or `Outputs`. None: they are not written.
        Without `components` or `variance` there, their number is estimated.
    run : for messages, progress and cancelling.

    Returns
    -------
    A `Result`. Its `model` has `eigenvectors` (picks, bands). Its `details` has `columns`, `rows`
    (from 0) and `residuals` (picks,), map `points` (picks, 2) and `spectra` (picks, bands).
    """
    wanted = Outputs.of(outputs)

    def fit(engine: Engine) -> tuple[Model, Preview]:
        run, grid = engine.run, engine.scene.grid
        stage = run.stages(survey=1, search=2)
        stage("survey")
        found = survey(engine)
        count = pick_count(found.moments, engine.scene.bands, wanted.components, wanted.variance)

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
        if wanted.variance is None and model.component_count < count.number:
            count = count._replace(rule="these picks explain every pixel, to rounding")
        model = count.added_to(_located(model, grid))
        log_count(model, run)
        return model, found.preview

    return extract(imagery, wanted, fit, run, passes=3, details=OspDetails)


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
