"""The statistics pass of alteration mapping: bare ground, apart from vegetation and water."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.bands.band import Band, nearest_band
from ...core.errors import PcaError
from ...core.methods.alteration import cover
from ...core.methods.alteration.calibration import Calibration, judge_calibration
from ...core.methods.alteration.cover import Cover
from ...core.methods.pca import check_enough
from ...core.statistics.moments import Moments
from ...core.statistics.pixels import Pixels
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from .presets import Recipe

_SAMPLED_WINDOWS = 10
_SAMPLED_PER_WINDOW = 5000
_GOLDEN = (5**0.5 - 1) / 2
_FEWEST_BARE_PIXELS = 100
_LITTLE_GROUND = 0.1


@dataclass(frozen=True)
class Masking:
    """Pixels above either limit are left out. A limit of 1 switches its test off."""

    vegetation_ndvi: float = cover.VEGETATION_NDVI
    water_mndwi: float = cover.WATER_MNDWI

    def __post_init__(self) -> None:
        if not (-1 < self.vegetation_ndvi <= 1 and -1 < self.water_mndwi <= 1):
            raise PcaError("VEGETATION_NDVI and WATER_MNDWI must be above -1 and at most 1.")


@dataclass(frozen=True, eq=False)
class Passbands:
    """The recipe's passbands, as averages of the bands that the scene reads."""

    keys: list[str]
    bands: list[Band]
    averaging: np.ndarray  # (passbands, scene bands)

    @classmethod
    def of(cls, recipe: Recipe, engine: Engine) -> Passbands:
        numbers = [band.number for band in engine.scene.bands]
        rows = {key: np.isin(numbers, its.members) for key, its in recipe.passbands.items()}
        for target in recipe.targets:
            for key in (key for key in target.subset if not rows[key].any()):
                raise PcaError(
                    f"Mapping {target.name} needs {recipe.passbands[key].band.name}, which is "
                    "empty or constant: check NODATA, AREA and MASK, or use other bands."
                )
        keys = [key for key, row in rows.items() if row.any()]
        averaging = np.array([rows[key] / rows[key].sum() for key in keys])
        return cls(keys, [recipe.passbands[key].band for key in keys], averaging)

    @property
    def wavelengths(self) -> np.ndarray:
        return np.array([band.wavelength_nm or np.nan for band in self.bands])

    def rows(self, keys: Sequence[str]) -> list[int]:
        return [self.keys.index(key) for key in keys]

    def pixels(self, read: Pixels) -> Pixels:
        if np.array_equal(self.averaging, np.eye(len(read.stored))):
            return read
        with np.errstate(all="ignore"):
            return Pixels.of(self.averaging @ read.values(slice(None)), read.valid)


@dataclass(frozen=True)
class Ground:
    passbands: Passbands
    calibration: Calibration
    cover: Cover
    moments: Moments  # of the scene's bands on bare ground
    preview: Preview  # of the passbands at all counted pixels
    bare_count: int
    vegetation_count: int
    water_count: int
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return self.bare_count + self.vegetation_count + self.water_count

    @property
    def passband_moments(self) -> Moments:
        return self.moments.transformed(self.passbands.averaging)

    @property
    def bare_in_preview(self) -> np.ndarray:
        return self.cover.split(Pixels.of(self.preview.values))[0]

    @property
    def clutter(self) -> Moments:
        """Of the passbands over all counted pixels, those left out being taken from the preview."""
        own = self.passband_moments
        seen = Pixels.of(self.preview.values).where(~self.bare_in_preview).moments()
        left_out = self.count - own.count
        if not (left_out and seen.count):
            return own
        return own.merge(Moments(left_out, seen.mean, seen.comoment * left_out / seen.count))


def survey_ground(engine: Engine, recipe: Recipe, masking: Masking) -> Ground:
    stage = engine.run.stages(sample=0, survey=1)
    passbands = Passbands.of(recipe, engine)
    sample = _sample(engine, passbands)
    calibration = judge_calibration(sample, passbands.wavelengths)
    tests, notes = _cover(passbands.bands, calibration, masking, sample)
    stage("survey")
    ground = _survey(engine, passbands, calibration, tests)
    vegetation, water = (
        100 * n / ground.count for n in (ground.vegetation_count, ground.water_count)
    )
    if tests.vegetation:
        notes.append(
            f"Vegetation (NDVI above {masking.vegetation_ndvi:g}): {vegetation:.1f} % left out."
        )
    if tests.water:
        notes.append(f"Water (MNDWI above {masking.water_mndwi:g}): {water:.1f} % left out.")
    warnings = []
    if ground.bare_count < min(_FEWEST_BARE_PIXELS, ground.count / 2):
        ground = replace(ground, moments=_survey(engine, passbands, calibration, Cover()).moments)
        warnings.append(
            f"Only {ground.bare_count} pixels are free of vegetation and water, too few for "
            "statistics, so these come from all pixels. The scores show land cover, not rock."
        )
    elif ground.bare_count < _LITTLE_GROUND * ground.count:
        warnings.append(
            f"Vegetation and water cover {vegetation + water:.1f} % of the scene. What is left may "
            "be fields, roads and roofs, so treat its anomalies with caution."
        )
    for warning in warnings:
        engine.run.feedback.warn(warning)
    check_enough(ground.moments)
    return replace(ground, notes=tuple(notes), warnings=tuple(warnings))


def _survey(engine: Engine, passbands: Passbands, calibration: Calibration, tests: Cover) -> Ground:
    preview = Preview(engine.scene.region.bounds, len(passbands.keys))

    def summarise(block: Block) -> tuple[Moments, list[int]]:
        pixels = passbands.pixels(block.counted)
        preview.add_pixels(block.window, pixels)
        bare, *counts = tests.split(pixels)
        return replace(block.pixels, valid=bare).moments(), counts

    moments, left_out = Moments.empty(len(engine.scene.bands)), np.zeros(2, "int64")
    for part, counts in engine.fold(summarise):
        moments = moments.merge(part)
        left_out += counts
    return Ground(
        passbands, calibration, tests, moments, preview, int(moments.count), *left_out.tolist()
    )


def _sample(engine: Engine, passbands: Passbands) -> np.ndarray:
    """Passband values from a few blocks all over the region, read ahead of the one full pass."""

    def draw(block: Block) -> np.ndarray:
        columns = np.flatnonzero(block.counted.valid)
        drawn = np.random.default_rng(0).choice(columns.size, min(columns.size, per_window), False)
        return passbands.averaging @ block.pixels.values(columns[drawn])

    windows = engine.region_windows
    per_window = _SAMPLED_PER_WINDOW * max(_SAMPLED_WINDOWS // max(len(windows), 1), 1)
    spread = [windows[index] for index in np.argsort(np.arange(len(windows)) * _GOLDEN % 1)]
    parts: list[np.ndarray] = []
    for start in range(0, len(spread), _SAMPLED_WINDOWS):
        drawn = engine.fold(draw, spread[start : start + _SAMPLED_WINDOWS])
        parts += [part for part in drawn if part.size]
        if len(parts) >= _SAMPLED_WINDOWS // 2:
            break
    sample = np.hstack([np.empty((len(passbands.keys), 0)), *parts])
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
