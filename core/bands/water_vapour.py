"""Bands in which the air's water vapour lets so little light through that only noise is left."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..fill.patterns import spread_over

_ABSORBED_NM = ((1330, 1490), (1770, 1990), (2440, 2800))
_FEWEST_CLEAR = 12
_FEWEST_PREDICTORS = 4
_PIXELS_PER_PREDICTOR = 6
_MOST_PIXELS = 4096
_ONLY_NOISE = 0.8  # of a band's variance


def is_absorbed(wavelength_nm: float | None) -> bool:
    return any(low <= (wavelength_nm or 0) <= high for low, high in _ABSORBED_NM)


def noisy_bands(
    stored: np.ndarray, valid: np.ndarray, gain: np.ndarray, wavelengths: Sequence[float | None]
) -> list[int]:
    """Of a sample (bands, pixels), the absorbed bands that do not follow the ground.

    Whatever the clear bands cannot predict is taken for noise. A scan in a laboratory, or a scene
    in dry air, keeps its bands.
    """
    absorbed = [band for band, nm in enumerate(wavelengths) if is_absorbed(nm)]
    clear = [band for band, nm in enumerate(wavelengths) if nm and not is_absorbed(nm)]
    if not absorbed or len(clear) < _FEWEST_CLEAR:
        return []
    spread = clear[:: len(clear) // _FEWEST_CLEAR]
    pixels = np.flatnonzero(valid[spread].all(axis=0))
    pixels = pixels[:: len(pixels) // _MOST_PIXELS + 1]
    clear = spread_over(spread, len(pixels) // _PIXELS_PER_PREDICTOR)
    if len(clear) < _FEWEST_PREDICTORS:
        return []
    ground = stored[clear][:, pixels] * gain[clear, None]
    usual_variance = np.median(ground.var(axis=1))
    # Where not even a clear band follows the others, nothing sets the absorbed ones apart.
    middle = len(ground) // 2
    if _unexplained(ground[middle], np.delete(ground, middle, 0)) > ground[middle].var() / 2:
        return []
    noisy = []
    for band in absorbed:
        has = valid[band, pixels]
        if has.sum() >= _PIXELS_PER_PREDICTOR * len(clear):
            values = stored[band, pixels[has]] * gain[band]
            if _unexplained(values, ground[:, has]) > min(
                _ONLY_NOISE * values.var(), usual_variance
            ):
                noisy.append(band)
    return noisy


def _unexplained(values: np.ndarray, predictors: np.ndarray) -> float:
    """The variance that is left after regression."""
    x, y = predictors - predictors.mean(axis=1, keepdims=True), values - values.mean()
    weights = np.linalg.lstsq(x @ x.T, x @ y, rcond=1e-12)[0]
    return float(np.sum((y - weights @ x) ** 2) / (len(y) - len(x) - 1))
