"""Fitted classes as a model, so that another scene can be given the same ones."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ...bands.band import Band
from ...colours import class_colours
from ...errors import PcaError
from ...model.contract import FittedModel, Transform
from ...model.document import Document, require
from ...model.history import History
from ...statistics.moments import Moments
from ...statistics.pixels import Pixels, Projection
from .mixture import FLAT, GAUSSIAN, PEAKED, Mixture


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(FittedModel):
    KIND: ClassVar[str] = "classes"

    bands: tuple[Band, ...]
    moments: Moments
    features: Projection  # from the bands to what the mixture was fitted to
    mixture: Mixture
    context: bool  # whether a pixel's neighbours count as evidence
    history: History = field(default_factory=History)
    method: str = "ICA mixture"

    def classify(self, pixels: Pixels, shape: tuple[int, int]) -> list[np.ndarray]:
        """The classes and their probabilities, each (1, pixels)."""
        image = pixels.project(self.features).reshape(-1, *shape)
        return [its.reshape(1, -1) for its in self.mixture.classify(image, self.context)]

    def transform(self, components: int = 0, variance: float | None = None) -> Transform:
        if components or variance is not None:
            raise PcaError("This model gives classes: leave COMPONENTS and VARIANCE unset.")
        return Transform(
            ["Class"],
            lambda pixels, shape: self.classify(pixels, shape)[0],
            "uint8",
            nodata=0,
            margin=int(self.context),
            palette=class_colours(self.mixture.class_count),
        )

    def summary(self) -> list[str]:
        return [f"classes: {self.mixture.class_count}"]

    def entries(self) -> dict[str, Any]:
        return {
            "context": self.context,
            "feature_count": len(self.features.matrix),
            "precision": self.features.precision,
            "features": self.features.matrix,
            **vars(self.mixture),
        }

    @classmethod
    def read(cls, document: Document) -> Classifier:
        common, priors = document.common(), document.array("priors")
        classes, count = len(priors), document.value("feature_count", int)
        matrix = document.array("features", count, len(document.bands))
        precision, signs = document.value("precision", str), document.array("signs", classes, count)
        unmixing = document.array("unmixing", classes, count, count)
        adjacency = document.array("adjacency", classes, classes)
        require(precision in ("float32", "float64"), "precision is unknown")
        require(classes < 256 and min(priors.min(), adjacency.min()) > 0, "a class is impossible")
        require(np.isin(signs, (PEAKED, GAUSSIAN, FLAT)).all(), "signs are not -1, 0 or 1")
        require(np.linalg.slogdet(unmixing)[0].all(), "unmixing is singular")
        means = document.array("means", classes, count)
        return cls(
            **common,
            features=Projection(matrix, common["moments"].mean, np.zeros(count), precision),
            mixture=Mixture(priors, means, unmixing, signs.astype(int), adjacency),
            context=document.value("context", bool),
        )
