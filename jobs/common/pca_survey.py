"""The statistics of a PCA, which may leave outliers out and weight pixels by their area."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...core.errors import PcaError
from ...core.methods.options.details import PcaDetails
from ...core.methods.options.outliers import OutlierRule, outlier_rule
from ...core.methods.options.weights import Weighted
from ...core.statistics.moments import Moments
from ...core.statistics.pixels import Pixels
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.geometry.pixel_area import PixelAreas


@dataclass(frozen=True)
class PcaSurvey:
    moments: Moments
    preview: Preview  # of the pixels behind the moments
    details: PcaDetails
    notes: list[str]
    outliers: np.ndarray | None  # on the preview's grid: true where pixels were left out


def pca_survey(
    engine: Engine, *, standardize: bool, normalize: bool, robust: bool, area_weighted: bool
) -> PcaSurvey:
    """One pass, and with `robust` a lighter one before it."""
    scene = engine.scene
    areas = _pixel_areas(engine) if area_weighted else None
    stage = engine.run.stages(look=robust, survey=2)
    stage("look")
    rule, outliers = _look_for_outliers(engine, standardize) if robust else (None, None)
    stage("survey")
    preview = Preview(scene.region.bounds, len(scene.bands))

    def summarise(block: Block) -> tuple[Weighted, int]:
        counted = block.counted
        pixels = rule.without_outliers(counted) if rule else counted
        left_out = np.count_nonzero(counted.valid) - np.count_nonzero(pixels.valid)
        pixels = pixels.normalized() if normalize else pixels
        preview.add_pixels(block.window, pixels)
        if areas and not areas.uniform:
            return Weighted.of(pixels, areas.within(block.window).ravel()), int(left_out)
        return Weighted.evenly(pixels.moments()), int(left_out)

    total, left_out = Weighted.evenly(Moments.empty(len(scene.bands))), 0
    for part, count in engine.fold(summarise):
        total, left_out = total.merge(part), left_out + count
    unit = (areas.uniform or 1) if areas else 0
    details = PcaDetails(
        left_out if robust else None, total.sums.count * unit, total.squares * unit**2
    )
    notes = [_outlier_note(left_out, total.pixel_count)] if robust else []
    if areas:
        same = "All pixels have the same area, so AREA_WEIGHTED changes nothing."
        notes.append(same if areas.uniform else "Pixels count by their area (AREA_WEIGHTED).")
    moments = total.moments if areas and not areas.uniform else total.sums
    return PcaSurvey(moments, preview, details, notes, outliers)


def _pixel_areas(engine: Engine) -> PixelAreas:
    areas = PixelAreas.of(engine.scene.grid)
    if areas is None:
        raise PcaError(
            "AREA_WEIGHTED needs to know where the pixels lie, but the input has no coordinate "
            "system: assign one (EPSG:4326 for degrees), or turn AREA_WEIGHTED off."
        )
    return areas


def _look_for_outliers(
    engine: Engine, standardize: bool
) -> tuple[OutlierRule | None, np.ndarray | None]:
    seen = Preview(engine.scene.region.bounds, len(engine.scene.bands))
    for _ in engine.fold(lambda block: seen.add_pixels(block.window, block.counted)):
        pass
    rule = outlier_rule(seen.values, standardize)
    if rule is None:
        return None, None
    pixels = Pixels.of(seen.values)
    outliers = pixels.valid & ~rule.without_outliers(pixels).valid
    return rule, outliers.reshape(seen.image.shape[1:])


def _outlier_note(left_out: int, kept: float) -> str:
    if not left_out:
        return "ROBUST found no gross outliers, so no pixel was left out."
    share = 100 * left_out / (left_out + kept)
    return (
        f"ROBUST left {left_out:,} pixel{'s' * (left_out > 1)} ({share:.3g} %) out of the "
        "statistics as gross outliers."
    )
