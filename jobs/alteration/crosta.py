"""Crosta mapping of one target, and the hydroxyl and iron oxide composite."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.bands.selection import Listed, as_text
from ...core.errors import PcaError
from ...core.methods.alteration.crosta import (
    CompositeDetails,
    CrostaDetails,
    check_component,
    composite_model,
    on_channels,
)
from ...core.methods.alteration.depths import HYDROXYL, IRON_OXIDE
from ...core.methods.alteration.model import AlterationModel
from ...core.methods.pca import principal_components
from ...core.model.linear import Model
from ...core.statistics.pixels import Projection
from ...raster.engine.engine import Engine
from ...raster.engine.run import Run
from ...raster.read.imagery import AUTO, Imagery, ImageryLike
from ...raster.read.stack import Stack
from ...raster.write.origin import origin_of
from ...raster.write.staging import PathLike
from ...raster.write.writer import RasterSpec
from ..common.logs import log_model
from ..common.models import with_history, write_model
from ..common.outputs import COUNTS, Outputs, OutputsLike
from . import mapping
from .alteration_map import AlterationMap
from .bare_ground import Ground, Masking, survey_ground
from .custom_target import CUSTOM, custom_recipe
from .presets import preset_recipe
from .recipe import Recipe
from .target_scores import TEXTBOOK, Anomalies, TargetScores, check_score, find, guided_model


def crosta(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    target: str = HYDROXYL,
    sensor: str = AUTO,
    reflects: Listed = "",
    absorbs: Listed = "",
    component: int = 0,
    standardize: bool = False,
    guided: PathLike | None = None,
    anomalies: Anomalies | None = None,
    masking: Masking | None = None,
    run: Run | None = None,
) -> AlterationMap:
    """Map one target: its textbook component, its guided score, its anomalies and its leads.

    Parameters
    ----------
    imagery : the scene. Its `area` and `mask` limit the statistics, the anomalies and the leads.
    outputs : where the textbook component and the model go.
    target : "hydroxyl", "iron oxide", a mineral such as "alunite", or "custom".
    sensor : for bands that have no labels.
    reflects, absorbs : the diagnostic bands of a custom target.
    component : overrides the rule's choice, counting from 1.
    standardize : use the correlation matrix.
    guided : where the guided score goes, in standard deviations.
    anomalies : where the classes go, and how many leads to outline.
    masking : the limits for vegetation and water.

    The result has `findings[0].selection` (the PCA and the choice), `leads` and `model`.
    """
    imagery, outputs, anomalies = (
        Imagery.of(imagery),
        Outputs.of(outputs, COUNTS),
        anomalies or Anomalies(),
    )
    reflects, absorbs = as_text(reflects), as_text(absorbs)
    if target != CUSTOM and (reflects.strip() or absorbs.strip()):
        raise PcaError(f"REFLECTS and ABSORBS are set, but TARGET is {target}: choose {CUSTOM}.")

    imagery = imagery if sensor == AUTO else replace(imagery, sensor=sensor)

    def recipe_for(offered: Stack) -> Recipe:
        if target == CUSTOM:
            return custom_recipe(offered, imagery.bands, imagery.sensor, reflects, absorbs)
        return preset_recipe(offered, imagery.bands, imagery.sensor, [target])

    with run or Run() as run:
        outputs.claim(run, guided)
        anomalies.claim(run, outputs.options)
        with mapping.opened(imagery, recipe_for, run) as (engine, recipe):
            check_component(component, len(recipe.targets[0].subset))
            stage = run.stages(survey=2, write=3)
            stage("survey")
            ground = survey_ground(engine, recipe, masking or Masking())
            stage("write")
            found = find(ground, recipe, recipe.targets[0], anomalies, standardize, component)
            scene, chosen = engine.scene, found.selection.chosen
            main = found.selection.model
            if np.count_nonzero(found.averaging) > len(found.averaging):
                main = on_channels(main, found.averaging, ground.moments, scene.bands)
                main = replace(main, method="Crosta on averaged bands")
            else:  # as the input names them, so that they are among the whole model's
                main = replace(main, bands=tuple(scene.bands[i] for i in found.averaging.argmax(1)))
            main = CrostaDetails(target, chosen.index + 1, chosen.negated).added_to(main)
            log_model(with_history(found.selection.pca, scene, run), run)
            result = _fitted(engine, recipe, ground, [found], main, outputs)

            name = f"{target} ({chosen.label.replace('−', '-')})"
            precision = main.forward([chosen.index]).precision
            projection = Projection(
                found.textbook[None], ground.moments.mean, np.zeros(1), precision
            )
            image = (
                _spec(engine, result, [name], outputs),
                lambda pixels: pixels.project(projection),
            )
            return mapping.write(engine, result, image, guided, anomalies)


def alteration(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    sensor: str = AUTO,
    standardize: bool = False,
    composite: str = TEXTBOOK,
    anomalies: Anomalies | None = None,
    masking: Masking | None = None,
    run: Run | None = None,
) -> AlterationMap:
    """Map hydroxyl and iron oxide: the H, H+F, F composite, the anomalies and the leads.

    `composite` is "textbook" or "guided": the scores that it shows. `imagery`, `outputs`, `sensor`,
    `standardize`, `anomalies`, `masking` and the result are as for `crosta`, with hydroxyl first
    in `findings` and in `leads`.
    """
    imagery, outputs, anomalies = (
        Imagery.of(imagery),
        Outputs.of(outputs, COUNTS),
        anomalies or Anomalies(),
    )
    check_score("COMPOSITE", composite)

    imagery = imagery if sensor == AUTO else replace(imagery, sensor=sensor)

    def recipe_for(offered: Stack) -> Recipe:
        return preset_recipe(offered, imagery.bands, imagery.sensor, [HYDROXYL, IRON_OXIDE])

    with run or Run() as run:
        outputs.claim(run)
        anomalies.claim(run, outputs.options)
        with mapping.opened(imagery, recipe_for, run) as (engine, recipe):
            stage = run.stages(survey=2, write=3)
            stage("survey")
            ground = survey_ground(engine, recipe, masking or Masking())
            stage("write")
            findings = [
                find(ground, recipe, target, anomalies, standardize) for target in recipe.targets
            ]
            if composite == TEXTBOOK:
                plain = principal_components(ground.moments, engine.scene.bands)
                main = composite_model(plain, *(scored.textbook for scored in findings))
            else:
                guided = guided_model(ground, findings)
                main = composite_model(guided, *guided.weights)
            main = CompositeDetails(composite).added_to(main)
            result = _fitted(engine, recipe, ground, findings, main, outputs)

            compute, spec = main.transform().compute, _spec(engine, result, main.labels, outputs)
            image = spec, lambda pixels: compute(pixels, (1, pixels.valid.size))
            return mapping.write(engine, result, image, None, anomalies)


def _fitted(
    engine: Engine,
    recipe: Recipe,
    ground: Ground,
    findings: Sequence[TargetScores],
    main: Model,
    outputs: Outputs,
) -> AlterationMap:
    """The result before any raster is written. Its model is saved."""
    scene, run = engine.scene, engine.run
    guided = guided_model(ground, findings)
    model = with_history(
        AlterationModel("Crosta", scene.bands, ground.moments, main, guided), scene, run
    )
    model = model.noted(*mapping.notes(ground, recipe, findings, run))
    write_model(model, outputs.model, run)
    return AlterationMap(model, ground, findings, scene.grid)


def _spec(engine: Engine, result: AlterationMap, names: list[str], outputs: Outputs) -> RasterSpec:
    origin = origin_of(result.model.linear_parts()[0], engine.scene)
    return RasterSpec(outputs.raster, names, origin=origin, options=outputs.options)
