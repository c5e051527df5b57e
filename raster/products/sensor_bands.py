"""Which of a sensor's bands an input holds, when its files do not say so outright."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ...core.bands.band import Band, listing, name_key
from ...core.errors import PcaError
from ..read.imagery import AUTO
from ..read.stack import Stack
from .sensors import Sensor, SensorBand, sensors

_NM_BY_NAME = {
    "blue": 485, "green": 560, "red": 660, "nir": 840, "nir8": 865,
    "swir1": 1620, "swir16": 1620, "swir2": 2210, "swir22": 2210,
}  # fmt: skip


def labelled(offered: Stack, listed: str, sensor: str) -> tuple[Stack, str]:
    """`offered` with wavelengths wherever they can be known, and how they became known."""
    if sensor != AUTO and sensor not in sensors():
        raise PcaError(f'SENSOR is "{sensor}": choose {AUTO}, {", ".join(sensors())}.')
    used = offered.usable(listed).bands
    known = sorted({band.sensor for band in used if band.sensor})
    if sensor != AUTO and known and sensor not in known:
        raise PcaError(f"SENSOR is {sensor}, but the bands are {known[0]}'s: set it to {AUTO}.")
    if any(band.wavelength_nm for band in used):
        return offered, "their metadata or file names" if known else "their wavelengths"
    bands = offered.bands
    for name in sensors() if sensor == AUTO else [sensor]:
        found = [_by_name(band, sensors()[name], any_prefix=sensor != AUTO) for band in bands]
        if any(found) and not _merely_counted(bands):
            return _described(offered, found), "their names"
    wavelengths = [_NM_BY_NAME.get(name_key(band.name).replace("-", "")) for band in bands]
    if any(wavelengths):
        named = [replace(band, wavelength_nm=nm) for band, nm in zip(bands, wavelengths)]
        return offered.described(named), "their names"
    for order in (offered.usable().bands, used) if sensor != AUTO else ():
        for layout in layouts(sensor):
            if len(layout) == len(order):
                return in_order(offered, order, sensor, layout), f"the order {', '.join(layout)}"
    return offered, ""


def layouts(sensor: str) -> list[list[str]]:
    return [text.split() for text in sensors()[sensor].layouts]


def in_order(offered: Stack, bands: Sequence[Band], sensor: str, codes: Sequence[str]) -> Stack:
    """Take `bands` to be these of the sensor's."""
    meant = {band.number: sensors()[sensor].bands[code] for band, code in zip(bands, codes)}
    return _described(offered, [meant.get(band.number) for band in offered.bands])


def unlabelled_error(bands: Sequence[Band], sensor: str) -> PcaError:
    if sensor == AUTO:
        return PcaError(
            f"The bands ({listing([band.name for band in bands])}) have no wavelengths, and their "
            f"names do not tell the sensor: set SENSOR to one of {', '.join(sensors())}."
        )
    usual = " or ".join(f"{len(layout)} ({' '.join(layout)})" for layout in layouts(sensor))
    return PcaError(
        f"The input has {len(bands)} unlabelled bands, but a {sensor} stack has {usual}: "
        "list such bands in BANDS in that order, or use TARGET custom in pca:crosta."
    )


def _described(offered: Stack, found: Sequence[SensorBand | None]) -> Stack:
    return offered.described(
        [its.describing(band) if its else band for band, its in zip(offered.bands, found)]
    )


def _by_name(band: Band, sensor: Sensor, any_prefix: bool) -> SensorBand | None:
    """TM5 names its sensor. B5 and scene_B5 do not, so they need `any_prefix`."""
    pattern = rf"(?:{sensor.name_prefix})[ _-]?(?:B|Band ?)?"
    if any_prefix:
        pattern += r"|(?:.*[\W_])?(?:B|Band[ _]?)"
    found = re.fullmatch(rf"(?:{pattern})(\d\d?[AN]?)", band.name, re.IGNORECASE)
    if found:
        return sensor.band(f"B{found[1]}")
    # SWIR1 is a band of WorldView-3, but also what others call 1600 nm.
    return sensor.band(band.name) if any_prefix else None


def _merely_counted(bands: Sequence[Band]) -> bool:
    """Band 1 to Band 6 are positions, but a list that skips Band 6 has the sensor's numbers."""
    numbers = [re.fullmatch(r"(?:.*\W)?band[ _]?(\d+)", band.name, re.I) for band in bands]
    several_files = len({band.file for band in bands}) == len(bands)
    return not several_files and all(
        found and int(found[1]) <= band.number for found, band in zip(numbers, bands)
    )
