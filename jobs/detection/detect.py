"""Finding given materials in a scene."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ...core.bands.band import listing
from ...core.colours import class_colours
from ...core.errors import PcaError
from ...core.methods.detection.choice import (
    AUTO,
    METHODS,
    admitting,
    matchers_for,
    off_plants,
    unit_gain,
    with_threshold,
)
from ...core.methods.detection.matching import (
    ACE,
    FEATURES,
    MATCHED_FILTER,
    NEIGHBOUR_MARGIN,
    Matcher,
    match,
)
from ...core.model.linear import Model
from ...core.tables.spectra import Spectra
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.engine.screening import open_scene
from ...raster.geometry.area import AreaLike
from ...raster.geometry.grid import Grid
from ...raster.read.imagery import Imagery, ImageryLike
from ...raster.read.source import SourceLike
from ...raster.write.origin import origin_of
from ...raster.write.staging import PathLike
from ...raster.write.writer import RasterSpec, WrittenRaster
from ..common.logs import log_scene
from ..common.outputs import COUNTS, Outputs, OutputsLike
from ..common.spectra import SpectraLike
from .found import Found
from .references import References, from_features, from_mask, from_spectra
from .scene import background, check_method

_SAMPLED_VALUES = 1 << 21  # scores of the sample that the automatic choice looks at


@dataclass(frozen=True, eq=False)
class Detection:
    references: References  # their `names`, and their `values` on the model's bands
    matchers: Sequence[Matcher]  # the `method`, `bands` and `thresholds` for some `rows` of those
    found: Found
    scores: WrittenRaster  # the `preview` of each is there even if nothing was written
    best: WrittenRaster
    model: Model  # the PCA of the scene
    preview: Preview  # of the bands
    grid: Grid

    def matcher_of(self, row: int) -> Matcher | None:
        """None for a reference that could not be scored."""
        return next((matcher for matcher in self.matchers if row in matcher.rows), None)

    def threshold_of(self, row: int) -> float:
        matcher = self.matcher_of(row)
        return float(matcher.thresholds[matcher.rows == row][0]) if matcher else math.nan


def detect(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    spectra: SpectraLike | None = None,
    names: str | Sequence[str] = (),
    regions: AreaLike | None = None,
    regions_field: str = "",
    region_mask: SourceLike | None = None,
    method: str = AUTO,
    threshold: float | None = None,
    best: PathLike | None = None,
    run: Run | None = None,
) -> Detection:
    """Write one score per reference, high where a pixel is like it.

    Parameters
    ----------
    spectra : a table or an ENVI spectral library. Give this, `regions` or `region_mask`.
    names : which of the `spectra` to use: names or parts of names, in a list or with commas.
    regions : polygons or points. The mean spectrum of each label in `regions_field` is a reference.
    region_mask : a raster. The mean spectrum of each value but 0 is a reference.
    method : "auto", "adaptive", "features", "ace", "matched filter" or "angle".
    threshold : the lowest score that is a match. None: the method's own.
    best : where to write the number, from 1, of the best match; 0 where there is none.
    """
    check_method(method, METHODS)
    if not (spectra is None or isinstance(spectra, (Spectra, str, os.PathLike))):
        raise PcaError("SPECTRA must be a file, or Spectra(names, values, wavelengths_nm).")
    listed = names.replace(";", ",").split(",") if isinstance(names, str) else names
    chosen = [name for name in listed if name.strip()]
    _check_sources(spectra, regions, region_mask, chosen, regions_field)
    wanted = Outputs.of(outputs, refusing=("model", *COUNTS))
    with run or Run() as run:
        wanted.claim(run, best)
        scene = open_scene(Imagery.of(imagery), run)
        log_scene(scene, run)
        stage = run.stages(references=0.05 if spectra else 1, survey=2, write=3)
        stage("references")
        if spectra is not None:
            references = from_spectra(spectra, chosen, scene, run)
        elif regions is not None:
            references = from_features(regions, regions_field, scene, run)
        elif region_mask is not None:
            references = from_mask(region_mask, scene, run)
        with Engine(scene, run, reread=True, results=2 * len(references.names)) as engine:
            stage("survey")
            model, preview = background(engine, inverted=method in (ACE, MATCHED_FILTER))
            model, references, matchers = _prepared(method, references, model, preview, run)
            if threshold is not None:
                matchers = [with_threshold(matcher, threshold) for matcher in matchers]
            stage("write")
            found, (scores, numbers) = _write(engine, model, references, matchers, wanted, best)
    return Detection(references, matchers, found, scores, numbers, model, preview, scene.grid)


def _check_sources(
    spectra: object, regions: object, mask: object, names: Sequence[str], field: str
) -> None:
    given = sum(source is not None for source in (spectra, regions, mask))
    if given != 1:
        fault = "There is nothing to look for" if not given else "The references are given twice"
        raise PcaError(f"{fault}: give one of SPECTRA, REGIONS and REGION_MASK.")
    if names and spectra is None:
        raise PcaError("NAMES chooses among SPECTRA, which is not given: leave it empty.")
    if field and regions is None:
        raise PcaError("REGIONS_FIELD is a field of REGIONS, which is not given: leave it empty.")


def _prepared(
    method: str, references: References, model: Model, preview: Preview, run: Run
) -> tuple[Model, References, list[Matcher]]:
    """The model comes back with notes on what was decided."""
    notes, sample = [], None
    if not references.examples:
        valid = np.flatnonzero(np.isfinite(preview.values[0]))
        some = valid[:: valid.size * len(references.names) // _SAMPLED_VALUES + 1]
        sample = np.column_stack([preview.values[:, some], model.moments.mean])  # never empty
        gain = unit_gain(references.values, model.moments)
        references = replace(references, values=gain * references.values)
        if gain != 1 and method in (ACE, MATCHED_FILTER):  # no other score depends on it
            notes.append(f"The spectra are multiplied by {gain:g} to have the image's unit.")
    nm = np.array([band.wavelength_nm or np.nan for band in model.bands])
    matchers = matchers_for(method, references.values, nm, model.moments, sample)
    matchers = [admitting(references.examples, matcher) for matcher in matchers]
    if not references.examples and method in (AUTO, FEATURES):  # the textbook methods stay so
        matchers = [off_plants(matcher, references.values, model.bands) for matcher in matchers]
    unscored = dict(enumerate(references.names))
    for matcher in matchers:
        names = [unscored.pop(row) for row in matcher.rows]
        run.feedback.info(
            f"Method {matcher.method}, on {len(matcher.bands)} bands: {listing(names)}."
        )
    if unscored:
        why = "too few of the image's bands" + " or no absorption" * (method == FEATURES)
        why = why if not references.examples or method == FEATURES else "no valid pixel"
        notes.append(f"Not scored, for having {why}: {listing(list(unscored.values()))}.")
    for note in notes:
        run.feedback.warn(note)
    return model.noted(*notes), references, matchers


def _write(
    engine: Engine,
    model: Model,
    references: References,
    matchers: Sequence[Matcher],
    wanted: Outputs,
    best: PathLike | None,
) -> tuple[Found, list[WrittenRaster]]:
    count, origin = len(references.names), origin_of(model, engine.scene)
    dtype = "uint8" if count < np.iinfo("uint8").max else "uint16"
    nodata, palette = np.iinfo(dtype).max, class_colours(count) if dtype == "uint8" else ()
    specs = [
        RasterSpec(wanted.raster, references.names, origin=origin, options=wanted.options),
        RasterSpec(best, ["Best match"], dtype, nodata, origin, wanted.options, palette),
    ]

    def compute(block: Block) -> list[np.ndarray]:
        scores, numbers = match(matchers, count, block.pixels, block.window.shape)
        return [scores, np.where(block.pixels.valid, numbers, nodata).astype(dtype)[None]]

    total: list[Found] = []

    def keep(part: Found) -> None:
        total[:] = [reduce(Found.merge, [*total, part])]

    margin = NEIGHBOUR_MARGIN * any(matcher.method == FEATURES for matcher in matchers)
    rasters = engine.write(compute, specs, margin, (Found.of, keep))
    return total[0], rasters
