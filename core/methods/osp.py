"""Orthogonal subspace projection (Harsanyi and Chang 1994): pick the longest pixel, project it out.

Done plainly, each pick costs a pass over the scene. Here all picks are guessed from a shortlist
in memory, and one pass checks every one of them while it draws up a better shortlist. The first
wrong pick is always put right, and the search ends only when no pixel beats any pick.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..bands.band import Band
from ..model.details import Details
from ..model.linear import Model, check_keep
from ..statistics.kernels import product
from ..statistics.moments import Moments, variances
from ..statistics.pieces import pieces
from ..statistics.pixels import Pixels
from .feature_count import FeatureCount, feature_count, variance_rule
from .pca import check_enough
from .sphering import sphered_by_variance

OSP = "osp"
_ROUNDING = 1e-13  # of a squared residual, as a share of the longest pixel's squared length
_SHORTLIST_VALUES = 1 << 22
_MOST_SHORTLISTED = 1 << 16


@dataclass(frozen=True, eq=False)
class Candidates:
    spectra: np.ndarray  # (bands, n)
    places: np.ndarray  # (n,): pixel numbers, counted row by row

    def take(self, chosen: np.ndarray | list[int]) -> Candidates:
        return Candidates(self.spectra[:, chosen], self.places[chosen])


@dataclass(frozen=True, eq=False)
class Picks:
    pixels: Candidates
    basis: np.ndarray  # (picks, bands): the spectra, orthonormalised in order
    squares: np.ndarray  # each pick's squared residual; a last 0 claims that nothing is left


@dataclass(frozen=True)
class OspDetails(Details):
    """One entry per pick, in order."""

    residuals: list[float]  # the length of what the earlier picks leave of it
    spectra: list[list[float]]
    passes: int
    columns: list[int]  # from 0
    rows: list[int]
    points: list[list[float] | None] = field(default_factory=list)  # x and y, for a raster
    crs: str = ""


# One pass: for each part of the scene, its pixels, their places and their `squared_residuals`.
Scan = Callable[[Picks], Iterable[tuple[Pixels, np.ndarray, np.ndarray]]]


def pick_count(
    moments: Moments, bands: Sequence[Band], components: int, variance: float | None
) -> FeatureCount:
    if variance is None:
        return feature_count(sphered_by_variance(moments, bands), components, centred=False)
    check_keep(components, variance, len(bands))
    return FeatureCount(len(bands), variance_rule(variance))  # picking ends when it is reached


def orthogonal_subspace(
    moments: Moments,
    bands: Sequence[Band],
    shortlist: Candidates,
    scan: Scan,
    count: int,
    variance: float | None = None,
    tick: Callable[[], None] = lambda: None,
    width: int = 1,
) -> Model:
    """Projections on `count` picks, or on fewer if they hold `variance` percent or span the data.

    The first `shortlist` may be any pixels of the scene: it affects only the number of passes.
    `width` is the number of pixels in a row.
    """
    check_enough(moments)
    covariance = moments.covariance

    def enough(basis: np.ndarray) -> bool:
        tick()
        held = 100 * variances(basis, covariance).sum() / np.trace(covariance)
        return len(basis) == count or (variance is not None and held >= variance)

    passes, confirmed = 0, False
    while not confirmed:
        picks = _guess(shortlist, enough)
        del shortlist  # the next one needs its room
        shortlist, largest = _shortlist(picks, scan(picks))
        confirmed = bool(np.all(largest <= picks.squares + _ROUNDING * largest[0]))
        passes += 1
    basis = picks.basis
    model = Model(
        method=OSP,
        bands=tuple(bands),
        moments=moments,
        centre=np.zeros(len(bands)),
        scale=np.ones(len(bands)),
        eigenvectors=basis,
        inverse=basis.T,
        eigenvalues=variances(basis, covariance),
        prefix="OSP",
    )
    rows, columns = np.divmod(picks.pixels.places, width)
    residuals = np.sqrt(picks.squares[: len(basis)])
    return OspDetails(
        residuals.tolist(), picks.pixels.spectra.T.tolist(), passes, columns.tolist(), rows.tolist()
    ).added_to(model)


def squared_residuals(pixels: Pixels, picks: Picks) -> np.ndarray:
    """(steps, pixels): what is left of each pixel when each pick is made; -inf if not valid."""
    steps = len(picks.squares)
    squares = np.empty((steps, pixels.valid.size))
    scaled = (pixels.gain != 1).any() or pixels.offset.any()
    with np.errstate(all="ignore"):  # pixels that are not valid may hold anything
        for part in pieces(pixels.valid.size, len(pixels.stored)):
            values = pixels.values(part) if scaled else pixels.stored[:, part].astype("float64")
            squares[0, part] = np.einsum("bp,bp->p", values, values)
            squares[1:, part] = product(picks.basis[: steps - 1], values) ** 2
        for step in range(1, steps):
            np.subtract(squares[step - 1], squares[step], out=squares[step])
    squares[:, ~pixels.valid] = -np.inf
    return squares


def _guess(shortlist: Candidates, enough: Callable[[np.ndarray], bool]) -> Picks:
    """The picks if the shortlist were the whole scene. Of equal pixels, the first is taken."""
    spectra = shortlist.spectra
    left = np.einsum("bp,bp->p", spectra, spectra)
    rounding = _ROUNDING * left.max(initial=0)
    basis, chosen, squares = np.empty((0, len(spectra))), [], []
    while not enough(basis):
        if left.max(initial=0) <= rounding / 2:
            squares.append(0.0)
            break
        tied = np.flatnonzero(left >= left.max() - rounding / 4)
        chosen.append(int(tied[shortlist.places[tied].argmin()]))
        residual = spectra[:, chosen[-1]]
        for _ in range(2):  # the second round removes the rounding error of the first
            residual = residual - basis.T @ (basis @ residual)
        squares.append(float(residual @ residual))
        basis = np.vstack([basis, residual / np.sqrt(squares[-1])])
        left -= product(basis[-1], spectra) ** 2
    return Picks(shortlist.take(chosen), basis, np.array(squares))


def _shortlist(
    picks: Picks, parts: Iterable[tuple[Pixels, np.ndarray, np.ndarray]]
) -> tuple[Candidates, np.ndarray]:
    """The picks with their nearest rivals, and the largest squared residual at each step."""
    steps, bands = len(picks.squares), picks.basis.shape[1]
    room = min(_SHORTLIST_VALUES // bands, _MOST_SHORTLISTED)
    quota = max(room // steps, 1)
    held: list[Candidates] = []
    squares: list[np.ndarray] = []
    bar, added = np.full((steps, 1), -np.inf), 0
    for pixels, places, its_squares in parts:
        rivals = np.flatnonzero((its_squares > bar).any(axis=0))
        rivals = rivals[_leaders(its_squares[:, rivals], quota)[0]]
        held.append(Candidates(pixels.values(rivals), places[rivals]))
        squares.append(its_squares[:, rivals])
        added += len(rivals)
        if added > room // 2:
            every = np.hstack(squares)
            kept, bar = _leaders(every, quota)
            held, squares, added = [_joined(held).take(kept)], [every[:, kept]], 0
    return _joined([picks.pixels, *held]), np.hstack(squares).max(axis=1)


def _leaders(squares: np.ndarray, quota: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns among the `quota` largest of any row, and what it takes to join them."""
    if squares.shape[1] <= quota:
        return np.arange(squares.shape[1]), np.full((len(squares), 1), -np.inf)
    best = np.argpartition(squares, -quota, axis=1)[:, -quota:]
    return np.unique(best), np.take_along_axis(squares, best[:, :1], axis=1)


def _joined(parts: Sequence[Candidates]) -> Candidates:
    return Candidates(
        np.hstack([part.spectra for part in parts]), np.hstack([part.places for part in parts])
    )
