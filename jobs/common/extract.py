"""What every linear method does around its own fitting: open, fit, save, write the scores."""

from __future__ import annotations

from collections.abc import Callable, Sequence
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
from ...raster.write.origin import Origin, origin_of
from ...raster.write.staging import PathLike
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
    beside: Sequence[WrittenRaster] = ()  # the further rasters that the method wrote

    @property
    def explained_variance(self) -> float:
        """The percentage held by the components that were asked for."""
        return self.model.percent_held(self.component_count)


# Fits a model with as many passes as it needs.
Method = Callable[[Engine], tuple[Model, Preview]]
# A further raster: its path, and what it holds, given the model and the number of components.
Beside = tuple[PathLike, Callable[[Model, int], Transform]]


def extract(
    imagery: ImageryLike,
    outputs: OutputsLike,
    method: Method,
    run: Run | None = None,
    *,
    passes: int = 1,
    details: type[Details] | None = None,
    beside: Sequence[Beside] = (),
) -> Result[Any]:
    """`passes` is about how often `method` reads the scene."""
    outputs = Outputs.of(outputs)
    with run or Run() as run:
        outputs.claim(run, *(path for path, _ in beside))
        scene = open_scene(Imagery.of(imagery), run)
        check_keep(outputs.components, outputs.variance, len(scene.bands))
        log_scene(scene, run)
        writes = outputs.raster is not None or bool(beside)
        with Engine(scene, run, reread=writes or passes > 1) as engine:
            stage = run.stages(fit=passes, write=1.5 * writes)
            stage("fit")
            model, preview = method(engine)
            stage("write")
            model = with_history(model, scene, run)
            log_model(model, run)
            write_model(model, outputs.model, run)
            count = model.count_to_keep(outputs.components, outputs.variance)
            origin = origin_of(model, scene)
            jobs = [_spec(path, its(model, count), outputs, origin) for path, its in beside]
            if outputs.raster is not None:
                jobs.append(_spec(outputs.raster, model.transform(count), outputs, origin))
            written = _write(engine, jobs)
            raster = None if outputs.raster is None else written.pop()
            own = details.of(model) if details else None
            return Result(model, count, preview, raster, own, written)


def write_transform(
    engine: Engine, model: FittedModel, transform: Transform, outputs: Outputs
) -> WrittenRaster | None:
    if outputs.raster is None:
        return None
    origin = origin_of(model, engine.scene)
    return _write(engine, [_spec(outputs.raster, transform, outputs, origin)])[0]


def _spec(
    path: PathLike, transform: Transform, outputs: Outputs, origin: Origin
) -> tuple[RasterSpec, Transform]:
    looks = transform.names, transform.dtype, transform.nodata
    return RasterSpec(path, *looks, origin, outputs.options, transform.palette), transform


def _write(engine: Engine, jobs: Sequence[tuple[RasterSpec, Transform]]) -> list[WrittenRaster]:
    """All in one pass."""
    if not jobs:
        return []
    return engine.write(
        lambda block: [its.compute(block.pixels, block.window.shape) for _, its in jobs],
        [spec for spec, _ in jobs],
        margin=max(its.margin for _, its in jobs),
    )
