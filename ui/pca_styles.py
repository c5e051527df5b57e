"""Styles for the options of PCA, stretched on the pixels that the statistics came from."""

from __future__ import annotations

import numpy as np

from ..core.model.contributions import scores_of
from ..jobs.pca import PcaResult
from . import styles
from .wording import significant

INDEX_COLOURS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")  # viridis


def style_without_outliers(result: PcaResult) -> str:
    """A stretch over clouds too would leave the ground dark."""
    shown = range(3 if result.component_count >= 3 else 1)
    scores = scores_of(result.model, result.survey.preview.values, shown)
    return styles.stretched([styles.Channel(n + 1, *styles.stretch(scores[n])) for n in shown])


def index_style(result: PcaResult) -> str:
    values = np.linspace(*styles.stretch(result.index_preview), len(INDEX_COLOURS)).tolist()
    return styles.ramp(
        [styles.Entry(at, significant(at, 3), colour) for at, colour in zip(values, INDEX_COLOURS)]
    )
