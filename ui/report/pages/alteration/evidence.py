"""The evidence for one alteration target: its eigenvectors, and how its measures agree."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .....core.bands.band import listing
from .....core.methods.alteration.crosta import Candidate, Selection
from .....jobs.alteration.alteration_map import AlterationMap
from .....jobs.alteration.target_scores import TargetScores
from ....wording import band_name, fixed, significant
from ...figures import alteration as figures
from ...page import Facts, Item, Section, Table, Text
from ...tables import MOST_COLUMNS, band_table

_WEAK_AGREEMENT = 0.3


def evidence_section(result: AlterationMap, scored: TargetScores) -> Section:
    selection, measures = scored.selection, figures.previewed(result, scored)
    reflects, absorbs = sides(selection)
    with_ratio, with_guided = (
        _correlation(measures["textbook"], measures[other]) for other in ("ratio", "guided")
    )
    facts = [
        ("Chosen", _described(selection.chosen)),
        ("Runner-up", _described(selection.runner_up)),
        (f"Agreement with the ratio {reflects} / {absorbs}", _r(with_ratio)),
        ("Agreement with the guided score", _r(with_guided)),
    ]
    items: list[Item] = [Text(_choice(scored)), _eigenvectors(selection), Facts(facts)]
    if not selection.chosen.clear:
        doubt = "The chosen component lacks clear opposite weights on the diagnostic bands."
        items.append(Text(doubt, "warning"))
    elif with_guided < _WEAK_AGREEMENT:
        doubt = (
            "In this scene the chosen component hardly follows the absorption, which the guided "
            "score measures. Its bright places may show only a difference in colour."
        )
        items.append(Text(doubt, "note"))
    guide = band_table(
        "Weights of the guided score",
        "The change in the score, in standard deviations, when a band is 1 % brighter.",
        result.model.bands,
        ["Weight"],
        scored.detector.guided[None] / 100,
    )
    items += [figures.candidates(result, scored, measures), replace(guide, folded=True, marked=())]
    return Section(f"Evidence for {scored.target}", items)


def _choice(scored: TargetScores) -> str:
    chosen = scored.selection.chosen
    reflects, absorbs = sides(scored.selection)
    return (
        f"{scored.target.capitalize()} is PC{chosen.index + 1}{', negated' * chosen.negated}"
        f"{' (set by COMPONENT)' * scored.forced}: its weights are "
        f"{fixed(chosen.reflecting, 2)} on {reflects} and {fixed(chosen.absorbing, 2)} on {absorbs}"
        f"{' before negation' * chosen.negated}."
    )


def _eigenvectors(selection: Selection) -> Table:
    """Components down and bands across, with signs as they were before any negation."""
    pca, pattern, chosen = selection.pca, selection.pattern, selection.chosen.index
    roles = dict.fromkeys(pattern.reflects, " (R)") | dict.fromkeys(pattern.absorbs, " (A)")
    shown = sorted({*range(min(pca.component_count, MOST_COLUMNS)), chosen})
    rows = [
        [
            pca.labels[index] + " (chosen)" * (index == chosen),
            *map(fixed, pca.eigenvectors[index]),
            significant(pca.eigenvalues[index]),
            fixed(pca.percent[index], 2),
        ]
        for index in shown
    ]
    names = [band_name(band) + roles.get(index, "") for index, band in enumerate(pca.bands)]
    return Table(
        "Eigenvectors",
        "The rule takes the component whose weights on the reflecting (R) and absorbing (A) bands "
        "have opposite signs and differ most. Signs are shown before negation.",
        ["Component", *names, "Eigenvalue", "Variance (%)"],
        rows,
        marked={(shown.index(chosen), band + 1) for band in roles},
    )


def sides(selection: Selection) -> list[str]:
    return [
        listing([band_name(selection.pca.bands[index]) for index in side], 3)
        for side in (selection.pattern.reflects, selection.pattern.absorbs)
    ]


def _described(candidate: Candidate | None) -> str:
    if candidate is None:
        return "None: no other component has opposite signs"
    return f"{candidate.label}, whose weights differ by {fixed(candidate.contrast, 2)}"


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    use = np.isfinite(first + second)
    if use.sum() < 3 or not (np.ptp(first[use]) and np.ptp(second[use])):
        return np.nan
    return float(np.corrcoef(first[use], second[use])[0, 1])


def _r(correlation: float) -> str:
    return "too few pixels" if np.isnan(correlation) else f"r = {fixed(correlation, 2)}"
