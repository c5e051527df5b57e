"""Varimax (Kaiser 1958): components turned so that each loads on a few bands."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...errors import PcaError
from ...model.contributions import has_variance
from ...model.linear import Model
from ...model.rank import kaiser
from ..pca import conventional_signs

NONE, VARIMAX = "none", "varimax"
ROTATIONS = (NONE, VARIMAX)
_MOST_COMPONENTS = 100
_MOST_SWEEPS = 500
_SETTLED = 1e-10  # radians


def check_rotation(rotation: str) -> None:
    if rotation not in ROTATIONS:
        raise PcaError(f'ROTATION is "{rotation}": choose {" or ".join(ROTATIONS)}.')


def varimax(pca: Model, components: int = 0, variance: float | None = None) -> Model:
    """The leading components of `pca`, rotated. Their scores stay uncorrelated.

    Rotating all of them would give little more than the bands back, so by default it takes those
    above the mean eigenvalue, and at least two.
    """
    count = pca.count_to_keep(components, variance)
    if not components and variance is None:
        count = max(kaiser(pca.eigenvalues), 2)
    if count > _MOST_COMPONENTS:
        raise PcaError(
            f"ROTATION can turn up to {_MOST_COMPONENTS} components, but {count} are kept: "
            "ask for fewer with COMPONENTS."
        )
    count = min(count, int(has_variance(pca).sum()))
    deviation = np.sqrt(pca.eigenvalues[:count])
    loadings = pca.eigenvectors[:count] * deviation[:, None]
    rotation = _rotation(loadings)
    rotation = rotation[np.argsort(-np.sum((rotation @ loadings) ** 2, axis=1), kind="stable")]
    rotation *= conventional_signs(rotation @ loadings)[:, None]
    rotated = rotation @ loadings
    length = np.linalg.norm(rotated, axis=1)[:, None]
    return replace(
        pca,
        method=VARIMAX,
        prefix="RC",
        eigenvectors=length * (rotation / deviation) @ pca.eigenvectors[:count],
        inverse=(rotated / length).T,
        eigenvalues=length[:, 0] ** 2,
    )


def _rotation(loadings: np.ndarray) -> np.ndarray:
    """Turns pairs of rows (components, bands) by their best angle until none moves.

    Every band weighs the same (Kaiser's normalization), as in R and SPSS.
    """
    count, bands = loadings.shape
    reach = np.linalg.norm(loadings, axis=0)
    rows = np.hstack([loadings / np.where(reach > 0, reach, 1), np.eye(count)])
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for total in range(count):  # pairs with this sum share no row, so they turn at once
            partner = (total - np.arange(count)) % count
            first = np.flatnonzero(np.arange(count) < partner)
            planes = rows[first] + 1j * rows[partner[first]]
            squares = planes[:, :bands] ** 2
            angles = np.angle(np.sum(squares**2, axis=1) - squares.sum(axis=1) ** 2 / bands) / 4
            planes *= np.exp(-1j * angles)[:, None]
            rows[first], rows[partner[first]] = planes.real, planes.imag
            largest = max(largest, np.abs(angles).max(initial=0))
        if largest < _SETTLED:
            break
    return rows[:, bands:]
