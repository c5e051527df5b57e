"""The decorrelation stretch of rasters."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..core.bands.band import listing
from ..core.methods.decorrelation import decorrelation, telling_bands
from ..core.methods.pca import check_enough, principal_components
from ..core.model.contributions import has_variance
from ..core.model.linear import Model
from ..core.statistics.pixels import Pixels, Projection
from ..raster.engine.block import Block
from ..raster.engine.engine import Engine
from ..raster.engine.run import Run
from ..raster.engine.screening import open_scene
from ..raster.engine.survey import survey
from ..raster.read.imagery import Imagery, ImageryLike
from ..raster.write.origin import origin_of
from ..raster.write.writer import RasterSpec, WrittenRaster
from .common.logs import log_model, log_scene
from .common.models import with_history
from .common.outputs import COUNTS, Outputs, OutputsLike

# Beyond this, most components are noise, which the stretch would make as strong as the signal.
MOST_BANDS_UNASKED = 16


@dataclass(frozen=True)
class Stretch:
    model: Model  # the PCA of the stretched bands
    projection: Projection
    before: np.ndarray  # a thinned-out copy of those bands: (bands, rows, columns)
    raster: WrittenRaster | None


def decorrelate(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    standardize: bool = True,
    run: Run | None = None,
) -> Stretch:
    """Write uncorrelated bands that keep their means and deviations.

    Parameters
    ----------
    imagery : a path, a list of paths, or `Imagery`. Of more than 16 bands, the three that best
        predict the others are used, unless `Imagery.bands` lists some.
    outputs : a path for the stretched bands, or `Outputs`. None: they are not written.
    standardize : rotate by the correlation matrix, not by the covariance matrix.
    run : for messages, progress and cancelling.

    Returns
    -------
    A `Stretch`, with the `model` of the bands used and `projection.matrix` (bands, bands).
    """
    imagery, outputs = Imagery.of(imagery), Outputs.of(outputs, ["model", *COUNTS])
    output = outputs.raster
    with run or Run() as run:
        outputs.claim(run)
        scene = open_scene(imagery, run)
        log_scene(scene, run)
        with Engine(scene, run, reread=output is not None) as engine:
            stage = run.stages(survey=2, write=3 * (output is not None))
            stage("survey")
            found = survey(engine)
            stage("write")
            check_enough(found.moments)
            rows = list(range(len(scene.bands)))
            if len(rows) > MOST_BANDS_UNASKED and not imagery.bands.strip():
                rows = telling_bands(found.moments)[::-1]  # the longest wavelength in red
            bands = [scene.bands[row] for row in rows]
            model = principal_components(found.moments.select(rows), bands, standardize=standardize)
            notes = _notes(model, len(scene.bands))
            model = with_history(model.noted(*notes), scene, run)
            log_model(model, run)
            for note in notes:
                run.feedback.warn(note)
            stretch = Stretch(model, decorrelation(model), found.preview.image[rows], None)
            if output is None:
                return stretch
            spec = RasterSpec(
                output,
                bands,
                model.band_dtype,
                origin=origin_of(model, scene),
                options=outputs.options,
            )
            return replace(stretch, raster=_write(engine, stretch.projection, rows, spec))


def _notes(model: Model, offered: int) -> list[str]:
    notes = []
    if len(model.bands) < offered:
        notes.append(
            f"Stretching all {offered} bands would show mostly noise, so the three that best "
            f"predict the rest are used: {listing([band.name for band in model.bands])}. "
            "List others, or all, in BANDS."
        )
    if not has_variance(model).all():
        notes.append(
            "Some bands repeat others or are sums of them, so they stay correlated: "
            "leave them out with BANDS."
        )
    return notes


def _write(
    engine: Engine, projection: Projection, rows: list[int], spec: RasterSpec
) -> WrittenRaster:
    def compute(block: Block) -> list[np.ndarray]:
        pixels = block.pixels
        if len(rows) < len(pixels.stored):
            pixels = Pixels(
                pixels.stored[rows], pixels.valid, pixels.gain[rows], pixels.offset[rows]
            )
        return [pixels.project(projection, spec.dtype)]

    return engine.write(compute, [spec])[0]
