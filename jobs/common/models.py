"""Models entering and leaving a run."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TypeVar, Union

from ...core.errors import PcaError
from ...core.model.contract import FittedModel
from ...core.model.file import load_model
from ...core.model.linear import Model
from ...raster.engine.run import Run
from ...raster.read.scene import Scene
from ...raster.write.staging import PathLike

ModelLike = Union[FittedModel, str, "os.PathLike[str]"]
M = TypeVar("M", bound=FittedModel)


def with_history(model: M, scene: Scene, run: Run) -> M:
    """Record how the pixels were chosen, ahead of the method's own notes."""
    history = scene.history(run.command)
    return replace(model, history=history).noted(*model.history.notes)  # type: ignore[type-var]


def read_any_model(model: ModelLike, run: Run) -> FittedModel:
    if isinstance(model, FittedModel):
        return model
    run.files.protect([model])
    return load_model(model)


def read_model(model: ModelLike, run: Run) -> Model:
    """For jobs that need components."""
    found = read_any_model(model, run)
    if not found.linear_parts():
        raise PcaError(
            f"MODEL was made by {found.method} and has no components: use it with pca:apply."
        )
    return found.linear_parts()[0]


def write_model(model: FittedModel, path: PathLike | None, run: Run) -> None:
    if path is not None:
        with run.files.writing(path) as staged:
            model.save(staged)
