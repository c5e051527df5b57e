"""Scores of a saved model on other imagery."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..core.bands.band import listing
from ..core.bands.matching import pair_bands
from ..core.errors import PcaError
from ..core.model.contract import FittedModel, Transform
from ..core.model.linear import Model
from ..core.model.same_quantity import check_same_quantity
from ..core.statistics.moments import Moments
from ..raster.engine.engine import Engine
from ..raster.engine.run import Run
from ..raster.read.imagery import Imagery, ImageryLike
from ..raster.read.scene import Scene
from ..raster.read.stack import Stack
from ..raster.write.writer import WrittenRaster
from .common.extract import write_transform
from .common.logs import log_scene
from .common.models import ModelLike, read_any_model
from .common.outputs import Outputs, OutputsLike

_UNIT_CHECK_WINDOWS = 3


@dataclass(frozen=True)
class Applied:
    model: FittedModel
    transform: Transform
    raster: WrittenRaster | None

    @property
    def component_count(self) -> int:
        """The bands written."""
        return len(self.transform.names)

    @property
    def explained_variance(self) -> float | None:
        """The percentage of the model's variance that they hold; None unless it is linear."""
        model = self.model
        return model.percent_held(self.component_count) if isinstance(model, Model) else None


def apply(
    imagery: ImageryLike, model: ModelLike, outputs: OutputsLike, *, run: Run | None = None
) -> Applied:
    """Write the components of `model` for `imagery`, whose bands may come in any order."""
    outputs = Outputs.of(outputs, refusing=["model"])
    with run or Run() as run:
        outputs.claim(run)
        model = read_any_model(model, run)
        transform = model.transform(outputs.components, outputs.variance)
        scene = scene_for_model(Imagery.of(imagery), model, run)
        log_scene(scene, run)
        with Engine(scene, run, reread=True) as engine:
            check_quantity(engine, model)
            run.stages(write=1)("write")
            return Applied(model, transform, write_transform(engine, model, transform, outputs))


def scene_for_model(imagery: Imagery, model: FittedModel, run: Run) -> Scene:
    """The model's bands, found in `imagery` and put in the model's order."""
    offered = Stack.open(imagery.sources)
    listed = offered.listed(imagery.bands)
    by_user = bool(imagery.bands.strip())
    order, rule = pair_bands(model.bands, listed.bands, model.history.input_band_count, by_user)
    if imagery.nodata in (None, ""):
        imagery = replace(imagery, nodata=model.history.nodata)
    scene = Scene.of(listed.select(order), imagery, offered, spool=run.spool)
    run.files.protect(scene.paths)
    pairs = [f"{ours.name} = {theirs.name}" for ours, theirs in zip(model.bands, scene.bands)]
    doubtful = "position" in rule and len(offered.files) > 1 and not by_user
    tell = run.feedback.warn if doubtful else run.feedback.info
    tell(f"Bands matched by {rule} (model = input): {listing(pairs)}.")
    return scene


def check_quantity(engine: Engine, model: FittedModel) -> None:
    """Compare a few blocks from all over the scene with the model, before anything is written."""
    windows = engine.region_windows
    stride = len(windows) // _UNIT_CHECK_WINDOWS + 1
    seen = Moments.empty(len(model.bands))
    for start in sorted(range(stride), key=lambda start: abs(start - stride // 2)):
        for part in engine.fold(
            lambda block: model.prepared(block.pixels).moments(), windows[start::stride]
        ):
            seen = seen.merge(part)
        if seen.count:
            check_same_quantity(model.moments, seen, engine.scene.stack.stored[0].file.name)
            return
    raise PcaError(
        f"No pixel of {engine.scene.stack.stored[0].file.name} is valid in all of the model's "
        "bands: check for an empty band, and check NODATA, AREA and MASK."
    )
