"""Plain words for numbers and for stretches of the spectrum."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np

from ..core.bands.band import Band
from ..core.bands.wavelengths import wavelength_in
from ..core.model.linear import Model
from ..core.model.logarithmic import LogModel

MANY_BANDS = 17  # from here on, neighbouring bands are spoken of and drawn together
NO_NUMBER = "–"
_GAP_STEPS = 2.5
_MOST_DETECTORS = 4

# Each region's name and its upper limit in nm.
_REGIONS = (
    ("ultraviolet", 400),
    ("violet", 450),
    ("blue", 515),
    ("green", 590),
    ("yellow", 620),
    ("red", 695),
    ("red edge", 790),
    ("near infrared", 1400),
    ("SWIR 1", 1900),
    ("SWIR 2", 3000),
    ("mid infrared", 7000),
    ("thermal infrared", 20000),
)


def fixed(value: float, decimals: int = 3) -> str:
    """With a true minus sign, and none on a value that rounds to zero."""
    if not math.isfinite(value):
        return NO_NUMBER
    return f"{round(float(value), decimals) + 0.0:.{decimals}f}".replace("-", "−")


def significant(value: float, digits: int = 4) -> str:
    if not math.isfinite(value):
        return NO_NUMBER
    if 10**digits - 0.5 <= abs(value) < 1e9:
        return f"{value:{',' * int(abs(value) >= 9999.5)}.0f}".replace("-", "−")
    return f"{value:.{digits}g}".replace("-", "−")


def percent(value: float) -> str:
    return (
        "under 0.01 %"
        if value < 0.005
        else f"{value:.{1 if 0.95 <= value < 99.9 or value > 99.995 else 2}f} %"
    )


def joined(words: Sequence[str]) -> str:
    return " and ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def region_of(wavelength_nm: float | None) -> str:
    found = (name for name, limit in _REGIONS if wavelength_nm and wavelength_nm < limit)
    return next(found, "")


def spectral_order(bands: Sequence[Band]) -> list[int]:
    """By wavelength if that tells the bands apart, since detectors overlap; else as they came."""
    if has_spectrum(bands):
        wavelengths = [band.wavelength_nm or 0 for band in bands]
        return [int(index) for index in np.argsort(wavelengths, kind="stable")]
    return list(range(len(bands)))


def stretches(bands: Sequence[Band]) -> list[list[int]]:
    """Band indices in spectral order, split where bands were dropped or never measured."""
    order = spectral_order(bands)
    backward = np.diff([band.wavelength_nm or 0 for band in bands]) < 0
    if backward.sum() <= _MOST_DETECTORS:
        order = sorted(order)  # overlapping detectors are separate stretches, not one zigzag
    numbers = np.array([bands[index].number for index in order])
    present = set(numbers.tolist())
    breaks = np.array([b > a + 1 and a + 1 not in present for a, b in zip(numbers, numbers[1:])])
    steps = np.diff([bands[index].wavelength_nm or 0 for index in order])
    if len(steps) and np.median(steps) > 0:
        breaks |= (steps < 0) | (steps > _GAP_STEPS * np.percentile(steps, 75))
    return [part.tolist() for part in np.split(np.array(order), np.flatnonzero(breaks) + 1)]


def same_sign_groups(bands: Sequence[Band], signs: np.ndarray) -> list[list[int]]:
    """Single bands if there are few; else runs of neighbours on which `signs` agrees."""
    if len(bands) < MANY_BANDS:
        return [[index] for index in range(len(bands))]
    order = np.array(spectral_order(bands))
    return [run.tolist() for run in np.split(order, np.flatnonzero(np.diff(signs[order])) + 1)]


def value_name(model: Model) -> str:
    """What the model's x is."""
    if isinstance(model, LogModel):
        return "Log of the value"
    return "Normalized value" if model.normalize else "Band value"


def band_names(bands: Sequence[Band]) -> list[str]:
    """What every sentence, chart and table calls the bands. In a series, that is their dates."""
    dates = [band.date or "" for band in bands]
    if is_series(bands) and len(set(dates)) == len(bands):
        return dates
    return [band_name(band) for band in bands]


def band_name(band: Band) -> str:
    """The sensor's name before a mere number: the sixth layer of a TM stack is B7."""
    return band.code if band.code and band.name.lower().startswith(("band", "layer")) else band.name


def is_series(bands: Sequence[Band]) -> bool:
    """Whether dates tell the bands apart."""
    dates = [band.date for band in bands]
    return all(dates) and len(set(dates)) > max(len(bands) / 2, 1) and not has_spectrum(bands)


def has_spectrum(bands: Sequence[Band]) -> bool:
    """Whether wavelengths tell the bands apart."""
    wavelengths = [band.wavelength_nm for band in bands]
    return all(wavelengths) and len(set(wavelengths)) > len(bands) / 2


def group_name(bands: Sequence[Band], group: Sequence[int]) -> str:
    """Such as `red (B3)`, `B6 (2205 nm)`, `1500–1780 nm (SWIR 1)` or `bands 40–92`."""
    first, last = bands[group[0]], bands[group[-1]]
    regions = list(dict.fromkeys(region_of(band.wavelength_nm) for band in (first, last)))
    if len(bands) >= MANY_BANDS and has_spectrum(bands):
        span = "–".join(dict.fromkeys(f"{band.wavelength_nm:.0f}" for band in (first, last)))
        return f"{span} nm ({' to '.join(regions)})" if all(regions) else f"{span} nm"
    names = band_names(bands)
    start, end = (re.sub(r"^Band (?=\d)", "band ", names[group[at]]) for at in (0, -1))
    if first is not last:
        numbers = re.fullmatch(r"band (\d+) band (\d+)", f"{start} {end}")
        return f"bands {numbers[1]}–{numbers[2]}" if numbers else f"{start} to {end}"
    if not regions[0] or regions[0].lower() == start.lower() or wavelength_in(start):
        return start
    if sum(region_of(band.wavelength_nm) == regions[0] for band in bands) == 1:
        return f"{regions[0]} ({start})"
    return f"{start} ({first.wavelength_nm:.0f} nm)" if has_spectrum(bands) else start


def without_faint_ends(group: list[int], shares: np.ndarray) -> list[int]:
    strong = np.flatnonzero(shares[group] >= 0.15 * shares[group].max())
    return group[strong[0] : strong[-1] + 1]


def is_plural(group_names: Sequence[str]) -> bool:
    return len(group_names) > 1 or bool(re.match(r"bands |[^(]+ to ", group_names[0]))
