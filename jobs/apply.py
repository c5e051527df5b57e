"""Scores of a saved model on other imagery."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..core.bands.band import listing
from ..core.errors import PcaError
from ..core.fill.evidence import MANY, is_code
from ..core.methods.series import fill_gaps, longest_filled_gap
from ..core.model.contract import FittedModel, Transform
from ..core.model.linear import Model
from ..core.model.same_quantity import check_same_quantity
from ..core.statistics.moments import Moments
from ..core.statistics.pixels import Pixels
from ..raster.engine.engine import Engine
from ..raster.engine.run import Run
from ..raster.engine.screening import lifeless_bands
from ..raster.read.imagery import Imagery, ImageryLike
from ..raster.read.pairing import model_bands
from ..raster.read.scene import Scene
from ..raster.read.stack import Stack
from ..raster.read.timeline import times_of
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
    imagery: ImageryLike,
    model: ModelLike,
    outputs: OutputsLike,
    *,
    allow_unlike: bool = False,
    run: Run | None = None,
) -> Applied:
    """Write the components or classes of `model` for other imagery.

    Parameters
    ----------
    imagery : a path, a list of paths or an `Imagery`, with the model's bands in any order.
    model : a fitted model, or the path of a saved one.
    outputs : the raster's path, or `Outputs`.
    allow_unlike : go on although the values are unlike those that `model` was fitted to.
    run : for messages, progress and cancelling.

    Returns
    -------
    `Applied`, with the `model`, the written `raster` and its `component_count`.
    """
    outputs = Outputs.of(outputs, refusing=["model"])
    with run or Run() as run:
        outputs.claim(run)
        model = read_any_model(model, run)
        transform = model.transform(outputs.components, outputs.variance)
        scene = scene_for_model(Imagery.of(imagery), model, run)
        log_scene(scene, run)
        longest = longest_filled_gap(model) if isinstance(model, Model) else None
        mend = _gap_filler(scene, longest) if longest else None
        if mend:
            compute = transform.compute
            transform = replace(transform, compute=lambda its, shape: compute(mend(its), shape))
        with Engine(scene, run, reread=True, gaps=bool(mend)) as engine:
            check_quantity(engine, model, allow_unlike, mend)
            run.stages(write=1)("write")
            return Applied(model, transform, write_transform(engine, model, transform, outputs))


def scene_for_model(imagery: Imagery, model: FittedModel, run: Run) -> Scene:
    """The model's bands, found in `imagery` and put in the model's order."""
    offered = Stack.of(imagery)
    stack, rule = model_bands(model, offered, imagery)
    by_user = bool(imagery.bands.strip())
    if imagery.nodata in (None, ""):
        imagery = replace(imagery, nodata=model.history.nodata)
    scene = Scene.of(stack, imagery, offered, spool=run.spool)
    run.files.protect(scene.paths)
    pairs = [f"{ours.name} = {theirs.name}" for ours, theirs in zip(model.bands, scene.bands)]
    doubtful = "position" in rule and len(offered.files) > 1 and not by_user
    tell = run.feedback.warn if doubtful else run.feedback.info
    tell(f"Bands matched by {rule} (model = input): {listing(pairs)}.")
    return scene


def _gap_filler(scene: Scene, longest: int) -> Callable[[Pixels], Pixels]:
    """A series is filled as the one that its model was fitted to."""
    times = times_of(scene.bands)
    return lambda pixels: fill_gaps(pixels, times, longest)[0]


def check_quantity(
    engine: Engine,
    model: FittedModel,
    allow_unlike: bool = False,
    prepare: Callable[[Pixels], Pixels] | None = None,
) -> None:
    """Compare a few blocks from all over the scene with the model, before anything is written."""
    prepare, windows = prepare or model.prepared, engine.region_windows
    stride = len(windows) // _UNIT_CHECK_WINDOWS + 1
    seen = Moments.empty(len(model.bands))
    for start in sorted(range(stride), key=lambda start: abs(start - stride // 2)):
        for part in engine.fold(
            lambda block: prepare(block.pixels).moments(), windows[start::stride]
        ):
            seen = seen.merge(part)
        if seen.count:
            break
    scene = engine.scene
    name = scene.stack.stored[0].file.name
    # An empty band may also be stored as 0 or -9999 throughout.
    flat = np.flatnonzero(~(np.diag(seen.comoment) > 0) & (model.moments.deviation > 0))
    blank = [index for index in flat if not seen.mean[index] or is_code(seen.mean[index])]
    if not seen.count or (blank and seen.count >= MANY and not allow_unlike):
        lifeless = lifeless_bands(scene, engine.run)
        empty = [scene.bands[index].name for index in blank if index in lifeless]
        if 0 < len(empty) < len(scene.bands):
            raise PcaError(
                f"The model needs {listing(empty)}, but {name} has no data there: fit the model "
                f"again with BANDS that leave {'them' if empty[1:] else 'it'} out."
            )
    if not seen.count:
        raise PcaError(
            f"No pixel of {name} is valid in all of the model's bands: check NODATA, AREA and MASK."
        )
    if not allow_unlike:
        check_same_quantity(model.moments, seen, name)
