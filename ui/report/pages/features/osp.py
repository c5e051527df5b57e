"""The report of OSP: where the picked pixels lie, and their spectra."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .....core.colours import PALETTE
from .....core.methods.osp import OspDetails
from .....core.model.linear import Model
from .....raster.engine.preview import Preview
from ....wording import fixed, significant
from ...figures.canvas import show_image
from ...figures.spectra import BandAxis
from ...page import Facts, Page, Picture, Section, Table
from ..model import model_page, preview_scores
from .facts import MOST_OPEN_ROWS, count_fact

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def osp_page(model: Model, preview: Preview | None = None) -> Page:
    passes = f"{OspDetails.of(model).passes} pass{'es' * (OspDetails.of(model).passes > 1)}"
    facts = [
        count_fact(model),
        (
            "Search",
            f"Exact over all valid pixels: {passes} after the statistics.",
        ),
        ("Order", "As picked: each is the pixel least like a mixture of the earlier ones."),
        ("Scores", "Projections of uncentred pixels, positive at each feature's own pick."),
    ]
    section = Section("Picked pixels", [Facts(facts), _figure(model, preview), _table(model)])
    return model_page(model, preview, "Orthogonal subspace projection", [section])


def _figure(model: Model, preview: Preview | None) -> Picture:
    spectra = np.array(OspDetails.of(model).spectra[: len(PALETTE)])

    def draw(figure: Figure) -> None:
        if preview:
            place, plot = figure.subplots(1, 2, gridspec_kw={"width_ratios": (1, 1.5)})
            _draw_places(place, model, preview)
        else:
            plot = figure.subplots()
        axis = BandAxis(model.bands)
        for number, (spectrum, colour) in enumerate(zip(spectra, PALETTE), 1):
            axis.line(plot, spectrum, color=colour, label=str(number))
        axis.label(plot)
        plot.set_ylabel("Band value")
        spacing = {"columnspacing": 1, "handlelength": 1.2, "handletextpad": 0.4}
        plot.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncol=len(spectra), **spacing)

    which = "The picks" if len(spectra) == model.component_count else "The first picks"
    where = "where they lie, on OSP1, and " if preview else ""
    return Picture("picks", f"{which}: {where}their spectra.", draw, 3.5)


def _draw_places(axes: Axes, model: Model, preview: Preview) -> None:
    show_image(axes, preview_scores(model, preview, 1)[0])
    columns = (np.array(OspDetails.of(model).columns) - preview.extent.left) / preview.step
    rows = (np.array(OspDetails.of(model).rows) - preview.extent.top) / preview.step
    # Drawn last to first, so that an early pick is never hidden by a later one.
    for index in reversed(range(min(len(rows), len(PALETTE)))):
        disc = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": PALETTE[index], "lw": 2}
        axes.text(
            columns[index], rows[index], str(index + 1), ha="center", va="center", size=8, bbox=disc
        )


def _table(model: Model) -> Table:
    details = OspDetails.of(model)
    lengths = np.linalg.norm(details.spectra, axis=1)
    columns = details.columns, details.rows, details.residuals, lengths
    rows = [
        [label, str(column), str(row), significant(residual), fixed(100 * residual / length, 1)]
        for label, column, row, residual, length in zip(model.labels, *columns)
    ]
    return Table(
        "Picks",
        "The residual is the length of what earlier picks cannot explain; where it levels off, "
        "picks add only noise. Columns and rows count from 0.",
        ["Feature", "Column", "Row", "Residual", "Of the pixel's length (%)"],
        rows,
        folded=len(rows) > MOST_OPEN_ROWS,
    )
