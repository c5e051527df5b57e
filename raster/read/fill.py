"""Fill that a file does not tag as nodata: the zeros around a scene."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...core.bands.band import listing
from ...core.bands.validity import spans_of_value
from ..gdal_calls import gdal_errors, open_raster
from .source import Collar, StoredBand
from .stack import Stack

Corner = tuple[int, int]

_ZERO = (0.0, 0.0)
_CORNERS = ((0, 0), (1, 0), (0, 1), (1, 1))
_FEWEST_AMONG_OTHERS = 3
_ENOUGH_ZEROS = 8  # no surface is exactly 0 in this many bands


def with_nodata_value(stack: Stack, value: float | None) -> Stack:
    stored = (
        replace(band, nodata=band.nodata + spans_of_value(value, band.dtype))
        for band in stack.stored
    )
    return replace(stack, stored=tuple(stored))


def with_product_fill(stack: Stack) -> tuple[Stack, list[str]]:
    """Landsat, Sentinel-2 and ASTER counts reserve 0 for fill, band by band."""
    stored, sensors = list(stack.stored), []
    for index, band in enumerate(stored):
        if band.band.sensor and band.dtype.kind in "ui" and _ZERO not in band.nodata:
            stored[index] = replace(band, nodata=(*band.nodata, _ZERO), tagged=True)
            sensors.append(band.band.sensor)
    notes = [f"0 is treated as fill in the {name} bands." for name in dict.fromkeys(sensors)]
    return replace(stack, stored=tuple(stored)), notes


def with_collars(stack: Stack, offered: Stack) -> tuple[Stack, list[str]]:
    """Mark each untagged raster that is 0 in every band at a corner.

    Single-band files with the same `group` count together. One band alone is no evidence.
    """
    rasters: dict[str, list[int]] = defaultdict(list)
    for index, band in enumerate(stack.stored):
        if not band.tagged:
            rasters[band.file.path if band.file.band_count > 1 else band.group].append(index)
    stored, notes = list(stack.stored), []
    for indices in (indices for indices in rasters.values() if len(indices) > 1):
        corners = _empty_corners([stored[index] for index in indices], _CORNERS)
        if not corners and stored[indices[0]].file.band_count == 1:
            indices, corners = _most_with_empty_corner(indices, stored)
        bands = [stored[index] for index in indices]
        if corners:
            collar = Collar(_witnesses(bands, offered, corners))
            for index in indices:
                stored[index] = replace(stored[index], collar=collar)
            files = list(dict.fromkeys(band.file.name for band in bands))
            notes.append(
                f"Pixels that are 0 in every band of {listing(files, 3)} are treated as fill, "
                "because a corner pixel is; NODATA=none keeps them."
            )
    return replace(stack, stored=tuple(stored)), notes


def _most_with_empty_corner(
    indices: list[int], stored: Sequence[StoredBand]
) -> tuple[list[int], Sequence[Corner]]:
    """A scene's band files keep their collar when a DEM or the like stands among them."""
    needed = max(len(indices) // 2 + 1, _FEWEST_AMONG_OTHERS)
    empty: dict[Corner, list[int]] = {corner: [] for corner in _CORNERS}
    for place, index in enumerate(indices):
        possible = [c for c, its in empty.items() if len(its) + len(indices) - place >= needed]
        if not possible:
            break
        for corner in _empty_corners([stored[index]], possible):
            empty[corner].append(index)
    corner = max(empty, key=lambda corner: len(empty[corner]))
    return (empty[corner], [corner]) if len(empty[corner]) >= needed else (indices, [])


def _witnesses(
    bands: Sequence[StoredBand], offered: Stack, corners: Sequence[Corner]
) -> tuple[StoredBand, ...]:
    """Unused bands of the same file, which tell true zeros in a few chosen bands from fill."""
    used = {band.index for band in bands}
    unused = [
        b for b in offered.stored if b.file.path == bands[0].file.path and b.index not in used
    ]
    wanted = max(_ENOUGH_ZEROS - len(bands), 0)
    spread = unused[:: len(unused) // wanted or 1][:wanted] if wanted else []
    return tuple(band for band in spread if _empty_corners([band], corners))


def _empty_corners(bands: Sequence[StoredBand], corners: Sequence[Corner]) -> Sequence[Corner]:
    for file, its_bands in groupby(bands, lambda band: band.file):
        indices = [band.index for band in its_bands]
        dataset = open_raster(file.path)
        last_column, last_row = file.grid.width - 1, file.grid.height - 1
        with gdal_errors(f"Cannot read {file.path}: it may be cut short or damaged"):
            for part in (indices[:1], indices):  # one band usually settles it
                corners = [
                    (x, y)
                    for x, y in corners
                    if not np.any(
                        dataset.ReadAsArray(x * last_column, y * last_row, 1, 1, band_list=part)
                    )
                ]
        if not corners:
            break
    return corners
