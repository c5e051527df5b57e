"""What is known about a band, apart from its pixels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

MAX_BANDS = 5000


@dataclass(frozen=True)
class Band:
    name: str
    number: int  # position among all input bands, from 1, before any was left out
    wavelength_nm: float | None = None
    fwhm_nm: float | None = None
    sensor: str | None = None
    code: str | None = None  # the sensor's own name for the band, such as B8A
    date: str | None = None  # YYYY-MM-DD
    file: str | None = None  # without its folder


def numbered_bands(count: int) -> tuple[Band, ...]:
    return tuple(Band(f"Band {number}", number) for number in range(1, count + 1))


def name_key(name: str) -> str:
    """Reduce a name to what identifies it, so that `B02`, `b2` and `Band 2` agree."""
    key = re.sub(r"(?<![\d.])0+(?=\d)", "", name.casefold())
    return re.sub(r"^band(?=\d)", "b", re.sub(r"[\s_]+", "", key))


def listing(names: Sequence[object], most: int = 8) -> str:
    """Join names for a message, shortening a long list."""
    shown = ", ".join(str(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def number_ranges(numbers: Sequence[int]) -> str:
    """Write 1, 2, 3, 7 as `1-3, 7`."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def nearest_band(bands: Sequence[Band], wanted: float, low: float, high: float) -> int | None:
    """The index of the band nearest to `wanted` nm among those from `low` to `high`."""
    distances = {
        index: abs(band.wavelength_nm - wanted)
        for index, band in enumerate(bands)
        if band.wavelength_nm and low <= band.wavelength_nm <= high
    }
    return min(distances, key=distances.__getitem__, default=None)
