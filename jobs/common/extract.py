"""What every linear method does around its own fitting: open, fit, save, write the scores."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ...core.model.contract import FittedModel, Transform
from ...core.model.details import Details
from ...core.model.linear import Model, check_keep
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.engine.screening import open_scene
from ...raster.read.imagery import Imagery, ImageryLike
from ...raster.write.origin import origin_of
from ...raster.write.writer import RasterSpec, WrittenRaster
from .logs import log_model, log_scene
from .models import with_history, write_model
from .outputs import Outputs, OutputsLike

D = TypeVar("D")


@dataclass(frozen=True)
class Result(Generic[D]):
    model: Model
    component_count: int  # how many were asked for
    preview: Preview | None = None  # of the model's x
    raster: WrittenRaster | None = None
    details: D = None  # type: ignore[assignment]  # what only this method has

    @property
    def explained_variance(self) -> float:
        """The percentage held by the components that were asked for."""
        return self.model.percent_held(self.component_count)


# Fits a model with as many passes as it needs.
Method = Callable[[Engine], tuple[Model, Preview]]


def extract(
    imagery: ImageryLike,
    outputs: OutputsLike,
    method: Method,
    run: Run | None = None,
    *,
    passes: int = 1,
    details: type[Details] | None = None,
) -> Result[Any]:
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
            count = model.count_to_keep(outputs.components, outputs.variance)
            raster = write_transform(engine, model, model.transform(count), outputs)
            return Result(model, count, preview, raster, details.of(model) if details else None)


def write_transform(
    engine: Engine, model: FittedModel, transform: Transform, outputs: Outputs
) -> WrittenRaster | None:
    if outputs.raster is None:
        return None
    spec = RasterSpec(
        outputs.raster,
        transform.names,
        transform.dtype,
        transform.nodata,
        origin_of(model, engine.scene),
        outputs.options,
        transform.palette,
    )
    return engine.write(
        lambda block: [transform.compute(block.pixels, block.window.shape)],
        [spec],
        margin=transform.margin,
    )[0]
