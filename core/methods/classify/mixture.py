"""An ICA mixture model (Lee, Lewicki and Sejnowski 2000), with neighbours as further evidence.

In class k the sources `s = unmixing[k] @ (x - means[k])` are independent, each with the density
`exp(-s^2 / 2 - sign log cosh s) / Z`. A neighbour's class depends on the central pixel's through
`adjacency`, which is fitted too: where classes form no patches, neighbours have no say.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...statistics.kernels import product
from ...statistics.pieces import pieces

PEAKED, GAUSSIAN, FLAT = 1, 0, -1
_LOG_Z = np.array([0.918939, 0.619540, 1.418939])  # indexed by those signs
NEIGHBOURS = tuple((down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across)

_STRIP_VALUES = 1 << 19
_FEWEST_STRIP_ROWS = 8
_MOST_ENERGY = 1e24  # of a pixel so far out that its square overflows
_LEAST_LOG = -60  # lower values would give denormal numbers, which are slow


@dataclass(frozen=True, eq=False)
class Mixture:
    priors: np.ndarray  # (classes,)
    means: np.ndarray  # (classes, features)
    unmixing: np.ndarray  # (classes, sources, features)
    signs: np.ndarray  # (classes, sources): PEAKED, GAUSSIAN or FLAT
    adjacency: np.ndarray  # (classes, classes): row k is the class of a neighbour of class k

    @property
    def class_count(self) -> int:
        return len(self.priors)

    def select(self, classes: np.ndarray) -> Mixture:
        """These classes alone, in this order."""
        priors, adjacency = self.priors[classes], self.adjacency[np.ix_(classes, classes)]
        return Mixture(
            priors / priors.sum(),
            self.means[classes],
            self.unmixing[classes],
            self.signs[classes],
            adjacency / adjacency.sum(axis=1, keepdims=True),
        )

    def log_densities(self, features: np.ndarray) -> np.ndarray:
        """(classes, pixels) from (features, pixels). 0 for a missing pixel: it favours no class."""
        missing = ~np.isfinite(features).all(axis=0)
        # Twice the sources, from features that have a row of ones below them.
        shift = -self.unmixing @ self.means[..., None]
        matrix = 2 * np.concatenate([self.unmixing, shift], axis=2).astype("float32")
        matrix = matrix.reshape(self.signs.size, -1)
        padded = np.ones((len(features) + 1, missing.size), "float32")
        padded[:-1] = features
        signs = self.signs[:, None].astype("float32")
        constant = np.linalg.slogdet(self.unmixing)[1]
        constant -= (_LOG_Z[self.signs] - np.log(2) * self.signs).sum(axis=1)
        result = np.empty((self.class_count, missing.size), "float32")
        with np.errstate(all="ignore"):
            for part in pieces(missing.size, self.signs.size):
                twice = product(matrix, padded[:, part])
                twice = twice.reshape(*self.signs.shape, -1)
                energy = np.einsum("ksp,ksp->kp", twice, twice)
                energy /= 8
                if self.signs.any():
                    energy += _signed_log_twice_cosh(twice, signs)
                result[:, part] = energy
            np.fmin(result, _MOST_ENERGY, out=result)
        np.subtract(constant[:, None].astype("float32"), result, out=result)
        if missing.any():
            result[:, missing] = 0
        return result

    def support(self, evidence: np.ndarray) -> np.ndarray:
        """(classes, pixels): how likely each pixel is as the neighbour of each class."""
        return product(self.adjacency.astype("float32"), evidence)

    def classify(self, image: np.ndarray, context: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's class, from 1, and its probability; 0 and NaN where a feature is missing.

        `image` is (features, rows, columns). Strips of it are taken in turn, to bound memory.
        """
        _, rows, columns = image.shape
        classes, confidence = np.empty((rows, columns), "uint8"), np.empty((rows, columns), "f4")
        for strip in pieces(rows, columns * self.class_count, _STRIP_VALUES, _FEWEST_STRIP_ROWS):
            first = max(strip.start - 1, 0)
            scores = self._scores(image[:, first : strip.stop + 1], context)
            scores = scores[:, strip.start - first : strip.stop - first]
            classes[strip] = scores.argmax(axis=0) + 1
            confidence[strip] = 1 / relative(scores)[0].sum(axis=0)
        missing = ~np.isfinite(image).all(axis=0)
        classes[missing], confidence[missing] = 0, np.nan
        return classes, confidence

    def _scores(self, image: np.ndarray, context: bool) -> np.ndarray:
        """Log posteriors (classes, rows, columns), up to a constant per pixel."""
        _, rows, columns = image.shape
        densities = self.log_densities(image.reshape(len(image), -1))
        scores = densities + np.log(self.priors, dtype="float32")[:, None]
        scores = scores.reshape(-1, rows, columns)
        if context:
            votes = np.log(self.support(relative(densities)[0])).reshape(scores.shape)
            votes = np.pad(votes, ((0, 0), (1, 1), (1, 1)))
            for down, across in NEIGHBOURS:
                scores += votes[:, 1 + down : 1 + down + rows, 1 + across : 1 + across + columns]
        return scores


def relative(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`exp(logs)` as a share of its largest value along the first axis, and that value's log."""
    largest = logs.max(axis=0)
    shares = np.maximum(logs - largest, _LEAST_LOG)
    return np.exp(shares, out=shares), largest


def _signed_log_twice_cosh(twice: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Per class, the sum of `sign * log(2 cosh s)`, in a form that cannot overflow.

    `twice` is 2 s (classes, sources, pixels), and is overwritten.
    """
    np.negative(np.abs(twice, out=twice), out=twice)
    total = signs @ twice / -2
    np.exp(np.maximum(twice, _LEAST_LOG, out=twice), out=twice)
    twice += 1
    total += signs @ np.log(twice, out=twice)
    return total[:, 0]
