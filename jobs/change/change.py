"""Change between two dates: components, their magnitude, a map, and its kinds."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace

from ...core.errors import PcaError
from ...core.methods.change.components import IR_MAD, check_method
from ...core.methods.change.details import ChangeDetails
from ...core.methods.change.kinds import check_kind_count
from ...raster.engine.engine import Engine
from ...raster.engine.run import Run
from ...raster.geometry.area import Area, AreaLike, AreaOnGrid
from ...raster.read.imagery import Imagery, ImageryLike
from ...raster.read.scene import Scene
from ...raster.write.origin import origin_of
from ...raster.write.writer import RasterSpec
from ..common.ground import Ground
from ..common.known_classes import LabelsLike, check_field
from ..common.logs import log_scene
from ..common.models import write_model
from ..common.outputs import OutputsLike
from .change_mask import NODATA, ChangeMask, smoothed, write_magnitude
from .kinds import kind_weights, map_kinds
from .known_change import KnownChange
from .measure import fit_pair, measure
from .outputs import ChangeOutputs
from .pair import open_pair
from .registration import registered
from .result import ChangeResult
from .threshold import Threshold, automatic, check_threshold, from_samples


def change(
    before: ImageryLike,
    after: ImageryLike,
    outputs: ChangeOutputs | OutputsLike = None,
    *,
    method: str = IR_MAD,
    threshold: float | None = None,
    min_patch: int = 0,
    smooth: bool = True,
    align: bool = True,
    stable: AreaLike | None = None,
    samples: LabelsLike | None = None,
    samples_field: str = "",
    truth: LabelsLike | None = None,
    truth_field: str = "",
    kind_count: int | None = None,
    polygon_count: int = 0,
    run: Run | None = None,
) -> ChangeResult:
    """Map what changed between two dates.

    Parameters
    ----------
    before, after : the dates. The area, mask, nodata and grid of `before` hold for both. Bands
        listed for `after` are paired with those of `before` in the order given.
    outputs : a path or `Outputs` for the change map, or `ChangeOutputs` for more rasters.
    method : "IR-MAD", "stacked PCA" or "selective PCA".
    threshold : the magnitude above which a pixel has changed. None: automatic.
    min_patch : patches of fewer pixels become no change.
    smooth : average weak magnitudes over 3 x 3 pixels.
    align : remove a measured shift from the later date.
    stable : polygons of ground that is known not to have changed.
    samples : features labelled change or no change, which set the threshold.
    truth : a raster or features with such labels, which only score the map.
    samples_field, truth_field : the fields that hold the labels, if that is not plain.
    kind_count : how many kinds of change to tell apart. 0: as many as there are, up to six.
        None: the same if `outputs.kinds` or polygons need them, and otherwise no kinds.
    polygon_count : how many of the largest patches to outline.

    Returns
    -------
    A `ChangeResult`, with `threshold`, `changed_km2`, `tally`, `shift`, `kinds`, `patches`,
    `assessment` and `model` among its attributes.
    """
    outputs = ChangeOutputs.of(outputs)
    check_method(method)
    check_threshold(threshold, samples is not None)
    check_kind_count(kind_count or 0)
    check_field(samples, samples_field, "SAMPLES")
    check_field(truth, truth_field, "TRUTH")
    for name, count in (("MIN_PATCH", min_patch), ("POLYGON_COUNT", polygon_count)):
        if count < 0:
            raise PcaError(f"{name} is {count}: give 0 or a larger whole number.")
    with_kinds = kind_count is not None or outputs.kinds is not None or polygon_count > 0
    with run or Run() as run, ExitStack() as resources:
        outputs.claim(run)
        scene = open_pair(Imagery.of(before), Imagery.of(after), run)
        scene, stable_ground = _with_stable(scene, stable, run)
        sampled, known = (
            None if its is None else resources.enter_context(KnownChange(its, field, scene, run, n))
            for its, field, n in (
                (samples, samples_field, "SAMPLES"),
                (truth, truth_field, "TRUTH"),
            )
        )
        stage = run.stages(fit=6, measure=6, magnitude=2, mask=1, kinds=3 * with_kinds)
        scene, shift = registered(scene, align, run)
        log_scene(scene, run)
        engine = resources.enter_context(Engine(scene, run, reread=True))

        stage("fit")
        fit, preview = fit_pair(engine, method, stable_ground)
        stage("measure")
        unsmoothed, components, normalized = measure(engine, fit, outputs)
        even = smoothed(engine, unsmoothed)
        magnitudes = even if smooth else unsmoothed
        origin, options = origin_of(fit.model, scene), outputs.options

        stage("magnitude")
        spec = RasterSpec(outputs.magnitude, ["Change magnitude"], origin=origin, options=options)
        magnitude, counts = write_magnitude(engine, magnitudes, spec)
        default = automatic(engine, fit, even, counts if smooth else None, stable_ground)
        if sampled:
            decision = from_samples(engine, magnitudes, sampled, default)
        elif threshold is None:
            decision = Threshold(default, default)
        else:
            decision = Threshold(threshold, default, given=True)
        mask = ChangeMask(engine, magnitudes, decision.value, min_patch)

        stage("mask")
        spec = RasterSpec(outputs.change, ["Change"], "uint8", NODATA, origin, options)
        written, tally, area, confusion = mask.write(spec, known)
        details = replace(
            ChangeDetails.of(fit.model),
            threshold=decision.value,
            smoothed=smooth,
            min_patch=min_patch,
            changed_pixels=int(tally.changed),
            shift=shift.removed,
        )
        fit, unit = replace(fit, model=details.added_to(fit.model)), Ground(scene.grid).unit
        result = ChangeResult(
            *(fit, scene.grid, preview, shift, components, normalized, magnitude, counts),
            *(decision, written, tally, area, unit),
            truth_name=known.layer.name if known else "",
            assessment=known.assessment(confusion, area, unit) if known else None,
        )
        if with_kinds:
            weights = kind_weights(engine, fit, mask, preview, written.preview, kind_count or 0)
            stage("kinds")
            spec = replace(spec, path=outputs.kinds, bands=["Kind of change"])
            raster, kinds, patches = map_kinds(engine, fit, mask, weights, spec, polygon_count)
            result = replace(result, kind_map=raster, kinds=kinds, patches=patches)
        write_model(fit.model, outputs.model, run)
        _log(result, run)
        return result


def _with_stable(
    scene: Scene, stable: AreaLike | None, run: Run
) -> tuple[Scene, AreaOnGrid | None]:
    if stable is None:
        return scene, None
    area = Area.of(stable, "STABLE")
    run.files.protect([area.path])
    note = f"Ground inside STABLE ({len(area.polygons)} features) is known to be unchanged."
    return replace(scene, notes=(*scene.notes, note)), AreaOnGrid(area, scene.grid)


def _log(result: ChangeResult, run: Run) -> None:
    tally, model = result.tally, result.model
    area = "" if result.changed_km2 is None else f", {result.changed_km2:,.2f} km2"
    run.feedback.info(
        f"{model.method}: {tally.changed:,} of {tally.valid:,} pixels changed "
        f"({result.area.percent:.2f} %{area}) at a threshold of {result.threshold:g} "
        f"(automatic: {result.automatic_threshold:g})."
    )
    if result.assessment:
        result.assessment.log(run)
    for warning in result.warnings:
        run.feedback.warn(warning)
