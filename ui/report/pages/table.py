"""The report of a table's PCA: a model's report in terms of samples and fields, with a biplot."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ....core.bands.band import listing
from ....core.colours import BLUE, GREY, VERMILION
from ....core.methods.pca import STANDARDIZED
from ....core.model import contributions
from ....core.model.linear import Model
from ....core.statistics.pixels import Pixels
from ....core.tables.sheet import text_of
from ....jobs.table import Scored
from ...wording import MANY_BANDS, group_name, joined, percent, same_sign_groups
from .. import tables
from ..figures import bands as band_figures
from ..figures import components as component_figures
from ..figures.biplot import MOST_NAMED, biplot, groups_in
from ..figures.canvas import label_ticks, short
from ..page import Item, Page, Picture, Section, Text
from ..provenance import provenance_section, subtitle

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_COMPONENTS_SHOWN = 6
_MOST_BARS = 60
_SHARE_NAMED = 0.8  # of the squared weights


def table_page(scored: Scored, label: int | None = None) -> Page:
    """`label` is the column whose values name or group the samples in the biplot."""
    model = scored.model
    real = max(int(contributions.has_variance(model).cumprod().sum()), 1)
    leading = contributions.leading(model, real)  # more channels than samples leave empty ones
    count, held = min(real, 2), percent(model.percent[: min(real, 2)].sum())
    lead = (
        f"{'The first component holds' if count == 1 else 'The first 2 components hold'} {held} of "
        f"the variance of {len(model.bands)} variables in {model.moments.count:,.0f} samples."
    )
    summary: list[Item] = [Text(lead, "lead")]
    summary += [Text(warning, "warning") for warning in (*scored.samples.doubts, *scored.warnings)]
    summary += [Text(_sentence(model, index)) for index in range(min(real, 3))]
    if real >= 2:
        summary.append(_biplot(scored, label))
    components: list[Item] = []
    for index in range(min(real, _MOST_COMPONENTS_SHOWN)):
        components += [Text(_sentence(model, index), "caption"), _weights(model, index)]
    variance: list[Item] = [component_figures.scree(leading), tables.advice_table(model)]
    shares = component_figures.heat_map(model.bands, leading.labels, leading.eigenvectors)
    variables = [band_figures.mean_spectrum(model)] * _is_spectral(model)
    matrix = "correlation" if model.method == STANDARDIZED else "covariance"
    facts = [
        (
            "Method",
            f"Eigenvectors of the {matrix} matrix" + ", of unit-length spectra" * model.normalize,
        ),
        ("Variables", f"{len(model.bands)}: {listing([band.name for band in model.bands], 30)}"),
    ]
    sections = [
        Section("Summary", summary),
        Section("Components", components),
        Section("Variance", [*variance, tables.variance_table(leading)]),
        Section("Contributions", [_with_names(shares, model), *tables.weight_tables(leading)]),
        Section(
            "The variables",
            [*variables, _with_names(band_figures.matrices(model), model, rows=True)],
        ),
        provenance_section(model.history, model.moments.count, facts, "Samples"),
    ]
    return Page("PCA of a table", subtitle(model.history), sections)


def _is_spectral(model: Model) -> bool:
    return all(band.wavelength_nm for band in model.bands)


def _with_names(picture: Picture, model: Model, rows: bool = False) -> Picture:
    """Many bands are numbered along an axis, but many fields, such as elements, need names."""
    if _is_spectral(model) or len(model.bands) > _MOST_BARS:
        return picture
    names = [short(band.name) for band in model.bands]
    size = min(9, 200 / len(names))

    def draw(figure: Figure) -> None:
        picture.draw(figure)
        for axes in (axes for axes in figure.axes if axes.images):
            label_ticks(axes.xaxis, range(len(names)), names, rotation=90, size=size)
            axes.set_xlabel("")
            if rows:
                label_ticks(axes.yaxis, range(len(names)), names, size=size)
                axes.set_ylabel("")

    return replace(picture, draw=draw)


def _biplot(scored: Scored, label: int | None) -> Picture:
    model = scored.model
    pixels = model.prepared(Pixels.of(scored.samples.values))
    scores = pixels.project(model.forward(range(2)), "float64")[:, pixels.valid]
    labels = scored.samples.spectra or _labels(scored, label)
    complete = (
        [labels[index] for index in np.flatnonzero(pixels.valid).tolist()] if labels else None
    )
    return biplot(model, scores, complete)


def _labels(scored: Scored, label: int | None) -> list[str] | None:
    """The chosen field; else the first unused one that groups the samples, or names a few."""
    sheet = scored.sheet
    if label is not None:
        return list(map(text_of, sheet.columns[label]))
    unused = set(range(len(sheet.names))) - set(scored.samples.fields)
    columns = (list(map(text_of, sheet.columns[field])) for field in sorted(unused))
    worded = [texts for texts in columns if any(text[:1].isalpha() for text in texts)]
    grouping = next((texts for texts in worded if groups_in(texts)), None)
    return grouping or (worded[0] if worded and sheet.row_count <= MOST_NAMED else None)


def _sentence(model: Model, index: int) -> str:
    weights, bands = model.eigenvectors[index], model.bands
    subject = f"{model.labels[index]} ({percent(model.percent[index])})"
    if len(bands) > 3 and weights.sum() > 0.85 * np.sqrt(len(bands)) and weights.min() > 0:
        return f"{subject} rises with all variables: it shows their overall level."
    runs = _is_spectral(model) and len(bands) >= MANY_BANDS
    groups = same_sign_groups(bands, np.sign(weights)) if runs else [[i] for i in range(len(bands))]
    groups.sort(key=lambda group: -np.sum(weights[group] ** 2))
    shares = np.cumsum([np.sum(weights[group] ** 2) for group in groups])
    named = groups[: min(int(np.sum(shares < _SHARE_NAMED)) + 1, 6)]
    clauses = []
    for sign, verb in ((1, "rises"), (-1, "falls")):
        its = [group for group in named if weights[group[0]] * sign > 0]
        names = [group_name(bands, group) if runs else bands[group[0]].name for group in its]
        clauses += [f"{verb} with {joined(names)}"] if names else []
    return f"{subject} {', and '.join(clauses)}."


def _weights(model: Model, index: int) -> Picture:
    label, weights = model.labels[index], model.eigenvectors[index]
    if _is_spectral(model) or len(weights) > _MOST_BARS:
        return component_figures.component(label, model.bands, weights)

    def draw(figure: Figure) -> None:
        axes, names = figure.subplots(), [short(band.name) for band in model.bands]
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.bar(range(len(names)), weights, 0.68, color=np.where(weights > 0, VERMILION, BLUE))
        crowded = len(names) * max(map(len, names)) > 100
        label_ticks(axes.xaxis, range(len(names)), names, rotation=90 if crowded else 0)
        axes.set_ylabel(f"Weight in {label}")

    return Picture(f"component-{label}", "", draw, 2.2)
