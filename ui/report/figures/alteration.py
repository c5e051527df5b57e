"""The maps and spectra of an alteration report."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ....core.colours import PALETTE
from ....core.methods.absorption import MINERAL_SPAN_NM
from ....core.methods.alteration.colours import shades
from ....core.statistics.kernels import product
from ....core.statistics.pixels import Pixels
from ....jobs.alteration.alteration_map import AlterationMap
from ....jobs.alteration.leads import Lead
from ....jobs.alteration.target_scores import TargetScores
from ...styles import stretch
from ...wording import MANY_BANDS, has_spectrum, spectral_order, stretches
from ..page import FULL_WIDTH, Picture
from .canvas import hide_frame

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEFT_OUT = "#cfe3c8"  # the usual pale blue would pass for iron oxide
_MOST_CANDIDATES = 6
_MOST_SPECTRA = 5
_PANEL_PIXELS = 260
_ACROSS = 6


def previewed(result: AlterationMap, scored: TargetScores) -> dict[str, np.ndarray]:
    """The three measures at the preview's pixels, NaN off bare ground, on any scale."""
    ground, detector = result.ground, scored.detector
    pixels = ground.bare(Pixels.of(ground.preview.values))
    logs = result.model.guided.prepared(pixels).stored
    measures = {
        "textbook": product(detector.textbook, pixels.stored),
        "guided": product(detector.guided, logs),
        "ratio": product(detector.ratio, logs),
    }
    return {name: np.where(pixels.valid, its, np.nan) for name, its in measures.items()}


def candidates(
    result: AlterationMap, scored: TargetScores, measures: dict[str, np.ndarray]
) -> Picture:
    """Every component, turned toward the target, beside the two scores that check the choice."""
    selection, image = scored.selection, result.ground.preview.image
    first = [selection.chosen, *filter(None, [selection.runner_up]), *selection.candidates]
    shown = sorted(list(dict.fromkeys(first))[:_MOST_CANDIDATES], key=lambda one: one.index)
    step = math.ceil(max(image.shape[1:]) / _PANEL_PIXELS)
    thinned = np.s_[..., ::step, ::step]
    ratio, guided = (measures[key].reshape(image.shape[1:])[thinned] for key in ("ratio", "guided"))
    height, width = ratio.shape
    across = _ACROSS if height > 1.3 * width else _ACROSS // 2
    down, gap = math.ceil((len(shown) + 2) / across), max(round(0.03 * across * width), 1)

    def draw(figure: Figure) -> None:
        panels = []
        for one in shown:
            weights = selection.pca.weights[one.index] @ scored.averaging * (1 - 2 * one.negated)
            role = {selection.runner_up: ": runner-up", selection.chosen: ": chosen"}.get(one, "")
            score = np.einsum("b,brc->rc", weights, image[thinned])
            panels.append((one.label + role, np.where(np.isnan(ratio), np.nan, score)))
        panels += [("Band ratio", ratio), ("Guided score", guided)]
        # One image for all panels: each further set of axes takes as long as this whole figure.
        sheet = np.full((down * (height + gap), across * (width + gap // 4), 3), 255, "uint8")
        axes = figure.add_axes((0, 0, 1, 1))
        for index, (title, values) in enumerate(panels):
            top, left = index // across * (height + gap) + gap, index % across * (width + gap // 4)
            low, high = stretch(values)
            sheet[top : top + height, left : left + width] = painted((values - low) / (high - low))
            weight = "bold" if title.endswith("chosen") else "normal"
            axes.text(left + width / 2, top - 1, title, ha="center", va="bottom", weight=weight)
        axes.imshow(sheet, interpolation="none")
        axes.set(xticks=[], yticks=[])
        hide_frame(axes)

    caption = (
        "Each component is turned so that reflecting bands count for more than absorbing ones."
    )
    inches = FULL_WIDTH * down * (height + gap) / (across * width)
    name = f"candidates-{scored.target.replace(' ', '-')}"
    return Picture(name, caption, draw, float(np.clip(inches, 1.2, 7)), laid_out=True)


def painted(brightness: np.ndarray) -> np.ndarray:
    """Bytes (rows, columns, 3) from one or three images that run from 0 to 1. NaN is left out."""
    channels = np.broadcast_to(brightness, (3, *brightness.shape[-2:]))
    colours = np.dstack(255 * np.nan_to_num(channels).clip(0, 1)).astype("uint8")
    colours[np.isnan(channels[0])] = list(bytes.fromhex(LEFT_OUT[1:]))
    return colours


def spectra(result: AlterationMap, scored: TargetScores, leads: Sequence[Lead]) -> Picture:
    """The mean spectrum of each of the first leads, against that of exposed ground."""
    logs, shown = result.ground.exposed.logs, leads[:_MOST_SPECTRA]
    bands, background = logs.bands, np.exp(logs.centre) * logs.unit
    spectral = has_spectrum(bands)
    at = np.array([band.wavelength_nm if spectral else band.number for band in bands], float)
    many = len(bands) >= MANY_BANDS
    runs = stretches(bands) if many else [spectral_order(bands)]
    if many and scored.detector.absorption.contest:  # a mineral is known by its finer shape
        runs = [run for run in runs if at[run[-1]] > MINERAL_SPAN_NM[0]]
    drawn = np.concatenate(runs)
    order = np.concatenate([[*run, -1] for run in runs])  # -1 takes a NaN, which breaks the line

    def draw(figure: Figure) -> None:
        plain, relative = (figure.add_axes((left, 0.16, 0.42, 0.75)) for left in (0.07, 0.57))
        lines = [("Ordinary ground", background, "black", 2.2)]
        lines += [
            (lead.name, lead.spectrum - logs.zero, colour, 1.2)
            for lead, colour in zip(shown, PALETTE)
        ]
        x = np.append(at, np.nan)[order]
        for name, values, colour, width in lines:
            style: dict[str, Any] = {
                "color": colour,
                "lw": width,
                "marker": "" if many else "o",
                "ms": 3,
            }
            plain.plot(x, np.append(values, np.nan)[order], label=name, **style)
            shape = values / background
            relative.plot(x, np.append(shape / shape[drawn].mean(), np.nan)[order], **style)
        absorbing = at[scored.detector.ratio < 0]
        for axes, title in ((plain, "Mean values"), (relative, "Shape, relative to the ground")):
            axes.vlines(absorbing, 0, 1, shades(scored.target)[0], lw=6, zorder=0,
                        transform=axes.get_xaxis_transform(), alpha=0.5)  # fmt: skip
            axes.set_title(title, y=1)  # a given place spares a search for one
            axes.set(xlabel="Wavelength (nm)" if spectral else "Band")
            axes.locator_params(nbins=4)
        plain.legend(loc="lower right", ncol=2, fontsize=8, columnspacing=1, handlelength=1.4)

    caption = (
        f"The first {scored.target} leads against ordinary ground. The stripe marks the absorbing "
        "band of the band ratio, where a true lead dips in the right-hand plot."
    )
    return Picture(f"spectra-{scored.target.replace(' ', '-')}", caption, draw, 2.8, laid_out=True)
