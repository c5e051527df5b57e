"""The stretch that a model gives to every scene, so that equal scores have equal colours."""

from __future__ import annotations

import numpy as np

from ..core.model.contract import FittedModel
from .styles import Channel, stretched

_DEVIATIONS = 2


def by_model(model: FittedModel, count: int) -> str:
    """For the first `count` scores: three in red, green and blue, or else the first in grey."""
    parts = model.linear_parts()
    means = np.concatenate([part.score_mean for part in parts])
    reach = _DEVIATIONS * np.sqrt(np.concatenate([part.score_variance for part in parts]))
    limits = zip((means - reach).tolist(), (means + reach).tolist())
    channels = [Channel(band, *its) for band, its in enumerate(limits, 1)]
    return stretched(channels[: 3 if count >= 3 else 1])
