"""The highest places of a score image, and the bands that make a spectrum odd."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...statistics.moments import Moments

APART = 5  # pixels: closer peaks are one place
_RIDGE = 0.01  # a tenth of a band's deviation, squared: smaller departures are noise
_OF_STRONGEST = 0.5
_MOST_GROUPS = 3


def peaks(score: np.ndarray) -> np.ndarray:
    """Where no pixel within `APART` is higher. Of equal neighbours, the first is the peak."""
    filled = np.where(np.isfinite(score), score, -np.inf)
    rows, columns = filled.shape
    padded = np.pad(filled, APART, constant_values=-np.inf)
    left, right = _highest(padded, 0, columns), _highest(padded, APART + 1, columns)
    across = np.maximum(np.maximum(left, right), padded[:, APART:-APART])
    above, below = _highest(across.T, 0, rows).T, _highest(across.T, APART + 1, rows).T
    before = np.maximum(above, left[APART:-APART])
    return (filled > before) & (filled >= np.maximum(below, right[APART:-APART]))


def _highest(padded: np.ndarray, start: int, length: int) -> np.ndarray:
    """Of `APART` columns in a row, beginning at `start`."""
    highest = padded[:, start : start + length].copy("K")
    for shift in range(start + 1, start + APART):
        np.maximum(highest, padded[:, shift : shift + length], out=highest)
    return highest


@dataclass(frozen=True)
class OddBands:
    indices: tuple[int, ...]  # neighbours in the spectrum
    higher: bool  # than the surroundings and the pixel's other bands lead one to expect
    share: float  # of the pixel's oddness, from 0 to 1


class Oddness:
    """Shares a Mahalanobis distance out among the bands.

    The symmetric whitener is the one whose results stay closest to the bands themselves. It plays
    down what is common in the scene, such as more or less light, so a narrow mark stands out.
    """

    def __init__(self, moments: Moments) -> None:
        values, vectors = np.linalg.eigh(moments.correlation)
        self._whitener = (vectors / np.sqrt(values + _RIDGE)) @ vectors.T / moments.divisor

    def departure(self, difference: np.ndarray) -> np.ndarray:
        """Per band, in deviations. The squares add up to the squared distance."""
        return self._whitener @ difference


def odd_bands(departure: np.ndarray, groups: list[list[int]]) -> list[OddBands]:
    """The strongest runs of bands that depart one way, within `groups` of adjoining bands."""
    total = float(departure @ departure)
    if not total:
        return []
    found = []
    for group in map(np.array, groups):
        strong = np.abs(departure[group]) >= _OF_STRONGEST * np.abs(departure).max()
        signs = np.sign(departure[group]) * strong
        for run in np.split(np.arange(len(group)), np.flatnonzero(np.diff(signs)) + 1):
            if signs[run[0]]:
                share = float(np.sum(departure[group[run]] ** 2)) / total
                found.append(OddBands(tuple(group[run].tolist()), bool(signs[run[0]] > 0), share))
    return sorted(found, key=lambda its: -its.share)[:_MOST_GROUPS]
