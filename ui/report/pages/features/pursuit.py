"""The report of projection pursuit: each feature's index and histogram."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from .....core.colours import SKY
from .....core.methods.pursuit import BIN_WIDTH, EDGES, PursuitDetails
from .....core.model.linear import Model
from .....raster.engine.preview import Preview
from ....wording import fixed
from ...figures.canvas import histogram
from ...page import Facts, Page, Picture, Section, Table
from ..model import model_page
from .facts import LONG_TAIL_FACT, MOST_OPEN_ROWS, count_fact, sample_fact

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = 4
_PER_FIGURE = 16


def pursuit_page(model: Model, preview: Preview | None = None) -> Page:
    details = PursuitDetails.of(model)
    candidates = "pixels, with the best ones refined" if details.refined else "pixels"
    search = f"{details.dimensions} sphered principal components, along {candidates}."
    order = "Order", "As found, so a later index may be higher. All have unit variance."
    facts = [
        count_fact(model),
        ("Searched", search),
        order,
        LONG_TAIL_FACT,
        sample_fact(model, details.sample_size, details.seed),
    ]
    figures = [_histograms(model, first) for first in range(0, model.component_count, _PER_FIGURE)]
    section = Section("Projections", [Facts(facts), *figures, _table(model)])
    return model_page(model, preview, "Projection pursuit", [section])


def _histograms(model: Model, first: int) -> Picture:
    shown = range(first, min(first + _PER_FIGURE, model.component_count))
    columns = min(_COLUMNS, len(shown))
    rows = math.ceil(len(shown) / columns)
    size = PursuitDetails.of(model).sample_size

    def draw(figure: Figure) -> None:
        plots = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
        edges = np.concatenate([[EDGES[0] - BIN_WIDTH], EDGES, [EDGES[-1] + BIN_WIDTH]])
        x = np.linspace(edges[0], edges[-1], 100)
        gaussian = size * BIN_WIDTH * np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)
        for axes, index in zip(plots, shown):
            histogram(axes, PursuitDetails.of(model).histograms[index], edges, color=SKY)
            axes.plot(x, gaussian, color="black", linewidth=0.9)
            axes.set(title=model.component_names[index], xticks=[-4, 0, 4])
        plots[0].set(yscale="log", ylim=(0.5, size))
        plots[0].yaxis.set_major_formatter(lambda value, _: f"{value:,.0f}")
        plots[0].minorticks_off()
        for axes in plots[len(shown) :]:
            axes.remove()
        for axes in plots[: len(shown)][-columns:]:
            axes.set_xlabel("Standard deviations")
        for axes in plots[::columns]:
            axes.set_ylabel("Pixels")

    caption = "Histograms against the Gaussian (line). The end bins hold everything beyond ±5."
    name = f"histograms-{first // _PER_FIGURE + 1}"
    return Picture(name, caption, draw, 0.4 + 1.5 * rows, 1 + 2 * columns)


def _table(model: Model) -> Table:
    rows = [
        [label, fixed(index, 3), fixed(share, 2)]
        for label, index, share in zip(model.labels, PursuitDetails.of(model).index, model.percent)
    ]
    return Table(
        "Index per feature",
        "The information divergence: the sum of (p − q) ln(p / q) over the bins of the histogram p "
        "and the Gaussian q. Near 0, a feature is Gaussian and probably noise.",
        ["Feature", "Index", "Variance of the bands (%)"],
        rows,
        folded=len(rows) > MOST_OPEN_ROWS,
    )
