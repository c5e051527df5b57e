"""Telling from their level whether two sets of pixels hold the same quantity."""

import numpy as np

from ..errors import PcaError
from ..statistics.moments import Moments

# Scenes of one kind of data differ in level by less; reflectance and DN differ by more.
_LEVEL_TOLERANCE = 40


def check_same_quantity(expected: Moments, found: Moments, what: str) -> None:
    """Refuse values whose level shows them to be another quantity, such as DN for reflectance."""
    expected_level, level = _level(expected), _level(found)
    if not expected_level / _LEVEL_TOLERANCE <= level <= expected_level * _LEVEL_TOLERANCE:
        raise PcaError(
            f"{what} has values around {level:.4g}, but the model was fitted on values around "
            f"{expected_level:.4g}: they are in different units (raw DN against reflectance?), "
            "so prepare both in the same way."
        )


def _level(moments: Moments) -> float:
    return float(np.sqrt(np.mean(moments.mean**2 + np.diag(moments.comoment) / moments.count)))
