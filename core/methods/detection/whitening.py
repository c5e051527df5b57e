"""Pixels measured against the scene's own variation. RX, ACE and the matched filter start here."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...statistics.kernels import product
from ...statistics.moments import Moments
from ...statistics.pieces import pieces
from ...statistics.pixels import Pixels

_EMPTY_EIGENVALUE = 1e-12  # of the largest: rounding error, which whitening would magnify
_PIECE_VALUES = 1 << 17
_TRIANGLE_ROWS = 48


def whitener(moments: Moments) -> np.ndarray:
    """The matrix (components, bands) that gives components of unit variance, the largest first.

    Bands are standardized first, so that their units do not matter. Directions that collinear bands
    leave empty are dropped.
    """
    values, vectors = np.linalg.eigh(moments.correlation)
    kept = values > _EMPTY_EIGENVALUE * values[-1]
    return (vectors[:, kept] / np.sqrt(values[kept])).T[::-1] / moments.divisor


@dataclass(frozen=True, eq=False)
class Measure:
    """Some linear features of each pixel, and its squared length after whitening, in one sweep."""

    origin: np.ndarray  # (bands,)
    features: np.ndarray  # (features, bands)
    triangle: np.ndarray  # (components, bands): gives the whitener's lengths for half the work

    @classmethod
    def of(cls, origin: np.ndarray, features: np.ndarray, whitening: np.ndarray) -> Measure:
        return cls(origin, features, np.linalg.qr(whitening)[1] if len(whitening) else whitening)

    def __call__(self, pixels: Pixels) -> tuple[np.ndarray, np.ndarray]:
        """The features (features, pixels) and squared lengths (pixels,); NaN where not valid."""
        bands, count = pixels.stored.shape
        exact = np.can_cast(pixels.stored.dtype, "float32")
        origin = (self.origin - pixels.offset) / pixels.gain
        linear, triangle = (
            (its * pixels.gain).astype("float32") for its in (self.features, self.triangle)
        )
        origin = origin.astype("float32" if exact else "float64")[:, None]
        features = np.full((len(linear), count), np.nan, "float32")
        lengths = np.zeros(count, "float32")
        with np.errstate(all="ignore"):  # pixels that are not valid may hold anything
            for part in pieces(count, bands, _PIECE_VALUES):
                if not pixels.valid[part].any():
                    continue
                piece = pixels.stored[:, part].astype(origin.dtype)
                piece -= origin
                piece = piece.astype("float32", copy=False)
                features[:, part] = product(linear, piece)
                for top in range(0, len(triangle), _TRIANGLE_ROWS):
                    white = product(triangle[top : top + _TRIANGLE_ROWS, top:], piece[top:])
                    lengths[part] += np.einsum("cp,cp->p", white, white)
        if not pixels.valid.all():
            features[:, ~pixels.valid] = lengths[~pixels.valid] = np.nan
        return features, lengths
