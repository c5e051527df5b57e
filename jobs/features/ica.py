"""Independent component analysis of rasters."""

from __future__ import annotations

from ...core.methods.ica import (
    ITERATIONS,
    IcaDetails,
    check_iterations,
    convergence_warning,
    fit_ica,
)
from ...core.model.linear import Model
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.read.imagery import ImageryLike
from ..common.extract import Result, extract
from ..common.outputs import Outputs, OutputsLike
from .sampled import log_count, sphere_and_sample


def ica(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    seed: int = 0,
    iterations: int = ITERATIONS,
    run: Run | None = None,
) -> Result[IcaDetails]:
    """Unmix the leading principal components into independent ones, by FastICA.

    Parameters
    ----------
    imagery : a path, a list of paths, or `Imagery`.
    outputs : a path for the features, or `Outputs`. None: they are not written.
        Without `components` or `variance` there, their number is estimated.
    seed : chooses the sample of pixels and the start. The same seed gives the same result.
    iterations : the most steps that the search may take.
    run : for messages, progress and cancelling.

    Returns
    -------
    A `Result`. Its `model` has `eigenvectors` (features, bands), and its `details` has
    `converged`, and `negentropy` and `settled` (features,).
    """
    wanted = Outputs.of(outputs)
    check_iterations(iterations)

    def fit(engine: Engine) -> tuple[Model, Preview]:
        found, run = sphere_and_sample(engine, seed), engine.run
        options = {"seed": seed, "iterations": iterations, "progress": run.progress}
        model = fit_ica(found.sphere, found.sample, wanted.components, wanted.variance, **options)
        if warning := convergence_warning(model):
            run.feedback.warn(warning)
        log_count(model, run)
        return model, found.preview

    return extract(imagery, wanted, fit, run, passes=3, details=IcaDetails)
