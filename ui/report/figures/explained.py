"""Spectra against the scene's mean, a component's weights, and the terms that they make."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....core.colours import GREY
from ....core.model.contributions import terms
from ....core.model.linear import Model
from ....raster.read.probe import Spectrum
from ...sentences import drawn_pattern
from ...wording import significant
from .bands import draw_mean_spectrum
from .canvas import short
from .components import draw_weights
from .spectra import BandAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Curve(NamedTuple):
    name: str
    colour: str
    spectrum: Spectrum
    dashed: bool = False  # for what was not picked on the map


def draw_spectra(axes: Axes, model: Model, curves: Sequence[Curve], spread: bool = True) -> None:
    axis = draw_mean_spectrum(axes, model, GREY, spread)
    for name, colour, spectrum, dashed in curves:
        values, deviation = spectrum.values, spectrum.deviation
        style = {"linestyle": "--", "marker": ""} if dashed else {}
        # A legend leaves out a label that begins with an underscore.
        axis.line(axes, values, color=colour, label=short(name).lstrip("_"), **style)
        if deviation is not None:
            axis.spread(axes, values - deviation, values + deviation, color=colour)


def draw_explained(
    plots: Sequence[Axes],
    model: Model,
    index: int,
    curves: Sequence[Curve],
    explained: Spectrum | None,
    room: int,
) -> None:
    """Spectra, weights and the terms of `explained`, as far as there are plots for them."""
    draw_spectra(plots[0], model, curves)
    axis, label = BandAxis(model.bands), model.labels[index]
    if len(plots) > 1:
        pattern = drawn_pattern(model, index)
        draw_weights(plots[1], label, model.bands, model.eigenvectors[index], pattern, False)
    if len(plots) > 2 and explained is not None:
        its_terms = terms(model, explained.values)[index]
        axis.signed(plots[2], its_terms)
        plots[2].set(ylabel="Term", title=f"Terms add up to {significant(np.sum(its_terms))}")
    for axes in plots:
        axis.label(axes, room)
        axes.locator_params(axis="y", nbins=4)
