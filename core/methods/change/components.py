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
from .no_change import NoChange, Tick, difference_weights, fit_by_band, inverse_root, reweight

IR_MAD, STACKED, SELECTIVE = METHODS = ("IR-MAD", "stacked PCA", "selective PCA")
_PIXELS_PER_BAND = 5
_CHANGE_INDEX = 0.5 - 1e-9  # the indices average a half, so one component always reaches this


@dataclass(frozen=True, eq=False)
class ChangeFit:
    model: Model
    ranked: list[int]  # the change components, the one that shows most change first
    no_change: Sequence[NoChange]  # the magnitude is the distance from the nearest of these

    @property
    def freedom(self) -> int:
        """The degrees of freedom of the squared magnitude."""
        return len(self.no_change[0].whitening)

    @property
    def agreement(self) -> float:
        """The highest correlation of any band between the dates, over unchanged ground."""
        covariance = self.no_change[-1].covariance
        before, after = np.split(np.diag(covariance), 2)
        return float(np.max(np.diag(covariance, len(before)) / np.sqrt(before * after)))

    def measure(self, pixels: Pixels, components: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Scores (none, unless `components`) and the magnitude, NaN where a pixel is not valid."""
        count = self.model.component_count * components
        projection = self._projection(count)
        out = np.empty((count + 1, pixels.valid.size), "float32")
        for part in pieces(pixels.valid.size, len(projection.matrix), BATCH_VALUES):
            piece = replace(pixels, stored=pixels.stored[:, part], valid=pixels.valid[part])
            if not piece.valid.any():
                out[:, part] = np.nan
                continue
            scores = piece.project(projection)
            whitened = scores[count:].reshape(len(self.no_change), self.freedom, -1)
            out[:count, part] = scores[:count]
            np.sqrt(np.einsum("fvp,fvp->fp", whitened, whitened).min(axis=0), out=out[-1, part])
        return out[:count], out[-1]

    def _projection(self, count: int) -> Projection:
        """The first `count` components, then each whitening, so that one product gives all."""
        forward = self.model.forward(range(self.model.component_count))
        matrix = np.vstack([forward.matrix[:count], *(fit.whitening for fit in self.no_change)])
        shifts = (fit.whitening @ (forward.origin - fit.mean) for fit in self.no_change)
        constant = np.concatenate([forward.constant[:count], *shifts])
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
) -> ChangeFit:
    """`bands` are the first date's, then their partners. `moments` are of all pixels; unchanged
    ground is looked for in `sample` (bands, pixels)."""
    check_method(method)
    if moments.count < _PIXELS_PER_BAND * len(bands):
        raise PcaError(
            f"Comparing {len(bands) // 2} bands needs {_PIXELS_PER_BAND * len(bands)} pixels that "
            f"are valid on both dates, but there are {moments.count:g}: check that the dates "
            "overlap, check NODATA, AREA and MASK, or use fewer BANDS."
        )
    stacked = replace(principal_components(moments, bands, standardize=True), method=method)
    by_band = fit_by_band(sample, tick)
    if method == SELECTIVE:
        return _selective(stacked, by_band)
    start = by_band.weights(sample)
    if method == IR_MAD:
        fit = _ir_mad(stacked, reweight(sample, _mad_weights, start, tick))
    else:
        opposed = _opposed_weights(by_band.covariance)
        fit = _stacked(stacked, reweight(sample, lambda _: opposed, start, tick))
    # Variates fitted to the common cover can set rare, unchanged cover far apart. A pixel whose
    # bands all agree between the dates has not changed, whatever they say.
    return replace(fit, no_change=[*fit.no_change, by_band])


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


def _ir_mad(stacked: Model, found: NoChange) -> ChangeFit:
    weights, correlations = canonical_differences(found.covariance)
    model = replace(
        _differences(stacked, weights, found),
        prefix="MAD",
        captions=tuple(f"change, rho {value:.3f}" for value in correlations),
        details={"canonical_correlations": correlations.tolist()},
    )
    return ChangeFit(model, _by_excess_variance(model), [found])


def _selective(stacked: Model, found: NoChange) -> ChangeFit:
    model = _differences(stacked, difference_weights(found.covariance), found)
    names = (band.code or band.name for band in model.bands[: model.component_count])
    model = replace(model, prefix="SPC", captions=tuple(f"change in {name}" for name in names))
    return ChangeFit(model, _by_excess_variance(model), [found])


def _stacked(model: Model, found: NoChange) -> ChangeFit:
    index = change_index(model.eigenvectors)
    ranked = [int(i) for i in np.argsort(-index, kind="stable") if index[i] >= _CHANGE_INDEX]
    captions = tuple(
        f"change {ranked.index(i) + 1}, {share:.1f}%" if i in ranked else f"stable, {share:.1f}%"
        for i, share in enumerate(model.percent)
    )
    model = replace(model, captions=captions, details={"change_index": index.tolist()})
    # The purest change components can hold only noise, so their size counts in what is shown.
    shown = sorted(ranked, key=lambda i: -index[i] * model.eigenvalues[i])
    return ChangeFit(model, shown, [found])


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
