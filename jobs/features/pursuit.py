"""Projection pursuit on rasters."""

from __future__ import annotations

from ...core.methods.feature_count import feature_count
from ...core.methods.pursuit import PursuitDetails, projection_pursuit
from ...core.model.linear import Model
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.read.imagery import ImageryLike
from ..common.extract import Result, extract
from ..common.outputs import Outputs, OutputsLike
from .sampled import sphere_and_sample, with_count_rule


def pursuit(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    seed: int = 0,
    refine: bool = True,
    run: Run | None = None,
) -> Result[PursuitDetails]:
    """Find as many features as `outputs` asks for; by default an estimated number."""
    wanted = Outputs.of(outputs)

    def fit(engine: Engine) -> tuple[Model, Preview]:
        found = sphere_and_sample(engine, seed)
        count = feature_count(found.sphere, wanted.components, wanted.variance)
        # However few features are wanted, a faint source must be within reach of the search.
        dimensions = max(count.number, feature_count(found.sphere).number)
        model = projection_pursuit(
            found.sphere,
            found.sample,
            dimensions,
            wanted.components,
            wanted.variance,
            seed=seed,
            refine=refine,
            progress=engine.run.progress,
        )
        return with_count_rule(model, count.rule, engine.run), found.preview

    return extract(imagery, wanted, fit, run, passes=3, details=PursuitDetails)
