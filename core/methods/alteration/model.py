"""What an alteration job saves: the images of its OUTPUT, and its guided scores."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from ...bands.band import Band, listing
from ...model.contract import FittedModel, Transform
from ...model.document import Document, require
from ...model.history import History
from ...model.linear import Model, check_keep
from ...model.logarithmic import LogModel
from ...statistics.moments import Moments
from ...statistics.pixels import Pixels


@dataclass(frozen=True, eq=False, repr=False)
class AlterationModel(FittedModel):
    """Applying it writes the bands of `main`, and then one guided score for each target."""

    KIND: ClassVar[str] = "alteration"

    method: str
    bands: tuple[Band, ...]
    moments: Moments  # of bare ground
    main: Model  # all components of one target's bands, or the composite
    guided: LogModel
    history: History = field(default_factory=History)

    def linear_parts(self) -> tuple[Model, ...]:
        return tuple(replace(part, history=self.history) for part in (self.main, self.guided))

    def transform(self, components: int = 0, variance: float | None = None) -> Transform:
        names = [*self.main.component_names, *self.guided.component_names]
        check_keep(components, variance, len(names))
        count = self.main.count_to_keep(0, variance) if variance else components or len(names)
        rows = [self.bands.index(band) for band in self.main.bands]
        main = self.main.transform(min(count, self.main.component_count))
        guided = range(count - len(main.names))

        def compute(pixels: Pixels, shape: tuple[int, int]) -> np.ndarray:
            own = Pixels(pixels.stored[rows], pixels.valid, pixels.gain[rows], pixels.offset[rows])
            images = main.compute(own, shape)
            return np.vstack([images, self.guided.scores(pixels, guided)]) if guided else images

        return Transform(names[:count], compute)

    def summary(self) -> list[str]:
        return [f"scores: {listing(self.transform().names, 6)}"]

    def entries(self) -> dict[str, Any]:
        parts = {"main": self.main, "guided": self.guided}
        return {key: json.loads(part.to_json()) for key, part in parts.items()}

    @classmethod
    def read(cls, document: Document) -> AlterationModel:
        first, second = (Document(document.value(key, dict)) for key in ("main", "guided"))
        main = (LogModel if first.value("kind", str) == LogModel.KIND else Model).read(first)
        guided = LogModel.read(second)
        shared = guided.bands == document.bands and set(main.bands) <= set(document.bands)
        require(shared, "its parts have other bands")
        return cls(**document.common(), main=main, guided=guided)
