"""The weights that show an alteration target: the textbook component's, and the guided ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import PcaError
from ...core.methods.alteration import anomalies
from ...core.methods.alteration.crosta import Selection, select
from ...core.methods.alteration.guided import library_weights, pattern_weights
from ...core.methods.pca import principal_components
from ...core.statistics.moments import variances
from ...raster.engine.run import Run
from ...raster.write.formats import claim_rasters
from ...raster.write.staging import PathLike
from .bare_ground import Ground
from .presets import CUSTOM, Recipe, Target, library_spectra

GUIDED, TEXTBOOK = "guided", "textbook"
_WEAK_AGREEMENT = 0.3


@dataclass(frozen=True)
class Anomalies:
    """Where the class raster goes, and how it is made."""

    raster: PathLike | None = None
    score: str = ""  # guided or textbook; empty: guided, unless a component or bands are given
    thresholds: Sequence[float] = ()  # in standard deviations; empty: the target's usual ones
    patches: int = 0  # how many of the strongest to outline

    def claim(self, run: Run, options: Sequence[str]) -> None:
        check_score("ANOMALY_SCORE", self.score or GUIDED)
        anomalies.thresholds("", self.thresholds)
        claim_rasters(run.files, [self.raster], options)


@dataclass(frozen=True, eq=False)
class TargetScores:
    """One target. Weights are over all passbands, and apply to values less the ground's mean."""

    target: str
    selection: Selection
    rows: list[int]  # the passbands of its PCA
    textbook: np.ndarray
    guided: np.ndarray
    score: str  # which of the two the anomalies come from
    thresholds: tuple[float, ...]

    def weights(self, score: str) -> np.ndarray:
        return self.guided if score == GUIDED else self.textbook


def find(
    ground: Ground,
    recipe: Recipe,
    target: Target,
    wanted: Anomalies,
    standardize: bool,
    component: int = 0,
) -> TargetScores:
    passbands = ground.passbands
    rows, moments = passbands.rows(target.subset), ground.passband_moments
    bands = [passbands.bands[row] for row in rows]
    pca = principal_components(moments.select(rows), bands, standardize=standardize)
    selection = select(pca, target.pattern, target.name, component)
    textbook, guided = np.zeros((2, len(passbands.keys)))
    textbook[rows] = selection.model.weights[selection.chosen.index]
    if target.name == CUSTOM:
        calibration = replace(ground.calibration, zero=ground.calibration.zero[rows])
        guided[rows] = pattern_weights(
            pca.moments, ground.clutter.select(rows), target.pattern, calibration
        )
    else:
        library = np.array([*library_spectra(target.name, recipe.sensor, passbands.keys).values()])
        broad = target.name in (anomalies.HYDROXYL, anomalies.IRON_OXIDE)
        guided = library_weights(
            moments, ground.clutter, library, ground.calibration, passbands.wavelengths, broad
        )
    score = wanted.score or (TEXTBOOK if component or target.name == CUSTOM else GUIDED)
    thresholds = anomalies.thresholds(target.name, wanted.thresholds)
    return TargetScores(target.name, selection, rows, textbook, guided, score, thresholds)


def anomaly_weights(ground: Ground, findings: Sequence[TargetScores]) -> np.ndarray:
    """(targets, passbands), scaled so that scores are in the ground's standard deviations."""
    weights = np.array([scored.weights(scored.score) for scored in findings])
    covariance = ground.passband_moments.covariance
    return weights / np.sqrt(variances(weights, covariance))[:, None]


def disagreements(ground: Ground, findings: Sequence[TargetScores]) -> list[str]:
    """A warning for each target whose two scores hardly correlate over bare ground."""
    covariance = ground.passband_moments.covariance
    warnings = []
    for scored in findings:
        both = np.array([scored.textbook, scored.guided])
        (first, shared), (_, second) = both @ covariance @ both.T
        if shared < _WEAK_AGREEMENT * np.sqrt(first * second):
            warnings.append(
                f"For {scored.target}, the chosen component and the guided score disagree (r = "
                f"{shared / np.sqrt(first * second):.2f}). The target may be absent, or spread "
                "over several components: compare the two before relying on either."
            )
    return warnings


def check_score(parameter: str, score: str) -> None:
    if score not in (GUIDED, TEXTBOOK):
        raise PcaError(f'{parameter} is "{score}": choose {GUIDED} or {TEXTBOOK}.')
