"""Change between two dates: components, their magnitude, and a mask."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import PcaError
from ...core.methods.change.components import IR_MAD, ChangeFit, check_method, fit_change
from ...core.methods.change.magnitude import automatic_threshold
from ...core.methods.change.no_change import MOST_ITERATIONS
from ...core.model.linear import Model
from ...core.statistics.pixels import Pixels
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.kept_pixels import KeptPixels
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.engine.sampling import sample
from ...raster.engine.survey import survey
from ...raster.geometry.pixel_area import pixel_area
from ...raster.read.imagery import Imagery, ImageryLike
from ...raster.write.formats import claim_rasters, format_options
from ...raster.write.origin import origin_of
from ...raster.write.staging import PathLike
from ...raster.write.writer import RasterSpec, WrittenRaster
from ..common.logs import log_scene
from ..common.models import with_history, write_model
from ..common.outputs import COUNTS, Outputs, OutputsLike
from . import change_mask
from .change_mask import Tally
from .pair import open_pair

_SAMPLE_PIXELS = 50_000
_SAMPLE_VALUES = 4 << 20
_SUSPICIOUS_PERCENT = 25
_LEAST_AGREEMENT = 0.5


@dataclass(frozen=True)
class ChangeOutputs:
    """Where results go. Nothing is kept for a path that is None."""

    components: PathLike | None = None
    magnitude: PathLike | None = None
    change: PathLike | None = None
    model: PathLike | None = None
    creation_options: Sequence[str] = ()
    compress: bool = False

    @classmethod
    def of(cls, outputs: ChangeOutputs | OutputsLike) -> ChangeOutputs:
        """A path, like the `raster` of `Outputs`, is for the change map."""
        if isinstance(outputs, ChangeOutputs):
            return outputs
        given = Outputs.of(outputs, COUNTS)
        return cls(None, None, given.raster, given.model, given.creation_options, given.compress)

    @property
    def options(self) -> list[str]:
        return format_options(self.creation_options, self.compress)

    def claim(self, run: Run) -> None:
        rasters = self.components, self.magnitude, self.change
        claim_rasters(run.files, rasters, self.options)
        if self.model is not None:
            run.files.claim(self.model)


@dataclass(frozen=True)
class ChangeResult:
    fit: ChangeFit
    preview: Preview  # of both dates' bands
    components: WrittenRaster | None
    magnitude: WrittenRaster  # of these two, only the previews last unless they were asked for
    change: WrittenRaster
    histogram: np.ndarray  # of the magnitude, in the bins of core.magnitude
    threshold: float
    automatic_threshold: float
    tally: Tally
    pixel_area: float | None  # square metres

    @property
    def model(self) -> Model:
        return self.fit.model

    @property
    def changed_km2(self) -> float | None:
        return self.pixel_area and self.tally.changed * self.pixel_area / 1e6

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if self.fit.agreement < _LEAST_AGREEMENT:
            warnings.append(
                "The dates hardly agree even where they are taken to be unchanged (no band "
                f"correlates above {self.fit.agreement:.2f}), so the result may mean little: check "
                "for cloud, season and registration."
            )
        if self.tally.percent > _SUSPICIOUS_PERCENT:
            warnings.append(
                "So much is flagged that the dates may differ in season, cloud or registration. "
                "The method needs more than half of the pixels to be unchanged: mask clouds, or "
                "give stable ground as AREA."
            )
        if not all(found.converged for found in self.fit.no_change):
            warnings.append(
                f"The search for unchanged ground had not settled after {MOST_ITERATIONS} rounds."
            )
        return warnings


def change(
    before: ImageryLike,
    after: ImageryLike,
    outputs: ChangeOutputs | OutputsLike = None,
    *,
    method: str = IR_MAD,
    threshold: float | None = None,
    min_patch: int = 0,
    smooth: bool = True,
    run: Run | None = None,
) -> ChangeResult:
    """Compare two dates. The area, mask, nodata and grid of `before` hold for both.

    Bands listed for `after` are paired with those of `before` in the order given.
    """
    outputs = ChangeOutputs.of(outputs)
    check_method(method)
    if threshold is not None and not 0 <= threshold < math.inf:
        raise PcaError(f"THRESHOLD is {threshold:g}: give a magnitude such as 2, or nothing.")
    with run or Run() as run:
        outputs.claim(run)
        scene = open_pair(Imagery.of(before), Imagery.of(after), run)
        log_scene(scene, run)
        options = outputs.options
        with Engine(scene, run, reread=True) as engine:
            stage = run.stages(fit=6, measure=6, magnitude=2, mask=1)
            stage("fit")
            fit, preview = _fit(engine, method)
            fit = replace(fit, model=with_history(fit.model, scene, run))
            origin = origin_of(fit.model, scene)
            stage("measure")
            magnitudes, components = _measure(engine, fit, outputs)
            if smooth:
                magnitudes = change_mask.smoothed(engine, magnitudes)
            spec = RasterSpec(
                outputs.magnitude, ["Change magnitude"], origin=origin, options=options
            )
            stage("magnitude")
            magnitude, counts = change_mask.write_magnitude(engine, magnitudes, spec)
            automatic = automatic_threshold(counts, fit.freedom, smooth)
            threshold = automatic if threshold is None else threshold
            spec = RasterSpec(
                outputs.change, ["Change"], "uint8", change_mask.NODATA, origin, options
            )
            stage("mask")
            mask, tally = change_mask.write_mask(engine, magnitudes, spec, threshold, min_patch)
        details = {
            **fit.model.details,
            "change_components": [index + 1 for index in fit.ranked],
            "iterations": fit.no_change[0].iterations,
            "threshold": threshold,
            "smoothed": smooth,
            "min_patch": min_patch,
            "changed_pixels": tally.changed,
        }
        fit = replace(fit, model=replace(fit.model, details=details))
        write_model(fit.model, outputs.model, run)
        area = pixel_area(scene.grid)
        result = ChangeResult(
            fit, preview, components, magnitude, mask, counts, threshold, automatic, tally, area
        )
        _log(result, run)
        return result


def _fit(engine: Engine, method: str) -> tuple[ChangeFit, Preview]:
    found, bands = survey(engine), engine.scene.bands
    size = min(_SAMPLE_PIXELS, _SAMPLE_VALUES // len(bands))
    values = found.preview.values
    columns = np.flatnonzero(np.isfinite(values[0]))
    if 2 * len(columns) < min(size, 2 * found.moments.count):  # scattered areas escape a preview
        values = sample(engine, found.moments.count, size, 0)
    else:
        values = values.take(np.sort(np.random.default_rng(0).permutation(columns)[:size]), axis=1)
    fit = fit_change(method, found.moments, values, bands, engine.run.check_cancelled)
    return fit, found.preview


def _measure(
    engine: Engine, fit: ChangeFit, outputs: ChangeOutputs
) -> tuple[KeptPixels, WrittenRaster | None]:
    """One pass writes the components and keeps the magnitudes."""
    magnitudes = engine.derived(lambda block: fit.measure(block.pixels, components=False)[1][None])
    specs = []
    if outputs.components is not None:
        names, options = fit.model.component_names, outputs.options
        origin = origin_of(fit.model, engine.scene)
        specs.append(RasterSpec(outputs.components, names, origin=origin, options=options))

    def compute(block: Block) -> list[np.ndarray]:
        scores, length = fit.measure(block.pixels, components=bool(specs))
        magnitudes.keep(block.window, Pixels.of(length[None], block.pixels.valid))
        return [scores] if specs else []

    return magnitudes, next(iter(engine.write(compute, specs)), None)


def _log(result: ChangeResult, run: Run) -> None:
    tally, model = result.tally, result.model
    area = "" if result.changed_km2 is None else f", {result.changed_km2:,.2f} km2"
    run.feedback.info(
        f"{model.method}: {tally.changed:,} of {tally.valid:,} pixels changed "
        f"({tally.percent:.2f} %{area}) at a threshold of {result.threshold:g} "
        f"(automatic: {result.automatic_threshold:g})."
    )
    for warning in result.warnings:
        run.feedback.warn(warning)
