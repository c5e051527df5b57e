"""What both alteration jobs do: open the scene, log the findings, write scores and classes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from ...core.methods.alteration import anomalies
from ...core.methods.alteration.anomalies import BACKGROUND, LEFT_OUT, STRENGTHS
from ...core.model.linear import Model
from ...core.statistics.pixels import Projection
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.outlines import Patch, Patches, Pieces
from ...raster.engine.run import Run
from ...raster.engine.screening import open_scene
from ...raster.geometry.grid import Grid, Window
from ...raster.read.imagery import Imagery
from ...raster.read.stack import Stack
from ...raster.write.origin import origin_of
from ...raster.write.writer import RasterSpec, WrittenRaster
from ..common.logs import log_scene
from .bare_ground import Ground
from .presets import Recipe
from .target_scores import Anomalies, TargetScores, anomaly_weights, disagreements

_ONE_TARGET = ("#ffd84d", "#ff8c1a", "#d7191c")
_TWO_TARGETS = (
    *("#fca082", "#f0452f", "#a50f15"),
    *("#9ecae1", "#3f8fc5", "#08458f"),
    *("#fff7a8", "#ffe11f", "#d9a400"),
)


@dataclass(frozen=True)
class AlterationMap:
    model: Model
    ground: Ground
    findings: Sequence[TargetScores]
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
            f"{scored.target}, {strength} (from {limit:g} SD)"
            for scored in self.findings
            for strength, limit in zip(STRENGTHS, scored.thresholds)
        ]
        if len(self.findings) == 1:
            return list(zip(names, _ONE_TARGET))
        return list(zip([*names, *(f"both, {strength}" for strength in STRENGTHS)], _TWO_TARGETS))

    def previewed(self, weights: np.ndarray) -> np.ndarray:
        """Scores (..., preview pixels) for weights (..., passbands)."""
        mean = self.ground.passband_moments.mean
        return weights @ (self.ground.preview.values - mean[:, None])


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


def notes(ground: Ground, recipe: Recipe, findings: Sequence[TargetScores], run: Run) -> list[str]:
    """Log what was decided, and return it for the model's history."""
    lines = [recipe.note] * bool(recipe.note) + list(ground.notes)
    for scored in findings:
        chosen = scored.selection.chosen
        how = "by the rule" if chosen == scored.selection.by_rule else "by COMPONENT"
        lines.append(
            f"Chose PC{chosen.index + 1} for {scored.target} {how}"
            f"{', and negated it' * chosen.negated}. Anomalies are of the {scored.score} score."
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
    limits = [scored.thresholds for scored in result.findings]
    counts, patches = np.zeros(len(result.classes) + 1, "int64"), Patches(wanted.patches)

    def compute(block: Block) -> list[np.ndarray]:
        arrays = np.split(block.pixels.project(together), cuts)
        if classifies:
            bare = ground.cover.split(ground.passbands.pixels(block.pixels))[0]
            arrays.insert(-1, anomalies.classify(arrays[-1], limits, bare)[None])
        return arrays

    def summarise(
        _: Block, window: Window, arrays: Sequence[np.ndarray]
    ) -> tuple[np.ndarray, Pieces | None]:
        classes, scores = arrays[-2][0], arrays[-1]
        mask = (classes != BACKGROUND) & (classes != LEFT_OUT)
        marked = classes[mask]
        outlined = wanted.patches and marked.size
        pieces = (
            patches.pieces(window, mask, np.vstack([scores[:, mask].max(axis=0), marked]))
            if outlined
            else None
        )
        found = np.bincount(marked, minlength=len(counts))
        found[BACKGROUND] = classes.size - np.count_nonzero(classes)
        return found, pieces

    def gather(summary: tuple[np.ndarray, Pieces | None]) -> None:
        counts[:] += summary[0]
        if summary[1]:
            patches.add(summary[1])

    written = engine.write(compute, specs, rider=(summarise, gather) if classifies else None)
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
