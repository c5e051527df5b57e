"""Models entering and leaving a run."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Union

from ...core.model.file import load_model, save_model
from ...core.model.linear import Model
from ...raster.engine.run import Run
from ...raster.read.scene import Scene
from ...raster.write.staging import PathLike

ModelLike = Union[Model, str, "os.PathLike[str]"]


def with_history(model: Model, scene: Scene, run: Run) -> Model:
    """Record how the pixels were chosen, ahead of the method's own notes."""
    return replace(model, history=scene.history(run.command)).noted(*model.history.notes)


def read_model(model: ModelLike, run: Run) -> Model:
    if isinstance(model, Model):
        return model
    run.files.protect([model])
    return load_model(model)


def write_model(model: Model, path: PathLike | None, run: Run) -> None:
    if path is not None:
        with run.files.writing(path) as staged:
            save_model(model, staged)
