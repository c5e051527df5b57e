"""Matching references by their absorptions, each in the span of wavelengths where it has one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...errors import PcaError
from ...statistics.pixels import Pixels
from ..absorption import FEWEST_BANDS, Features, bands_within, continuum_removed
from .matching import FEATURES, Matcher, shared_bands


class _Span(NamedTuple):
    nm: tuple[float, float]
    degree: int  # of the host rock's continuum, given enough bands
    least_fit: float
    least_amount: float  # of the reference's own depth
    clear_depth: float  # a shallower match counts only where there is no other


# Clays, micas, sulphates and carbonates, with both shoulders.
_SHARP = _Span((2050.0, 2395.0), 3, 0.6, 0.05, 0)
# Iron and leaves. A cubic would swallow these, and almost any ground has a trace of them.
_BROAD = _Span((420.0, 1300.0), 2, 0.9, 0.15, 0.5)
_FAINTEST = 0.02  # depths are shares of the continuum
_MINERAL_DEPTH = 0.08
_SHARP_WORTH = 8  # a sharp absorption tells more than a broad one, unless that is far deeper
_BANDS_FOR_A_CURVE = 12
_LEAST_FIT_OF_FEW = 0.9  # a few bands fit by chance far more often


def are_minerals(references: np.ndarray, nm: np.ndarray) -> np.ndarray:
    """Which have the deep, sharp absorption of a clay, mica, sulphate or carbonate."""
    return _depths(references, nm, _SHARP.nm)[0] >= _MINERAL_DEPTH


def _depths(
    references: np.ndarray, nm: np.ndarray, span: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """Each reference's deepest absorption in the span, or 0; and the bands it was measured on."""
    depths, within = np.zeros(len(references)), bands_within(nm, span)
    rows, shared = shared_bands(np.nan_to_num(references[:, within]) > 0)
    bands = within[shared]
    if rows.size and len(bands) >= FEWEST_BANDS:
        depths[rows] = 1 - continuum_removed(references[np.ix_(rows, bands)], nm[bands]).min(axis=1)
    return depths, bands


def by_absorptions(references: np.ndarray, nm: np.ndarray) -> list[Matcher]:
    """A reference with no absorption in either span is in none of the matchers."""
    sharp, sharp_bands = _depths(references, nm, _SHARP.nm)
    broad, broad_bands = _depths(references, nm, _BROAD.nm)
    by_sharp = sharp >= np.maximum(broad / _SHARP_WORTH, _FAINTEST)
    by_broad = ~by_sharp & (broad >= _FAINTEST)
    groups = (by_sharp, sharp, sharp_bands, _SHARP), (by_broad, broad, broad_bands, _BROAD)
    found = [
        _fitting(references, nm, np.flatnonzero(chosen), bands, depths[chosen], span)
        for chosen, depths, bands, span in groups
        if chosen.any()
    ]
    if not found:
        raise PcaError(
            f"METHOD={FEATURES} needs {FEWEST_BANDS} or more bands of known wavelength, and a "
            "spectrum with an absorption, from {:g} to {:g} nm or from {:g} to {:g} nm: choose "
            "another METHOD, or check BANDS and SENSOR.".format(*_BROAD.nm, *_SHARP.nm)
        )
    return found


def _fitting(
    references: np.ndarray,
    nm: np.ndarray,
    rows: np.ndarray,
    bands: np.ndarray,
    depths: np.ndarray,
    span: _Span,
) -> Matcher:
    many = len(bands) >= _BANDS_FOR_A_CURVE
    features = Features.of(
        references[np.ix_(rows, bands)], nm[bands], span.nm, span.degree if many else 1
    )
    trace = -span.least_amount * np.log1p(-depths)[:, None]

    def score(pixels: Pixels) -> tuple[np.ndarray, np.ndarray]:
        gain, offset = (its[bands, None].astype("float32") for its in (pixels.gain, pixels.offset))
        with np.errstate(all="ignore"):
            fit, depth = features.fit(pixels.stored[bands] * gain + offset)
            standing = (depth >= trace) * (np.uint8(1) + (depth >= span.clear_depth))
        # A pixel that is black in some band shows no absorption, but it is not nodata.
        return np.where(pixels.valid, np.nan_to_num(fit), np.float32("nan")), standing

    least = np.full(len(rows), span.least_fit if many else _LEAST_FIT_OF_FEW)
    return Matcher(FEATURES, rows, bands, least, score)
