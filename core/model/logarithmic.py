"""A linear model of the logarithms of the bands, in which ratios and absorption depths are sums."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import numpy as np

from ..statistics.kernels import product
from ..statistics.pieces import pieces
from ..statistics.pixels import Pixels
from .contract import Transform
from .document import Document, require
from .linear import Model

_PIECE_VALUES = 1 << 17


def logarithms(values: np.ndarray, zero: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """The x of a `LogModel` for `values` (bands, pixels)."""
    return np.log(np.maximum((values - zero[:, None]) / unit[:, None], 1))


@dataclass(frozen=True, eq=False, repr=False)
class LogModel(Model):
    """x is `ln((value - zero) / unit)`, or 0 for a value less than one unit above zero."""

    KIND: ClassVar[str] = "logarithmic"
    FORMAT_VERSION: ClassVar[int] = 2

    zero: np.ndarray = field(default_factory=lambda: np.zeros(0))  # (bands,)
    unit: np.ndarray = field(default_factory=lambda: np.ones(0))

    def prepared(self, pixels: Pixels) -> Pixels:
        with np.errstate(all="ignore"):
            logs = logarithms(pixels.values(slice(None)), self.zero, self.unit)
        return Pixels.of(logs, pixels.valid)

    def transform(self, components: int = 0, variance: float | None = None) -> Transform:
        count = self.count_to_keep(components, variance)
        names = self.component_names[:count]
        return Transform(names, lambda pixels, _: self.scores(pixels, range(count)))

    def scores(self, pixels: Pixels, components: Sequence[int]) -> np.ndarray:
        """(components, pixels) in float32, NaN where not valid: `prepared` and projected, fast."""
        weights = self.weights[list(components)]
        # With the centre taken off inside the logarithm, the terms are small and round little.
        least = np.exp(-self.centre)
        gain, offset = pixels.gain * least / self.unit, (pixels.offset - self.zero) * least
        gain, offset, least = (
            its.astype("float32")[:, None] for its in (gain, offset / self.unit, least)
        )
        weights, scores = (
            weights.astype("float32"),
            np.empty((len(weights), pixels.valid.size), "f"),
        )
        with np.errstate(all="ignore"):
            for part in pieces(pixels.valid.size, len(gain), _PIECE_VALUES):
                valid = pixels.valid[part]
                if valid.any():
                    logs = pixels.stored[:, part].astype("float32")
                    logs *= gain
                    logs += offset
                    np.log(np.maximum(logs, least, out=logs), out=logs)
                    scores[:, part] = product(weights, logs)
                if not valid.all():
                    np.copyto(scores[:, part], np.nan, where=~valid)
        return scores

    def entries(self) -> dict[str, Any]:
        return {**super().entries(), "zero": self.zero, "unit": self.unit}

    @classmethod
    def read(cls, document: Document) -> LogModel:
        linear = Model.read(document)
        zero, unit = (document.array(key, len(linear.bands)) for key in ("zero", "unit"))
        require((unit > 1e-100).all(), "unit is not positive")
        common = {its.name: getattr(linear, its.name) for its in fields(linear)}
        return cls(**common, zero=zero, unit=unit)
