"""Absorption features: how well a spectrum has a reference's shape, and how deep it is.

The work is done on logarithms, less a straight line. Brightness is then a constant and the slope of
the continuum a line, so neither shade nor the colour of the host rock counts, and a weaker
absorption has nearly the same shape as a stronger one.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import PcaError
from ..statistics.kernels import project
from ..statistics.pieces import BATCH_VALUES, pieces

# Where clays, micas, sulphates and carbonates differ, clear of the air's own absorptions.
MINERAL_SPAN_NM = (2100.0, 2400.0)
FEWEST_BANDS = 4  # a line takes two, and a shape needs two more
_FLAT = 1e-5  # a root mean square below this is rounding, not a shape


def bands_within(wavelengths_nm: np.ndarray, span_nm: tuple[float, float]) -> np.ndarray:
    """Indices, by rising wavelength. Unknown wavelengths are NaN."""
    order = np.argsort(wavelengths_nm, kind="stable")
    return order[(wavelengths_nm[order] >= span_nm[0]) & (wavelengths_nm[order] <= span_nm[1])]


def line_remover(wavelengths_nm: np.ndarray, degree: int = 1) -> np.ndarray:
    """The matrix (bands, bands) that takes the best line, or polynomial, off a spectrum."""
    line = np.vander((wavelengths_nm - wavelengths_nm.mean()) / 1000, degree + 1)
    return np.eye(len(line)) - line @ np.linalg.pinv(line)


def continuum_removed(spectra: np.ndarray, wavelengths_nm: np.ndarray) -> np.ndarray:
    """Positive `spectra` (spectra, bands) over their upper hull: 1 outside absorptions."""
    order = np.argsort(wavelengths_nm, kind="stable")
    removed = np.empty(spectra.shape)
    for row, spectrum in zip(removed, spectra[:, order]):
        row[order] = spectrum / _upper_hull(wavelengths_nm[order], spectrum)
    return removed


@dataclass(frozen=True, eq=False)
class Features:
    """The absorptions of some reference spectra within one span of wavelengths."""

    rows: np.ndarray  # the bands in the span
    remover: np.ndarray  # (rows, rows): their `line_remover`
    shapes: np.ndarray  # (references, rows), of unit length; zero for a featureless reference
    depth_per_unit: np.ndarray  # (references,): from an amount of that shape to a depth

    @classmethod
    def of(
        cls,
        references: np.ndarray,
        wavelengths_nm: np.ndarray,
        span_nm: tuple[float, float] = MINERAL_SPAN_NM,
        degree: int = 1,
    ) -> Features:
        """`references` is (references, bands), in any unit, and positive within the span.

        A higher `degree` takes off a curved continuum, which needs many bands.
        """
        rows = bands_within(wavelengths_nm, span_nm)
        where = f"from {span_nm[0]:g} to {span_nm[1]:g} nm"
        if len(rows) < FEWEST_BANDS:
            raise PcaError(
                f"Matching absorptions needs {FEWEST_BANDS} or more bands {where}, but the input "
                f"has {len(rows)}: check BANDS, or use ASTER or hyperspectral data."
            )
        within, nm = references[:, rows], wavelengths_nm[rows]
        if not (within > 0).all():
            raise PcaError(f"A reference spectrum is missing or not above zero {where}.")
        remover = line_remover(nm, degree)
        shapes = np.log(within) @ remover
        length = np.linalg.norm(shapes, axis=1)
        length[length < _FLAT * np.sqrt(len(rows))] = np.inf
        depth = -np.log(continuum_removed(within, nm).min(axis=1))
        return cls(rows, remover, shapes / length[:, None], depth / length)

    def fit(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The fit and the depth, each (references, pixels), of `values` (bands, pixels).

        The fit is the correlation of the shapes, from -1 to 1. The depth is that of the reference,
        scaled to match: -ln(reflectance / continuum), so 0.1 is about 10 %. Both are NaN where a
        value in the span is not above zero. Zero must mean black, but any common gain will do.
        """
        count = len(self.shapes)
        fit, depth = np.empty((2, count, values.shape[1]), "float32")
        weights = np.pad(np.vstack([self.shapes, self.remover]), ((0, 0), (0, 1))).astype("float32")
        origin = np.zeros(len(self.rows), "float32")
        for part in pieces(values.shape[1], len(weights), BATCH_VALUES // 4):
            with np.errstate(all="ignore"):
                logs = np.log(values[self.rows, part], dtype="float32")
                logs -= logs[0]  # keeps rounding small, whatever the unit
                known = np.isfinite(logs.sum(axis=0))
            both = np.empty((len(weights), known.size), "float32")
            amount, left = np.split(project(logs, known, origin, weights, both), [count])
            length = np.sqrt(np.einsum("bp,bp->p", left, left))
            np.divide(amount, np.maximum(length, _FLAT * len(left) ** 0.5), out=fit[:, part])
            np.multiply(amount, self.depth_per_unit[:, None], out=depth[:, part])
        return fit, depth


def _upper_hull(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """At each of the rising `x`."""
    points = list(zip(x.tolist(), y.tolist()))
    hull: list[tuple[float, float]] = []
    for x3, y3 in points:
        while len(hull) > 1:
            (x1, y1), (x2, y2) = hull[-2:]
            if (y2 - y1) * (x3 - x1) > (y3 - y1) * (x2 - x1):
                break
            hull.pop()
        hull.append((x3, y3))
    corners = np.array(hull)
    return np.maximum(np.interp(x, corners[:, 0], corners[:, 1]), y)
