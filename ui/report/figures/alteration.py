"""The maps of an alteration report."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ....core.methods.alteration.anomalies import classify
from ....jobs.alteration.alteration_map import AlterationMap
from ....jobs.alteration.target_scores import TargetScores, anomaly_weights
from ...styles import stretch
from ..page import FULL_WIDTH, Picture
from .canvas import show_image

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COMPOSITE_KEY = (
    ("#ff7a1a", "hydroxyl (red to yellow)"),
    ("#1a8cff", "iron oxide (blue to cyan)"),
    ("#ffffff", "both"),
    ("#1a1a1a", "neither"),
)
_LEFT_OUT = "#cfe3c8"  # the usual pale blue would pass for iron oxide
_MOST_CANDIDATES = 8


def overview(result: AlterationMap) -> Picture:
    """The result beside its anomalies."""
    both = len(result.findings) > 1

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        if both:
            pair = [one.weights(result.model.details["composite"]) for one in result.findings]
            hydroxyl, iron = result.previewed(np.array(pair))
            deviation = np.sqrt(result.model.eigenvalues)
            together = hydroxyl / deviation[0] + iron / deviation[2]
            image = _bare_image(result, np.array([hydroxyl, together, iron]))
            show_image(left, image, "H, H+F and F in red, green and blue")
            _key(left, _COMPOSITE_KEY, 2)
        else:
            scored = result.findings[0]
            image = _bare_image(result, result.previewed(scored.weights(scored.score)))
            show_image(left, image, f"{scored.target.capitalize()}, {scored.score} score")
        _anomalies(right, result)
        for axes in (left, right):
            axes.set_facecolor(_LEFT_OUT)

    caption = "Vegetation, water and nodata are pale green. SD: standard deviations."
    return Picture("map", caption, draw, _height(result, 2) + 1.1)


def candidates(result: AlterationMap, scored: TargetScores) -> Picture:
    """Every component, turned toward the target, beside the two scores that check the choice."""
    selection = scored.selection
    first = [selection.chosen, *filter(None, [selection.runner_up]), *selection.candidates]
    shown = sorted(list(dict.fromkeys(first))[:_MOST_CANDIDATES], key=lambda one: one.index)
    columns = 3 if len(shown) <= 4 else 4
    rows = math.ceil((len(shown) + 2) / columns)

    def draw(figure: Figure) -> None:
        panels = []
        for one in shown:
            weights = np.zeros(len(scored.textbook))
            weights[scored.rows] = selection.pca.weights[one.index] * (-1 if one.negated else 1)
            role = {selection.runner_up: ": runner-up", selection.chosen: ": chosen"}.get(one, "")
            panels.append((one.label + role, result.previewed(weights)))
        panels.append(("Band ratio", band_ratio(result, scored)))
        panels.append(("Guided score", result.previewed(scored.guided)))
        for index, (title, values) in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, index)
            show_image(axes, _bare_image(result, values), title)
            axes.set_facecolor(_LEFT_OUT)
            axes.title.set_fontweight("bold" if title.endswith("chosen") else "normal")

    name = f"candidates-{scored.target.replace(' ', '-')}"
    caption = (
        "Each component is turned so that reflecting bands count for more than absorbing ones."
    )
    return Picture(name, caption, draw, rows * (_height(result, columns) + 0.3))


def band_ratio(result: AlterationMap, scored: TargetScores) -> np.ndarray:
    """Reflecting over absorbing bands at the preview's pixels; NaN where that has no meaning."""
    values, pattern = result.ground.preview.values[scored.rows], scored.selection.pattern
    above, below = (values[list(side)].mean(axis=0) for side in (pattern.reflects, pattern.absorbs))
    return above / np.where(below > 0, below, np.nan)


def _anomalies(axes: Axes, result: AlterationMap) -> None:
    from matplotlib.colors import ListedColormap

    ground, names = result.ground, result.classes
    brightness = _bare_image(result, ground.preview.values.mean(axis=0))
    low, high = stretch(brightness)
    show_image(
        axes, brightness, "Anomalies", limits=(low - (high - low) / 2, high + (high - low) / 3)
    )
    limits = [scored.thresholds for scored in result.findings]
    classes = classify(
        result.previewed(anomaly_weights(ground, result.findings)), limits, ground.bare_in_preview
    )
    axes.imshow(
        np.ma.masked_outside(classes, 1, len(names)).reshape(brightness.shape),
        cmap=ListedColormap([colour for _, colour in names]),
        vmin=0.5,
        vmax=len(names) + 0.5,
        interpolation="nearest",
    )
    key = [(colour, name.partition(" (")[0]) for name, colour in names]
    if len(result.findings) == 1:
        key = [(colour, f"from {limit:g} SD") for (colour, _), limit in zip(key, limits[0])]
    _key(axes, key, 3)


def _key(axes: Axes, entries: Sequence[tuple[str, str]], columns: int) -> None:
    from matplotlib.patches import Patch

    axes.legend(
        handles=[Patch(facecolor=c, edgecolor="#444", linewidth=0.4, label=t) for c, t in entries],
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncol=columns,
        fontsize=7.5,
        handlelength=1.1,
        columnspacing=1,
    )


def _bare_image(result: AlterationMap, values: np.ndarray) -> np.ndarray:
    ground = result.ground
    if ground.moments.count == ground.bare_count:
        values = np.where(ground.bare_in_preview, values, np.nan)
    return values.reshape(*values.shape[:-1], *ground.preview.image.shape[1:])


def _height(result: AlterationMap, across: int) -> float:
    rows, columns = result.ground.preview.image.shape[1:]
    return FULL_WIDTH / across * float(np.clip(rows / columns, 0.3, 1.2))
