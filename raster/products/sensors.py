"""The sensors in resources/sensors.json, and how their bands are recognised."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from ...core.bands.band import Band, name_key
from ..resources import read_table


@dataclass(frozen=True)
class SensorBand:
    sensor: str
    code: str
    nm: Sequence[float]  # the passband's two edges
    kind: str = "reflective"
    coarse: bool = False  # so coarse that it must not choose the grid

    @property
    def centre_nm(self) -> float:
        return sum(self.nm) / 2

    def describing(self, band: Band) -> Band:
        """Fill in what the band's own metadata leaves unsaid."""
        return replace(
            band,
            sensor=self.sensor,
            code=self.code,
            wavelength_nm=band.wavelength_nm or self.centre_nm,
            fwhm_nm=band.fwhm_nm or self.nm[1] - self.nm[0],
        )


@dataclass(frozen=True)
class Sensor:
    name: str
    bands: Mapping[str, SensorBand]
    file_pattern: str = ""
    name_prefix: str = "(?!)"  # a pattern for what precedes the number in a name such as TM5
    layouts: Sequence[str] = ()  # the band codes of its usual stacks, in order
    telltale_band: str = ""  # a band name that no other sensor uses
    fill: int = 0  # the count that its products reserve for pixels without data
    saturated: int | None = None  # and the one for pixels too bright to measure
    aliases: Mapping[str, str] = field(default_factory=dict)

    def band(self, name: str) -> SensorBand | None:
        code = name_key(name).upper()
        return self.bands.get(self.aliases.get(code, code))


@cache
def sensors() -> dict[str, Sensor]:
    table = read_table("sensors.json")
    for name, entry in table.items():
        entry["bands"] = {
            code: SensorBand(name, code, **band) for code, band in entry["bands"].items()
        }
    return {name: Sensor(name, **entry) for name, entry in table.items()}


def sensor_band(band: Band) -> SensorBand | None:
    sensor = sensors().get(band.sensor or "")
    return sensor.band(band.code or "") if sensor else None


def band_of_file(file_name: str) -> SensorBand | None:
    """The band that a product's single-band file holds, by the provider's naming."""
    for sensor in sensors().values():
        found = sensor.file_pattern and re.search(sensor.file_pattern, file_name, re.IGNORECASE)
        if found:
            return sensor.band("B" + found["band"])
    return None
