"""Crosta mapping of one target, and the hydroxyl and iron oxide composite."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...core.bands.selection import Listed, as_text
from ...core.errors import PcaError
from ...core.methods.alteration.anomalies import HYDROXYL, IRON_OXIDE
from ...core.methods.alteration.crosta import check_component, composite_model, on_channels
from ...core.statistics.pixels import Projection
from ...raster.engine.run import Run
from ...raster.read.imagery import AUTO, Imagery, ImageryLike
from ...raster.read.stack import Stack
from ...raster.write.origin import origin_of
from ...raster.write.staging import PathLike
from ...raster.write.writer import RasterSpec
from ..common.logs import log_model
from ..common.models import with_history, write_model
from ..common.outputs import COUNTS, Outputs, OutputsLike
from . import alteration_map
from .alteration_map import AlterationMap
from .bare_ground import Masking, survey_ground
from .presets import CUSTOM, Recipe, custom_recipe, preset_recipe
from .target_scores import TEXTBOOK, Anomalies, anomaly_weights, check_score, find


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
    """Write the component that shows `target`, its guided score and its anomalies."""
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
        with alteration_map.opened(imagery, recipe_for, run) as (engine, recipe):
            check_component(component, len(recipe.targets[0].subset))
            stage = run.stages(survey=2, write=3)
            stage("survey")
            ground = survey_ground(engine, recipe, masking or Masking())
            stage("write")
            found = find(ground, recipe, recipe.targets[0], anomalies, standardize, component)
            scene, chosen, passbands = engine.scene, found.selection.chosen, ground.passbands
            model = found.selection.model
            if np.count_nonzero(passbands.averaging[found.rows]) > len(found.rows):
                averaging = passbands.averaging[found.rows]
                model = on_channels(model, averaging, ground.moments, scene.bands)
                model = replace(model, method="Crosta on averaged bands")
            details = {"target": target, "component": chosen.index + 1, "negated": chosen.negated}
            model = with_history(replace(model, details=details), scene, run)
            log_model(replace(found.selection.pca, history=model.history), run)
            model = model.noted(*alteration_map.notes(ground, recipe, [found], run))
            write_model(model, outputs.model, run)

            images: dict[str, tuple[RasterSpec, Projection]] = {}
            for key, path, name, weights in (
                ("raster", outputs.raster, chosen.label.replace("−", "-"), found.textbook),
                ("guided", guided, "guided, SD", found.guided),
            ):
                if path is not None:
                    spec = RasterSpec(
                        path,
                        [f"{target} ({name})"],
                        origin=origin_of(model, scene),
                        options=outputs.options,
                    )
                    precision = model.forward([chosen.index]).precision
                    projection = alteration_map.projection_of(weights, ground)
                    images[key] = spec, replace(projection, precision=precision)
            result = AlterationMap(model, ground, [found], scene.grid)
            result, written = alteration_map.write(
                engine, result, list(images.values()), anomalies, outputs.options
            )
            rasters = dict(zip(images, written))
            return replace(result, raster=rasters.get("raster"), guided=rasters.get("guided"))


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
    """Write the H, H+F, F composite of the `composite` scores, and both targets' anomalies."""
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
        with alteration_map.opened(imagery, recipe_for, run) as (engine, recipe):
            stage = run.stages(survey=2, write=3)
            stage("survey")
            ground = survey_ground(engine, recipe, masking or Masking())
            stage("write")
            findings = [
                find(ground, recipe, target, anomalies, standardize) for target in recipe.targets
            ]
            hydroxyl, iron = (
                one.weights(composite) @ ground.passbands.averaging for one in findings
            )
            scores = anomaly_weights(ground, findings) @ ground.passbands.averaging
            model = composite_model(hydroxyl, iron, scores, ground.moments, engine.scene.bands)
            model = with_history(
                replace(model, details={"composite": composite}), engine.scene, run
            )
            model = model.noted(*alteration_map.notes(ground, recipe, findings, run))
            write_model(model, outputs.model, run)

            images = []
            if outputs.raster is not None:
                spec = RasterSpec(
                    outputs.raster,
                    model.labels[:3],
                    origin=origin_of(model, engine.scene),
                    options=outputs.options,
                )
                images.append((spec, model.forward(range(3))))
            result = AlterationMap(model, ground, findings, engine.scene.grid)
            result, written = alteration_map.write(
                engine, result, images, anomalies, outputs.options
            )
            return replace(result, raster=next(iter(written), None))
