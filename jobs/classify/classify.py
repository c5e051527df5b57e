"""Unsupervised classification: reduce the bands, fit a mixture to a sample, map every pixel."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np

from ...core.maps.agreement import Agreement
from ...core.methods.classify.classifier import Classifier
from ...core.methods.classify.mixture import NEIGHBOURS
from ...core.methods.classify.mixture_features import Features, check_feature_count, features_for
from ...core.methods.classify.mixture_fit import Fit, check_classes, fit_mixture
from ...core.methods.pca import principal_components
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.run import Run
from ...raster.engine.sampling import check_seed, sample
from ...raster.engine.screening import open_scene
from ...raster.engine.survey import survey
from ...raster.read.imagery import Imagery, ImageryLike
from ...raster.read.scene import Scene
from ...raster.write.origin import MODEL_TAG, origin_of
from ...raster.write.staging import PathLike
from ..common.known_classes import Assessment, KnownClasses, LabelsLike, check_field, unscored
from ..common.logs import log_scene
from ..common.models import write_model
from ..common.outputs import COUNTS, Outputs, OutputsLike
from .class_map import ClassMap, write_class_map

DEFAULT_CLASSES = 8
SAMPLE_SIZE = 10_000


@dataclass(frozen=True, eq=False)
class Classification:
    model: Classifier
    features: Features
    fit: Fit
    map: ClassMap
    seed: int
    warnings: tuple[str, ...]
    assessment: Assessment | None = None  # against TRUTH

    @property
    def agreement(self) -> Agreement | None:
        return self.assessment.agreement if self.assessment else None


def classify(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    classes: int = DEFAULT_CLASSES,
    confidence: PathLike | None = None,
    truth: LabelsLike | None = None,
    truth_field: str = "",
    components: int = 0,
    context: bool = True,
    seed: int = 0,
    run: Run | None = None,
) -> Classification:
    """Group pixels into classes without training data. They are numbered from 1, largest first.

    Parameters
    ----------
    imagery : raw bands, or the output of a feature extractor.
    outputs : the class map, and the model with which `apply` gives other scenes the same classes.
    classes : how many to look for.
    confidence : where to write the model's probability of each pixel's class.
    truth : a raster of whole numbers, or labelled polygons or points. It only scores the result.
    truth_field : the field that holds the labels, if that is not plain.
    components : how many features to classify. 0: up to ten.
    context : whether a pixel's neighbours count as evidence.
    seed : the same seed gives the same classes.

    Returns
    -------
    A `Classification`: `model`, `map` (each class's size, area and mean spectrum) and, given
    `truth`, `agreement` and `assessment`.
    """
    outputs = Outputs.of(outputs, COUNTS)
    check_classes(classes)
    check_seed(seed)
    check_field(truth, truth_field, "TRUTH")
    with run or Run() as run, ExitStack() as resources:
        outputs.claim(run, confidence)
        scene = open_scene(Imagery.of(imagery), run)
        check_feature_count(components, len(scene.bands))
        log_scene(scene, run)
        known = None if truth is None else KnownClasses(truth, truth_field, scene, run)
        if known:
            resources.enter_context(known)
        engine = resources.enter_context(Engine(scene, run, reread=True))
        stage = run.stages(survey=3, fit=10, write=6)
        stage("survey")
        moments = survey(engine).moments
        features = features_for(moments, scene.bands, components, _is_ranked(scene))
        run.feedback.info(f"Classifying {features.description}.")
        stage("fit")
        fit = _fit(engine, features, moments.count, classes, context, seed)
        history = scene.history(run.command)
        model = Classifier(scene.bands, moments, features.projection, fit.mixture, context, history)
        write_model(model, outputs.model, run)
        stage("write")
        found = write_class_map(
            engine,
            model,
            (outputs.raster, confidence),
            truth=known,
            options=outputs.options,
            origin=origin_of(principal_components(moments, scene.bands), scene),
        )
        warnings = _warnings(fit, found, classes)
        result = Classification(model, features, fit, found, seed, warnings)
        if known:
            result = _scored(result, known)
        _log(result, run)
        return result


def _is_ranked(scene: Scene) -> bool:
    """Whether the bands are one extractor's features, which come best first."""
    files = scene.stack.files
    return len(files) == 1 and MODEL_TAG in files[0].tags


def _fit(
    engine: Engine, features: Features, counted: float, classes: int, context: bool, seed: int
) -> Fit:
    steps = np.array([(0, 0), *(NEIGHBOURS if context else ())])

    def patches(block: Block, drawn: np.ndarray) -> np.ndarray:
        """A neighbour in another block counts as missing, like one beyond the raster's edge."""
        height, width = block.window.shape
        rows, columns = drawn // width + steps[:, :1], drawn % width + steps[:, 1:]
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        places, pixels = np.where(inside, rows * width + columns, 0).ravel(), block.counted
        valid = pixels.valid[places] & inside.ravel()
        taken = replace(pixels, stored=pixels.stored[:, places], valid=valid)
        return taken.project(features.projection).reshape(features.count, *rows.shape)

    stage = engine.run.stages(sample=1, iterate=9)
    stage("sample")
    drawn = sample(engine, counted, SAMPLE_SIZE, seed, patches)
    stage("iterate")
    return fit_mixture(drawn, classes, seed, engine.run.progress)


def _warnings(fit: Fit, found: ClassMap, asked: int) -> tuple[str, ...]:
    warnings = []
    filled = np.count_nonzero(found.sizes)
    if filled < asked:
        warnings.append(
            f"Only {filled} of the {asked} classes hold pixels: the data do not support more."
        )
    if not fit.converged:
        warnings.append(
            f"The fit was still changing after {len(fit.trace)} iterations. The map is usable, "
            "but compare it with another SEED or fewer CLASSES."
        )
    return tuple(warnings)


def _scored(result: Classification, truth: KnownClasses) -> Classification:
    found, layer = result.map, truth.layer
    if found.confusion is None or not found.confusion.any():
        return replace(result, warnings=(*result.warnings, unscored(layer.name)))
    seen = np.flatnonzero(found.confusion.any(axis=1))
    assessment = Assessment(
        layer.name,
        [layer.labels[row] for row in seen],
        [f"Class {index + 1}" for index in range(len(found.sizes))],
        Agreement.of(found.confusion[seen]),
        found.areas,
        found.area_unit,
    )
    return replace(result, assessment=assessment)


def _log(result: Classification, run: Run) -> None:
    sizes = result.map.sizes
    lines = [f"{'Class':<6}{'Pixels':>14}{'Share':>10}"]
    for number, size in enumerate(sizes, 1):
        lines.append(f"{number:<6}{size:>14,}{100 * size / sizes.sum():>8.1f} %")
    run.feedback.table(lines)
    if result.assessment:
        result.assessment.log(run)
    for warning in result.warnings:
        run.feedback.warn(warning)
