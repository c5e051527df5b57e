"""How unlike its surroundings each pixel is.

A pixel is compared with the most similar pixel on each of three rings around it. A road, a shore or
the edge of a field goes on through the rings and finds its like there; a compact object does not.
Images are (features, rows, columns) with NaN where not valid. No result depends on where an image
was cut from its scene, given the stated margins.
"""

from __future__ import annotations

import numpy as np

from ...statistics.moments import Moments
from ...statistics.pieces import pieces
from ...statistics.pixels import Pixels
from ..pca import sorted_eigen
from .whitening import Measure, whitener

LEADING = 12  # components compared one by one; the later ones hold mostly noise
RADII = (3, 6, 12)
_ON_RING = (16, 24, 24)
RING_MARGIN = max(RADII)
_BOX_STEPS = (1, 3, 9)  # three sums of three make a box of 27
CLUTTER_MARGIN = sum(_BOX_STEPS)
# Less than 1, since full division would lift the noise of calm water to the level of real objects.
_CLUTTER_POWER = 0.75
_CALMEST = 0.1  # deviations of the scene: keeps a perfectly flat area from dividing by zero
_REST_WEIGHT = 0.5
_PIECE_VALUES = 1 << 17


def ring(index: int) -> np.ndarray:
    """The (row, column) offsets of one of the rings."""
    turns = np.exp(2j * np.pi * (np.arange(_ON_RING[index]) / _ON_RING[index]))
    return np.round(RADII[index] * np.column_stack([turns.imag, turns.real])).astype(int)


class Features:
    """The leading principal components at unit variance, and the length of all the rest.

    That last feature keeps what RX is good at: a faint, narrow mark that no leading component has.
    """

    def __init__(self, moments: Moments) -> None:
        white = whitener(moments)
        # Whitened, the covariance's eigenvectors are orthonormal whatever the bands' units.
        leading = white @ moments.covariance @ sorted_eigen(moments.covariance)[1][:LEADING].T
        turned = np.linalg.qr(leading, "complete")[0].T @ white
        self._measure = Measure.of(moments.mean, turned[:LEADING], turned[LEADING:])

    def __call__(self, pixels: Pixels) -> np.ndarray:
        leading, rest = self._measure(pixels)
        if not len(self._measure.triangle):
            return leading
        return np.vstack([leading, _REST_WEIGHT * np.sqrt(rest)])


def ring_distance(image: np.ndarray, wanted: tuple[slice, slice]) -> np.ndarray:
    """The distance to the nearest match on a ring, averaged over the rings that have valid pixels.

    Only the `wanted` rows and columns are computed. A pixel with no ring is compared with the mean.
    """
    rows, columns = wanted
    valid, margin = np.isfinite(image[0]), RING_MARGIN
    padded = np.pad(np.where(valid, image, 0), ((0, 0), (margin, margin), (margin, margin)))
    width = padded.shape[2]
    flat = padded.reshape(len(image), -1)
    # |a - b|² / 2 = |a|² / 2 + |b|² / 2 - a.b, and on flattened rows every shift is a slice.
    half = np.einsum("cp,cp->p", flat, flat) / 2
    half[~np.pad(valid, margin).ravel()] = np.inf
    first, count = (rows.start + margin) * width + margin, (rows.stop - rows.start) * width
    result = np.full(count, np.nan, "float32")
    shifts = [ring(index) @ (width, 1) for index in range(len(RADII))]
    for part in pieces(count - 2 * margin, len(image), _PIECE_VALUES):
        own = slice(first + part.start, first + part.stop)
        if np.isfinite(half[own]).any():
            result[part] = _nearest(flat, half, own, shifts)
    return result.reshape(-1, width)[:, columns]


def _nearest(flat: np.ndarray, half: np.ndarray, own: slice, rings: list[np.ndarray]) -> np.ndarray:
    least = np.full((len(rings), own.stop - own.start), np.inf, "float32")
    for nearest, shifts in zip(least, rings):
        for shift in shifts:
            other = slice(own.start + shift, own.stop + shift)
            apart = np.einsum("cp,cp->p", flat[:, own], flat[:, other])
            np.minimum(nearest, np.subtract(half[other], apart, out=apart), out=nearest)
    distance = np.sqrt(2 * np.maximum(least + half[own], 0))
    found = np.isfinite(distance)
    total, count = np.where(found, distance, 0).sum(axis=0), found.sum(axis=0, dtype="float32")
    mean = np.where(count > 0, total / np.maximum(count, 1), np.sqrt(2 * half[own]))
    return np.where(np.isfinite(half[own]), mean, np.nan)


def against_clutter(distance: np.ndarray) -> np.ndarray:
    """A distance (rows, columns) counts for less in a town, where every pixel is unlike the next.

    The clutter is a geometric mean, which the object itself hardly raises.
    """
    valid = np.isfinite(distance)
    both = np.stack([np.where(valid, np.log(distance + np.float32(_CALMEST)), 0), valid])
    both = np.pad(both, ((0, 0), *[(CLUTTER_MARGIN, CLUTTER_MARGIN)] * 2))
    for step in _BOX_STEPS:
        both = both[:, : -2 * step] + both[:, step:-step] + both[:, 2 * step :]
        both = both[..., : -2 * step] + both[..., step:-step] + both[..., 2 * step :]
    return distance * np.exp(-_CLUTTER_POWER * both[0] / np.maximum(both[1], 1))
