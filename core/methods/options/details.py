"""What a model keeps of the options that it was fitted with."""

from __future__ import annotations

from dataclasses import dataclass

from ...model.details import Details
from ...model.linear import Model


@dataclass(frozen=True)
class PcaDetails(Details):
    outlier_count: int | None = None  # pixels that ROBUST left out; None without it
    area: float = 0.0  # of the pixels used, in square metres; 0 without AREA_WEIGHTED
    squared_areas: float = 0.0  # their sum, which merging needs

    def added_to(self, model: Model) -> Model:
        """A plain PCA has no details."""
        return model if self == PcaDetails() else super().added_to(model)
