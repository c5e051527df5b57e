"""What an alteration job reads, and what it looks for there."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.bands.band import Band
from ...core.methods.alteration.crosta import Pattern
from ...raster.products.sensors import sensors
from ...raster.read.stack import Stack

_CHANNEL_NM = 10


@dataclass(frozen=True)
class Passband:
    band: Band  # as reports name it
    members: tuple[int, ...]  # the numbers of the input bands that are averaged


@dataclass(frozen=True)
class Target:
    name: str
    subset: Sequence[str]  # keys of the recipe's passbands
    pattern: Pattern  # within `subset`


@dataclass(frozen=True)
class Recipe:
    stack: Stack  # the input bands to read
    passbands: Mapping[str, Passband]  # by the sensor's code; for a custom target, by number
    targets: Sequence[Target]
    sensor: str  # whose preset this is; empty for a custom target
    note: str = ""

    def spans_nm(self, bands: Sequence[Band]) -> np.ndarray:
        """The edges (bands, 2). A band of unknown width has its passband's, if it is one."""
        whole = {
            its.members: sensors()[self.sensor].bands[code].nm
            for code, its in self.passbands.items()
        }
        spans = []
        for band in bands:
            low, high = whole.get((band.number,), (0, _CHANNEL_NM))
            half = (band.fwhm_nm or high - low) / 2
            spans.append((band.wavelength_nm or (low + high) / 2) + np.array([-half, half]))
        return np.array(spans)


def reading(
    stack: Stack, passbands: Mapping[str, Passband], spans_nm: Sequence[Sequence[float]] = ()
) -> Stack:
    numbers = {number for its in passbands.values() for number in its.members}
    for low, high in spans_nm:
        numbers |= {band.number for band in stack.bands if low <= (band.wavelength_nm or 0) <= high}
    chosen = stack.select([i for i, band in enumerate(stack.bands) if band.number in numbers])
    return replace(chosen, dropped=())
