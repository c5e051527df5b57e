"""Which of a sensor's bands an input holds, when its files do not say so outright."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from ...core.bands.band import Band, listing, name_key
from ...core.errors import PcaError
from ..read.imagery import AUTO
from .sensors import Sensor, SensorBand, sensor_band, sensors

if TYPE_CHECKING:
    from ..read.stack import Stack

_NM_BY_NAME = {
    "blue": 485, "green": 560, "red": 660, "nir": 840, "nir8": 865,
    "swir1": 1620, "swir16": 1620, "swir2": 2210, "swir22": 2210,
}  # fmt: skip
_ALIKE = 0.03  # of a wavelength: HLS resamples Landsat and Sentinel-2, and keeps their bands
_ANY_PREFIX = r"(?:.*[\W_])?(?:B|Band[ _]?)"
_CODE = r"(\d\d?[AN]?)(?:_\d0m)?"
_KIND_BY_PREFIX = {"sr": "reflective", "st": "thermal"}  # as Landsat's Level 2 names its bands


def labelled(offered: Stack, listed: str, sensor: str) -> tuple[Stack, str]:
    """`offered` with wavelengths wherever they can be known, and how they became known."""
    if sensor != AUTO and sensor not in sensors():
        raise PcaError(f'SENSOR is "{sensor}": choose {AUTO}, {", ".join(sensors())}.')
    if offered.known_by:
        return offered, offered.known_by
    used = usable = offered.usable().bands
    with suppress(PcaError):  # it may name wavelengths that are yet to be found
        used = offered.usable(listed).bands
    known = sorted({band.sensor for band in used if band.sensor})
    if sensor != AUTO and known and not any(_has_bands_of(sensor, used, its) for its in known):
        raise PcaError(f"SENSOR is {sensor}, but the bands are {known[0]}'s: set it to {AUTO}.")
    if any(band.wavelength_nm for band in used):
        if {sensor_code(b) for b in used} & {its.telltale_band for its in sensors().values()} - {
            ""
        }:
            offered = offered.described(by_names(offered.bands))
        return offered, "their metadata or file names" if known else "their wavelengths"
    named = by_names(offered.bands, sensor)
    if any(band.wavelength_nm for band in named):
        return replace(offered.described(named), known_by="their names"), "their names"
    for order in (usable, used) if sensor != AUTO else ():
        for layout in layouts(sensor):
            if len(layout) == len(order):
                how = f"the order {', '.join(layout)}"
                return replace(in_order(offered, order, sensor, layout), known_by=how), how
    return offered, ""


def by_names(bands: Sequence[Band], sensor: str = AUTO) -> list[Band]:
    """With the wavelengths that their names tell, each by itself or all as a set."""
    if sensor == AUTO and _merely_counted(bands):
        return list(bands)
    files = [list(its) for _, its in groupby(bands, lambda band: band.file)]
    repeats = Counter(filter(None, map(sensor_code, bands))).values()
    if max(repeats, default=0) > 1 and 1 < len(files) < len(bands):  # a scene in each file
        return [band for its in files for band in by_names(its, sensor)]
    if len(set(repeats)) > 1 and sensor == AUTO:
        return list(bands)
    stated = [sensors()[sensor]] if sensor != AUTO else sensors_fitting(bands)
    if stated and all(_alike(stated[0], other, bands) for other in stated):
        found = [_by_name(band, stated[0], any_prefix=True) for band in bands]
        if any(found) and not _merely_counted(bands):
            return _described(bands, found)
    for its in sensors().values() if sensor == AUTO else ():
        found = [_by_name(band, its, any_prefix=False) for band in bands]
        if any(found):
            return _described(bands, found)
    colours = (_NM_BY_NAME.get(name_key(band.code or band.name).replace("-", "")) for band in bands)
    return [replace(b, wavelength_nm=b.wavelength_nm or nm) for b, nm in zip(bands, colours)]


def sensors_fitting(bands: Sequence[Band]) -> list[Sensor]:
    """Those that alone have one of these names, such as B8A, or else have just this set."""
    telling, usual = [], []
    coded = [band for band in bands if sensor_code(band)]
    codes = {sensor_code(band) for band in coded}
    # B1 to B9 may be any nine bands. SR_B1 to SR_B7 are Landsat's.
    counted = codes == {f"B{number + 1}" for number in range(len(codes))}
    for sensor in sensors().values():
        found = [_by_name(band, sensor, any_prefix=True) for band in coded]
        if sensor.telltale_band in codes | {name_key(band.name).upper() for band in bands}:
            telling.append(sensor)
        elif all(found) and all(map(_kind_agrees, coded, found)):
            reflective = {its.code for its in found if its and its.kind == "reflective"}
            sets = [
                {code for code in layout if sensor.bands[code].kind == "reflective"}
                for layout in layouts(sensor.name)
            ]
            usual += [sensor] * (reflective in sets)
    return telling or (usual if len(usual) > 1 or not counted or _is_level_2(coded) else [])


def sensor_code(band: Band) -> str:
    """B5 for the names B05, SR_B5 and scene_band5; empty for a name of another kind."""
    found = re.fullmatch(_ANY_PREFIX + _CODE, band.code or band.name, re.IGNORECASE)
    return name_key(f"B{found[1]}").upper() if found else ""


def layouts(sensor: str) -> list[list[str]]:
    return [text.split() for text in sensors()[sensor].layouts]


def in_order(offered: Stack, bands: Sequence[Band], sensor: str, codes: Sequence[str]) -> Stack:
    """Take `bands` to be these of the sensor's."""
    meant = {band.number: sensors()[sensor].bands[code] for band, code in zip(bands, codes)}
    found = [meant.get(band.number) for band in offered.bands]
    return offered.described(_described(offered.bands, found))


def check_sensor_is_used(bands: Sequence[Band], sensor: str) -> None:
    if sensor != AUTO and not any(band.wavelength_nm for band in bands):
        raise unlabelled_error(bands, sensor)


def unlabelled_error(bands: Sequence[Band], sensor: str) -> PcaError:
    if sensor == AUTO:
        return PcaError(
            f"The bands ({listing([band.name for band in bands])}) have no wavelengths, and their "
            f"names do not tell the sensor: set SENSOR to one of {', '.join(sensors())}."
        )
    usual = " or ".join(f"{len(layout)} ({' '.join(layout)})" for layout in layouts(sensor))
    return PcaError(
        f"The input has {len(bands)} unlabelled bands, but a {sensor} stack has {usual}: "
        "list such bands in BANDS in that order, or choose another SENSOR."
    )


def _described(bands: Sequence[Band], found: Sequence[SensorBand | None]) -> list[Band]:
    return [its.describing(b) if its and not b.sensor else b for b, its in zip(bands, found)]


def _by_name(band: Band, sensor: Sensor, any_prefix: bool) -> SensorBand | None:
    """TM5 names its sensor. B5 and scene_B5 do not, so they need `any_prefix`."""
    pattern = rf"(?:{sensor.name_prefix})[ _-]?(?:B|Band ?)?" + f"|{_ANY_PREFIX}" * any_prefix
    name = band.code or band.name
    found = re.fullmatch(f"(?:{pattern}){_CODE}", name, re.IGNORECASE)
    if found:
        return sensor.band(f"B{found[1]}")
    # SWIR1 is a band of WorldView-3, but also what others call 1600 nm.
    return sensor.band(name) if any_prefix else None


def _stated_kind(band: Band) -> str | None:
    prefix = re.search(r"(?:^|_)(s[rt])_b\d+$", (band.code or band.name).lower())
    return _KIND_BY_PREFIX[prefix[1]] if prefix else None


def _kind_agrees(band: Band, found: SensorBand | None) -> bool:
    kind = _stated_kind(band)
    return not kind or bool(found and found.kind == kind and found.sensor.startswith("Landsat"))


def _is_level_2(bands: Sequence[Band]) -> bool:
    return all(map(_stated_kind, bands))


def _alike(one: Sensor, other: Sensor, bands: Sequence[Band]) -> bool:
    """Whether both read these names as the same wavelengths."""
    pairs = ((_by_name(band, one, True), _by_name(band, other, True)) for band in bands)
    return all(abs(a.centre_nm / b.centre_nm - 1) <= _ALIKE for a, b in pairs if a and b)


def _has_bands_of(sensor: str, bands: Sequence[Band], known: str) -> bool:
    own = [band for band in bands if band.sensor == known and sensor_band(band)]
    named = all(sensors()[sensor].band(band.code or "") for band in own)
    return sensor == known or (named and _alike(sensors()[sensor], sensors()[known], own))


def _merely_counted(bands: Sequence[Band]) -> bool:
    """Band 1 to Band 6 are positions, but a list that skips Band 6 has the sensor's numbers."""
    numbers = [re.fullmatch(r"(?:.*\W)?band[ _]?(\d+)", band.name, re.I) for band in bands]
    several_files = len({band.file for band in bands}) == len(bands)
    return not several_files and all(
        found and int(found[1]) <= band.number for found, band in zip(numbers, bands)
    )
