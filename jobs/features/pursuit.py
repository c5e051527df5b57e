"""Projection pursuit on rasters."""

from __future__ import annotations

from ...core.methods.pursuit import PursuitDetails, fit_pursuit
from ...core.model.linear import Model
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.read.imagery import ImageryLike
from ..common.extract import Result, extract
from ..common.outputs import Outputs, OutputsLike
from .sampled import log_count, sphere_and_sample


def pursuit(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    seed: int = 0,
    refine: bool = True,
    run: Run | None = None,
) -> Result[PursuitDetails]:
    """Find the projections whose histograms are least like a Gaussian, one after another.

    Parameters
    ----------
    imagery : a path, a list of paths, or `Imagery`.
    outputs : a path for the features, or `Outputs`. None: they are not written.
        Without `components` or `variance` there, their number is estimated.
    seed : chooses the sample of pixels. The same seed gives the same result.
    refine : also try directions near the best pixels, not only the pixels themselves.
    run : for messages, progress and cancelling.

    Returns
    -------
    A `Result`. Its `model` has `eigenvectors` (features, bands), and its `details` has `index`
    (features,) and `histograms` (features, bins).
    """
    wanted = Outputs.of(outputs)

    def fit(engine: Engine) -> tuple[Model, Preview]:
        found, run = sphere_and_sample(engine, seed), engine.run
        options = {"seed": seed, "refine": refine, "progress": run.progress}
        model = fit_pursuit(
            found.sphere, found.sample, wanted.components, wanted.variance, **options
        )
        log_count(model, run)
        return model, found.preview

    return extract(imagery, wanted, fit, run, passes=3, details=PursuitDetails)
