"""The style of the composite index, stretched on the pixels that the statistics came from."""

from __future__ import annotations

import numpy as np

from ..jobs.pca import PcaResult
from . import styles
from .wording import significant

_COLOURS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")  # viridis


def index_style(result: PcaResult) -> str:
    values = np.linspace(*styles.stretch(result.index_preview), len(_COLOURS)).tolist()
    return styles.ramp(
        [styles.Entry(at, significant(at, 3), colour) for at, colour in zip(values, _COLOURS)]
    )
