"""What a sample of pixels shows about each leading component, and which go well together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..model.contributions import has_variance, is_brightness, scores_of
from ..model.linear import Model
from ..model.logarithmic import LogModel
from .structure import Structure, structure_of
from .surfaces import Surface, surface_pixels

JUDGED = 12  # leading components
END_PERCENT = 2  # the pixels that the usual stretch shows as white, or as black
_FEWEST_AT_AN_END = 5
_MOST_OF_THEM, _FEW_OF_THEM = 0.6, 0.3
_STRUCTURED_SCENE = 0.5
# Of the best component's likeness, which is as much as the scene's pixel size allows.
_NOISE, _GRAINY = 0.4, 0.6
_STANDS_OUT = 10  # deviations
_CANDIDATES = 6
MOST_TRIPLETS = 3


@dataclass(frozen=True, eq=False)
class End:
    """The brightest or the darkest pixels of a component."""

    spectrum: np.ndarray  # their mean
    surfaces: tuple[Surface, ...]  # that most of them have, and few at the other end


@dataclass(frozen=True, eq=False)
class Evidence:
    bright: End
    dark: End
    structure: Structure | None  # None: the sample cannot tell
    noise: bool
    grainy: bool  # also true of noise
    outliers: bool


def gather_evidence(
    model: Model, values: np.ndarray, cells: np.ndarray, count: int = JUDGED
) -> dict[int, Evidence]:
    """For those of the first `count` components that vary, by index.

    `values` (bands, n) is a sample of the model's x, with NaN for no pixel, and `cells`
    (bands, 4, m) one of squares of 2 x 2 neighbours.
    """
    values = values[:, np.isfinite(values[0])]
    if values.shape[1] < 4 * _FEWEST_AT_AN_END:
        return {}
    varying = np.flatnonzero(has_variance(model)[:count]).tolist()
    squares = scores_of(model, cells.reshape(len(cells), -1), varying)
    structures = [structure_of(its.reshape(4, -1)) for its in squares]
    best = max((its.likeness for its in structures if its), default=0)
    surfaces = {} if isinstance(model, LogModel) else surface_pixels(model.bands, values)
    size = max(values.shape[1] * END_PERCENT // 100, _FEWEST_AT_AN_END)
    found = {}
    for index, scores, structure in zip(varying, scores_of(model, values, varying), structures):
        # Where even the best component is speckled, so is the ground itself.
        judged = structure if best >= _STRUCTURED_SCENE else None
        relative = judged.likeness / best if judged else 1
        order = np.argpartition(scores, (size, -size))
        ends = order[-size:], order[:size]
        bright, dark = (
            End(values[:, own].mean(axis=1), _only_in(own, other, surfaces))
            for own, other in (ends, ends[::-1])
        )
        outliers = bool(np.abs(scores - scores.mean()).max() > _STANDS_OUT * scores.std())
        found[index] = Evidence(
            bright, dark, judged, relative < _NOISE, relative < _GRAINY, outliers
        )
    return found


def triplets(
    model: Model, evidence: dict[int, Evidence], among: Sequence[int] | None = None
) -> list[tuple[int, ...]]:
    """Components for red, green and blue, without brightness and noise. The best come first."""
    usable = [
        index
        for index, its in evidence.items()
        if (among is None or index in among)
        and not (
            its.noise or (its.structure and its.structure.stripes) or is_brightness(model, index)
        )
    ]
    clear_first = sorted(usable, key=lambda index: evidence[index].grainy)[:_CANDIDATES]
    remaining = list(combinations(clear_first, 3))
    chosen: list[tuple[int, ...]] = []

    def cost(triplet: tuple[int, ...]) -> tuple[int, int]:
        repeated = sum(len({*triplet} & {*earlier}) ** 2 for earlier in chosen)
        return sum(evidence[index].grainy for index in triplet), repeated

    while remaining and len(chosen) < MOST_TRIPLETS:
        best = min(remaining, key=cost)  # among equals, the leading components win
        remaining.remove(best)
        chosen.append(tuple(sorted(best)))
    return chosen


def _only_in(
    own: np.ndarray, other: np.ndarray, surfaces: dict[Surface, np.ndarray]
) -> tuple[Surface, ...]:
    return tuple(
        surface
        for surface, passed in surfaces.items()
        if passed[own].mean() >= _MOST_OF_THEM and passed[other].mean() <= _FEW_OF_THEM
    )
