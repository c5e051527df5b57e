"""The report of a PCA of rasters: that of its model, and a section for each option in use."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ....core.colours import VERMILION
from ....core.methods.options.index import index_projection, index_shares
from ....core.methods.options.varimax import VARIMAX
from ....core.model.contributions import correlations
from ....core.model.linear import Model
from ....jobs.pca import PcaResult
from ...wording import MANY_BANDS, fixed, percent, significant
from ..figures.canvas import show_image
from ..page import Item, Page, Picture, Section, Table, Text
from ..tables import MOST_COLUMNS
from .model import model_page, preview_scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STRONG = 0.7  # a component then holds about half of the band's variance
_MOST_TERMS = 12
_MAP_WIDTH = 5.5


def pca_page(result: PcaResult) -> Page:
    model, extra = result.model, []
    if result.details.outlier_count is not None:
        extra.append(_outliers(result))
    if model.method == VARIMAX:
        extra.append(_rotation(model))
    if result.index:
        extra.append(_index(result))
    kind = "Unstandardized" if (model.scale == 1).all() else "Standardized"
    title = f"{kind} PCA, rotated by varimax" if model.method == VARIMAX else ""
    return model_page(model, result.preview, title, extra)


def _outliers(result: PcaResult) -> Section:
    items: list[Item] = [Text(result.survey.notes[0])]
    outliers = result.survey.outliers
    if outliers is None or not outliers.any():
        return Section("Outliers", items)

    def draw(figure: Figure) -> None:
        from matplotlib.colors import to_rgb

        axes = figure.subplots()
        show_image(axes, preview_scores(result.model, result.survey.preview, 1)[0])
        colour = np.broadcast_to(to_rgb(VERMILION), (*outliers.shape, 3))
        axes.imshow(np.dstack([colour, outliers]), interpolation="nearest")

    caption = (
        f"The outliers in orange, over {result.model.labels[0]}. They have scores in the output, "
        "but are left out of this report. If they are ground that you study, turn ROBUST off."
    )
    items.append(Picture("outliers", caption, draw, _height(outliers), _MAP_WIDTH))
    return Section("Outliers", items)


def _rotation(model: Model) -> Section:
    every = correlations(model).T
    shown = every[:, :MOST_COLUMNS]
    text = (
        f"The first {model.component_count} principal components were turned so that each stands "
        f"for a few bands. Together they still hold {percent(model.percent.sum())} of the "
        "variance, and their scores are still uncorrelated."
    )
    table = Table(
        "Rotated components and the bands",
        f"The correlation of each band with each component, marked from {_STRONG} on. The "
        "communality is the share of the band's variance that the components hold together.",
        ["Band", *model.labels[:MOST_COLUMNS], "Communality"],
        [
            [band.name, *map(fixed, row), fixed(held)]
            for band, row, held in zip(model.bands, shown, np.sum(every**2, axis=1))
        ],
        marked={(row, column + 1) for row, column in np.argwhere(np.abs(shown) >= _STRONG)},
        folded=len(model.bands) >= MANY_BANDS,
    )
    return Section("Rotation", [Text(text), table])


def _index(result: PcaResult) -> Section:
    model, count, image = result.model, result.component_count, result.index_preview
    shares = zip(index_shares(model, count), model.labels)
    terms = [f"{significant(share)} × {label}" for share, label in shares]
    if count > _MOST_TERMS:
        terms[_MOST_TERMS - 1 : -1] = ["…"]
    projection = index_projection(model, count)
    (weights,), moments = projection.matrix, model.moments
    constant = float(projection.constant[0] - weights @ projection.origin)
    deviation = np.sqrt(weights @ moments.covariance @ weights)
    with_bands = moments.covariance @ weights / moments.divisor / deviation

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        shown = show_image(axes, image, colours="viridis")
        figure.colorbar(shown, ax=axes, label="Index", shrink=0.7, extend="both")

    note = (
        "Each weight is the component's share of the total variance. A component's sign is a "
        "convention, and it decides which end of the index is high: check in the table that the "
        "index rises with the bands that should raise it, and negate components with FLIP if not."
    )
    table = Table(
        "The index and the bands",
        f"The same index is {significant(constant, 6)} plus each band's value times its weight"
        f"{', for a spectrum scaled to unit length' * model.normalize}.",
        ["Band", "Weight", "Correlation with the index"],
        [
            [band.name, significant(weight, 6), fixed(correlation)]
            for band, weight, correlation in zip(model.bands, weights, with_bands)
        ],
        folded=len(model.bands) >= MANY_BANDS,
    )
    picture = Picture("index", "The composite index.", draw, _height(image), _MAP_WIDTH)
    formula = Text(f"Index = {' + '.join(terms)}", "code")
    return Section("Composite index", [formula, Text(note), picture, table])


def _height(image: np.ndarray) -> float:
    return float(np.clip(0.8 * _MAP_WIDTH * image.shape[0] / image.shape[1], 2, 5))
