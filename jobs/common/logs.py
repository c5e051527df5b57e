"""What jobs tell the user about a scene and a model."""

from __future__ import annotations

import numpy as np

from ...core.model.linear import Model
from ...raster.engine.run import Run
from ...raster.read.scene import Scene

_LOGGED_COMPONENTS = 10


def log_scene(scene: Scene, run: Run) -> None:
    grid = scene.grid
    run.feedback.info(f"Using {len(scene.bands)} bands of {grid.width} x {grid.height} pixels.")
    for note in scene.history().notes:
        run.feedback.info(note)


def log_model(model: Model, run: Run) -> None:
    count, total = model.moments.count, model.history.grid_pixel_count
    share = f" ({100 * count / total:.3g} % of the grid)" if total else ""
    run.feedback.info(f"Statistics from {count:,.0f} valid pixels{share}.")
    log_variance(model, run)


def log_variance(model: Model, run: Run) -> None:
    lines = [f"{'Component':<10}{'Eigenvalue':>14}{'Variance':>11}{'Cumulative':>12}"]
    rows = zip(model.labels, model.eigenvalues, model.percent, np.cumsum(model.percent))
    for label, value, percent, cumulative in list(rows)[:_LOGGED_COMPONENTS]:
        lines.append(f"{label:<10}{value:>14.6g}{percent:>9.2f} %{cumulative:>10.2f} %")
    if model.component_count > _LOGGED_COMPONENTS:
        lines.append(f"and {model.component_count - _LOGGED_COMPONENTS} more")
    run.feedback.table(lines)
