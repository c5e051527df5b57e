"""The section of the change report that reads its components."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .....core.bands.band import Band
from .....core.methods.change.components import IR_MAD, STACKED
from .....core.methods.change.no_change import difference_correlations
from .....core.statistics.pixels import Pixels
from .....jobs.change.result import ChangeResult
from ....change_kinds import moving_bands
from ....wording import fixed
from ... import tables
from ...figures import change as change_figures
from ...page import Item, Section, Table, Text

_MOST_SHOWN = 3  # those that the components layer shows
_WEAKEST_CORRELATION = 0.2


def driver_sentence(label: str, pairs: Sequence[Band], driving: np.ndarray) -> str:
    """Such as "MAD5 is high where red (B3) rose, and where near infrared (B4) fell"."""
    if np.abs(driving).max() < _WEAKEST_CORRELATION:
        return f"{label} follows no band's change closely: it is mostly noise."
    return f"{label} is high where {', and where '.join(moving_bands(pairs, driving))}."


def components_section(result: ChangeResult) -> Section:
    model, ranked, pairs = result.model, result.fit.ranked, result.pairs
    driving = difference_correlations(model.weights, model.moments, model.scale)
    shown = ranked[:_MOST_SHOWN]
    scores = Pixels.of(result.preview.values).project(model.forward(shown))
    images = scores.reshape(-1, *result.preview.image.shape[1:])
    names = [model.labels[index] for index in shown]
    items: list[Item] = [
        *(Text(driver_sentence(name, pairs, its)) for name, its in zip(names, driving[shown])),
        change_figures.components(names, pairs, images, driving[shown]),
        _ranking(result),
    ]
    labels = [model.labels[index] for index in ranked]
    definition = "The correlation of each change component with each band's rise."
    items += [
        tables.band_table("Driving bands", definition, pairs, labels, driving[ranked], 2),
        tables.band_table(
            "Weights", tables.WEIGHTS, model.bands, labels, model.eigenvectors[ranked]
        ),
    ]
    return Section("Change components", items)


def _ranking(result: ChangeResult) -> Table:
    model, ranked = result.model, result.fit.ranked
    if model.method == STACKED:
        index = result.details.change_index
        order = np.argsort(np.negative(index), kind="stable").tolist()
        definition = (
            "The change index is 0 for equal weights on both dates and 1 for opposite ones."
        )
        columns = {"Change index": np.array(index), "Variance (%)": model.percent}
    else:
        order = ranked
        definition = (
            "Excess is the variance over all pixels divided by that over unchanged ground. The "
            "correlation is between the dates, over unchanged ground."
        )
        excess = model.score_variance / model.eigenvalues
        # The variance of a difference of two standardized variables gives their correlation.
        correlation = 1 - model.eigenvalues / (2 if model.method == IR_MAD else 1)
        columns = {"Excess": excess, "Correlation": correlation}
    rows = [
        [
            model.labels[i],
            "change" if i in ranked else "stable",
            *(fixed(values[i], 2) for values in columns.values()),
        ]
        for i in order
    ]
    header = ["Component", "Shows", *columns]
    return Table("Ranking", definition, header, rows, folded=len(rows) > 2 * tables.MOST_COLUMNS)
