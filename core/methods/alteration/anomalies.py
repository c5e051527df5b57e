"""Classes of a score by standard deviations above the mean of bare ground."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...errors import PcaError
from .depths import IRON_OXIDE

LEFT_OUT = 255
STRENGTHS = ("weak", "moderate", "strong")

# By the strength of the first (row) and second (column) target; together, the lesser counts.
_JOINT = np.array([[0, 4, 5, 6], [1, 7, 7, 7], [2, 7, 8, 8], [3, 7, 8, 9]], "uint8")


class Marked(NamedTuple):
    """The anomalous pixels of one target."""

    columns: np.ndarray  # which pixels, rising
    strengths: np.ndarray  # 1 to 3
    evidence: np.ndarray  # (EVIDENCE, pixels)
    values: np.ndarray  # (bands, pixels)


def thresholds(target: str, given: Sequence[float] = ()) -> tuple[float, ...]:
    if not len(given):
        return (1.5, 2.0, 2.5) if target == IRON_OXIDE else (2.0, 2.5, 3.0)
    if len(given) != len(STRENGTHS) or not 0 < given[0] < given[1] < given[2] < np.inf:
        raise PcaError(
            f"THRESHOLDS is {', '.join(f'{value:g}' for value in given)}: give three rising "
            "positive numbers of standard deviations, such as 2, 2.5, 3."
        )
    return tuple(map(float, given))


def classify(ground: np.ndarray, found: Sequence[Marked]) -> np.ndarray:
    """Classes (pixels,) for one or two targets. Pixels that are not `ground` are left out.

    1-3 are the first target's strengths, 4-6 the second's and 7-9 both together.
    """
    classes = (~ground).view("uint8") * np.uint8(LEFT_OUT)
    classes[found[0].columns] = found[0].strengths
    for second in found[1:]:
        classes[second.columns] = _JOINT[classes[second.columns], second.strengths]
    return classes
