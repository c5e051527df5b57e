"""The bands of an imaging spectrometer: their order, its detectors' overlap, and water vapour."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.bands.band import Band

# The air lets almost no light through here, yet products hold numbers for these bands.
_WATER_VAPOUR_NM = ((1340, 1445), (1790, 1955))


def in_water_vapour(nm: float) -> bool:
    return any(low <= nm <= high for low, high in _WATER_VAPOUR_NM)


def narrow_band(nm: float, fwhm: float = 0) -> Band:
    return Band(f"{nm:.1f} nm", 0, round(float(nm), 4), round(float(fwhm), 4) or None)


def without_overlap(nm: Sequence[float], second: Sequence[bool]) -> list[int]:
    """The bands to keep, in wavelength order. `second` marks those of the longer-wave detector.

    Each detector is poorest at its end, so they part in the middle of what both see.
    """
    centres, longer = np.asarray(nm), np.asarray(second, bool)
    kept = centres > 0  # 0 marks a band that is not used
    if (kept & longer).any() and (kept & ~longer).any():
        middle = (centres[kept & ~longer].max() + centres[kept & longer].min()) / 2
        kept &= longer == (centres > middle)
    return [int(index) for index in np.argsort(centres, kind="stable") if kept[index]]
