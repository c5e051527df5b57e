"""What both alteration jobs do: survey bare ground, find each target, write scores and classes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from ...core import anomalies
from ...core.anomalies import BACKGROUND, LEFT_OUT, STRENGTHS
from ...core.crosta import Selection, select
from ...core.errors import PcaError
from ...core.guided import library_weights, pattern_weights
from ...core.model import Model
from ...core.pca import principal_components
from ...core.pixels import Projection
from ..bare_ground import Ground
from ..block import Block
from ..engine import Engine
from ..formats import claim_rasters
from ..grid import Grid, Window
from ..imagery import Imagery
from ..origin import origin_of
from ..patches import Patch, Patches
from ..presets import CUSTOM, Recipe, Target, library_spectra
from ..run import Run
from ..screening import open_scene
from ..stack import Stack
from ..staging import PathLike
from ..writer import RasterSpec, WrittenRaster
from .logs import log_scene

GUIDED, TEXTBOOK = "guided", "textbook"
SURVEYED = 0.4  # of the progress

_WEAK_AGREEMENT = 0.3
_ONE_TARGET = ("#ffd84d", "#ff8c1a", "#d7191c")
_TWO_TARGETS = (
    *("#fca082", "#f0452f", "#a50f15"),
    *("#9ecae1", "#3f8fc5", "#08458f"),
    *("#fff7a8", "#ffe11f", "#d9a400"),
)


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
class Finding:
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


@dataclass(frozen=True)
class AlterationMap:
    model: Model
    ground: Ground
    findings: Sequence[Finding]
    grid: Grid
    raster: WrittenRaster | None = None
    guided: WrittenRaster | None = None
    anomalies: WrittenRaster | None = None
    class_counts: Sequence[int] = ()  # by class from 1; empty if no pixel was classified
    classified_count: int = 0  # the bare pixels written, background included
    patches: Sequence[Patch] = ()

    @property
    def classes(self) -> list[tuple[str, str]]:
        """The name and colour of each class from 1."""
        names = [
            f"{finding.target}, {strength} (from {limit:g} SD)"
            for finding in self.findings
            for strength, limit in zip(STRENGTHS, finding.thresholds)
        ]
        if len(self.findings) == 1:
            return list(zip(names, _ONE_TARGET))
        return list(zip([*names, *(f"both, {strength}" for strength in STRENGTHS)], _TWO_TARGETS))

    def previewed(self, weights: np.ndarray) -> np.ndarray:
        """Scores (..., preview pixels) for weights (..., passbands)."""
        mean = self.ground.passbands.averaging @ self.ground.moments.mean
        return weights @ (self.ground.preview.values - mean[:, None])


def anomaly_weights(ground: Ground, findings: Sequence[Finding]) -> np.ndarray:
    """(targets, passbands), scaled so that scores are in the ground's standard deviations."""
    weights = np.array([finding.weights(finding.score) for finding in findings])
    covariance = ground.passbands.moments(ground.moments).covariance
    return weights / np.sqrt(np.einsum("tb,tb->t", weights @ covariance, weights))[:, None]


def disagreements(ground: Ground, findings: Sequence[Finding]) -> list[str]:
    """A warning for each target whose two scores hardly correlate over bare ground."""
    covariance = ground.passbands.moments(ground.moments).covariance
    warnings = []
    for finding in findings:
        both = np.array([finding.textbook, finding.guided])
        (first, shared), (_, second) = both @ covariance @ both.T
        if shared < _WEAK_AGREEMENT * np.sqrt(first * second):
            warnings.append(
                f"For {finding.target}, the chosen component and the guided score disagree (r = "
                f"{shared / np.sqrt(first * second):.2f}). The target may be absent, or spread "
                "over several components: compare the two before relying on either."
            )
    return warnings


def check_score(parameter: str, score: str) -> None:
    if score not in (GUIDED, TEXTBOOK):
        raise PcaError(f'{parameter} is "{score}": choose {GUIDED} or {TEXTBOOK}.')


@contextmanager
def opened(
    imagery: Imagery, recipe_for: Callable[[Stack], Recipe], run: Run
) -> Iterator[tuple[Engine, Recipe]]:
    recipes = []

    def choose(offered: Stack) -> Stack:
        recipes.append(recipe_for(offered))
        return recipes[0].stack

    scene = open_scene(imagery, run, choose)
    log_scene(scene, run)
    with Engine(scene, run, reread=True) as engine:
        yield engine, recipes[0]


def find(
    ground: Ground,
    recipe: Recipe,
    target: Target,
    wanted: Anomalies,
    standardize: bool,
    component: int = 0,
) -> Finding:
    passbands = ground.passbands
    rows, moments = passbands.rows(target.subset), passbands.moments(ground.moments)
    bands = [passbands.bands[row] for row in rows]
    pca = principal_components(moments.select(rows), bands, standardize=standardize)
    selection = select(pca, target.pattern, target.name, component)
    textbook, guided = np.zeros((2, len(passbands.keys)))
    textbook[rows] = selection.model.weights[selection.chosen.index]
    if target.name == CUSTOM:
        levels = replace(ground.levels, zero=ground.levels.zero[rows])
        guided[rows] = pattern_weights(
            pca.moments, ground.clutter.select(rows), target.pattern, levels
        )
    else:
        library = np.array([*library_spectra(target.name, recipe.sensor, passbands.keys).values()])
        broad = target.name in (anomalies.HYDROXYL, anomalies.IRON_OXIDE)
        guided = library_weights(
            moments, ground.clutter, library, ground.levels, passbands.wavelengths, broad
        )
    score = wanted.score or (TEXTBOOK if component or target.name == CUSTOM else GUIDED)
    thresholds = anomalies.thresholds(target.name, wanted.thresholds)
    return Finding(target.name, selection, rows, textbook, guided, score, thresholds)


def notes(ground: Ground, recipe: Recipe, findings: Sequence[Finding], run: Run) -> list[str]:
    """Log what was decided, and return it for the model's history."""
    lines = [recipe.note] * bool(recipe.note) + list(ground.notes)
    for finding in findings:
        chosen = finding.selection.chosen
        how = "by the rule" if chosen == finding.selection.by_rule else "by COMPONENT"
        lines.append(
            f"Chose PC{chosen.index + 1} for {finding.target} {how}"
            f"{', and negated it' * chosen.negated}. Anomalies are of the {finding.score} score."
        )
    for line in lines:
        run.feedback.info(line)
    doubts = disagreements(ground, findings)
    for doubt in doubts:
        run.feedback.warn(doubt)
    return [*lines, *ground.warnings, *doubts]


def write(
    engine: Engine,
    result: AlterationMap,
    images: Sequence[tuple[RasterSpec, Projection]],
    wanted: Anomalies,
    options: Sequence[str],
) -> tuple[AlterationMap, list[WrittenRaster]]:
    """One pass for the score `images`, the classes, their areas and the patches."""
    ground, specs = result.ground, [spec for spec, _ in images]
    classifies = wanted.raster is not None or wanted.patches > 0
    if not (specs or classifies):
        return result, []
    if wanted.raster is not None:
        origin = origin_of(result.model, engine.scene)
        palette = [colour for _, colour in result.classes]
        specs.append(
            RasterSpec(
                wanted.raster, ["Anomaly class"], "uint8", LEFT_OUT, origin, options, palette
            )
        )
    parts = [projection for _, projection in images]
    if classifies:
        parts.append(projection_of(anomaly_weights(ground, result.findings), ground))
    together = Projection(
        np.vstack([part.matrix for part in parts]),
        ground.moments.mean,
        np.zeros(sum(len(part.matrix) for part in parts)),
        max(part.precision for part in parts),
    )
    cuts = np.cumsum([len(part.matrix) for part in parts])[:-1]
    limits = [finding.thresholds for finding in result.findings]
    counts, patches = np.zeros(len(result.classes) + 1, "int64"), Patches(wanted.patches)

    def compute(block: Block) -> list[np.ndarray]:
        arrays = np.split(block.pixels.project(together), cuts)
        if classifies:
            bare = ground.cover.split(ground.passbands.pixels(block.pixels))[0]
            arrays.insert(-1, anomalies.classify(arrays[-1], limits, bare)[None])
        return arrays

    def summarise(
        _: Block, window: Window, arrays: Sequence[np.ndarray]
    ) -> tuple[np.ndarray, list[Patch]]:
        classes, scores = arrays[-2][0], arrays[-1]
        marked = classes[(classes != BACKGROUND) & (classes != LEFT_OUT)]
        outlined = wanted.patches and marked.size
        pieces = patches.pieces(window, classes, scores.max(axis=0)) if outlined else []
        found = np.bincount(marked, minlength=len(counts))
        found[BACKGROUND] = classes.size - np.count_nonzero(classes)
        return found, pieces

    def gather(summary: tuple[np.ndarray, list[Patch]]) -> None:
        counts[:] += summary[0]
        patches.add(summary[1])

    written = engine.write(compute, specs, 0.95, rider=(summarise, gather) if classifies else None)
    if classifies:
        ranked = patches.ranked(result.grid) if wanted.patches else []
        result = replace(
            result,
            class_counts=counts[1:].tolist(),
            classified_count=int(counts.sum()),
            patches=ranked,
        )
    if wanted.raster is not None:
        result = replace(result, anomalies=written.pop())
    return result, written


def projection_of(weights: np.ndarray, ground: Ground) -> Projection:
    """From the scene's bands to the scores of `weights` (scores, passbands)."""
    matrix = np.atleast_2d(weights) @ ground.passbands.averaging
    return Projection(matrix, ground.moments.mean, np.zeros(len(matrix)), "float32")
