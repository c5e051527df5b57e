"""Spectra measured in one set of channels, as other bands would see them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .band import Band

_MOST_BROAD_CHANNELS = 16  # so few come from a multispectral sensor: nothing lies between them
_WIDEST_GUESS_NM = 20.0  # bands further apart than this do not touch, so spacing is not width
_FINER = 1.5  # a band this many channels wide is averaged; a narrower one is interpolated
_LEAST_COVER = 0.5


def resampled(values: np.ndarray, channels_nm: np.ndarray, bands: Sequence[Band]) -> np.ndarray:
    """`values` (spectra, channels) as (spectra, bands). Channels may come in any order.

    A value is NaN where the band has no wavelength, or the spectrum covers less than half of it.
    """
    nm, merged = np.unique(channels_nm, return_inverse=True)
    centres = np.array([band.wavelength_nm or np.nan for band in bands])
    known, steps = np.unique(centres[np.isfinite(centres)]), _spacing(nm)
    guesses = dict(zip(known, np.minimum(_spacing(known), _WIDEST_GUESS_NM)))
    weights = np.zeros((len(bands), len(nm)))
    for row, band, centre in zip(weights, bands, centres):
        if np.isfinite(centre):
            row[:] = _response(nm, steps, centre, band.fwhm_nm or guesses[centre], bool(band.code))
    weights = weights[:, merged] / np.bincount(merged)[merged]
    cover = np.isfinite(values) @ weights.T
    return np.nan_to_num(values) @ weights.T / np.where(cover >= _LEAST_COVER, cover, np.nan)


def _response(
    nm: np.ndarray, steps: np.ndarray, centre: float, width: float, flat: bool
) -> np.ndarray:
    """Each channel's share of a band. They sum to 1 where the channels cover it."""
    away = np.abs(nm - centre)
    nearest = int(away.argmin())
    alone = (np.arange(len(nm)) == nearest).astype(float)
    if len(nm) <= _MOST_BROAD_CHANNELS:
        return alone * (away[nearest] <= width / 2)
    if width > _FINER * steps[nearest]:
        # The filters of multispectral sensors have steep sides; a spectrometer's are Gaussian.
        inside = np.clip((width / 2 - away) / steps + 0.5, 0, 1)
        shape = inside if flat else 0.94 * 0.5 ** ((2 * away / width) ** 2)
        return shape * np.minimum(np.gradient(nm), 2 * steps) / width
    other = nearest + (1 if centre > nm[nearest] else -1)
    if not 0 <= other < len(nm) or abs(nm[other] - nm[nearest]) > 3 * steps[nearest]:
        return alone * (away[nearest] <= steps[nearest] / 2)  # at an end, or beside a gap
    alone[[nearest, other]] = away[[other, nearest]] / away[[other, nearest]].sum()
    return alone


def _spacing(nm: np.ndarray) -> np.ndarray:
    """The usual step near each of the rising wavelengths, unmoved by a gap."""
    if len(nm) < 2:
        return np.full(len(nm), _WIDEST_GUESS_NM)
    steps = np.pad(np.diff(nm), 3, "reflect")
    return np.median(np.lib.stride_tricks.sliding_window_view(steps, 6), axis=1)
