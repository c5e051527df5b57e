"""Segmented PCA (Jia and Richards 1999): PCA inside blocks of highly correlated bands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..bands.band import Band, number_ranges
from ..bands.selection import as_text, select_band_groups
from ..errors import PcaError
from ..model.details import Details
from ..model.linear import Model
from ..statistics.moments import Moments
from .pca import check_enough, sorted_eigen

SEGMENTED = "segmented"
_SEGMENT_COST = 0.025  # the share of all bands' standardized variance that a cut must gain
_FEWEST_BANDS = 2


@dataclass(frozen=True)
class SegmentDetails(Details):
    segments: list[list[int]]  # positions among the model's bands, from 1
    segment_names: list[str]
    component_segments: list[int]  # each component's segment, from 1
    automatic: bool


def segmented_components(
    moments: Moments, bands: Sequence[Band], segments: Sequence[Sequence[int]] | None = None
) -> Model:
    """The components of every segment, ranked together by variance.

    `segments` lists band indices, each exactly once; by default they are found automatically.
    """
    check_enough(moments)
    automatic = not segments
    groups = [list(group) for group in segments or automatic_segments(moments.correlation)]
    values, vectors = np.empty(len(bands)), np.zeros((len(bands), len(bands)))
    owners = np.empty(len(bands), int)
    for number, group in enumerate(groups):
        values[group], vectors[np.ix_(group, group)] = sorted_eigen(
            moments.select(group).covariance
        )
        owners[group] = number
    order = np.argsort(-values, kind="stable")
    names = [spectral_range([bands[index] for index in group]) for group in groups]
    model = Model(
        method=SEGMENTED,
        bands=tuple(bands),
        moments=moments,
        centre=moments.mean,
        scale=np.ones(len(bands)),
        eigenvectors=vectors[order],
        inverse=vectors[order].T,
        eigenvalues=values[order],
        prefix="SPC",
    )
    positions = [[index + 1 for index in group] for group in groups]
    model = SegmentDetails(positions, names, (owners[order] + 1).tolist(), automatic).added_to(
        model
    )
    shares = zip(owners[order], model.percent)
    return replace(model, captions=tuple(f"{names[owner]}, {part:.1f}%" for owner, part in shares))


def segment_numbers(
    segments: str | Sequence[str | range], bands: Sequence[Band]
) -> list[list[int]]:
    """The numbers of the `bands` in each segment that SEGMENTS lists; none if it is empty."""
    if not isinstance(segments, str):
        segments = ",".join(as_text(its).replace(",", " ") for its in segments)
    if not segments.strip():
        return []
    groups = select_band_groups(segments, bands, "SEGMENTS")
    given = [[bands[index].number for index in group] for group in groups]
    uses = Counter(number for numbers in given for number in numbers)
    repeated = sorted(number for number, count in uses.items() if count > 1)
    if repeated:
        raise PcaError(
            f"SEGMENTS has band {number_ranges(repeated)} in more than one segment: "
            "write ranges that do not overlap, like 1-35,36-100."
        )
    check_segments_hold(len(uses))
    return given


def check_segments_hold(bands: int) -> None:
    if bands < _FEWEST_BANDS:
        raise PcaError(
            f"SEGMENTS holds {bands} of the bands in use, but at least two are needed: write "
            "ranges like 1-35,36-100, or leave it empty for automatic segments."
        )


def grouped(bands: Sequence[Band], numbers: Sequence[Sequence[int]]) -> list[list[int]]:
    """Each segment's indices among the `bands` that are left of it."""
    index_of = {band.number: index for index, band in enumerate(bands)}
    groups = ([index_of[number] for number in its if number in index_of] for its in numbers)
    return [group for group in groups if group]


def automatic_segments(correlation: np.ndarray) -> list[range]:
    """The best cut into runs of neighbouring bands, by dynamic programming on |R|.

    A run is worth the sum of its block of |R| over its length, which is about the standardized
    variance that its first component holds, less a fixed cost.
    """
    size = len(correlation)
    sums = np.pad(np.abs(correlation).cumsum(axis=0).cumsum(axis=1), (1, 0))
    best, cut = np.full(size + 1, -np.inf), np.zeros(size + 1, int)
    best[0] = 0
    for stop in range(_FEWEST_BANDS, size + 1):
        starts = np.arange(stop - _FEWEST_BANDS + 1)
        block = sums[stop, stop] - 2 * sums[starts, stop] + sums[starts, starts]
        worth = best[starts] + block / (stop - starts) - _SEGMENT_COST * size
        cut[stop], best[stop] = worth.argmax(), worth.max()
    segments, stop = [], size
    while stop:
        segments.append(range(cut[stop], stop))
        stop = cut[stop]
    return segments[::-1]


def spectral_range(bands: Sequence[Band]) -> str:
    """Such as `450-690 nm`, or `bands 1-35` where wavelengths are not known."""
    wavelengths = [band.wavelength_nm for band in bands if band.wavelength_nm]
    if len(wavelengths) < len(bands):
        return f"band{'s' * (len(bands) > 1)} {number_ranges([band.number for band in bands])}"
    ends = dict.fromkeys(f"{end:.0f}" for end in (min(wavelengths), max(wavelengths)))
    return f"{'-'.join(ends)} nm"
