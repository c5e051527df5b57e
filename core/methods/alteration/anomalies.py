"""Classes of a score by standard deviations above the mean of bare ground."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...errors import PcaError

HYDROXYL, IRON_OXIDE = "hydroxyl", "iron oxide"
BACKGROUND, LEFT_OUT = 0, 255
STRENGTHS = ("weak", "moderate", "strong")

# By the strength of the first (row) and second (column) target; together, the lesser counts.
_JOINT = np.array([[0, 4, 5, 6], [1, 7, 7, 7], [2, 7, 8, 8], [3, 7, 8, 9]], "uint8")


def thresholds(target: str, given: Sequence[float] = ()) -> tuple[float, ...]:
    if not len(given):
        return (1.5, 2.0, 2.5) if target == IRON_OXIDE else (2.0, 2.5, 3.0)
    if len(given) != len(STRENGTHS) or not 0 < given[0] < given[1] < given[2] < np.inf:
        raise PcaError(
            f"THRESHOLDS is {', '.join(f'{value:g}' for value in given)}: give three rising "
            "positive numbers of standard deviations, such as 2, 2.5, 3."
        )
    return tuple(map(float, given))


def classify(scores: np.ndarray, limits: Sequence[Sequence[float]], bare: np.ndarray) -> np.ndarray:
    """Classes (pixels,) from the scores (targets, pixels) of one or two targets, in deviations.

    1-3 are the first target's strengths, 4-6 the second's and 7-9 both together.
    """
    classes = (~bare).view("uint8") * np.uint8(LEFT_OUT)
    lowest = [score >= its[0] for score, its in zip(scores, limits)]
    found = np.flatnonzero(np.logical_or.reduce(lowest) & bare)
    strengths = [
        sum((values >= limit).view("uint8") for limit in its)
        for values, its in zip(scores.take(found, axis=1), limits)
    ]
    classes[found] = strengths[0] if len(scores) == 1 else _JOINT[strengths[0], strengths[1]]
    return classes
