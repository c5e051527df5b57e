"""The report of ICA: whether it converged, and how far from Gaussian each feature is."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .....core.colours import BLUE, GREY, ORANGE
from .....core.methods.ica import TOLERANCE, IcaDetails, convergence_warning
from .....core.model.linear import Model
from .....raster.engine.preview import Preview
from ....wording import fixed
from ...figures.canvas import plain_log_labels
from ...page import Facts, Page, Picture, Section, Table, Text
from ..model import model_page
from .facts import LONG_TAIL_FACT, MOST_OPEN_ROWS, count_fact, sample_fact

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FINEST_TURN = 1e-12


def ica_page(model: Model, preview: Preview | None = None) -> Page:
    details = IcaDetails.of(model)
    iterations = len(details.largest_turns)
    outcome = (
        Text(f"FastICA converged in {iterations} iteration{'s' * (iterations > 1)}.")
        if details.converged
        else Text(convergence_warning(model), "warning")
    )
    order = "Order", "By negentropy: the least Gaussian comes first. All have unit variance."
    facts = Facts(
        [
            count_fact(model),
            order,
            LONG_TAIL_FACT,
            sample_fact(model, details.sample_size, details.seed),
        ]
    )
    section = Section("Independence", [outcome, facts, _figure(model), _table(model)])
    return model_page(model, preview, "Independent component analysis", [section])


def _figure(model: Model) -> Picture:
    details = IcaDetails.of(model)

    def draw(figure: Figure) -> None:
        features, search = figure.subplots(1, 2)
        negentropy, settled = np.array(details.negentropy), np.array(details.settled)
        for chosen, colour, label in (
            (settled, BLUE, "Settled"),
            (~settled, ORANGE, "Not settled"),
        ):
            if chosen.any():
                features.bar(
                    np.flatnonzero(chosen) + 1, negentropy[chosen], color=colour, label=label
                )
        features.set(xlabel="Feature", ylabel="Negentropy (log cosh)")
        features.margins(x=0.02)
        if not settled.all():
            features.legend()
        turns = _degrees(np.maximum(details.largest_turns, _FINEST_TURN))
        search.semilogy(np.arange(1, len(turns) + 1), turns, ".-", color=BLUE, markersize=2)
        search.axhline(_degrees(TOLERANCE), color=GREY, linewidth=0.8, linestyle="--")
        plain_log_labels(search)
        search.set(xlabel="Iteration", ylabel="Largest turn of a direction (°)")
        for axes in (features, search):
            axes.locator_params(axis="x", integer=True, nbins=8)

    caption = (
        "Left: how far each feature is from Gaussian. Right: the search, which has converged once "
        "it falls below the dashed line."
    )
    return Picture("independence", caption, draw, 2.8)


def _degrees(turn: np.ndarray | float) -> np.ndarray:
    return np.degrees(np.arccos(1 - np.asarray(turn)))


def _table(model: Model) -> Table:
    columns = IcaDetails.of(model).negentropy, model.percent, IcaDetails.of(model).settled
    rows = [
        [label, fixed(negentropy, 5), fixed(share, 2), "yes" if settled else "no"]
        for label, negentropy, share, settled in zip(model.labels, *columns)
    ]
    return Table(
        "Features",
        "A feature of negentropy near 0 is Gaussian, and its direction is arbitrary.",
        ["Feature", "Negentropy", "Variance of the bands (%)", "Settled"],
        rows,
        folded=len(rows) > MOST_OPEN_ROWS,
    )
