"""Bands that take a PCA over only because their numbers are large."""

from __future__ import annotations

import numpy as np

from ..bands.band import Band
from ..methods.pca import UNSTANDARDIZED
from ..model.linear import Model

REFLECTED_BELOW_NM = 3000
_NEARLY_ALL, _MOST = 0.9, 0.5
_WIDE_GAP = 30  # between deviations. Near infrared over forest and water reaches about 10.


def is_reflected(band: Band) -> bool:
    return 0 < (band.wavelength_nm or 0) < REFLECTED_BELOW_NM


def overbearing_bands(model: Model) -> tuple[list[int], float]:
    """The few bands that seem to be in another unit, and their share of the variance (0 to 1)."""
    if model.method != UNSTANDARDIZED:
        return [], 0.0
    shares = model.moments.deviation**2 / np.sum(model.moments.deviation**2)
    reflected = np.array([is_reflected(band) for band in model.bands])
    order = np.argsort(-shares)
    if reflected.mean() > 0.5:  # the others are known to measure something else
        others = order[shares[order] > shares[reflected].max()]
        if shares[others].sum() > _MOST:
            return others.tolist(), float(shares[others].sum())
    for count in range(1, min(max(len(order) // 3, 1) + 1, len(order))):
        top = order[:count]
        apart = shares[top[-1]] > _WIDE_GAP**2 * shares[order[count]] > 0
        if apart or (count == 1 and not reflected.all() and shares[top[0]] > _NEARLY_ALL):
            return top.tolist(), float(shares[top].sum())
    return [], 0.0
