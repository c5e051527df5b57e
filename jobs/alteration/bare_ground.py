"""The statistics pass of alteration mapping: bare ground, apart from vegetation and water."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.bands.band import Band, nearest_band
from ...core.errors import PcaError
from ...core.methods.alteration import cover
from ...core.methods.alteration.calibration import Calibration, judge_calibration
from ...core.methods.alteration.cover import Cover
from ...core.methods.alteration.exposed import Exposed, Sample
from ...core.methods.pca import check_enough
from ...core.statistics.moments import Moments
from ...core.statistics.pixels import Pixels
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from .passbands import Passbands
from .recipe import Recipe

_SAMPLED_WINDOWS = 10
_SAMPLED_PER_WINDOW = 5000
_FEWEST_KEPT_PER_WINDOW = 1000
_KEPT_PER_PAIR = 7
_GOLDEN = (5**0.5 - 1) / 2
_FEWEST_BARE_PIXELS = 100
_LITTLE_GROUND = 0.5


@dataclass(frozen=True)
class Masking:
    """Pixels above either limit are left out. A limit of 1 switches its test off."""

    vegetation_ndvi: float = cover.VEGETATION_NDVI
    water_mndwi: float = cover.WATER_MNDWI

    def __post_init__(self) -> None:
        if not (-1 < self.vegetation_ndvi <= 1 and -1 < self.water_mndwi <= 1):
            raise PcaError("VEGETATION_NDVI and WATER_MNDWI must be above -1 and at most 1.")


@dataclass(frozen=True)
class Ground:
    passbands: Passbands
    calibration: Calibration
    cover: Cover
    exposed: Exposed
    moments: Moments  # of the scene's bands on bare ground
    preview: Preview  # of the scene's bands at all counted pixels
    bare_count: int
    vegetation_count: int
    water_count: int
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return self.bare_count + self.vegetation_count + self.water_count

    def bare(self, pixels: Pixels) -> Pixels:
        return replace(pixels, valid=self.cover.split(pixels)[0])


class _Survey(NamedTuple):
    moments: Moments
    preview: Preview
    counts: list[int]  # bare, vegetation, water
    sample: Sample


def survey_ground(engine: Engine, recipe: Recipe, masking: Masking) -> Ground:
    stage = engine.run.stages(sample=0, survey=1)
    passbands, bands = Passbands.of(recipe, engine), engine.scene.bands
    sample = _sample(engine)
    calibration = judge_calibration(sample, np.array([b.wavelength_nm or np.nan for b in bands]))
    tests, notes = _cover(bands, calibration, masking, sample)
    stage("survey")
    found = _survey(engine, tests)
    (bare, *covered), count = found.counts, sum(found.counts)
    vegetation, water = (100 * pixels / count for pixels in covered)
    if tests.vegetation:
        notes.append(
            f"Vegetation (NDVI above {masking.vegetation_ndvi:g}): {vegetation:.1f} % left out."
        )
    if tests.water:
        notes.append(f"Water (MNDWI above {masking.water_mndwi:g}): {water:.1f} % left out.")
    warnings = []
    if bare < min(_FEWEST_BARE_PIXELS, count / 2):
        found = _survey(engine, Cover())
        warnings.append(
            f"Only {bare} pixels are free of vegetation and water, too few for "
            "statistics, so these come from all pixels. The scores show land cover, not rock."
        )
    check_enough(found.moments)
    if recipe.sensor:
        passbands.check_alive(found.moments)
    exposed = Exposed.of(bands, found.sample, calibration, masking.vegetation_ndvi)
    of_land = exposed.share * bare / max(bare + covered[0], 1)
    if of_land < _LITTLE_GROUND and not warnings:
        warnings.append(
            f"Only {100 * of_land:.0f} % of the land is exposed ground. It may be fields, roads "
            "and roofs rather than rock, so treat its anomalies with caution."
        )
    for warning in warnings:
        engine.run.feedback.warn(warning)
    statistics = (exposed, found.moments, found.preview, bare, covered[0], covered[1])
    return Ground(passbands, calibration, tests, *statistics, tuple(notes), tuple(warnings))


def _survey(engine: Engine, tests: Cover) -> _Survey:
    bounds, bands = engine.scene.region.bounds, len(engine.scene.bands)
    preview = Preview(bounds, bands)

    def summarise(block: Block) -> tuple[Moments, list[int], Sample]:
        pixels = block.counted
        preview.add_pixels(block.window, pixels)
        bare, *covered = tests.split(pixels)
        moments = replace(pixels, valid=bare).moments()
        # As thin as the preview, but a small licence in a large scene keeps enough of its pixels.
        step = min(preview.step**2, int(moments.count) // _FEWEST_KEPT_PER_WINDOW + 1)
        while math.gcd(step, block.window.width) > 1:  # or all would come from a few columns
            step += 1
        kept = step * np.flatnonzero(bare[::step])
        paired = kept[kept + 1 < bare.size][::_KEPT_PER_PAIR]
        paired = paired[bare[paired + 1]]
        pairs = np.array([pixels.values(paired), pixels.values(paired + 1)])
        sample = Sample(pixels.values(kept), np.full(kept.size, float(step)), pairs)
        return moments, [int(moments.count), *covered], sample

    moments, counts, samples = Moments.empty(bands), np.zeros(3, "int64"), []
    for part, its_counts, sample in engine.fold(summarise):
        moments = moments.merge(part)
        counts += its_counts
        samples.append(sample)
    joined = Sample(*(np.concatenate(parts, axis=-1) for parts in zip(*samples)))
    return _Survey(moments, preview, counts.tolist(), joined)


def _sample(engine: Engine) -> np.ndarray:
    """Values from a few blocks all over the region, read ahead of the one full pass."""

    def draw(block: Block) -> np.ndarray:
        columns = np.flatnonzero(block.counted.valid)
        drawn = np.random.default_rng(0).choice(columns.size, min(columns.size, per_window), False)
        return block.pixels.values(columns[drawn])

    windows = engine.region_windows
    per_window = _SAMPLED_PER_WINDOW * max(_SAMPLED_WINDOWS // max(len(windows), 1), 1)
    spread = [windows[index] for index in np.argsort(np.arange(len(windows)) * _GOLDEN % 1)]
    parts: list[np.ndarray] = []
    for start in range(0, len(spread), _SAMPLED_WINDOWS):
        drawn = engine.fold(draw, spread[start : start + _SAMPLED_WINDOWS])
        parts += [part for part in drawn if part.size]
        if len(parts) >= _SAMPLED_WINDOWS // 2:
            break
    sample = np.hstack([np.empty((len(engine.scene.bands), 0)), *parts])
    check_enough(Pixels.of(sample).moments())
    return sample


def _cover(
    bands: Sequence[Band], calibration: Calibration, masking: Masking, sample: np.ndarray
) -> tuple[Cover, list[str]]:
    green, red, infrared, shortwave = (
        nearest_band(bands, *role)
        for role in (cover.GREEN, cover.RED, cover.NEAR_INFRARED, cover.SHORTWAVE)
    )
    vegetation, water, notes = None, None, []
    if masking.vegetation_ndvi < 1:
        if red is None or infrared is None:
            notes.append("Vegetation is not left out: no red and near-infrared bands are known.")
        else:
            vegetation = cover.vegetation_index(infrared, red, calibration, masking.vegetation_ndvi)
    if masking.water_mndwi < 1:
        if green is None or shortwave is None:
            notes.append("Water is not left out: no green and 1600 nm bands are known.")
        else:
            bright = float(np.percentile(sample[shortwave], 90))
            water = cover.water_index(green, shortwave, calibration, masking.water_mndwi, bright)
    return Cover(vegetation, water), notes
