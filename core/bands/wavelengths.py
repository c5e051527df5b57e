"""Wavelengths as files and people write them."""

from __future__ import annotations

import re

import numpy as np

# For use in lower-case patterns.
UNIT = r"nm|[uµμ]m|(?:nano|micro|milli)met(?:er|re)s?|microns?"
SHORTEST_NM, LONGEST_NM = 200, 20_000
_NM_PER_UNIT = {"n": 1.0, "u": 1e3, "µ": 1e3, "μ": 1e3, "mic": 1e3, "mil": 1e6}
_UNIT_IN_TEXT = re.compile(rf"(?<![a-z])(?:{UNIT})(?![a-z])")
_WITH_UNIT = re.compile(rf"(\d+(?:\.\d+)?) ?({UNIT})\b")
_AS_NAME = re.compile(
    r"(|[xrwbf]|wl|wv|wvl|nm|um|band|ref|refl|reflectance|rrs|sr|lambda|wavelength)[ _.]?"
    rf"(\d+(?:[._,p]\d+)?)[ _]?\(?({UNIT})?\)?"
)


def unit_in(text: str) -> str:
    """The unit of length that a text such as `Wavelength (µm)` names; empty if none."""
    found = _UNIT_IN_TEXT.search(text.lower())
    return found[0] if found else ""


def nm_per_unit(unit: str, largest: float) -> float:
    """Without a `unit`, the `largest` value tells: no sensor sees below 100 nm or above 100 µm."""
    stated = (factor for start, factor in _NM_PER_UNIT.items() if unit.startswith(start))
    return next(stated, 1e3 if largest < 100 else 1.0)


def in_nanometres(values: np.ndarray, description: str) -> np.ndarray:
    """`description` may name their unit, or say that they are wavenumbers."""
    if "wavenumber" in description.lower():
        return np.round(1e7 / values, 6)
    return np.round(values * nm_per_unit(unit_in(description), values.max()), 6)


def wavelength_in(text: str) -> tuple[str, str] | None:
    """The first number with a unit in a text such as `Band 5 (1650 nm)`, and that unit."""
    found = _WITH_UNIT.search(text.lower())
    return (found[1], found[2]) if found else None


def name_as_wavelength(name: str) -> tuple[str, float, str] | None:
    """The prefix, number and unit of a name such as `550`, `X550`, `nm_550` or `0.55 um`."""
    found = _AS_NAME.fullmatch(name.strip().lower())
    if not found:
        return None
    return found[1], float(re.sub(r"[_,p]", ".", found[2])), found[3] or unit_in(found[1])
