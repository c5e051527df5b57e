"""Bands rebuilt from some of a model's components, and what that leaves out."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from ..bands.selection import select_components
from ..errors import PcaError
from ..model.linear import Model
from ..model.rank import hysime, hysime_applies
from ..statistics.moments import Moments, variances
from ..statistics.pieces import pieces
from ..statistics.pixels import Pixels

RESTORED, DIFFERENCE, ERROR = "restored", "difference", "error"
_DEFAULT_VARIANCE = 99


def components_to_keep(model: Model, keep: str = "", variance: float | None = None) -> list[int]:
    """What `KEEP` or `VARIANCE` asks for; with neither, an estimate that is never all."""
    listed = select_components(keep, model.component_count, "KEEP")
    if listed and variance is not None:
        raise PcaError("KEEP and VARIANCE are both set: set only one of them.")
    if listed:
        return sorted(listed)
    if variance is not None:
        return list(range(model.count_to_keep(0, variance)))
    estimate = min(default_count(model)[0], model.component_count, len(model.bands) - 1)
    return list(range(estimate or 1))


def default_count(model: Model) -> tuple[int, str]:
    """How many components hold the signal, and by which rule.

    In a cube, 99 % of the variance is reached long before the rarer materials are.
    """
    if hysime_applies(model.moments):
        return hysime(model.moments), "HySime's count of directions with more signal than noise"
    return model.count_to_keep(0, _DEFAULT_VARIANCE), f"{_DEFAULT_VARIANCE} % of the variance"


def rebuild(
    model: Model, kept: Sequence[int], pixels: Pixels, wanted: Collection[str]
) -> dict[str, np.ndarray]:
    """Those `wanted` of the restored bands, input less restored, and the RMS of that over bands.

    All are (bands or 1, pixels) in the input's units, also for a model of unit-length spectra.
    """
    bands, count = pixels.stored.shape
    forward, backward = model.weights[list(kept)], model.backward(kept).matrix
    mean = model.moments.mean[:, None]
    shapes = {RESTORED: bands, DIFFERENCE: bands, ERROR: 1}
    out = {name: np.empty((shapes[name], count), result_dtype(model, name)) for name in wanted}
    with np.errstate(all="ignore"):  # pixels that are not valid may hold anything
        for part in pieces(count, bands):
            valid = pixels.valid[part]
            if valid.any():
                values = np.ascontiguousarray(pixels.values(part))
                centre = mean * np.linalg.norm(values, axis=0) if model.normalize else mean
                values -= centre
                scores = np.dot(forward, values)
                if not valid.all():
                    scores[:, ~valid] = np.nan
                _fill(out, part, values, np.dot(backward, scores), centre)
            else:
                for array in out.values():
                    array[:, part] = np.nan
    return out


def result_dtype(model: Model, name: str) -> str:
    return model.band_dtype if name == RESTORED else "float32"


def band_errors(model: Model, kept: Sequence[int], moments: Moments) -> np.ndarray:
    """Per band, the root mean square difference over the pixels that `moments` describes."""
    left = np.eye(len(model.bands)) - model.backward(kept).matrix @ model.weights[list(kept)]
    spread = variances(left, moments.comoment / moments.count)
    bias = left @ (moments.mean - model.moments.mean)
    return np.sqrt(spread + bias**2)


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
