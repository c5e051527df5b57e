"""Scores for the likeness of whole spectra, and the choice of the best match."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...statistics.moments import Moments
from ...statistics.pixels import Pixels
from .whitening import Measure, whitener

ADAPTIVE, FEATURES, ACE, MATCHED_FILTER, ANGLE = (
    "adaptive",
    "features",
    "ace",
    "matched filter",
    "angle",
)
NEIGHBOUR_MARGIN = 2

# No reference is known to better than 1 % of a spectrum, so finer detail is not magnified.
_FINEST_DETAIL = 0.01
_LEAST_COSINE = 0.6
_OF_EXPECTED = 0.8
_WIDEST_ANGLE = 0.1  # radians
_BEYOND_CHANCE = 4  # deviations
_LEAST_FILL = 0.5
_LEAST_SHARED = 0.6
_NEAR_TIE = 2.0
_CLEAR = 2  # a standing


@dataclass(frozen=True, eq=False)
class Matcher:
    """Scores some of the references, by one method and on one set of bands."""

    method: str
    rows: np.ndarray  # which references
    bands: np.ndarray  # the indices of the bands that it compares
    thresholds: np.ndarray  # (rows,): a lower score is no match
    # The scores (rows, pixels), and their standing, for all or for each: 0 is no match whatever
    # the score, and 2 goes before another matcher's 1.
    score: Callable[[Pixels], tuple[np.ndarray, np.ndarray | int]]


def shared_bands(known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """References and the bands that all of them have, from `known` (references, bands).

    A reference is left out if it would cost the others much of their spectrum.
    """
    counts = known.sum(axis=1)
    rows, shared = [], np.ones(known.shape[1], bool)
    for row in np.argsort(-counts, kind="stable"):
        if (shared & known[row]).sum() >= max(_LEAST_SHARED * counts.max(), 2):
            shared &= known[row]
            rows.append(row)
    return np.sort(np.array(rows, int)), np.flatnonzero(shared)


def whole_spectrum(
    method: str, references: np.ndarray, moments: Moments, among: np.ndarray
) -> Matcher | None:
    """For those `references` (references, bands) that are `among` the wanted and can be scored."""
    lit = np.nan_to_num(references).any(axis=1)
    rows, bands = shared_bands(np.isfinite(references) & (among & lit)[:, None])
    if not rows.size:
        return None
    scene, targets = moments.select(bands.tolist()), references[np.ix_(rows, bands)]
    spread = np.eye(len(moments.mean))[bands]  # gives the other bands no weight
    if method in (ACE, MATCHED_FILTER):
        origin, white, targets = moments.mean, whitener(scene), targets - scene.mean
    else:
        origin = np.zeros(len(moments.mean))
        white = _softened_whitener(scene) if method == ADAPTIVE else np.eye(len(bands))
    targets = targets @ white.T
    lengths = np.maximum(np.linalg.norm(targets, axis=1), np.finfo("float32").eps)
    white, directions = white @ spread, targets / lengths[:, None]
    if method == MATCHED_FILTER:
        filters = Measure.of(origin, directions / lengths[:, None] @ white, white[:0])
        least = np.full(len(rows), _LEAST_FILL)
        return Matcher(method, rows, bands, least, lambda pixels: (filters(pixels)[0], _CLEAR))
    measure = Measure.of(origin, directions @ white, white)

    def score(pixels: Pixels) -> tuple[np.ndarray, np.ndarray | int]:
        cosines, squared = measure(pixels)
        cosines /= np.sqrt(np.maximum(squared, np.finfo("float32").tiny))
        np.clip(cosines, -1, 1, out=cosines)
        # ACE is a square, which is as high for the reference's opposite.
        return (cosines**2, cosines > 0) if method == ACE else (cosines, _CLEAR)

    least = np.full(len(rows), np.cos(_WIDEST_ANGLE) if method == ANGLE else _LEAST_COSINE**2)
    if method == ACE:  # by chance, a cosine has the variance 1 / dimensions
        least = np.minimum(least, _BEYOND_CHANCE**2 / len(white))
    if method == ADAPTIVE:
        # A common cover is short after whitening, so ordinary variation turns it further.
        variation = np.sum((white @ moments.covariance) * white)
        expected = lengths / np.sqrt(lengths**2 + variation)
        least = np.minimum(_OF_EXPECTED * expected, _LEAST_COSINE)
    return Matcher(method, rows, bands, least, score)


def _softened_whitener(moments: Moments) -> np.ndarray:
    """Plays down what the scene has much of, without magnifying noise.

    It works about zero, not the mean, so neither light nor the reference's unit matters, and a
    cover that fills the scene keeps a direction. With no floor this is close to ACE; with a very
    high one it is the spectral angle.
    """
    values, vectors = np.linalg.eigh(moments.covariance + np.outer(moments.mean, moments.mean))
    noise = len(values) * values[len(values) // 16]  # in all bands together
    floor = max(_FINEST_DETAIL**2 * values.sum(), noise / 2)
    return (vectors / np.sqrt(values + floor)).T


def match(
    matchers: Sequence[Matcher], count: int, pixels: Pixels, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The scores (count, pixels), and the best reference from 1, with 0 for none.

    Between matchers the higher standing decides, and then the higher score.
    """
    scores = np.full((count, pixels.valid.size), np.nan, "float32")
    best = np.zeros(pixels.valid.size, "uint16")
    leading = np.full(pixels.valid.size, -np.inf, "float32")
    for matcher in matchers:
        own, standing = matcher.score(pixels)
        scores[matcher.rows] = own
        with np.errstate(invalid="ignore"):
            merit = np.where((own >= matcher.thresholds[:, None]) & (standing > 0), own, -np.inf)
        top = merit.max(axis=0)
        found = np.flatnonzero(top > -np.inf)
        merit = merit[:, found]
        if matcher.method == FEATURES and len(own) > 1:
            # Mixed minerals fit two references almost equally, and noise would then choose.
            tied = 1 - merit <= _NEAR_TIE * np.maximum(1 - top[found], 0)
            merit = np.where(tied, _neighbourhood(own, shape)[:, found], -np.inf)
        chosen = merit.argmax(axis=0)
        claim = own[chosen, found] + np.broadcast_to(standing, own.shape)[chosen, found]
        wins = claim > leading[found]
        best[found[wins]], leading[found[wins]] = matcher.rows[chosen[wins]] + 1, claim[wins]
    return scores, best


def _neighbourhood(scores: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Sums over 5 x 5 pixels, weighted towards the middle."""
    margins = (0, 0), *[(NEIGHBOUR_MARGIN, NEIGHBOUR_MARGIN)] * 2
    total = np.pad(np.nan_to_num(scores).reshape(-1, *shape), margins)
    for _ in range(NEIGHBOUR_MARGIN):
        total = total[:, :-2] + total[:, 1:-1] + total[:, 2:]
        total = total[..., :-2] + total[..., 1:-1] + total[..., 2:]
    return total.reshape(len(scores), -1)
