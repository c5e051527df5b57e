"""Three ways to find change between two dates, each one linear model over both dates' bands."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...bands.band import Band
from ...errors import PcaError
from ...model.linear import Model
from ...statistics.moments import Moments, variances
from ...statistics.pieces import BATCH_VALUES, pieces
from ...statistics.pixels import Pixels, Projection
from ..pca import principal_components, sorted_eigen
from .details import ChangeDetails
from .no_change import NoChange, Tick, difference_weights, fit_by_band, inverse_root, reweight
from .veto import Veto

IR_MAD, STACKED, SELECTIVE = METHODS = ("IR-MAD", "stacked PCA", "selective PCA")
_PIXELS_PER_BAND = 5
_CHANGE_INDEX = 0.5 - 1e-9  # the indices average a half, so one component always reaches this


@dataclass(frozen=True, eq=False)
class ChangeFit:
    model: Model
    ranked: list[int]  # the change components, the one that shows most change first
    no_change: NoChange  # the magnitude is the distance from this
    by_band: NoChange  # the same ground, as the differences of the band pairs show it

    @property
    def freedom(self) -> int:
        """The degrees of freedom of the squared magnitude."""
        return len(self.no_change.whitening)

    @property
    def agreement(self) -> float:
        """The highest correlation of any band between the dates, over unchanged ground."""
        covariance = self.by_band.covariance
        before, after = np.split(np.diag(covariance), 2)
        return float(np.max(np.diag(covariance, len(before)) / np.sqrt(before * after)))

    def measure(self, pixels: Pixels, components: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Scores (none, unless `components`) and the magnitude, NaN where a pixel is not valid."""
        count = self.model.component_count * components
        projection = self._projection(count)
        veto = Veto.of(self.by_band, projection.precision)
        out = np.empty((count + 1, pixels.valid.size), "float32")
        for part in pieces(pixels.valid.size, len(projection.matrix), BATCH_VALUES):
            piece = replace(pixels, stored=pixels.stored[:, part], valid=pixels.valid[part])
            if not piece.valid.any():
                out[:, part] = np.nan
                continue
            scores = piece.project(projection)
            out[:count, part] = scores[:count]
            np.sqrt(np.einsum("vp,vp->p", scores[count:], scores[count:]), out=out[-1, part])
            veto.lower(piece, out[-1, part])
        return out[:count], out[-1]

    def _projection(self, count: int) -> Projection:
        """The first `count` components, then the whitening, so that one product gives all."""
        forward = self.model.forward(range(self.model.component_count))
        matrix = np.vstack([forward.matrix[:count], self.no_change.whitening])
        shift = self.no_change.whitening @ (forward.origin - self.no_change.mean)
        constant = np.concatenate([forward.constant[:count], shift])
        return replace(forward, matrix=matrix, constant=constant)


def check_method(method: str) -> None:
    if method not in METHODS:
        raise PcaError(f'METHOD is "{method}": choose {", ".join(METHODS)}.')


def fit_change(
    method: str,
    moments: Moments,
    sample: np.ndarray,
    bands: Sequence[Band],
    tick: Tick = lambda: None,
    stable: np.ndarray | None = None,
) -> ChangeFit:
    """`bands` are the first date's, then their partners. `moments` are of all pixels; unchanged
    ground is looked for in `sample` (bands, pixels), and known to be in `stable`."""
    check_method(method)
    if moments.count < _PIXELS_PER_BAND * len(bands):
        raise PcaError(
            f"Comparing {len(bands) // 2} bands needs {_PIXELS_PER_BAND * len(bands)} pixels that "
            f"are valid on both dates, but there are {moments.count:g}: check that the dates "
            "overlap, check NODATA, AREA and MASK, or use fewer BANDS."
        )
    stacked = replace(principal_components(moments, bands, standardize=True), method=method)
    if stable is None:
        by_band = fit_by_band(sample, tick)
    else:
        _check_stable(stable)
        nothing = np.zeros(sample.shape[1])
        by_band = reweight(sample, difference_weights, nothing, tick, stable=stable)
    if method == SELECTIVE:
        return ChangeFit(*_selective(stacked, by_band), by_band, by_band)
    start = by_band.weights(sample)
    if method == IR_MAD:
        found = reweight(sample, _mad_weights, start, tick, stable=stable)
        return ChangeFit(*_ir_mad(stacked, found), found, by_band)
    opposed = _opposed_weights(by_band.covariance)
    found = reweight(sample, lambda _: opposed, start, tick, stable=stable)
    return ChangeFit(*_stacked(stacked), found, by_band)


def _check_stable(stable: np.ndarray) -> None:
    bands, count = stable.shape
    if count < _PIXELS_PER_BAND * bands:
        raise PcaError(
            f"STABLE holds {count} pixels that are compared, but {bands // 2} bands need "
            f"{_PIXELS_PER_BAND * bands}: draw more stable ground, inside AREA and MASK."
        )


def canonical_differences(covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights of the MAD variates, after less before, and their correlations, lowest first."""
    half = len(covariance) // 2
    before, after = inverse_root(covariance[:half, :half]), inverse_root(covariance[half:, half:])
    left, correlations, right = np.linalg.svd(before @ covariance[:half, half:] @ after.T)
    weights = np.hstack([-left.T @ before, right @ after])
    with_bands = weights[:, half:] @ covariance[half:, half:] / np.sqrt(np.diag(covariance)[half:])
    weights[with_bands.sum(axis=1) < 0] *= -1
    return weights[::-1], correlations[::-1]


def change_index(eigenvectors: np.ndarray) -> np.ndarray:
    """From 0, where a unit vector weighs both dates alike, to 1, where it sets them opposite."""
    before, after = np.split(eigenvectors, 2, axis=1)
    return np.sum((before - after) ** 2, axis=1) / 2


def _mad_weights(covariance: np.ndarray) -> np.ndarray:
    return canonical_differences(covariance)[0]


def _opposed_weights(covariance: np.ndarray) -> np.ndarray:
    """The half of the standardized components that most sets the dates against each other."""
    deviation = np.sqrt(np.diag(covariance))
    vectors = sorted_eigen(covariance / np.outer(deviation, deviation))[1]
    return vectors[np.argsort(change_index(vectors))[len(vectors) // 2 :]] / deviation


def _ir_mad(stacked: Model, found: NoChange) -> tuple[Model, list[int]]:
    weights, correlations = canonical_differences(found.covariance)
    model = replace(
        _differences(stacked, weights, found),
        prefix="MAD",
        captions=tuple(f"change, rho {value:.3f}" for value in correlations),
    )
    model = ChangeDetails(canonical_correlations=correlations.tolist()).added_to(model)
    return model, _by_excess_variance(model)


def _selective(stacked: Model, found: NoChange) -> tuple[Model, list[int]]:
    model = _differences(stacked, difference_weights(found.covariance), found)
    names = (band.code or band.name for band in model.bands[: model.component_count])
    model = replace(model, prefix="SPC", captions=tuple(f"change in {name}" for name in names))
    return model, _by_excess_variance(model)


def _stacked(model: Model) -> tuple[Model, list[int]]:
    index = change_index(model.eigenvectors)
    ranked = [int(i) for i in np.argsort(-index, kind="stable") if index[i] >= _CHANGE_INDEX]
    captions = tuple(
        f"change {ranked.index(i) + 1}, {share:.1f}%" if i in ranked else f"stable, {share:.1f}%"
        for i, share in enumerate(model.percent)
    )
    model = ChangeDetails(change_index=index.tolist()).added_to(replace(model, captions=captions))
    # The purest change components can hold only noise, so their size counts in what is shown.
    shown = sorted(ranked, key=lambda i: -index[i] * model.eigenvalues[i])
    return model, shown


def _differences(stacked: Model, weights: np.ndarray, found: NoChange) -> Model:
    """Variates centred on unchanged ground. Their eigenvalues are their variances there."""
    scale = np.sqrt(np.diag(found.covariance))
    with_bands = weights @ stacked.moments.covariance
    regression = with_bands.T @ np.linalg.pinv(with_bands @ weights.T, hermitian=True)
    return replace(
        stacked,
        centre=found.mean,
        scale=scale,
        eigenvectors=weights * scale,
        inverse=regression / scale[:, None],
        eigenvalues=variances(weights, found.covariance),
    )


def _by_excess_variance(model: Model) -> list[int]:
    excess = model.score_variance / model.eigenvalues
    return [int(index) for index in np.argsort(-excess, kind="stable")]
