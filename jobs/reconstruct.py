"""Forward and backward in one run: denoised bands, and what was taken out of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.bands.band import Band, listing
from ..core.bands.selection import Listed, as_text, select_components
from ..core.errors import PcaError
from ..core.methods.pca import check_enough, principal_components
from ..core.methods.reconstruction import (
    DIFFERENCE,
    ERROR,
    RESTORED,
    band_errors,
    components_to_keep,
    default_count,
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
from .common.outputs import COUNTS, Outputs, OutputsLike


@dataclass(frozen=True)
class Reconstruction:
    model: Model
    kept: list[int]  # components, counted from 0
    bands: Sequence[Band]  # of the input, in the model's order
    history: History
    survey: Survey  # of the input, which a saved model may never have seen
    rasters: Mapping[str, WrittenRaster]  # by RESTORED, DIFFERENCE and ERROR

    @property
    def band_errors(self) -> np.ndarray:
        return band_errors(self.model, self.kept, self.survey.moments)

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
    run: Run | None = None,
) -> Reconstruction:
    """Rebuild the bands from some components of `model` or, without one, of their own PCA."""
    outputs, keep = Outputs.of(outputs, ["model", *COUNTS]), as_text(keep)
    if standardize and model is not None:
        raise PcaError("STANDARDIZE and MODEL are both set, but a model has its own scaling.")
    named = {RESTORED: outputs.raster, DIFFERENCE: difference, ERROR: error}
    paths = {name: path for name, path in named.items() if path is not None}
    with run or Run() as run:
        outputs.claim(run, difference, error)
        saved = None if model is None else read_model(model, run)
        if saved:
            components_to_keep(saved, keep, variance)
            scene = scene_for_model(Imagery.of(imagery), saved, run)
        else:
            scene = open_scene(Imagery.of(imagery), run)
            select_components(keep, len(scene.bands), "KEEP")
        log_scene(scene, run)
        with Engine(scene, run, reread=bool(paths)) as engine:
            if saved:
                check_quantity(engine, saved)
            stage = run.stages(survey=1, write=2 * bool(paths))
            stage("survey")
            used, found = _model(engine, saved, standardize)
            stage("write")
            kept = components_to_keep(used, keep, variance)
            history = scene.history(run.command)
            if not keep.strip() and variance is None:
                rule = f"With neither KEEP nor VARIANCE, the rule is {default_count(used)[1]}."
                history = replace(history, notes=(*history.notes, rule))
                run.feedback.info(rule)
            _log_choice(used, kept, run)
            rasters = _write(engine, used, kept, paths, outputs.options) if paths else {}
        result = Reconstruction(used, kept, scene.bands, history, found, rasters)
        run.feedback.info(f"Root mean square error: {result.error:.6g}.")
        return result


def _model(engine: Engine, saved: Model | None, standardize: bool) -> tuple[Model, Survey]:
    if saved:
        found = survey(engine, saved.prepared)
        check_enough(found.moments)
        return saved, found
    found = survey(engine)
    model = principal_components(found.moments, engine.scene.bands, standardize=standardize)
    model = with_history(model, engine.scene, engine.run)
    log_model(model, engine.run)
    return model, found


def _log_choice(model: Model, kept: list[int], run: Run) -> None:
    labels = listing([model.labels[index] for index in kept])
    share = model.percent[kept].sum()
    run.feedback.info(f"Rebuilding the bands from {labels}: {share:.2f} % of the variance.")
    if len(kept) == 1 and kept[0]:
        number = kept[0] + 1
        run.feedback.warn(f"Only {labels} is kept: for the first {number}, write KEEP=1-{number}.")
    if len(kept) == len(model.bands):
        run.feedback.warn("Every component is kept, so the result equals the input.")


def _write(
    engine: Engine,
    model: Model,
    kept: list[int],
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
        lambda block: list(rebuild(model, kept, block.pixels, paths).values()), specs
    )
    return dict(zip(paths, written))
