"""A shift between two dates: measuring it on chips of both, and taking it out of one."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

REACH = 12  # pixels, in either direction
_MOST_BANDS = 6
LEAST = 0.2  # pixels: less than this is not worth interpolating
_CLEAR_PEAK = 7  # deviations of the correlation; unrelated images stay below 5
_FINE_STEPS = np.arange(-50, 51) / 50
LOBES = 3


def cross_spectrum(chip: np.ndarray) -> np.ndarray:
    """Of the two dates' edges. `chip` is (both dates' bands, rows, columns), with NaN as nodata."""
    stride = math.ceil(len(chip) / 2 / _MOST_BANDS)
    before, after = (np.fft.fft2(_edges(date[::stride])) for date in np.split(chip, 2))
    return (after * before.conj()).sum(axis=0)


def measured_shift(spectra: Sequence[np.ndarray]) -> tuple[float, float] | None:
    """The rows and columns by which the ground lies further on in the second date, if it shows."""
    if not spectra:
        return None
    spectrum = np.sum(spectra, axis=0)
    surface = np.fft.ifft2(spectrum).real
    lags = [np.fft.fftfreq(side, 1 / side) for side in surface.shape]
    peak = np.unravel_index(surface.argmax(), surface.shape)
    whole = [its[place] for its, place in zip(lags, peak)]
    if surface.max() <= _CLEAR_PEAK * surface.std() or np.abs(whole).max() > REACH:
        return None
    down, across = (
        np.exp(2j * np.pi * np.outer(lag + _FINE_STEPS, its / len(its)))
        for lag, its in zip(whole, lags)
    )
    fine = (down @ spectrum @ across.T).real
    rows, columns = whole + _FINE_STEPS[list(np.unravel_index(fine.argmax(), fine.shape))]
    return round(float(rows), 2) + 0.0, round(float(columns), 2) + 0.0


def worth_removing(shift: float) -> float:
    """Whole pixels where that will do, as they leave every value as it is."""
    return float(round(shift)) if abs(shift - round(shift)) < LEAST else shift


def interpolated(image: np.ndarray, valid: np.ndarray, down: float, across: float) -> np.ndarray:
    """The values (bands, rows, columns) up to half a pixel further on, less a rim of `LOBES`.

    Lanczos's kernel keeps the date as sharp as the other: a blurred edge would look like change.
    Where it would reach a pixel that is not `valid`, the interpolation is linear. Where that would
    too, the nearest value is kept.
    """
    moved = image[:, LOBES:-LOBES, LOBES:-LOBES].copy()
    wanting = valid[LOBES:-LOBES, LOBES:-LOBES].copy()
    for kernel_for in (_lanczos, _linear):
        kernels = [kernel_for(fraction).astype(image.dtype) for fraction in (down, across)]
        fitting = wanting & ~_filtered(~valid, *(kernel != 0 for kernel in kernels))
        if fitting.any():
            with np.errstate(all="ignore"):  # pixels that are not valid may hold anything
                for band, out in zip(image, moved):
                    np.copyto(out, _filtered(band, *kernels), where=fitting)
        wanting &= ~fitting
    return moved


def _linear(fraction: float) -> np.ndarray:
    return np.maximum(1 - np.abs(np.arange(-LOBES, LOBES + 1) - fraction), 0)


def _lanczos(fraction: float) -> np.ndarray:
    distances = np.arange(-LOBES, LOBES + 1) - fraction
    kernel = np.round(np.sinc(distances) * np.sinc(distances / LOBES), 12)
    kernel[np.abs(distances) >= LOBES] = 0
    return kernel / kernel.sum()


def _filtered(image: np.ndarray, *kernels: np.ndarray) -> np.ndarray:
    """With one kernel down the rows and one across. Slices are faster than scipy.ndimage."""
    for kernel in kernels:
        length = len(image) - 2 * LOBES
        first, *others = np.flatnonzero(kernel)
        total = image[first : first + length] * kernel[first]
        for start in others:
            total += image[start : start + length] * kernel[start]
        image = total.T
    return image


def _edges(image: np.ndarray) -> np.ndarray:
    """Gradients as complex numbers no longer than 1, so that a cloud's rim counts as any edge."""
    edges = np.zeros(image.shape, "complex64")
    edges.real[:, 1:-1, 1:-1] = image[:, 1:-1, 2:] - image[:, 1:-1, :-2]
    edges.imag[:, 1:-1, 1:-1] = image[:, 2:, 1:-1] - image[:, :-2, 1:-1]
    edges[np.isnan(edges)] = 0
    size = np.abs(edges)
    few = size[:, 1::3, 1::3]
    usual = np.array([np.median(its[its > 0]) if its.any() else 1 for its in few], "float32")
    return edges / (size + usual[:, None, None])
