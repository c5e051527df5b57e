"""One model pooled from saved ones."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from ..core.model.contract import FittedModel
from ..core.model.linear import Model
from ..core.model.pooling import merge_models
from ..raster.engine.run import Run
from .common.logs import log_model
from .common.models import ModelLike, read_model, write_model
from .common.outputs import COUNTS, FORMAT, Outputs, OutputsLike


def merge(
    models: Sequence[ModelLike],
    output: OutputsLike = None,
    *,
    allow_unlike: bool = False,
    run: Run | None = None,
) -> Model:
    """The PCA or MNF of all the models' pixels together. No raster is read.

    Parameters
    ----------
    models : models or their paths, with the same bands in any order, and the same settings.
    output : a path for the merged model. None: it is only returned.
    allow_unlike : merge them although their values are unlike.
    run : for messages, progress and cancelling.

    Returns
    -------
    A `Model`, with `eigenvalues` (components,) and `eigenvectors` (components, bands).
    """
    if isinstance(output, Outputs):
        output = Outputs.of(output, ["raster", *COUNTS, *FORMAT]).model
    with run or Run() as run:
        Outputs(model=output).claim(run)
        names = [
            f"model {number}" if isinstance(model, FittedModel) else os.path.basename(model)
            for number, model in enumerate(models, 1)
        ]
        merged = merge_models([read_model(model, run) for model in models], names, allow_unlike)
        merged = replace(merged, history=replace(merged.history, command=run.command))
        log_model(merged, run)
        write_model(merged, output, run)
        return merged
