"""Segmented PCA of rasters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...core.bands.band import number_ranges
from ...core.methods.segmented import (
    SegmentDetails,
    check_segments_hold,
    grouped,
    segment_numbers,
    segmented_components,
)
from ...core.model.linear import Model
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.engine.survey import survey
from ...raster.read.imagery import Imagery, ImageryLike
from ...raster.read.stack import Stack
from ..common.extract import Result, extract
from ..common.outputs import OutputsLike


def segmented(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    segments: str | Sequence[str | range] = "",
    run: Run | None = None,
) -> Result[SegmentDetails]:
    """Fit a PCA inside each segment of the bands, and rank all the features by variance.

    Parameters
    ----------
    imagery : a path, a list of paths, or `Imagery`.
    outputs : a path for the features, or `Outputs`. None: they are not written.
    segments : such as "1-35,36-100", "400-700nm,701-1340nm" or [range(1, 36), range(36, 101)].
        Positions count all input bands from 1, and a band in no segment is left out. Empty: the
        segments are found from the correlations.
    run : for messages, progress and cancelling.

    Returns
    -------
    A `Result`. Its `model` has `eigenvectors` (features, bands), and its `details` has
    `segments`, `segment_names` and `component_segments` (features,).
    """
    imagery, given, left_out = _restricted(Imagery.of(imagery), segments)

    def fit(engine: Engine) -> tuple[Model, Preview]:
        bands, feedback = engine.scene.bands, engine.run.feedback
        found = survey(engine)
        model = segmented_components(found.moments, bands, grouped(bands, given))
        how = "Given" if given else "Automatic"
        feedback.info(f"{how} segments: {'; '.join(SegmentDetails.of(model).segment_names)}.")
        if left_out:
            plural = "s" * (len(left_out) > 1)
            note = f"Left out band{plural} {number_ranges(left_out)}: in no segment."
            feedback.warn(note)
            model = model.noted(note)
        return model, found.preview

    return extract(imagery, outputs, fit, run, details=SegmentDetails)


def _restricted(
    imagery: Imagery, segments: str | Sequence[str | range]
) -> tuple[Imagery, list[list[int]], list[int]]:
    """The imagery cut to the segments, each segment's band numbers, and the numbers left out."""
    if not segments:  # then the inputs need not be opened twice
        return imagery, [], []
    offered = Stack.of(imagery)
    given = segment_numbers(segments, offered.bands)
    if not given:
        return imagery, [], []
    uses = {number for numbers in given for number in numbers}
    kept = [band.number for band in offered.listed(imagery.bands).bands if band.number in uses]
    check_segments_hold(len(kept))
    usable = offered.usable(imagery.bands).bands
    left_out = [band.number for band in usable if band.number not in uses]
    return replace(imagery, bands=",".join(map(str, kept))), given, left_out
