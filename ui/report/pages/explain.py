"""Why chosen pixels are bright or dark. The inspector draws the same figure."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ....core.colours import GREY
from ....core.model.contributions import has_variance, terms
from ....core.model.linear import Model
from ....jobs.explain import Explanation
from ...pixel_sentences import pixel_sentence
from ...wording import significant
from ..figures.bands import draw_mean_spectrum
from ..page import Item, Page, Picture, Section, Table, Text
from ..provenance import subtitle

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_FIGURES = 12
_MOST_POINTS = 200
_MOST_COMPONENTS = 8


def draw_pixel(
    plots: Sequence[Axes], model: Model, index: int, spectrum: np.ndarray, stacked: bool = False
) -> None:
    """Three plots: the pixel's spectrum against the mean, a component's weights, and its terms."""
    values, weights, parts = plots
    axis = draw_mean_spectrum(values, model, GREY)
    axis.line(values, spectrum, color="black", label="This pixel")
    values.legend(
        loc="lower left",
        bbox_to_anchor=(-0.04, 0.97),
        ncol=3,
        columnspacing=0.8,
        handlelength=1,
        fontsize=8,
    )
    axis.signed(weights, model.eigenvectors[index])
    weights.set_ylabel(f"Weight in {model.labels[index]}")
    its_terms = terms(model, spectrum)[index]
    axis.signed(parts, its_terms)
    parts.set_ylabel("Term")
    parts.set_title(f"Terms add up to {significant(its_terms.sum())}")
    for axes in plots:
        axis.label(axes, 36 if stacked else 30)
        axes.locator_params(axis="y", nbins=4)
        if stacked:
            axes.set_xlim(parts.get_xlim())
            axes.label_outer()


def explain_page(explanation: Explanation) -> Page:
    model = explanation.model
    found = [
        (point, spectrum)
        for point, spectrum in zip(explanation.points, explanation.spectra)
        if not isinstance(spectrum, str)
    ]
    intro = (
        "A score is the sum of one term per band: the band's weight times the pixel's departure "
        "from the scene mean. Reflection above the mean brightens where the weight is positive and "
        "darkens where it is negative; absorption does the reverse."
    )
    notes = [Text(sentence, "warning") for sentence in explanation.missing()]
    count = min(explanation.component_count, _MOST_COMPONENTS)
    figures_each = max(min(_MOST_FIGURES // max(len(found), 1), 3), 1)
    if len(found) > _MOST_FIGURES or count < explanation.component_count:
        limits = (
            f"This page has up to {_MOST_POINTS} points and {_MOST_COMPONENTS} components, and "
            f"figures for {_MOST_FIGURES} points. The output table has them all."
        )
        notes.append(Text(limits, "note"))
    items: list[Item] = []
    for place, (point, spectrum) in enumerate(found[:_MOST_POINTS]):
        scores = terms(model, spectrum)[:count].sum(axis=1)
        spread = np.where(has_variance(model), np.sqrt(model.score_variance), np.inf)[:count]
        deviations = (scores - model.score_mean[:count]) / spread
        striking = np.argsort(-np.abs(deviations))[: figures_each * (place < _MOST_FIGURES)]
        for index in striking:
            sentence = f"Point {point.id} is {pixel_sentence(model, index, spectrum)}."
            draw = partial(_draw, model, int(index), spectrum)
            name = f"point-{place + 1}-{model.labels[index]}"
            items += [Text(sentence, "caption"), Picture(name, "", draw, 2.5)]
        rows = [
            [
                model.labels[i],
                significant(scores[i]),
                significant(deviations[i], 2),
                pixel_sentence(model, i, spectrum),
            ]
            for i in range(count)
        ]
        header = ["Component", "Score", "Deviations", "The pixel is"]
        items.append(Table(f"Point {point.id} in each component", "", header, rows, prose=True))
    sections = [Section("How to read this", [Text(intro), *notes]), Section("Points", items)]
    return Page("Why these pixels are bright or dark", subtitle(model.history), sections)


def _draw(model: Model, index: int, spectrum: np.ndarray, figure: Figure) -> None:
    draw_pixel(figure.subplots(1, 3), model, index, spectrum)
