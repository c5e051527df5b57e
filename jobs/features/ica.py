"""Independent component analysis of rasters."""

from __future__ import annotations

from ...core.errors import PcaError
from ...core.methods.feature_count import feature_count
from ...core.methods.ica import ITERATIONS, IcaDetails, convergence_warning, independent_components
from ...core.model.linear import Model
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.read.imagery import ImageryLike
from ..common.extract import Result, extract
from ..common.outputs import Outputs, OutputsLike
from .sampled import sphere_and_sample, with_count_rule


def ica(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    seed: int = 0,
    iterations: int = ITERATIONS,
    run: Run | None = None,
) -> Result[IcaDetails]:
    """Unmix as many leading principal components as `outputs` asks for; by default an estimate."""
    wanted = Outputs.of(outputs)
    if iterations < 1:
        raise PcaError(f"ITERATIONS is {iterations}: give 1 or more.")

    def fit(engine: Engine) -> tuple[Model, Preview]:
        found = sphere_and_sample(engine, seed)
        count = feature_count(found.sphere, wanted.components, wanted.variance)
        model = independent_components(
            found.sphere,
            found.sample,
            count.number,
            seed=seed,
            iterations=iterations,
            progress=engine.run.progress,
        )
        if not IcaDetails.of(model).converged:
            engine.run.feedback.warn(convergence_warning(model))
        return with_count_rule(model, count.rule, engine.run), found.preview

    return extract(imagery, wanted, fit, run, passes=3, details=IcaDetails)
