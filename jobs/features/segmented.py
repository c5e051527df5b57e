"""Segmented PCA of rasters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ...core.bands.band import number_ranges
from ...core.bands.selection import as_text, select_band_groups
from ...core.errors import PcaError
from ...core.methods.segmented import SegmentDetails, segmented_components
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
    """`segments` is like `1-35,36-100` or `400-700nm,701-1340nm`; empty: found automatically.

    Positions count all input bands, as in BANDS. A band that is in no segment is left out.
    """
    if not isinstance(segments, str):
        segments = ",".join(as_text(its).replace(",", " ") for its in segments)
    imagery, given, left_out = _restricted(Imagery.of(imagery), segments)

    def fit(engine: Engine) -> tuple[Model, Preview]:
        bands, feedback = engine.scene.bands, engine.run.feedback
        index_of = {band.number: index for index, band in enumerate(bands)}
        groups = [[index_of[n] for n in numbers if n in index_of] for numbers in given]
        found = survey(engine)
        model = segmented_components(found.moments, bands, [group for group in groups if group])
        how = "Given" if given else "Automatic"
        feedback.info(f"{how} segments: {'; '.join(SegmentDetails.of(model).segment_names)}.")
        if left_out:
            plural = "s" * (len(left_out) > 1)
            note = f"Left out band{plural} {number_ranges(left_out)}: in no segment."
            feedback.warn(note)
            model = model.noted(note)
        return model, found.preview

    return extract(imagery, outputs, fit, run, details=SegmentDetails)


def _restricted(imagery: Imagery, segments: str) -> tuple[Imagery, list[list[int]], list[int]]:
    """The imagery cut to the segments, each segment's band numbers, and the numbers left out."""
    if not segments.strip():
        return imagery, [], []
    offered = Stack.open(imagery.sources)
    groups = select_band_groups(segments, offered.bands, "SEGMENTS")
    given = [[offered.bands[index].number for index in group] for group in groups]
    uses = Counter(number for numbers in given for number in numbers)
    repeated = sorted(number for number, count in uses.items() if count > 1)
    if repeated:
        raise PcaError(
            f"SEGMENTS has band {number_ranges(repeated)} in more than one segment: "
            "write ranges that do not overlap, like 1-35,36-100."
        )
    kept = [band.number for band in offered.listed(imagery.bands).bands if band.number in uses]
    if len(kept) < 2:
        raise PcaError(
            f'SEGMENTS "{segments}" holds {len(kept)} of the bands in use, but at least two are '
            "needed: write ranges like 1-35,36-100, or leave it empty for automatic segments."
        )
    usable = offered.usable(imagery.bands).bands
    left_out = [band.number for band in usable if band.number not in uses]
    return replace(imagery, bands=",".join(map(str, kept))), given, left_out
