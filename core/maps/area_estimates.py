"""True areas from a map and a sample of reference labels (Olofsson and others 2014).

The map's classes are the strata. The estimates hold only for a probability sample of pixels.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .agreement import Agreement

_DEVIATIONS = 1.96  # for 95 % confidence


@dataclass(frozen=True, eq=False)
class AreaEstimates:
    """In the unit of the mapped areas. Margins are half of a 95 % confidence interval."""

    areas: np.ndarray  # (labels,)
    margins: np.ndarray  # (labels,)
    accuracy: float  # with each class weighted by its area
    accuracy_margin: float
    unsampled: float  # the area of classes with fewer than two labelled pixels, which is left out

    @classmethod
    def of(cls, agreement: Agreement, mapped: np.ndarray) -> AreaEstimates | None:
        """`mapped` is each class's area. None if no class has two labelled pixels."""
        sizes = agreement.counts.sum(axis=0)
        strata = np.where(sizes > 1, mapped, 0.0)
        if not strata.any():
            return None
        shares = agreement.counts / np.maximum(sizes, 1)
        variances = strata**2 * shares * (1 - shares) / np.maximum(sizes - 1, 1)
        right = tuple(np.transpose(list(agreement.matches.items())))
        return cls(
            shares @ strata,
            _DEVIATIONS * np.sqrt(variances.sum(axis=1)),
            float((shares * strata)[right].sum() / strata.sum()),
            float(_DEVIATIONS * np.sqrt(variances[right].sum()) / strata.sum()),
            float(mapped[sizes <= 1].sum()),
        )
