"""Bands rebuilt from some of a model's components, and what that leaves out."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ..bands.selection import select_components
from ..errors import PcaError
from ..model.linear import Model
from ..statistics.kernels import product
from ..statistics.moments import Moments, variances
from ..statistics.pieces import pieces
from ..statistics.pixels import Pixels

RESTORED, DIFFERENCE, ERROR = "restored", "difference", "error"


def chosen_gains(model: Model, keep: str = "", variance: float | None = None) -> np.ndarray:
    """Per component, 1 if `KEEP` or `VARIANCE` asks for it, else 0."""
    listed = select_components(keep, model.component_count, "KEEP")
    if listed and variance is not None:
        raise PcaError("KEEP and VARIANCE are both set: set only one of them.")
    gains = np.zeros(model.component_count)
    gains[listed or slice(model.count_to_keep(0, variance))] = 1
    return gains


def rebuild(
    model: Model, gains: np.ndarray, pixels: Pixels, wanted: Collection[str], dtype: str = ""
) -> dict[str, np.ndarray]:
    """Those `wanted` of the restored bands, input less restored, and the RMS of that over bands.

    Each component is multiplied by its gain.
    All are (bands or 1, pixels) in the input's units, also for a model of unit-length spectra.
    """
    bands, count = pixels.stored.shape
    forward, backward = _there_and_back(model, gains)
    mean = model.moments.mean[:, None]
    shapes = {RESTORED: bands, DIFFERENCE: bands, ERROR: 1}
    out = {
        name: np.empty((shapes[name], count), dtype or result_dtype(model, name)) for name in wanted
    }
    with np.errstate(all="ignore"):  # pixels that are not valid may hold anything
        for part in pieces(count, bands):
            valid = pixels.valid[part]
            if valid.any():
                values = np.ascontiguousarray(pixels.values(part))
                centre = mean * np.linalg.norm(values, axis=0) if model.normalize else mean
                values -= centre
                scores = product(forward, values)
                if not valid.all():
                    scores[:, ~valid] = np.nan
                _fill(out, part, values, product(backward, scores), centre)
            else:
                for array in out.values():
                    array[:, part] = np.nan
    return out


def result_dtype(model: Model, name: str) -> str:
    return model.band_dtype if name == RESTORED else "float32"


def band_errors(model: Model, gains: np.ndarray, moments: Moments) -> np.ndarray:
    """Per band, the root mean square difference over the pixels that `moments` describes."""
    forward, backward = _there_and_back(model, gains)
    left = np.eye(len(model.bands)) - backward @ forward
    spread = variances(left, moments.comoment / moments.count)
    bias = left @ (moments.mean - model.moments.mean)
    return np.sqrt(spread + bias**2)


def kept_components(gains: np.ndarray) -> list[int]:
    """At least one, so that a scene of pure noise is rebuilt as its mean."""
    return np.flatnonzero(gains).tolist() or [0]


def _there_and_back(model: Model, gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept = kept_components(gains)
    return model.weights[kept] * gains[kept, None], model.backward(kept).matrix


def _fill(
    out: dict[str, np.ndarray],
    part: slice,
    centred: np.ndarray,
    explained: np.ndarray,
    centre: np.ndarray,
) -> None:
    """Overwrites `centred` and `explained`."""
    if DIFFERENCE in out or ERROR in out:
        centred -= explained
    if DIFFERENCE in out:
        out[DIFFERENCE][:, part] = centred
    if ERROR in out:
        out[ERROR][0, part] = np.sqrt(np.einsum("bp,bp->p", centred, centred) / len(centred))
    if RESTORED in out:
        explained += centre
        out[RESTORED][:, part] = explained
