"""The report of any linear model: the answer first, then the evidence."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ....core.evidence.components import END_PERCENT, JUDGED, Evidence, gather_evidence, triplets
from ....core.methods.pca import STANDARDIZED, UNSTANDARDIZED
from ....core.model.contributions import has_variance, leading, scores_of
from ....core.model.linear import Model
from ....raster.engine.preview import Preview
from ...sentences import component_sentence, unit_warning
from ...wording import MANY_BANDS, percent
from .. import tables
from ..figures import bands as band_figures
from ..figures import components as component_figures
from ..page import Item, Page, Section, Text
from ..provenance import bands_used, provenance_section, subtitle

_PCA = {
    UNSTANDARDIZED: ("Unstandardized PCA", "Eigenvectors of the covariance matrix"),
    STANDARDIZED: ("Standardized PCA", "Eigenvectors of the correlation matrix"),
}
_MOST_COMPONENTS_SHOWN = 8
_SIGN_RULE = "Each component's largest weight is positive, unless a note below says otherwise."


def model_page(
    model: Model, preview: Preview | None = None, title: str = "", extra: Sequence[Section] = ()
) -> Page:
    """`extra` holds a method's own sections, which follow the summary.

    Without a `preview` of the model's x, what needs pixels is left out.
    """
    model = model.linear_parts()[0]  # of an alteration model, the textbook components
    shown = min(
        model.component_count, _MOST_COMPONENTS_SHOWN - 2 * (len(model.bands) >= MANY_BANDS)
    )
    first = leading(model, JUDGED)
    scores = preview_scores(first, preview, first.component_count) if preview else None
    evidence = gather_evidence(first, preview.values, preview.cells) if preview else {}
    sentences = [component_sentence(first, index, evidence.get(index)) for index in range(shown)]
    if scores is not None and np.isfinite(scores[0]).sum() < 2:
        scores = None
    name, method = _PCA.get(model.method, (model.method, model.method))
    facts = [("Method", method + (", of unit-length spectra" if model.normalize else ""))]
    facts.append(("Bands used", bands_used(model.bands)))
    if model.method in _PCA:
        centred = "Centred" if model.centre.any() or not model.moments.mean.any() else "Not centred"
        facts += [("Scores", f"{centred}, not whitened."), ("Signs", _SIGN_RULE)]
    sections = [
        _summary(first, scores, sentences),
        *extra,
        *_colours(first, scores, evidence),
        _components(first, scores, sentences, evidence, model.component_count),
        _variance(model),
        _contributions(model),
        Section("The bands", [band_figures.mean_spectrum(model), band_figures.matrices(model)]),
        *_scatter(first, scores),
        provenance_section(model.history, model.moments.count, facts),
    ]
    return Page(title or name, subtitle(model.history), sections)


def preview_scores(model: Model, preview: Preview, count: int) -> np.ndarray:
    """Images (components, rows, columns) of the first `count` components."""
    return scores_of(leading(model, count), preview.values, range(count)).reshape(
        count, *preview.image.shape[1:]
    )


def _summary(model: Model, scores: np.ndarray | None, sentences: Sequence[str]) -> Section:
    count = min(3, len(sentences), max(len(model.bands) - 1, 1))
    holders = "The first component holds" if count == 1 else f"The first {count} components hold"
    held = percent(model.percent[:count].sum())
    lead = f"{holders} {held} of the variance of {len(model.bands)} bands."
    warning = unit_warning(model)
    items: list[Item] = [Text(warning, "warning")] if warning else []
    items += [Text(lead, "lead"), *map(Text, sentences[:3])]
    if scores is not None and len(scores) >= 3:
        items.append(component_figures.composite(scores, model.labels))
    return Section("Summary", items)


def _colours(
    model: Model, scores: np.ndarray | None, evidence: dict[int, Evidence]
) -> list[Section]:
    if scores is None or not evidence or model.component_count <= 3:
        return []
    suggested = triplets(model, evidence)
    none = "Fewer than three components are left without overall brightness and noise."
    item = component_figures.thumbnails(scores, model.labels, suggested) if suggested else None
    return [Section("Colours to try", [item or Text(f"{none} Look at them one at a time.")])]


def _components(
    model: Model,
    scores: np.ndarray | None,
    sentences: Sequence[str],
    evidence: dict[int, Evidence],
    total: int,
) -> Section:
    note = (
        "A pixel is bright where bands of positive weight are above their mean, or bands of "
        "negative weight below it. The sign of a whole component is a convention."
    )
    if evidence:
        note += (
            f" Below the weights are the mean values of the brightest and darkest {END_PERCENT} % "
            "of the pixels. A surface is named only if most of those pixels have its spectrum."
        )
    if len(sentences) < total:
        note += f" These are the first {len(sentences)} of {total}."
    items: list[Item] = [Text(note, "note")]
    for index, (sentence, varies) in enumerate(zip(sentences, has_variance(model))):
        items.append(Text(sentence, "caption"))
        if varies:
            image = None if scores is None else scores[index]
            items.append(
                component_figures.component_in_full(model, index, image, evidence.get(index))
            )
    return Section("Components", items)


def _variance(model: Model) -> Section:
    advice = [tables.advice_table(model)] if model.method in _PCA else []
    return Section(
        "Variance", [component_figures.scree(model), *advice, tables.variance_table(model)]
    )


def _contributions(model: Model) -> Section:
    items: list[Item] = [component_figures.heat_map(model.bands, model.labels, model.eigenvectors)]
    if model.component_count > tables.MOST_COLUMNS:
        note = f"The tables show the first {tables.MOST_COLUMNS} components; TABLE has them all."
        items.append(Text(note, "note"))
    return Section("Contributions", [*items, *tables.weight_tables(model)])


def _scatter(model: Model, scores: np.ndarray | None) -> list[Section]:
    count = int(np.cumprod(has_variance(model)[:3]).sum())
    if scores is None or count < 2:
        return []
    valid = scores[:count, np.isfinite(scores[0])]
    items = [component_figures.densities(valid, model.component_names)]
    if count == 3:
        items.append(component_figures.cloud(valid, model.component_names))
    return [Section("Pixels in component space", items)]
