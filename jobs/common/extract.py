"""What every linear method does around its own fitting: open, fit, save, write the scores."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Union

from ...core.model.linear import Model, check_keep
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.engine.screening import open_scene
from ...raster.read.imagery import Imagery, ImageryLike
from ...raster.write.formats import claim_rasters
from ...raster.write.origin import origin_of
from ...raster.write.staging import PathLike
from ...raster.write.writer import RasterSpec, WrittenRaster
from .logs import log_model, log_scene
from .models import with_history, write_model


@dataclass(frozen=True)
class Outputs:
    """Where results go. Nothing is written for a path that is None."""

    raster: PathLike | None = None
    model: PathLike | None = None
    components: int = 0
    variance: float | None = None
    creation_options: Sequence[str] = ()

    @classmethod
    def of(cls, outputs: OutputsLike) -> Outputs:
        return outputs if isinstance(outputs, Outputs) else cls(outputs)

    def claim(self, run: Run) -> None:
        claim_rasters(run.files, [self.raster], self.creation_options)
        if self.model is not None:
            run.files.claim(self.model)


OutputsLike = Union[Outputs, str, "os.PathLike[str]", None]


@dataclass(frozen=True)
class Result:
    model: Model
    component_count: int  # how many were asked for
    preview: Preview | None = None  # of the model's x
    raster: WrittenRaster | None = None

    @property
    def explained_variance(self) -> float:
        """The percentage held by the components that were asked for."""
        return min(float(self.model.percent[: self.component_count].sum()), 100.0)


# Fits a model with as many passes as it needs.
Method = Callable[[Engine], tuple[Model, Preview]]


def extract(
    imagery: ImageryLike,
    outputs: OutputsLike,
    method: Method,
    run: Run | None = None,
    *,
    passes: int = 1,
) -> Result:
    """`passes` is about how often `method` reads the scene."""
    outputs = Outputs.of(outputs)
    with run or Run() as run:
        outputs.claim(run)
        scene = open_scene(Imagery.of(imagery), run)
        check_keep(outputs.components, outputs.variance, len(scene.bands))
        log_scene(scene, run)
        writes = outputs.raster is not None
        with Engine(scene, run, reread=writes or passes > 1) as engine:
            stage = run.stages(fit=passes, write=1.5 * writes)
            stage("fit")
            model, preview = method(engine)
            stage("write")
            model = with_history(model, scene, run)
            log_model(model, run)
            write_model(model, outputs.model, run)
            return replace(write_scores(engine, model, outputs), preview=preview)


def write_scores(engine: Engine, model: Model, outputs: Outputs) -> Result:
    count = model.count_to_keep(outputs.components, outputs.variance)
    if outputs.raster is None:
        return Result(model, count)
    projection = model.forward(range(count))
    spec = RasterSpec(
        outputs.raster,
        model.component_names[:count],
        origin=origin_of(model, engine.scene),
        options=outputs.creation_options,
    )
    written = engine.write(lambda block: [model.prepared(block.pixels).project(projection)], [spec])
    return Result(model, count, raster=written[0])
