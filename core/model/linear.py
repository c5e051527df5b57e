"""The linear model that most methods return. It alone has an inverse and terms to explain."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ..bands.band import Band, listing
from ..errors import PcaError
from ..statistics.moments import Moments, variances
from ..statistics.pixels import Pixels, Projection
from .contract import FittedModel, Transform
from .document import Document, require
from .history import History

# Scores are summed in float32 only if its rounding stays below this share of the largest one.
SCORE_TOLERANCE = 1e-5
_FLOAT32_ROUNDING = 2.0**-24
_ROUNDING_GROWTH = 0.8  # just above the most measured on real and simulated scenes


@dataclass(frozen=True, eq=False, repr=False)
class Model(FittedModel):
    """`scores = eigenvectors @ ((x - centre) / scale)`, and the way back."""

    KIND: ClassVar[str] = "linear"
    FORMAT_VERSION: ClassVar[int] = 1

    method: str
    bands: tuple[Band, ...]
    moments: Moments  # of x
    centre: np.ndarray  # (bands,)
    scale: np.ndarray  # (bands,)
    eigenvectors: np.ndarray  # (components, bands)
    inverse: np.ndarray  # (bands, components)
    eigenvalues: np.ndarray  # (components,)
    normalize: bool = False  # x is the spectrum scaled to unit length
    prefix: str = "PC"  # empty: the captions are the whole names
    captions: tuple[str, ...] = ()  # shown after each label; by default the share of variance
    details: Mapping[str, Any] = field(default_factory=dict)  # as saved; `Details.of` types them
    history: History = field(default_factory=History)

    @property
    def component_count(self) -> int:
        return len(self.eigenvectors)

    @property
    def weights(self) -> np.ndarray:
        """(components, bands): the change in score per unit of a band's own value."""
        return self.eigenvectors / self.scale

    @property
    def score_mean(self) -> np.ndarray:
        return self.weights @ (self.moments.mean - self.centre)

    @cached_property
    def score_variance(self) -> np.ndarray:
        return variances(self.weights, self.moments.covariance)

    @cached_property
    def percent(self) -> np.ndarray:
        """Each component's share of the (scaled) bands' total variance."""
        total = np.sum((self.moments.deviation / self.scale) ** 2)
        return 100 * self.score_variance * np.sum(self.inverse**2, axis=0) / total

    @property
    def labels(self) -> list[str]:
        if not self.prefix:
            return list(self.captions)
        return [f"{self.prefix}{number}" for number in range(1, self.component_count + 1)]

    @property
    def component_names(self) -> list[str]:
        if not self.prefix:
            return self.labels
        captions = self.captions or [f"{share:.1f}%" for share in self.percent]
        return [f"{label} ({caption})" for label, caption in zip(self.labels, captions)]

    @property
    def fingerprint(self) -> str:
        """Ties component images to the model that made them."""
        digest = hashlib.sha256()
        for array in (self.centre, self.scale, self.eigenvectors):
            digest.update(np.ascontiguousarray(array, "<f8").tobytes())
        return digest.hexdigest()[:16]

    def count_to_keep(self, components: int = 0, variance: float | None = None) -> int:
        """How many leading components `COMPONENTS` or `VARIANCE` asks for."""
        check_keep(components, variance, self.component_count)
        if variance is None:
            return components or self.component_count
        short = np.cumsum(self.percent) < variance - 1e-9
        return min(int(short.sum()) + 1, self.component_count)

    def percent_held(self, count: int) -> float:
        """Of the variance, by this many leading components."""
        return min(float(self.percent[:count].sum()), 100.0)

    def flipped(self, components: Sequence[int]) -> Model:
        signs = np.ones(self.component_count)
        signs[list(components)] = -1
        return replace(
            self, eigenvectors=self.eigenvectors * signs[:, None], inverse=self.inverse * signs
        )

    def transform(self, components: int = 0, variance: float | None = None) -> Transform:
        count = self.count_to_keep(components, variance)
        projection = self.forward(range(count))
        return Transform(
            self.component_names[:count],
            lambda pixels, _: self.prepared(pixels).project(projection),
        )

    def linear_parts(self) -> tuple[Model, ...]:
        return (self,)

    def prepared(self, pixels: Pixels) -> Pixels:
        """The x of this model's formula."""
        return pixels.normalized() if self.normalize else pixels

    def forward(self, components: Sequence[int]) -> Projection:
        """From prepared pixels to the scores of these components."""
        chosen = list(components)
        weights = self.weights[chosen]
        term_size = np.linalg.norm(weights * self.moments.deviation, axis=1)
        rounding = _ROUNDING_GROWTH * _FLOAT32_ROUNDING * np.sqrt(len(self.bands)) * term_size
        single = np.all(rounding <= SCORE_TOLERANCE * np.sqrt(self.score_variance[chosen]))
        precision = "float32" if single else "float64"
        return Projection(weights, self.moments.mean, self.score_mean[chosen], precision)

    def backward(self, components: Sequence[int]) -> Projection:
        """From the scores of these components to bands. The others count as their mean."""
        chosen = list(components)
        matrix = self.scale[:, None] * self.inverse[:, chosen]
        return Projection(matrix, self.score_mean[chosen], self.moments.mean)

    @property
    def band_dtype(self) -> str:
        """The smallest type that holds restored bands without losing their variation."""
        rounding = _FLOAT32_ROUNDING * np.abs(self.moments.mean)
        varies = self.moments.deviation > 0
        coarse = rounding[varies] > 10 * SCORE_TOLERANCE * self.moments.deviation[varies]
        return "float64" if coarse.any() else "float32"

    def summary(self) -> list[str]:
        return [f"components: {listing(self.component_names, 6)}"]

    def entries(self) -> dict[str, Any]:
        transposed = np.array_equal(self.inverse, self.eigenvectors.T)
        return {
            "normalize": self.normalize,
            "prefix": self.prefix,
            "captions": self.captions,
            "details": dict(self.details),
            "centre": self.centre,
            "scale": self.scale,
            "eigenvalues": self.eigenvalues,
            "eigenvectors": self.eigenvectors,
            **({} if transposed else {"inverse": self.inverse}),
        }

    @classmethod
    def read(cls, document: Document) -> Model:
        size, eigenvalues = len(document.bands), document.array("eigenvalues")
        count, scale = len(eigenvalues), document.array("scale", size)
        vectors = document.array("eigenvectors", count, size)
        prefix, captions = document.value("prefix", str), document.texts("captions")
        require((scale > 1e-100).all(), "scale is not positive")
        require(eigenvalues.min() >= 0, "an eigenvalue is negative")
        named = len(captions) == count or (prefix and not captions)
        require(named, "captions do not match the components")
        return Model(
            **document.common(),
            centre=document.array("centre", size),
            scale=scale,
            eigenvectors=vectors,
            inverse=document.array("inverse", size, count) if "inverse" in document else vectors.T,
            eigenvalues=eigenvalues,
            normalize=document.value("normalize", bool),
            prefix=prefix,
            captions=captions,
            details=document.value("details", dict),
        )


def check_keep(components: int, variance: float | None, available: int) -> None:
    if components and variance is not None:
        raise PcaError("COMPONENTS and VARIANCE are both set: set only one of them.")
    if variance is not None and not 1 < variance <= 100:  # 0.95 would be meant as a share
        raise PcaError(
            f"VARIANCE is {variance:g}: give a percentage above 1 and up to 100, such as 95."
        )
    if not 0 <= components <= available:
        raise PcaError(
            f"COMPONENTS is {components}, but there are only {available}: "
            f"give 1 to {available}, or 0 for all."
        )
