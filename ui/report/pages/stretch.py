"""The report of a decorrelation stretch: before and after."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ....core.colours import BLUE
from ....core.statistics.pixels import Pixels
from ....jobs.decorrelate import Stretch
from ...styles import true_colour
from ...wording import fixed
from .. import tables
from ..figures.canvas import short, show_image
from ..page import Item, Page, Picture, Section, Text
from ..provenance import provenance_section, subtitle

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_POINTS = 5000


def stretch_page(stretch: Stretch) -> Page:
    model, matrix = stretch.model, stretch.projection.matrix
    names = [band.name for band in model.bands]
    divisor = np.outer(model.moments.divisor, model.moments.divisor)
    after = model.moments.transformed(matrix).covariance / divisor
    pairs = np.triu_indices(len(names), 1)
    lead = (
        f"The strongest correlation among {len(names)} bands was "
        f"{fixed(np.abs(model.moments.correlation[pairs]).max())} and is now "
        f"{fixed(np.abs(after[pairs]).max())}. Each band keeps its mean and its deviation."
    )
    summary: list[Item] = [Text(lead, "lead")]
    if np.isfinite(stretch.before).any():
        summary.append(_before_and_after(stretch))
    weights = tables.band_table(
        "Weights",
        "A stretched band (across) is its mean plus these weights times each input band's "
        "departure from its own mean (down).",
        model.bands,
        names,
        matrix,
    )
    facts = [("Method", f"Decorrelation stretch by {model.method} PCA")]
    sections = [
        Section("Summary", summary),
        Section("The transform", [weights]),
        provenance_section(model.history, model.moments.count, facts),
    ]
    return Page("Decorrelation stretch", subtitle(model.history), sections)


def _before_and_after(stretch: Stretch) -> Picture:
    bands, before = stretch.model.bands, stretch.before
    shown = true_colour(bands)[: len(bands)]
    pixels = Pixels.of(before.reshape(len(bands), -1))
    after = pixels.project(stretch.projection, "float64").reshape(before.shape)
    valid = np.flatnonzero(pixels.valid)
    few = valid[:: valid.size // _MOST_POINTS + 1]
    image_height = float(np.clip(4.4 * before.shape[1] / before.shape[2], 1.2, 4.6))

    def draw(figure: Figure) -> None:
        top, bottom = figure.subplots(2, 2, gridspec_kw={"height_ratios": (image_height, 2.2)})
        bottom[1].sharex(bottom[0])
        bottom[1].sharey(bottom[0])
        panels = zip(top, bottom)
        for (picture, plot), image, title in zip(panels, (before, after), ("Input", "Stretched")):
            show_image(picture, image[shown] if len(shown) == 3 else image[0], title)
            x, y = (image[index].ravel()[few] for index in shown[:2])
            plot.scatter(x, y, 3, BLUE, alpha=0.3, linewidths=0, rasterized=True)
            plot.set(xlabel=short(bands[shown[0]].name), ylabel=short(bands[shown[1]].name))

    names = ", ".join(bands[index].name for index in shown)
    caption = (
        f"{names} in red, green and blue." if len(shown) == 3 else f"{bands[0].name} in grey."
    ) + " Below, two of the bands against each other: the stretch widens the narrow cloud."
    return Picture("stretch", caption, draw, image_height + 2.9)
