"""The Crosta technique: the principal component of a few bands that shows one material.

Crosta and Moore (1989); Loughlin (1991).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ...bands.band import Band
from ...errors import PcaError
from ...model.contributions import has_variance
from ...model.details import Details
from ...model.linear import Model
from ...statistics.moments import Moments, variances

M = TypeVar("M", bound=Model)

# Eigenvectors are orthogonal, so sampling noise alone gives one of them opposite signs.
LEAST_WEIGHT = 0.05


@dataclass(frozen=True)
class CrostaDetails(Details):
    target: str
    component: int  # from 1
    negated: bool


@dataclass(frozen=True)
class CompositeDetails(Details):
    composite: str  # which scores it shows: textbook or guided


@dataclass(frozen=True)
class Pattern:
    """Where a material reflects and absorbs, as indices of the analysed bands."""

    reflects: Sequence[int]
    absorbs: Sequence[int]


@dataclass(frozen=True)
class Candidate:
    index: int
    reflecting: float  # the mean weight on those bands, under the usual sign rule
    absorbing: float

    @property
    def contrast(self) -> float:
        return abs(self.reflecting - self.absorbing)

    @property
    def opposed(self) -> bool:
        return self.reflecting * self.absorbing < 0

    @property
    def clear(self) -> bool:
        return self.opposed and min(abs(self.reflecting), abs(self.absorbing)) >= LEAST_WEIGHT

    @property
    def negated(self) -> bool:
        """Whether the target is dark in this component as it comes."""
        return self.reflecting < self.absorbing

    @property
    def label(self) -> str:
        return f"{'−' * self.negated}PC{self.index + 1}"


@dataclass(frozen=True)
class Selection:
    pca: Model  # under the usual sign rule, as papers print it
    pattern: Pattern
    candidates: Sequence[Candidate]  # one per component
    chosen: Candidate
    by_rule: Candidate | None

    @property
    def runner_up(self) -> Candidate | None:
        return next((other for other in ranked(self.candidates) if other != self.chosen), None)

    @property
    def model(self) -> Model:
        """All components, the chosen one turned so that the target is bright."""
        return self.pca.flipped([self.chosen.index] if self.chosen.negated else [])


def candidates(eigenvectors: np.ndarray, pattern: Pattern) -> list[Candidate]:
    """`eigenvectors` is (components, bands)."""
    return [
        Candidate(
            index,
            float(row[list(pattern.reflects)].mean()),
            float(row[list(pattern.absorbs)].mean()),
        )
        for index, row in enumerate(eigenvectors)
    ]


def ranked(offered: Sequence[Candidate]) -> list[Candidate]:
    """Those whose weights have opposite signs, by falling contrast. The rule takes the first."""
    return sorted((one for one in offered if one.opposed), key=lambda one: -one.contrast)


def select(
    pca: Model, pattern: Pattern, target: str, component: int = 0, or_nearest: bool = False
) -> Selection:
    """Apply the rule, unless `component` (from 1) overrides it.

    Where no component meets the rule, `or_nearest` takes the one of the greatest contrast.
    """
    check_component(component, pca.component_count)
    everything = candidates(pca.eigenvectors, pattern)
    varying = [one for one, varies in zip(everything, has_variance(pca)) if varies]
    by_rule = ranked(varying)[0] if any(one.clear for one in varying) else None
    chosen = everything[component - 1] if component else by_rule
    if chosen is None and or_nearest:
        chosen = max(varying, key=lambda one: one.contrast)
    if chosen is None:
        reflects, absorbs = (
            ", ".join(pca.bands[index].name for index in side)
            for side in (pattern.reflects, pattern.absorbs)
        )
        raise PcaError(
            f"No component has the {target} pattern, which is weights of opposite sign and at "
            f"least {LEAST_WEIGHT} on {reflects} and on {absorbs}: check SENSOR and BANDS, try "
            "STANDARDIZE or another AREA, or choose one with COMPONENT in pca:crosta."
        )
    if chosen not in varying:
        raise PcaError(f"PC{component} does not vary, as bands repeat: choose another COMPONENT.")
    return Selection(pca, pattern, varying, chosen, by_rule)


def check_component(component: int, available: int) -> None:
    if not 0 <= component <= available:
        raise PcaError(
            f"COMPONENT is {component}, but there are {available}: give 1 to {available}, "
            "or 0 to choose by the rule."
        )


def on_channels(
    model: Model, averaging: np.ndarray, channels: Moments, bands: Sequence[Band]
) -> Model:
    """A model of passbands as one of the channels that `averaging` (passbands, channels) joins."""
    used = np.flatnonzero(averaging.any(axis=0)).tolist()
    members = (averaging[:, used] > 0).T.astype("float64")
    moments = channels.select(used)
    return replace(
        model,
        bands=tuple(bands[index] for index in used),
        moments=moments,
        centre=moments.mean,
        scale=members @ model.scale,
        eigenvectors=model.eigenvectors @ averaging[:, used],
        inverse=members @ model.inverse,
        captions=model.captions or tuple(f"{share:.1f}%" for share in model.percent),
    )


def composite_model(ground: Model, hydroxyl: np.ndarray, iron: np.ndarray) -> Model:
    """H, H+F and F from the weights of H and F on the x of `ground`, any model of bare ground.

    H+F is the same-sign component of a standardized PCA of the two: their mean in deviations,
    times the square root of 2.
    """
    both = np.array([hydroxyl, iron])
    deviation = np.sqrt(variances(both, ground.moments.covariance))
    weights = np.array([hydroxyl, (both / deviation[:, None]).sum(axis=0) / np.sqrt(2), iron])
    return with_scores(replace(ground, method="Crosta composite"), weights, ("H", "H+F", "F"))


def with_scores(model: M, weights: np.ndarray, names: Sequence[str]) -> M:
    """The model with these weights (scores, bands) in place of its components."""
    return replace(
        model,
        centre=model.moments.mean,
        scale=np.ones(len(model.bands)),
        eigenvectors=weights,
        inverse=np.linalg.pinv(weights, 1e-10),
        eigenvalues=variances(weights, model.moments.covariance),
        prefix="",
        captions=tuple(names),
    )
