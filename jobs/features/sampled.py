"""What the jobs that extract a limited number of features have in common."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...core.methods.feature_count import CountDetails, sample_size
from ...core.methods.sphering import sphered_by_variance
from ...core.model.linear import Model
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.engine.sampling import check_seed, sample
from ...raster.engine.survey import survey


@dataclass(frozen=True)
class Sampled:
    sphere: Model  # from all counted pixels
    sample: np.ndarray  # (bands, pixels)
    preview: Preview


def sphere_and_sample(engine: Engine, seed: int) -> Sampled:
    """Two passes: exact statistics, then a sample. The stage that is left is for the search."""
    check_seed(seed)
    bands = engine.scene.bands
    stage = engine.run.stages(survey=4, sample=2, search=4)
    stage("survey")
    found = survey(engine)
    sphere = sphered_by_variance(found.moments, bands)
    size = sample_size(len(bands))
    stage("sample")
    drawn = sample(engine, found.moments.count, size, seed)
    stage("search")
    return Sampled(sphere, drawn, found.preview)


def log_count(model: Model, run: Run) -> None:
    rule = CountDetails.of(model).count_rule
    run.feedback.info(f"The number of features is {model.component_count}: {rule}.")
