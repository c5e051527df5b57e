"""Samples and variables together in the plane of two components."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ....core.colours import BLUE, GREY, PALETTE
from ....core.model.contributions import loadings
from ....core.model.linear import Model
from ...wording import MANY_BANDS, spectral_order
from ..page import Picture
from .canvas import lay_out, plain, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox

MOST_NAMED = 30
_MOST_POINTS = 20000
_MOST_ARROWS, _SPECTRAL_ARROWS = 20, 7
_LONG_NAME = 20
_MARKERS = "os^D"
_INK = "#1c2530"


def groups_in(labels: Sequence[str]) -> list[str] | None:
    """Each sample's group, if a few labels repeat: as they are, or as in Grass 1, Grass 2."""
    for groups in (list(labels), [re.sub(r"[\W_]*\d+$", "", label) for label in labels]):
        if 2 <= len(set(groups)) <= min(2 * len(PALETTE), len(groups) / 2):
            return groups
    return None


def biplot(model: Model, scores: np.ndarray, labels: Sequence[str] | None) -> Picture:
    """`scores` is (2, complete samples), and `labels` name those samples."""
    step = scores.shape[1] // _MOST_POINTS + 1
    scores, labels = scores[:, ::step], labels[::step] if labels else None
    arrows, shown = loadings(model)[:2], _arrows_shown(model)
    arrows = arrows[:, shown] * 0.85 * np.hypot(*scores).max() / np.hypot(*arrows).max()
    groups = groups_in(labels) if labels else None

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for line in (axes.axhline, axes.axvline):
            line(0, color="#cfd6dd", linewidth=0.7, zorder=0)
        _points(axes, scores, groups)
        texts = []
        for index, tip in zip(shown, arrows.T):
            style = {"arrowstyle": "-|>", "color": GREY, "linewidth": 0.8, "shrinkA": 0}
            axes.annotate("", tip, (0, 0), arrowprops=style)
            texts.append((model.bands[index].name, tip, {"color": _INK, "fontweight": "bold"}))
        if labels and not groups and len(labels) <= MOST_NAMED:
            texts += [
                (name, point, {"color": BLUE}) for name, point in zip(_brief(labels), scores.T)
            ]
        axes.update_datalim(arrows.T * (1.3, 1.05))  # room for the names
        axes.margins(0.08)
        axes.autoscale_view()
        axes.set_aspect("equal", "datalim")
        axes.set(xlabel=model.component_names[0], ylabel=model.component_names[1])
        lay_out(figure)
        _place_texts(axes, texts)

    some = f" for {len(shown)} of {len(model.bands)} variables" * (len(shown) < len(model.bands))
    caption = (
        f"Points are the scores of {scores.shape[1]:,} samples: alike samples lie together. Arrows "
        f"are the loadings{some}, all enlarged alike: each points to where its variable is high, "
        "and arrows that point the same way vary together."
    )
    across, up = np.ptp(np.hstack([scores, arrows]), axis=1)
    return Picture("biplot", caption, draw, float(np.clip(1 + 6.5 * up / across, 3.2, 6)))


def _brief(labels: Sequence[str]) -> list[str]:
    """Long names cut to the fewest leading words that still tell them apart."""
    if max(map(len, labels)) > _LONG_NAME:
        for count in (1, 2, 3):
            cut = [" ".join(label.split()[:count]) for label in labels]
            if len(set(cut)) == len(set(labels)):
                return cut
    return list(labels)


def _arrows_shown(model: Model) -> list[int]:
    """Along a spectrum, a few evenly spaced channels; else the longest."""
    bands = model.bands
    if len(bands) >= MANY_BANDS and all(band.wavelength_nm for band in bands):
        order = spectral_order(bands)
        return [order[round(at)] for at in np.linspace(0, len(bands) - 1, _SPECTRAL_ARROWS)]
    return np.argsort(-np.hypot(*loadings(model)[:2]), kind="stable")[:_MOST_ARROWS].tolist()


def _points(axes: Axes, scores: np.ndarray, groups: Sequence[str] | None) -> None:
    many = scores.shape[1] > 1000
    style = {"s": 6 if many else 26, "alpha": 0.5 if many else 0.85, "rasterized": many, "lw": 0}
    if not groups:
        axes.scatter(*scores, color=BLUE, **style)
        return
    names, member = list(dict.fromkeys(groups)), np.array(groups)
    handles = [
        axes.scatter(
            *scores[:, member == name],
            color=PALETTE[index % len(PALETTE)],
            marker=_MARKERS[(index + index // len(PALETTE)) % len(_MARKERS)],
            **style,
        )
        for index, name in enumerate(names)
    ]
    # matplotlib hides a label that starts with an underscore.
    shown = [f" {short(name) or '(empty)'}" for name in names]
    axes.legend(handles, shown, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0)


def _place_texts(axes: Axes, texts: Sequence[tuple[str, np.ndarray, dict[str, str]]]) -> None:
    """Put each text beside its point, moved up or down until it covers no earlier one."""
    taken: list[Bbox] = []
    for name, point, style in texts:
        side = 1 if point[0] >= 0 else -1
        text = axes.annotate(
            plain(short(name)), tuple(point), (4 * side, 0), textcoords="offset points"
        )
        text.set(ha="left" if side > 0 else "right", va="center", size=8, in_layout=False, **style)
        box = text.get_window_extent()
        if not axes.bbox.x0 < box.x0 < box.x1 < axes.bbox.x1:
            side = -side
            text.set_horizontalalignment("left" if side > 0 else "right")
        for shift in (0, 5, -5, 10, -10, 15, -15, 20, -20):
            text.xyann = 4 * side, shift
            if not text.get_window_extent().count_overlaps(taken):
                break
        taken.append(text.get_window_extent())
