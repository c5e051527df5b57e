"""What both alteration jobs do: open the scene, log the findings, write scores and classes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.methods.alteration.anomalies import LEFT_OUT
from ...core.statistics.pixels import Pixels
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.run import Run
from ...raster.engine.screening import open_scene
from ...raster.geometry.grid import Window
from ...raster.geometry.pixel_area import PixelAreas
from ...raster.read.imagery import Imagery
from ...raster.read.stack import Stack
from ...raster.write.origin import origin_of
from ...raster.write.staging import PathLike
from ...raster.write.writer import RasterSpec
from ..common.logs import log_scene
from .alteration_map import AlterationMap
from .bare_ground import Ground
from .leads import LeadFinder
from .recipe import Recipe
from .target_scores import Anomalies, TargetScores

_MUCH_HIDDEN = 0.01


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
    if findings[0].detector.min_depth and 1 - ground.exposed.share >= _MUCH_HIDDEN:
        lines.append(
            f"Thin vegetation, shade, salt and wet ground: "
            f"{100 - 100 * ground.exposed.share:.0f} % of the bare "
            "ground, where no anomaly is marked."
        )
    for scored in findings:
        chosen, by_rule = scored.selection.chosen, scored.selection.by_rule
        how = "by COMPONENT" if scored.forced else "by the rule" if by_rule else "as the nearest"
        lines.append(
            f"Chose PC{chosen.index + 1} for {scored.target} {how}"
            f"{', and negated it' * chosen.negated}. Anomalies are of the {scored.score} score."
        )
    for line in lines:
        run.feedback.info(line)
    doubts = [doubt for scored in findings for doubt in scored.doubts()]
    for doubt in doubts:
        run.feedback.warn(doubt)
    return [*lines, *ground.warnings, *doubts]


def write(
    engine: Engine,
    result: AlterationMap,
    main: tuple[RasterSpec, Callable[[Pixels], np.ndarray]],
    guided_path: PathLike | None,
    wanted: Anomalies,
) -> AlterationMap:
    """One pass for the `main` image, the guided scores, the classes and the leads."""
    model, options = result.model.linear_parts()[1], main[0].options
    origin, palette = origin_of(model, engine.scene), [colour for _, colour in result.classes]
    offered = {
        "raster": main[0],
        "guided": RasterSpec(guided_path, model.labels, origin=origin, options=options),
        "anomalies": RasterSpec(
            wanted.raster, ["Anomaly class"], "uint8", LEFT_OUT, origin, options, palette
        ),
    }
    specs = {key: spec for key, spec in offered.items() if spec.path is not None}
    classifies = wanted.raster is not None or wanted.patches > 0
    if not (specs or classifies):
        return result
    finder, areas = LeadFinder(result.findings, wanted, result.grid), PixelAreas.of(result.grid)
    totals = np.zeros((2, len(palette) + 1))  # pixels and square metres, by class
    summaries: dict[Window, Any] = {}

    def compute(block: Block) -> list[np.ndarray]:
        images, window = {}, block.window
        if "raster" in specs:
            images["raster"] = main[1](block.pixels)
        if "guided" in specs:
            images["guided"] = result.model.guided.scores(block.pixels, range(len(model.labels)))
        if classifies:
            classes, found = result.classified(block.counted, images.get("guided"))
            images["anomalies"] = classes[None]
            pieces = finder.pieces(window, found) if wanted.patches else []
            summaries[window] = _totals(classes, window, areas, totals.shape[1]), pieces
        return [images[key] for key in specs]

    def gather(window: Window) -> None:
        its_totals, pieces = summaries.pop(window)
        totals[:] += its_totals
        finder.add(pieces)

    rider = (lambda _block, window, _images: window, gather) if classifies else None
    written = engine.write(compute, list(specs.values()), rider=rider)
    result = replace(result, **dict(zip(specs, written)))  # type: ignore[arg-type]
    if classifies:
        result = replace(
            result,
            class_counts=totals[0, 1:].astype("int64").tolist(),
            class_hectares=(totals[1, 1:] / 1e4).tolist() if areas else (),
            leads=finder.ranked() if wanted.patches else [],
        )
    for verdict in result.verdicts():
        engine.run.feedback.info(verdict)
    return result


def _totals(classes: np.ndarray, window: Window, areas: PixelAreas | None, size: int) -> np.ndarray:
    marked = np.flatnonzero(classes - np.uint8(1) < size - 1)  # background wraps round to 255
    counts = np.bincount(classes[marked], minlength=size)
    if not areas or areas.uniform:
        return np.array([counts, counts * ((areas and areas.uniform) or 0)])
    its_areas = areas.within(window)[np.divmod(marked, window.width)]
    return np.array([counts, np.bincount(classes[marked], its_areas, size)])
