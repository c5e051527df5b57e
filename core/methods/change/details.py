"""What a model of change records beside its components."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ...model.details import Details


@dataclass(frozen=True)
class ChangeDetails(Details):
    canonical_correlations: Sequence[float] = ()  # IR-MAD's, one per component
    change_index: Sequence[float] = ()  # stacked PCA's, one per component
    change_components: Sequence[int] = ()  # from 1, the one that shows most change first
    iterations: int = 0
    threshold: float = 0.0
    smoothed: bool = True
    min_patch: int = 0
    changed_pixels: int = 0
    shift: Sequence[float] = (0.0, 0.0)  # rows and columns that were taken out of the later date
    gains: Sequence[float] = ()  # gain * after + offset is on the earlier date's scale
    offsets: Sequence[float] = ()
