"""The shape of a component's weights through time: a cycle, a trend or one odd date."""

from __future__ import annotations

from typing import NamedTuple, Union

import numpy as np

YEAR_DAYS = 365.25
_EXPLAINED = 0.6  # of the weights' squares, by the shape that is claimed
_FEWEST_TURNS = 1.75  # one wave is no cycle: it has to come back
_FEWEST_DATES = 8
_CHANCE = 0.01
_OVERSAMPLING = 16
_YEARLY_HARMONICS = 3  # a short growing season is no sine wave


class Cycle(NamedTuple):
    period: float
    peak: float  # a time at which the weights are highest


class Trend(NamedTuple):
    rising: bool


class Spike(NamedTuple):
    position: int


Course = Union[Cycle, Trend, Spike]


def course_of(times: np.ndarray, weights: np.ndarray, in_days: bool = True) -> Course | None:
    """The shape that explains most of `weights`, if there is one."""
    if len(times) < _FEWEST_DATES:
        return None
    if np.max(weights**2) > _EXPLAINED * np.sum(weights**2):
        return Spike(int(np.argmax(weights**2)))
    varying, elapsed = weights - weights.mean(), times - times.min()
    if np.sum(varying**2) < 0.1 * np.sum(weights**2):  # level: what is left is no part of the image
        return None
    slope = np.corrcoef(times, varying)[0, 1]
    if slope**2 > (1 + _EXPLAINED) / 2:  # one wave of a sine already reaches 0.6
        return Trend(bool(slope > 0))
    cycle = _sine(elapsed, varying) or (_yearly(elapsed, varying) if in_days else None)
    return cycle and Cycle(cycle.period, cycle.peak + times.min())


def _sine(times: np.ndarray, values: np.ndarray) -> Cycle | None:
    """The best least-squares sine, which uneven dates do not disturb (Lomb 1976)."""
    step = np.median(np.diff(np.unique(times)))
    span = times.max() + step
    turns = np.arange(1, span / step / 2.5, 1 / _OVERSAMPLING)
    # Searched coarsely and then finely, so that thousands of dates stay cheap.
    coarse = turns[:: _OVERSAMPLING // 2]
    if not len(coarse):
        return None
    near = coarse[np.argmax([_fit(times, values, span / its)[0] for its in coarse[:2000]])]
    best = max(turns[np.abs(turns - near) <= 0.5], key=lambda n: _fit(times, values, span / n)[0])
    explained, peak = _fit(times, values, span / best)
    by_chance = len(times) * (1 - explained) ** ((len(times) - 3) / 2)
    found = best >= _FEWEST_TURNS and explained > _EXPLAINED and by_chance < _CHANCE
    return Cycle(float(span / best), peak) if found else None


def _yearly(times: np.ndarray, values: np.ndarray) -> Cycle | None:
    terms = 2 * _YEARLY_HARMONICS + 1
    if times.max() < _FEWEST_TURNS * YEAR_DAYS or len(times) < 3 * terms:
        return None
    explained, peak = _fit(times, values, YEAR_DAYS, _YEARLY_HARMONICS)
    adjusted = 1 - (1 - explained) * (len(times) - 1) / (len(times) - terms)
    return Cycle(YEAR_DAYS, peak) if adjusted > _EXPLAINED else None


def _fit(
    times: np.ndarray, values: np.ndarray, period: float, harmonics: int = 1
) -> tuple[float, float]:
    """The share of the centred `values` that a wave explains, and the time of its first top."""
    angles = np.outer(np.arange(1, harmonics + 1), 2 * np.pi * times / period)
    design = np.vstack([np.ones(len(times)), np.cos(angles), np.sin(angles)]).T
    factors = np.linalg.lstsq(design, values, rcond=None)[0]
    wave = design @ factors
    top = times[wave.argmax()]
    if harmonics == 1:
        top = np.arctan2(factors[2], factors[1]) * period / (2 * np.pi)
    return min(float(wave @ wave / (values @ values)), 1.0), float(top % period)
