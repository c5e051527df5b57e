"""Pixels in their stored type, with the scale and offset that turn them into values.

Scale and offset are folded into moments and weights, so they cost nothing per pixel.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .kernels import moments_of, project
from .moments import Moments


@dataclass(frozen=True, eq=False)
class Projection:
    """`matrix @ (x - origin) + constant`, with `origin` near the pixels to keep rounding small."""

    matrix: np.ndarray  # (features, bands)
    origin: np.ndarray  # (bands,)
    constant: np.ndarray  # (features,)
    precision: str = "float64"


@dataclass(frozen=True, eq=False)
class Pixels:
    stored: np.ndarray  # (bands, pixels), any real type; meaningless where not valid
    valid: np.ndarray  # (pixels,)
    gain: np.ndarray  # (bands,)
    offset: np.ndarray  # (bands,)

    @classmethod
    def of(cls, values: np.ndarray, valid: np.ndarray | None = None) -> Pixels:
        """Wrap values that need no scaling. By default a pixel is valid where it is finite."""
        if valid is None:
            valid = np.isfinite(values).all(axis=0)
        return cls(values, np.asarray(valid), np.ones(len(values)), np.zeros(len(values)))

    @classmethod
    def missing(cls, bands: int, count: int) -> Pixels:
        return cls.of(np.broadcast_to(np.float32(0), (bands, count)), np.zeros(count, bool))

    def where(self, keep: np.ndarray | None) -> Pixels:
        return self if keep is None else replace(self, valid=self.valid & keep)

    def band(self, index: int) -> np.ndarray:
        """One band's values at every pixel, valid or not."""
        return self.stored[index].astype("float64") * self.gain[index] + self.offset[index]

    def values(self, columns: np.ndarray | slice | None = None) -> np.ndarray:
        """A float64 copy (bands, n) of the given pixels; by default of the valid ones."""
        values = self.stored[:, self.valid if columns is None else columns].astype("float64")
        values *= self.gain[:, None]
        values += self.offset[:, None]
        return values

    def normalized(self) -> Pixels:
        """Spectra scaled to unit length. A spectrum of zeros has no direction and is not valid."""
        with np.errstate(all="ignore"):
            values = self.values(slice(None))
            length = np.sqrt(np.einsum("bp,bp->p", values, values))
            values /= length
        return Pixels.of(values, self.valid & (length > 0))

    def moments(self) -> Moments:
        return moments_of(self.stored, self.valid).rescaled(self.gain, self.offset)

    def project(self, projection: Projection, dtype: str = "float32") -> np.ndarray:
        """Features (features, pixels), NaN where the pixel is not valid."""
        fits = np.can_cast(self.stored.dtype, projection.precision)
        precision = projection.precision if fits and dtype == "float32" else "float64"
        matrix = projection.matrix * self.gain
        exact_origin = (projection.origin - self.offset) / self.gain
        origin = exact_origin.astype(precision)
        constant = projection.constant + matrix @ (origin - exact_origin)
        weights = np.column_stack([matrix, constant]).astype(precision)
        out = np.empty((len(matrix), self.valid.size), dtype)
        return project(self.stored, self.valid, origin, weights, out)
