"""Minimum noise fraction of rasters."""

from __future__ import annotations

from dataclasses import replace

from ...core.bands.matching import pair_bands
from ...core.errors import PcaError
from ...core.methods.mnf import MnfDetails, minimum_noise_fraction, noise_free_warning
from ...core.methods.noise.estimate import (
    AUTO,
    DIFFERENCES,
    check_choice,
    difference_noise,
    estimated_noise,
    noise_of_dark_frame,
)
from ...core.methods.noise.neighbours import Neighbours
from ...core.model.linear import Model
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.engine.survey import Survey, survey
from ...raster.geometry.area import Area, AreaLike
from ...raster.read.imagery import Imagery, ImageryLike
from ...raster.read.region import Region
from ...raster.read.scene import Scene
from ...raster.read.source import SourceLike
from ...raster.read.stack import Stack
from ..common.extract import Result, extract
from ..common.noise import survey_with_neighbours
from ..common.outputs import OutputsLike


def mnf(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    noise: str = AUTO,
    noise_area: AreaLike | None = None,
    noise_raster: SourceLike | None = None,
    run: Run | None = None,
) -> Result[MnfDetails]:
    """Fit components in order of their signal-to-noise ratio (SNR).

    Parameters
    ----------
    imagery : a path, a list of paths, or `Imagery`.
    outputs : a path for the components, or `Outputs`. None: nothing is written.
    noise : "auto" takes what the other bands cannot predict, with any stripes. "differences"
        takes the differences between pixels side by side, as most other software does.
    noise_area : polygons over an even surface, whose differences are then the noise.
    noise_raster : a dark frame with the input's bands and units, whose variation is the noise.
    run : for messages, progress and cancelling.

    Returns
    -------
    A `Result`. Its `model` has `eigenvectors` (components, bands), and its `details` has `snr`
    (components,) and `noise_deviation` (bands,).
    """
    check_choice(noise)
    if noise_area is not None and noise_raster is not None:
        raise PcaError("NOISE_AREA and NOISE_RASTER are both set: set only one of them.")
    given = noise_area is not None or noise_raster is not None

    def fit(engine: Engine) -> tuple[Model, Preview]:
        scene, run = engine.scene, engine.run
        if noise_raster is not None:
            dark, neighbours, found = _both(_dark_frame(scene, noise_raster, run), engine, noise)
            estimate = noise_of_dark_frame(dark.moments, neighbours, found.moments, noise)
        elif noise_area is not None:
            _, neighbours, found = _both(_within(scene, noise_area, run), engine, DIFFERENCES)
            estimate = difference_noise(found.moments, neighbours)
        else:
            found, neighbours = survey_with_neighbours(engine, noise)
            estimate = estimated_noise(found.moments, neighbours, noise)
        model = minimum_noise_fraction(found.moments, estimate, scene.bands, given=given)
        if noise_area is not None:
            model = model.noted("The noise was measured inside NOISE_AREA.")
        run.feedback.info(" ".join([estimate.sentence, *model.history.notes]))
        if warning := noise_free_warning(model):
            run.feedback.warn(warning)
        return model, found.preview

    return extract(imagery, outputs, fit, run, passes=2, details=MnfDetails)


def _both(source: Scene, engine: Engine, noise: str) -> tuple[Survey, Neighbours, Survey]:
    """The pass over the `source` of the noise, then that over the input."""
    stage = engine.run.stages(noise=1, survey=3)
    stage("noise")
    with Engine(source, engine.run) as other:
        theirs = survey_with_neighbours(other, noise)
    stage("survey")
    return (*theirs, survey(engine))


def _within(scene: Scene, area: AreaLike, run: Run) -> Scene:
    """A uniform surface, such as a lake, is often just what AREA and MASK leave out."""
    region = Region(Imagery((), area=Area.of(area, "NOISE_AREA")), scene.stack, scene.grid)
    run.files.protect(region.paths)
    return replace(scene, region=region, clip=False)


def _dark_frame(scene: Scene, raster: SourceLike, run: Run) -> Scene:
    """The scene's bands in a dark frame, where 0 is a value like any other."""
    imagery = Imagery(raster, nodata="none")
    offered = Stack.of(imagery)
    count = scene.history().input_band_count
    try:
        order, _ = pair_bands(scene.bands, offered.bands, count)
    except PcaError as error:
        raise PcaError(
            f"The {len(offered.bands)} bands of NOISE_RASTER do not match the {count} of the "
            "input: give a dark frame from the same instrument, with the same bands."
        ) from error
    dark = Scene.of(offered.select(order), imagery, offered)
    run.files.protect(dark.paths)
    return dark
