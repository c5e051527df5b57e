"""Why chosen pixels and regions are bright or dark."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ....core.colours import class_colours
from ....core.model.contributions import scores_in_deviations, terms
from ....core.model.linear import Model
from ....jobs.common.places import Place, Polygon
from ....jobs.explanation import Explanation, Part
from ....raster.read.probe import Spectrum
from ...pixel_sentences import pixel_sentence
from ...wording import significant
from ..figures.explained import Curve, draw_explained, draw_spectra
from ..figures.spectra import BandAxis
from ..page import Item, Page, Picture, Section, Table, Text
from ..provenance import subtitle

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_FIGURES = 12
_MOST_PLACES = 200
_MOST_COMPONENTS = 8

_INTRO = (
    "A score is the sum of one term per band: the band's weight times the pixel's departure "
    "from the scene mean. A value above the mean brightens where the weight is positive and "
    "darkens where it is negative. A value below the mean does the reverse."
)
_REGIONS = (
    "A region is explained by the mean spectrum of its pixels. Its spread is their standard "
    "deviation: where that is large, the region holds several surfaces and the mean says little."
)


def explain_page(explanation: Explanation) -> Page:
    parts, regions = explanation.parts, explanation.has_regions
    found = [at for at, spectrum in enumerate(parts[0].spectra) if isinstance(spectrum, Spectrum)]
    names, turns = _names(explanation.places)
    found.sort(key=turns.__getitem__)  # so that every class has a figure before any has two
    notes = [Text(_INTRO), *[Text(_REGIONS)] * regions, *map(Text, explanation.notes)]
    notes += [Text(sentence, "warning") for sentence in explanation.missing()]
    if len(found) > _MOST_FIGURES or any(its.component_count > _MOST_COMPONENTS for its in parts):
        limits = (
            f"This page has up to {_MOST_PLACES} features and {_MOST_COMPONENTS} components, and "
            f"figures for {_MOST_FIGURES} features. The output table has them all."
        )
        notes.append(Text(limits, "note"))
    sections = [Section("How to read this", notes)]
    if len(found) > 1:
        sections.append(
            Section("Side by side", [_together(explanation, names, found[:_MOST_FIGURES])])
        )
    each = max(min(_MOST_FIGURES // max(len(found) * len(parts), 1), 3), 1)
    items = [
        item
        for rank, at in enumerate(found[:_MOST_PLACES])
        for part in parts
        for item in _explained(names[at], at, part, each * (rank < _MOST_FIGURES))
    ]
    sections.append(Section("Regions" if regions else "Points", items))
    title = f"Why these {'regions' if regions else 'pixels'} are bright or dark"
    return Page(title, subtitle(explanation.model.history), sections)


def _names(places: Sequence[Place]) -> tuple[list[str], list[int]]:
    """Each place's name, and its turn among those of the same id."""
    totals = Counter(str(place.id) for place in places)
    seen: Counter[str] = Counter()
    names, turns = [], []
    for place in places:
        key, kind = str(place.id), "Region" if isinstance(place, Polygon) else "Point"
        seen[key] += 1
        names.append(f"{kind} {key}" + f" no. {seen[key]}" * (totals[key] > 1))
        ranked = re.fullmatch(r"[A-Z]+(\d+)", key)  # leads such as H1 and F1 take turns too
        turns.append(int(ranked[1]) if ranked else seen[key])
    return names, turns


def _together(explanation: Explanation, names: list[str], found: list[int]) -> Picture:
    part = explanation.parts[0]
    curves = [
        Curve(names[at], colour, spectrum)
        for at, colour in zip(found, class_colours(len(found)))
        if isinstance(spectrum := part.spectra[at], Spectrum)
    ]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        draw_spectra(axes, part.model, curves, spread=False)
        BandAxis(part.model.bands).label(axes, 80)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

    shade = " The shade is one standard deviation each way." * explanation.has_regions
    return Picture("spectra", f"The spectra together.{shade}", draw, 3.4)


def _explained(name: str, at: int, part: Part, figures: int) -> Iterator[Item]:
    model, spectrum = part.model, part.spectra[at]
    if isinstance(spectrum, str):
        return
    count = min(part.component_count, _MOST_COMPONENTS)
    scores = terms(model, spectrum.values)[:count].sum(axis=1)
    deviations = scores_in_deviations(model, spectrum.values)[:count]
    sentences = [pixel_sentence(model, index, spectrum.values) for index in range(count)]
    for index in np.argsort(-np.abs(deviations))[:figures].tolist():
        yield Text(f"{name} is {sentences[index]}.", "caption")
        draw = partial(_draw, model, index, Curve(name, "black", spectrum))
        yield Picture(f"point-{at + 1}-{model.labels[index]}", "", draw, 2.5)
    columns = {
        "Component": model.labels,
        "Score": list(map(significant, scores)),
        "Deviations": [significant(value, 2) for value in deviations],
    }
    if spectrum.score_deviation is not None:
        columns["Spread"] = [
            f"±\u00a0{significant(value, 3)}" for value in spectrum.score_deviation
        ]
    columns["It is"] = sentences
    size = f" ({spectrum.pixels:,} pixels)" * (spectrum.pixels > 1)
    rows = list(zip(*columns.values()))
    yield Table(f"{name}{size} in each component", "", list(columns), rows, prose=True)


def _draw(model: Model, index: int, curve: Curve, figure: Figure) -> None:
    plots = figure.subplots(1, 3)
    draw_explained(plots, model, index, [curve], curve.spectrum, 30)
    plots[0].legend(loc="lower left", bbox_to_anchor=(-0.2, 0.97), ncol=2, fontsize=8)
