"""Which matcher serves which reference: absorption features, and the automatic choice."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...errors import PcaError
from ...statistics.kernels import product
from ...statistics.moments import Moments
from ...statistics.pixels import Pixels
from ..absorption import FEWEST_BANDS, Features, bands_within, continuum_removed
from .matching import (
    ACE,
    ADAPTIVE,
    ANGLE,
    FEATURES,
    MATCHED_FILTER,
    Matcher,
    shared_bands,
    whole_spectrum,
)

AUTO = "auto"
METHODS = (AUTO, ADAPTIVE, FEATURES, ACE, MATCHED_FILTER, ANGLE)


class _Span(NamedTuple):
    nm: tuple[float, float]
    degree: int  # of the host rock's continuum, given enough bands
    least_fit: float
    least_amount: float  # of the reference's own depth


# Clays, micas, sulphates and carbonates, with both shoulders.
_SHARP = _Span((2050.0, 2395.0), 3, 0.6, 0.05)
# Iron and leaves. A cubic would swallow these, and almost any ground has a trace of them.
_BROAD = _Span((420.0, 1300.0), 2, 0.9, 0.15)
_FAINTEST = 0.02  # depths are shares of the continuum
_MINERAL_DEPTH = 0.08
_SHARP_WORTH = 8  # a sharp absorption tells more than a broad one, unless that is far deeper
_BANDS_FOR_A_CURVE = 12
_LEAST_FIT_OF_FEW = 0.9  # a few bands fit by chance far more often
_SAME_ANGLE, _NEAREST_PIXELS = 0.05, 10


def matchers_for(
    method: str, references: np.ndarray, nm: np.ndarray, moments: Moments, sample: np.ndarray | None
) -> list[Matcher]:
    """`references` is (references, bands), and `nm` the bands' wavelengths; both may hold NaN.

    `sample` (bands, pixels) is of the scene; None if the references come from the scene itself.
    """
    everyone = np.ones(len(references), bool)
    if method == FEATURES:
        return _by_absorptions(references, nm)
    whole = whole_spectrum(ADAPTIVE if method == AUTO else method, references, moments, everyone)
    if whole is None:
        raise PcaError(
            "No spectrum has values at two or more of the image's bands: check the wavelengths "
            "and their units in both, and BANDS."
        )
    if (
        method != AUTO
        or sample is None
        or not _are_laboratory_minerals(references, nm, whole, sample)
    ):
        return [whole]
    found = _by_absorptions(references, nm)
    for matcher in found:
        everyone[matcher.rows] = False
    rest = whole_spectrum(ADAPTIVE, references, moments, everyone)
    return [*found, rest] if rest else found


def unit_gain(references: np.ndarray, moments: Moments) -> float:
    """The power of 100 that turns fractions, percent or ten-thousandths into the scene's unit."""
    theirs, ours = np.nanmax(np.abs(references)), np.max(np.abs(moments.mean) + moments.deviation)
    ratio = abs(math.log10(ours / theirs)) if theirs else 0
    one_is_a_fraction = (theirs <= 2) != (ours <= 2)
    if ratio < (1 if one_is_a_fraction else 1.7):
        return 1.0
    return 100.0 ** math.copysign(max(round(ratio / 2), 1), ours - theirs)


def _are_laboratory_minerals(
    references: np.ndarray, nm: np.ndarray, whole: Matcher, sample: np.ndarray
) -> bool:
    """Ground shares only its absorptions with a pure powder: brightness and colour differ."""
    deep = _depths(references, nm, _SHARP.nm)[0][whole.rows] >= _MINERAL_DEPTH
    if deep.mean() < 0.5:
        return False
    minerals = _unit(references[np.ix_(whole.rows[deep], whole.bands)])
    pixels = _unit(sample[np.ix_(whole.bands, np.isfinite(sample[0]))].T)
    nearest = np.argsort(-product(minerals, pixels.T), axis=1)[:, :_NEAREST_PIXELS]
    cosines = np.sum(minerals * _unit(pixels[nearest].sum(axis=1)), axis=1)  # less noisy together
    return bool(np.median(cosines) < np.cos(_SAME_ANGLE))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1), np.finfo(float).tiny)[:, None]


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


def _by_absorptions(references: np.ndarray, nm: np.ndarray) -> list[Matcher]:
    """Sharp absorptions come first, since they say more."""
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
    faintest = -span.least_amount * np.log1p(-depths)[:, None]

    def score(pixels: Pixels) -> tuple[np.ndarray, np.ndarray]:
        gain, offset = (its[bands, None].astype("float32") for its in (pixels.gain, pixels.offset))
        with np.errstate(all="ignore"):
            fit, depth = features.fit(pixels.stored[bands] * gain + offset)
            # A pixel that is black in some band shows no absorption, but it is not nodata.
            return np.where(pixels.valid, np.nan_to_num(fit), np.float32("nan")), depth >= faintest

    least = np.full(len(rows), span.least_fit if many else _LEAST_FIT_OF_FEW)
    return Matcher(FEATURES, rows, bands, least, score)
