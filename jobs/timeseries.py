"""Standardized PCA of an index series with gaps, and its vegetation vector."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.errors import PcaError
from ..core.methods.pca import principal_components
from ..core.methods.series import GapCount, SeriesDetails, fill_gaps, short_gap, vegetation_vector
from ..core.model.linear import Model, check_keep
from ..core.statistics.pixels import Pixels
from ..raster.engine.block import Block
from ..raster.engine.engine import Engine
from ..raster.engine.preview import Preview
from ..raster.engine.run import Run
from ..raster.engine.screening import open_scene
from ..raster.engine.survey import survey
from ..raster.read.imagery import Imagery, ImageryLike
from ..raster.read.timeline import days_of, in_time_order, times_of
from ..raster.write.origin import Origin, origin_of
from ..raster.write.staging import PathLike
from ..raster.write.writer import RasterSpec, WrittenRaster
from .common.extract import Result
from .common.logs import log_model, log_scene
from .common.models import with_history, write_model
from .common.outputs import Outputs, OutputsLike

VECTOR_BANDS = ("Length", "Direction (degrees)")
_WORRYING_LOSS = 0.05


@dataclass(frozen=True)
class Series:
    components: Result  # its preview holds the filled series
    vector: WrittenRaster | None
    gaps: GapCount  # among the pixels that the statistics come from
    max_gap: int


def timeseries(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    vector: PathLike | None = None,
    max_gap: int | None = None,
    run: Run | None = None,
) -> Series:
    """Standardized PCA of one index on many dates, whose short gaps are filled first.

    Parameters
    ----------
    imagery : a path, a list of paths or an `Imagery`, with one band per date.
    outputs : a path for the components, or `Outputs`. None: no raster is written.
    vector : a path for the length and direction of each pixel's (PC1, PC2).
    max_gap : the most missing dates in a row to fill. None: it follows their spacing.
    run : for messages, progress and cancelling.

    Returns
    -------
    `Series`, with the `components` (their `model` and `raster`), the `vector` and the `gaps`.
    """
    imagery, outputs = Imagery.of(imagery), Outputs.of(outputs)
    if max_gap is not None and max_gap < 0:
        raise PcaError(f"MAX_GAP is {max_gap}: give a number of dates, or 0 to fill nothing.")
    with run or Run() as run:
        outputs.claim(run, vector)
        scene = open_scene(imagery, run, lambda stack: in_time_order(stack.usable(imagery.bands)))
        check_keep(outputs.components, outputs.variance, len(scene.bands))
        log_scene(scene, run)
        days = days_of(scene.bands)
        times = times_of(scene.bands)
        longest = short_gap(days) if max_gap is None else max_gap
        writes = outputs.raster is not None or vector is not None
        with Engine(scene, run, reread=writes, gaps=True) as engine:
            stage = run.stages(survey=2, write=3 * writes)
            stage("survey")
            model, preview, gaps = _fit(engine, times, longest)
            stage("write")
            write_model(model, outputs.model, run)
            count = model.count_to_keep(outputs.components, outputs.variance)
            specs = _specs(
                origin_of(model, engine.scene), model.component_names[:count], outputs, vector
            )
            written = _write(engine, model, times, longest, specs) if writes else {}
        components: Result[None] = Result(model, count, preview, written.get("scores"))
        return Series(components, written.get("vector"), gaps, longest)


def gap_rule(longest: int) -> str:
    if not longest:
        return "Gaps are not filled: a pixel that lacks any date is nodata."
    return (
        f"Up to {longest} missing date{'s' * (longest > 1)} in a row (MAX_GAP) are filled: "
        "linearly in time between the values on either side, or with the nearest value at the "
        "ends of the series. A pixel with a longer gap, or with only one value, is nodata."
    )


def gap_summary(gaps: GapCount, pixel_count: float) -> str:
    if not gaps.mended and not gaps.lost:
        return "No pixel has a gap."
    share = 100 * gaps.filled.sum() / (pixel_count * len(gaps.filled))
    return (
        f"Filled {gaps.filled.sum():,} values ({share:.3g} % of all) in {gaps.mended:,} pixels; "
        f"left out {gaps.lost:,} pixels whose gaps are too long."
    )


def _fit(engine: Engine, times: np.ndarray, longest: int) -> tuple[Model, Preview, GapCount]:
    counts: list[GapCount] = []  # whole numbers, so the order in which threads add them is free

    def mended(pixels: Pixels) -> Pixels:
        pixels, count = fill_gaps(pixels, times, longest)
        counts.append(count)
        return pixels

    found = survey(engine, mended)
    gaps, kept = sum(counts[1:], counts[0]), found.moments.count
    if kept < 2 and gaps.lost:
        raise PcaError(
            f"Hardly any pixel is without a gap of more than {longest} dates in a row: raise "
            "MAX_GAP, or leave the cloudiest dates out with BANDS."
        )
    bands, feedback = engine.scene.bands, engine.run.feedback
    model = principal_components(found.moments, bands, standardize=True)
    undated = days_of(bands) is None
    order = (
        "The bands have no dates of their own, so they are taken as evenly spaced, in the order "
        "given."
        if undated
        else f"{len(bands)} dates from {bands[0].date} to {bands[-1].date}, in order of date."
    )
    notes = order, gap_rule(longest), gap_summary(gaps, kept)
    for note, worrying in zip(notes, (undated, False, gaps.lost > _WORRYING_LOSS * kept)):
        (feedback.warn if worrying else feedback.info)(note)
    model = SeriesDetails(longest, gaps.filled.tolist(), gaps.lost).added_to(model)
    model = with_history(model.noted(*notes), engine.scene, engine.run)
    log_model(model, engine.run)
    return model, found.preview, gaps


def _specs(
    origin: Origin, names: list[str], outputs: Outputs, vector: PathLike | None
) -> dict[str, RasterSpec]:
    specs, options = {}, outputs.options
    if outputs.raster is not None:
        specs["scores"] = RasterSpec(outputs.raster, names, origin=origin, options=options)
    if vector is not None:
        specs["vector"] = RasterSpec(vector, VECTOR_BANDS, origin=origin, options=options)
    return specs


def _write(
    engine: Engine, model: Model, times: np.ndarray, longest: int, specs: dict[str, RasterSpec]
) -> dict[str, WrittenRaster]:
    count = len(specs["scores"].bands) if "scores" in specs else 0
    projection = model.forward(range(max(count, 2)))

    def compute(block: Block) -> list[np.ndarray]:
        scores = fill_gaps(block.pixels, times, longest)[0].project(projection)
        return [scores[:count] if name == "scores" else vegetation_vector(scores) for name in specs]

    return dict(zip(specs, engine.write(compute, list(specs.values()))))
