"""The recipe for a target whose bands the user names."""

from __future__ import annotations

from collections.abc import Sequence

from ...core.bands.band import Band, listing, nearest_band
from ...core.bands.selection import select_bands
from ...core.errors import PcaError
from ...core.methods.alteration.cover import GREEN, NEAR_INFRARED, RED, SHORTWAVE
from ...core.methods.alteration.crosta import Pattern
from ...raster.products.sensor_bands import labelled
from ...raster.read.stack import Stack
from .recipe import Passband, Recipe, Target, reading

CUSTOM = "custom"


def custom_recipe(offered: Stack, listed: str, sensor: str, reflects: str, absorbs: str) -> Recipe:
    offered = labelled(offered, listed, sensor)[0]
    subset = offered.usable(listed).bands
    sides = [
        _side(parameter, text, offered.bands, subset)
        for parameter, text in (("REFLECTS", reflects), ("ABSORBS", absorbs))
    ]
    for index in set(sides[0]) & set(sides[1]):
        raise PcaError(f"{subset[index].name} is in both REFLECTS and ABSORBS: keep it in one.")
    usable = offered.usable().bands
    for_cover = [nearest_band(usable, *role) for role in (GREEN, RED, NEAR_INFRARED, SHORTWAVE)]
    bands = [*subset, *(usable[index] for index in for_cover if index is not None)]
    passbands = {str(band.number): Passband(band, (band.number,)) for band in bands}
    target = Target(CUSTOM, [str(band.number) for band in subset], Pattern(*sides))
    return Recipe(reading(offered, passbands), passbands, [target], "")


def _side(parameter: str, text: str, offered: Sequence[Band], subset: Sequence[Band]) -> list[int]:
    if not text.strip():
        raise PcaError(f"TARGET custom needs {parameter}: name at least one band, as in BANDS.")
    bands = [offered[index] for index in select_bands(text, offered, parameter)]
    outside = [band.name for band in bands if band not in subset]
    if outside:
        raise PcaError(
            f"{parameter} names {listing(outside)}, which is not among the bands used: add it to "
            "BANDS. Positions count the input's bands, as they do there."
        )
    return [subset.index(band) for band in bands]
