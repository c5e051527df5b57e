"""Forward and backward in one run: denoised bands, and what was taken out of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.bands.band import Band, listing
from ..core.bands.selection import Listed, as_text, select_components
from ..core.errors import PcaError
from ..core.methods.noise.denoising import NO_NOISE_WARNING, denoised_by, given_noise
from ..core.methods.noise.estimate import Noise, regression_noise
from ..core.methods.pca import check_enough, principal_components
from ..core.methods.reconstruction import (
    DIFFERENCE,
    ERROR,
    RESTORED,
    band_errors,
    chosen_gains,
    kept_components,
    rebuild,
    result_dtype,
)
from ..core.model.history import History
from ..core.model.linear import Model
from ..core.model.rank import compression_ratio
from ..raster.engine.engine import Engine
from ..raster.engine.run import Run
from ..raster.engine.screening import open_scene
from ..raster.engine.survey import Survey, survey
from ..raster.read.imagery import Imagery, ImageryLike
from ..raster.write.origin import origin_of
from ..raster.write.staging import PathLike
from ..raster.write.writer import RasterSpec, WrittenRaster
from .apply import check_quantity, scene_for_model
from .common.logs import log_model, log_scene
from .common.models import ModelLike, read_model, with_history
from .common.noise import survey_with_neighbours
from .common.outputs import COUNTS, Outputs, OutputsLike


@dataclass(frozen=True)
class Reconstruction:
    model: Model
    gains: np.ndarray  # (components,): how much of each is kept, from 0 to 1
    noise: Noise | None  # what the gains follow; None if KEEP or VARIANCE chose them
    bands: Sequence[Band]  # of the input, in the model's order
    history: History
    survey: Survey  # of the input, which a saved model may never have seen
    rasters: Mapping[str, WrittenRaster]  # by RESTORED, DIFFERENCE and ERROR

    @property
    def kept(self) -> list[int]:
        """The components in use, counted from 0."""
        return kept_components(self.gains)

    @property
    def band_errors(self) -> np.ndarray:
        return band_errors(self.model, self.gains, self.survey.moments)

    @property
    def error(self) -> float:
        """The root mean square difference over all bands and counted pixels."""
        return float(np.sqrt(np.mean(self.band_errors**2)))

    @property
    def saved_model(self) -> bool:
        return self.model.moments is not self.survey.moments

    @property
    def compression(self) -> float:
        return float(compression_ratio(self.model)[len(self.kept) - 1])

    @property
    def explained_variance(self) -> float:
        return float(self.model.percent[self.kept].sum())


def reconstruct(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    difference: PathLike | None = None,
    error: PathLike | None = None,
    keep: Listed = "",
    variance: float | None = None,
    model: ModelLike | None = None,
    standardize: bool = False,
    allow_unlike: bool = False,
    run: Run | None = None,
) -> Reconstruction:
    """Remove the noise from the bands, or rebuild them from the components that you choose.

    With neither `keep` nor `variance`, the noise is measured, and each component of the input's
    MNF is kept as far as it is signal. With either, they choose from the input's PCA.

    Parameters
    ----------
    imagery : a path, a list of paths, or `Imagery`.
    outputs : a path for the rebuilt bands, or `Outputs`. None: they are not written.
    difference : a path for the input less the rebuilt bands.
    error : a path for the root mean square of that difference over the bands.
    keep : the components to keep, counted from 1, such as "1-3" or [1, 2, 3].
    variance : in place of `keep`, the percentage of the variance to keep.
    model : a model or its path, whose components are used in place of the input's own.
    standardize : use the PCA of the correlation matrix. Not with `model`.
    allow_unlike : go on although the values are unlike those that `model` was fitted to.
    run : for messages, progress and cancelling.

    Returns
    -------
    A `Reconstruction`, with `model`, `gains` (components,), `kept`, `band_errors` (bands,),
    `error`, `explained_variance` and `compression`.
    """
    outputs, keep = Outputs.of(outputs, ["model", *COUNTS]), as_text(keep)
    if standardize and model is not None:
        raise PcaError("STANDARDIZE and MODEL are both set, but a model has its own scaling.")
    named = {RESTORED: outputs.raster, DIFFERENCE: difference, ERROR: error}
    paths = {name: path for name, path in named.items() if path is not None}
    with run or Run() as run:
        outputs.claim(run, difference, error)
        saved = None if model is None else read_model(model, run)
        if saved:
            chosen_gains(saved, keep, variance)
            scene = scene_for_model(Imagery.of(imagery), saved, run)
        else:
            scene = open_scene(Imagery.of(imagery), run)
            select_components(keep, len(scene.bands), "KEEP")
        log_scene(scene, run)
        with Engine(scene, run, reread=bool(paths)) as engine:
            if saved and not allow_unlike:
                check_quantity(engine, saved)
            stage = run.stages(survey=1, write=2 * bool(paths))
            stage("survey")
            chosen = bool(keep.strip()) or variance is not None
            found, noise = _surveyed(engine, saved, measure=not chosen)
            used = saved
            if standardize or (chosen and not saved):
                used = principal_components(found.moments, scene.bands, standardize=standardize)
            if used and chosen:
                gains = chosen_gains(used, keep, variance)
            else:
                used, gains = denoised_by(found.moments, noise, scene.bands, used)
            if not saved:
                used = with_history(used, scene, run)
                log_model(used, run)
            stage("write")
            _log_choice(used, gains, run)
            rasters = _write(engine, used, gains, paths, outputs.options) if paths else {}
        history = scene.history(run.command)
        result = Reconstruction(used, gains, noise, scene.bands, history, found, rasters)
        run.feedback.info(f"Root mean square of the difference: {result.error:.6g}.")
        return result


def _surveyed(engine: Engine, saved: Model | None, measure: bool) -> tuple[Survey, Noise | None]:
    """The statistics of the input and, if it is to `measure` that, its noise."""
    prepare, feedback = saved.prepared if saved else None, engine.run.feedback
    noise = given_noise(saved) if measure else None
    if measure and not noise:
        found, neighbours = survey_with_neighbours(engine, prepare=prepare)
        noise = regression_noise(found.moments, neighbours)
    else:
        found = survey(engine, prepare)
        check_enough(found.moments)
    if noise:
        feedback.info(f"{noise.sentence} Each component is kept as far as it is signal.")
    elif measure:
        feedback.warn(NO_NOISE_WARNING)
    return found, noise


def _log_choice(model: Model, gains: np.ndarray, run: Run) -> None:
    kept = kept_components(gains)
    labels = listing([model.labels[index] for index in kept])
    share = model.percent[kept].sum()
    run.feedback.info(f"Rebuilding the bands from {labels}: {share:.2f} % of the variance.")
    if len(kept) == 1 and kept[0]:
        number = kept[0] + 1
        run.feedback.warn(f"Only {labels} is kept: for the first {number}, write KEEP=1-{number}.")
    if gains.sum() == len(model.bands):
        run.feedback.warn("Every component is kept, so the result equals the input.")


def _write(
    engine: Engine,
    model: Model,
    gains: np.ndarray,
    paths: Mapping[str, PathLike],
    options: Sequence[str],
) -> dict[str, WrittenRaster]:
    bands: dict[str, Sequence[Band | str]] = {
        RESTORED: engine.scene.bands,
        DIFFERENCE: engine.scene.bands,
        ERROR: ["RMS error"],
    }
    origin = origin_of(model, engine.scene)
    specs = [
        RasterSpec(path, bands[name], result_dtype(model, name), origin=origin, options=options)
        for name, path in paths.items()
    ]
    written = engine.write(
        lambda block: list(rebuild(model, gains, block.pixels, paths).values()), specs
    )
    return dict(zip(paths, written))
