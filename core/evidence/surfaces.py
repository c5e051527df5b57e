"""Which pixels have the spectrum of a well-known surface.

Values may be reflectance, radiance or digital numbers. So a test either holds in all of these, or
compares a pixel with others of its scene, which cancels each band's gain. Each is strict: it may
miss a surface, but should not name a wrong one.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum

import numpy as np

from ..bands.band import Band


class Surface(Enum):
    VEGETATION = "vegetation"
    WATER = "water"
    HYDROXYL = "hydroxyl"
    CARBONATE = "carbonate"
    IRON = "iron"


_RANGES_NM = {
    "blue": (440, 515),
    "green": (520, 600),
    "red": (620, 695),
    "nir": (760, 910),
    "swir1": (1550, 1750),
    "shoulder": (2080, 2130),  # only narrow bands lie here
    "2200": (2150, 2235),  # broad SWIR 2 bands have their centres here too
    "2330": (2305, 2350),
}
_LEAFY_NDVI, _BARE_NDVI = 0.45, 0.25
_DARK = 0.35  # of the scene's bright ground, in the infrared
_NO_CLOUD = 0.95
_SOIL_LINE = 0.85  # red and near infrared rise together on bare ground, but not over plants
_DRY = 0.8  # wet ground, salt and gypsum lose SWIR 1 as well as SWIR 2
_STANDS_OUT = 1.1  # a band ratio, against that of the typical bare ground
_NARROW_STANDS_OUT = 1.05  # between neighbouring bands, which shading and slope move less


def surface_pixels(bands: Sequence[Band], values: np.ndarray) -> dict[Surface, np.ndarray]:
    """Which of the pixels (bands, n), a sample of one scene, pass each surface's test."""
    if len({band.date for band in bands} - {None}) > 1:
        return {}
    nm = np.array([band.wavelength_nm or 0 for band in bands])
    within = {name: (nm >= low) & (nm <= high) for name, (low, high) in _RANGES_NM.items()}
    at = {name: values[rows].mean(axis=0) for name, rows in within.items() if rows.any()}
    # Values that were centred or differenced are no spectra.
    if not {"red", "nir"} <= set(at) or min(np.percentile(at["nir"], 75), at["red"].mean()) <= 0:
        return {}
    with np.errstate(all="ignore"):
        ndvi = (at["nir"] - at["red"]) / (at["nir"] + at["red"])
        infrared = [name for name in ("nir", "swir1") if name in at]
        dim = {name: at[name] / np.percentile(at[name], 90) for name in at}
        dark = np.all([dim[name] < _DARK for name in infrared], axis=0)
        found = {Surface.VEGETATION: (ndvi > _LEAFY_NDVI) & (dim["nir"] > _DARK)}
        if "green" in at:
            falling = (at["nir"] < at["green"]) & (dim[infrared[-1]] < dim["green"] / 2)
            found[Surface.WATER] = dark & falling
        bare = (ndvi < _BARE_NDVI) & ~dark & np.all([its > 0 for its in at.values()], axis=0)
        if "green" in at:  # cloud and snow darken towards the infrared, and rock does not
            bare &= at[infrared[-1]] > _NO_CLOUD * at["green"]
        # Among fields and towns, crops, roofs and paint would pass for minerals.
        if bare.mean() > 0.5 and np.corrcoef(at["red"][bare], at["nir"][bare])[0, 1] > _SOIL_LINE:
            found.update(_minerals(at, bare))
    return found


def _minerals(at: dict[str, np.ndarray], bare: np.ndarray) -> dict[Surface, np.ndarray]:
    def excess(high: str, low: str) -> np.ndarray:
        ratio = at[high] / at[low]
        return ratio / np.median(ratio[bare])

    found = {}
    if {"swir1", "2200"} <= set(at):
        # Leaves absorb there too, but they raise the near infrared still more.
        depth = excess("swir1", "2200")
        deep = depth > _STANDS_OUT * np.maximum(excess("nir", "red"), 1)
        dips = at["2200"] < np.minimum(at["swir1"] / _STANDS_OUT, at.get("shoulder", np.inf))
        found[Surface.HYDROXYL] = bare & deep & dips & (excess("swir1", "nir") > _DRY)
    if {"2200", "2330"} <= set(at):
        deep = excess("2200", "2330") > _NARROW_STANDS_OUT * np.maximum(excess("nir", "red"), 1)
        # Without the second test, a peak at 2200 nm among clays that dip there would pass.
        below = excess("swir1", "2330") > _NARROW_STANDS_OUT if "swir1" in at else True
        found[Surface.CARBONATE] = bare & deep & below
    short = "blue" if "blue" in at else "green"
    if short in at:
        found[Surface.IRON] = bare & (excess("red", short) > _STANDS_OUT) & (at["red"] > at[short])
    return found
