"""Which matcher serves which reference, and in what unit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...bands.band import Band, nearest_band
from ...errors import PcaError
from ...statistics.kernels import product
from ...statistics.moments import Moments
from ...statistics.pixels import Pixels
from ..alteration.cover import NEAR_INFRARED, RED
from .absorptions import are_minerals, by_absorptions
from .matching import ACE, ADAPTIVE, ANGLE, FEATURES, MATCHED_FILTER, Matcher, whole_spectrum

AUTO = "auto"
METHODS = (AUTO, ADAPTIVE, FEATURES, ACE, MATCHED_FILTER, ANGLE)

_SAME_ANGLE, _NEAREST_PIXELS = 0.05, 10  # radians, to the mean of so many: one alone is too noisy
_LEAST_IF_UNSEEN = 0.8
_FAILING_PERCENT, _LEAST_IF_VARIED = 5, 0.35
_CLOSE_FIT = 0.9
_LEAFY_RATIO = 2.1  # near infrared over red: an NDVI of 0.35
_LEAST_USEFUL_COSINE = 0.5  # nearly all spectra of ground are within 60 degrees of each other


def matchers_for(
    method: str, references: np.ndarray, nm: np.ndarray, moments: Moments, sample: np.ndarray | None
) -> list[Matcher]:
    """`references` is (references, bands), and `nm` the bands' wavelengths; both may hold NaN.

    `sample` (bands, pixels) is of the scene; None if the references come from the scene itself.
    """
    if method == FEATURES:
        return by_absorptions(references, nm)
    left = np.ones(len(references), bool)
    whole = whole_spectrum(ADAPTIVE if method == AUTO else method, references, moments, left)
    if whole is None:
        raise PcaError(
            "No spectrum has values at two or more of the image's bands: check the wavelengths "
            "and their units in both, and BANDS."
        )
    if whole.method != ADAPTIVE or sample is None:
        return [whole]
    unseen, minerals = _unseen(references, whole, sample), are_minerals(references, nm)
    # Ground shares only its absorptions with a pure powder: brightness and colour differ.
    if method != AUTO or minerals[whole.rows].mean() < 0.5 or unseen[minerals].mean() <= 0.5:
        return [_wary(whole, unseen)]
    # A mineral whose absorption shows nowhere is at most a rare target, and is hunted as one.
    showing = np.zeros(len(references), bool)
    for matcher in by_absorptions(references, nm):
        showing[matcher.rows] = _showing(matcher, sample)
    shown = np.where(showing[:, None], references, np.nan)
    found = by_absorptions(shown, nm) if showing.any() else []
    for matcher in found:
        left[matcher.rows] = False
    rest = whole_spectrum(ADAPTIVE, references, moments, left)
    return [*found, _wary(rest, unseen)] if rest else found


def off_plants(matcher: Matcher, references: np.ndarray, bands: Sequence[Band]) -> Matcher:
    """No mineral is named on green plants, which absorb where carbonates and clays do."""
    red, infrared = (nearest_band(bands, *role) for role in (RED, NEAR_INFRARED))
    if red is None or infrared is None:
        return matcher
    own, nm = references[matcher.rows], np.array([band.wavelength_nm or np.nan for band in bands])
    minerals = are_minerals(own, nm) & ~(own[:, infrared] > _LEAFY_RATIO * own[:, red])
    if not minerals.any():
        return matcher

    def score(pixels: Pixels) -> tuple[np.ndarray, np.ndarray | int]:
        scores, standing = matcher.score(pixels)
        with np.errstate(all="ignore"):  # pixels that are not valid may hold anything
            leafy = pixels.band(infrared) > _LEAFY_RATIO * pixels.band(red)
        return scores, np.where(minerals[:, None] & leafy, np.uint8(0), standing)

    return replace(matcher, score=score)


def with_threshold(matcher: Matcher, threshold: float) -> Matcher:
    if matcher.method == ANGLE and threshold < _LEAST_USEFUL_COSINE:
        raise PcaError(
            f"THRESHOLD is {threshold:g}, but for {ANGLE} it is a cosine, not an angle: for 0.1 "
            "radians give 0.995."
        )
    if matcher.method != MATCHED_FILTER and threshold > 1:
        raise PcaError(f"THRESHOLD is {threshold:g}, but no score is above 1: give less than 1.")
    return replace(matcher, thresholds=np.full(len(matcher.rows), threshold))


def admitting(examples: Sequence[np.ndarray], matcher: Matcher) -> Matcher:
    """A varied cover, such as a village, gets a threshold that most of its own examples pass."""
    if matcher.method != ADAPTIVE or not examples:
        return matcher
    own = [matcher.score(Pixels.of(examples[row]))[0][at] for at, row in enumerate(matcher.rows)]
    least = np.maximum([np.percentile(its, _FAILING_PERCENT) for its in own], _LEAST_IF_VARIED)
    return replace(matcher, thresholds=np.minimum(matcher.thresholds, least))


def unit_gain(references: np.ndarray, moments: Moments) -> float:
    """The power of 100 that turns fractions, percent or ten-thousandths into the scene's unit."""
    theirs, ours = (
        np.abs(np.nan_to_num(references)).max(),
        np.max(np.abs(moments.mean) + moments.deviation),
    )
    ratio = abs(math.log10(ours / theirs)) if theirs else 0
    one_is_a_fraction = (theirs <= 2) != (ours <= 2)
    if ratio < (1 if one_is_a_fraction else 1.7):
        return 1.0
    return 100.0 ** math.copysign(max(round(ratio / 2), 1), ours - theirs)


def _unseen(references: np.ndarray, whole: Matcher, sample: np.ndarray) -> np.ndarray:
    """Which references have no pixels of nearly their own shape in the sample."""
    shapes = _unit(references[np.ix_(whole.rows, whole.bands)])
    pixels = _unit(sample[whole.bands].T)
    means = pixels[_highest(product(shapes, pixels.T))].mean(axis=1)
    unseen = np.ones(len(references), bool)
    unseen[whole.rows] = np.sum(shapes * _unit(means), axis=1) < np.cos(_SAME_ANGLE)
    return unseen


def _showing(matcher: Matcher, sample: np.ndarray) -> np.ndarray:
    """Which of its references are fitted closely by the mean of their best pixels in the sample."""
    fits = matcher.score(Pixels.of(sample))[0]
    means = sample[:, _highest(fits)].mean(axis=2)
    return np.diag(matcher.score(Pixels.of(means))[0]) >= _CLOSE_FIT


def _highest(scores: np.ndarray) -> np.ndarray:
    count = min(_NEAREST_PIXELS, scores.shape[1])
    return np.argpartition(-scores, count - 1)[:, :count]


def _wary(matcher: Matcher, unseen: np.ndarray) -> Matcher:
    """Something always leans towards an absent material, so it takes more to name one."""
    least = np.where(unseen[matcher.rows], _LEAST_IF_UNSEEN, matcher.thresholds)
    return replace(matcher, thresholds=least)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1), np.finfo(float).tiny)[:, None]
