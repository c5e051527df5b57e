"""What shows an alteration target: its textbook component, its guided score and its band ratio."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...core.errors import PcaError
from ...core.methods.alteration import anomalies
from ...core.methods.alteration.crosta import Selection, select, with_scores
from ...core.methods.alteration.depths import Library
from ...core.methods.alteration.evidence import MIN_DEPTH, Absorption, Detector
from ...core.methods.pca import principal_components
from ...core.model.logarithmic import LogModel
from ...raster.engine.run import Run
from ...raster.resources import read_table
from ...raster.write.formats import claim_rasters
from ...raster.write.staging import PathLike
from .bare_ground import Ground
from .custom_target import CUSTOM
from .recipe import Recipe, Target

GUIDED, TEXTBOOK = "guided", "textbook"
MIN_PATCH = 4


@dataclass(frozen=True)
class Anomalies:
    """Where the class raster goes, and how anomalies and leads are found.

    Parameters
    ----------
    raster : `ANOMALIES` in Processing. None: it is not written.
    score : "guided" or "textbook". Empty: guided, unless a component or bands are given.
    thresholds : three, in standard deviations. Empty: the target's usual ones.
    patches : how many of the strongest leads to outline, of all targets together.
    min_patch : the fewest pixels that a lead has.
    min_depth : how much deeper than ordinary ground the absorption must be, in per cent.
        0: a high score is enough.
    """

    raster: PathLike | None = None
    score: str = ""
    thresholds: Sequence[float] = ()
    patches: int = 0
    min_patch: int = MIN_PATCH
    min_depth: float = MIN_DEPTH

    def claim(self, run: Run, options: Sequence[str]) -> None:
        check_score("ANOMALY_SCORE", self.score or GUIDED)
        anomalies.thresholds("", self.thresholds)
        if not 0 <= self.min_depth <= 100:
            raise PcaError(f"MIN_DEPTH is {self.min_depth:g}: give a percentage, such as 3.")
        if min(self.min_patch, self.patches) < 0:
            raise PcaError("MIN_PATCH and POLYGON_COUNT cannot be negative: give 0 or more.")
        claim_rasters(run.files, [self.raster], options)


@dataclass(frozen=True, eq=False)
class TargetScores:
    target: str
    selection: Selection
    averaging: np.ndarray  # (the passbands of its PCA, scene bands)
    detector: Detector
    forced: bool  # whether COMPONENT chose

    @property
    def textbook(self) -> np.ndarray:
        """The chosen component's weights on the scene's bands."""
        return self.selection.model.weights[self.selection.chosen.index] @ self.averaging

    @property
    def score(self) -> str:
        """Which of the two the anomalies come from."""
        return GUIDED if self.detector.by_guided else TEXTBOOK

    @property
    def thresholds(self) -> tuple[float, ...]:
        return self.detector.thresholds

    def doubts(self) -> list[str]:
        doubts = []
        if not (self.forced or self.selection.by_rule):
            doubts.append(
                f"No component has the {self.target} pattern of opposite weights, so the textbook "
                "image shows something else. The guided score and the anomalies do not rest on it."
            )
        if self.detector.absorption.unconfirmed:
            doubts.append(
                f"Telling {self.target} from other minerals takes four or more bands from 2100 to "
                "2400 nm, which the input lacks: add them, or set MIN_DEPTH to 0 for unchecked "
                "anomalies."
            )
        if self.detector.absorption.contest and self.detector.absorption.contest.merged:
            doubts.append(
                "These bands cannot tell carbonates from chlorite and epidote, so an anomaly may "
                "be any of them."
            )
        return doubts


def find(
    ground: Ground,
    recipe: Recipe,
    target: Target,
    wanted: Anomalies,
    standardize: bool,
    component: int = 0,
) -> TargetScores:
    passbands, exposed, pattern = ground.passbands, ground.exposed, target.pattern
    rows = passbands.rows(target.subset)
    averaging, bands = passbands.averaging[rows], [passbands.bands[row] for row in rows]
    score = wanted.score or (TEXTBOOK if component or target.name == CUSTOM else GUIDED)
    pca = principal_components(
        ground.moments.transformed(averaging), bands, standardize=standardize
    )
    # Ground without the target may have no such component, and that is an answer too.
    selection = select(pca, pattern, target.name, component, or_nearest=score == GUIDED)
    index = selection.chosen.index
    textbook = selection.model.weights[index] @ averaging / np.sqrt(pca.score_variance[index])
    above, below = (
        averaging[list(its)].mean(axis=0) for its in (pattern.reflects, pattern.absorbs)
    )
    ratio = above - below
    ordinary_ratio = exposed.median(ratio @ exposed.sample)
    if target.name == CUSTOM:
        absorption = Absorption(ratio, ordinary_ratio)
    else:
        spans = recipe.spans_nm(exposed.logs.bands)
        absorption = Absorption.of(target.name, library(), spans, exposed)
    detector = Detector(
        exposed,
        absorption,
        ratio,
        ordinary_ratio,
        textbook,
        float(textbook @ ground.moments.mean),
        score == GUIDED,
        anomalies.thresholds(target.name, wanted.thresholds),
        wanted.min_depth,
    )
    return TargetScores(target.name, selection, averaging, detector, bool(component))


def guided_model(ground: Ground, findings: Sequence[TargetScores]) -> LogModel:
    weights = np.array([scored.detector.guided for scored in findings])
    names = [f"{scored.target} (guided, SD)" for scored in findings]
    return with_scores(ground.exposed.logs, weights, names)


@cache
def library() -> Library:
    table = read_table("alteration_spectra.json")
    families = {
        family: np.array(list(spectra.values())) / 1000
        for family, spectra in table["reflectance_per_mille"].items()
    }
    count = families["rock"].shape[1]
    return Library(table["first_nm"] + table["step_nm"] * np.arange(count, dtype=float), families)


def check_score(parameter: str, score: str) -> None:
    if score not in (GUIDED, TEXTBOOK):
        raise PcaError(f'{parameter} is "{score}": choose {GUIDED} or {TEXTBOOK}.')
