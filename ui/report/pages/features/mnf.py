"""The report of MNF: signal and noise, by component and by band."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .....core.colours import BLUE, GREY, VERMILION
from .....core.methods.mnf import MnfDetails, noise_free_warning, noise_of, snr_text
from .....core.methods.noise.estimate import DIFFERENCES
from .....core.model.linear import Model
from .....raster.engine.preview import Preview
from ....wording import fixed
from ...figures.canvas import plain_log_labels
from ...figures.spectra import BandAxis
from ...page import Item, Page, Picture, Section, Table, Text
from ..model import model_page
from .facts import MOST_OPEN_ROWS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LOWEST_DRAWN_SNR = 0.01
_MOST_DRAWN = 60


def mnf_page(model: Model, preview: Preview | None = None) -> Page:
    details = MnfDetails.of(model)
    snr = np.array(details.snr)
    lead = (
        f"Signal outweighs noise (SNR above 1) in {np.sum(snr > 1)} of {len(snr)} components. "
        "Components are ranked by SNR, and noise has a variance of 1 in each."
    )
    items: list[Item] = [Text(f"{lead} {noise_of(model).sentence}")]
    if details.noise_method == DIFFERENCES and not details.noise_given:
        note = (
            "Such differences take fine texture for noise, and miss stripes along the rows. "
            "Dropping components by this SNR can remove real detail."
        )
        items.append(Text(note, "note"))
    if warning := noise_free_warning(model):
        items.append(Text(warning, "warning"))
    items += [_figure(model, snr), _table(model, snr)]
    section = Section("Signal and noise", items)
    return model_page(model, preview, "Minimum noise fraction", [section])


def _figure(model: Model, snr: np.ndarray) -> Picture:
    def draw(figure: Figure) -> None:
        components, bands = figure.subplots(1, 2)
        shown = np.maximum(snr[:_MOST_DRAWN], _LOWEST_DRAWN_SNR)
        numbers = np.arange(1, len(shown) + 1)
        components.axhline(
            1, color=GREY, linewidth=0.8, linestyle="--", label="Signal equals noise"
        )
        components.plot(numbers, shown, "o-", color=BLUE, markersize=3.5, linewidth=1.2)
        components.set(xlabel="Component", ylabel="Signal-to-noise ratio")
        components.locator_params(axis="x", integer=True)
        axis = BandAxis(model.bands)
        axis.line(bands, model.moments.deviation, color=BLUE, label="Scene")
        axis.line(
            bands, np.array(MnfDetails.of(model).noise_deviation), color=VERMILION, label="Noise"
        )
        axis.label(bands)
        bands.set_ylabel("Standard deviation")
        for axes in (components, bands):
            axes.set_yscale("log")
            plain_log_labels(axes)
            axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncol=2)

    caption = "Left: the SNR of the leading components. Right: the noise in each band."
    return Picture("signal-to-noise", caption, draw, 3)


def _table(model: Model, snr: np.ndarray) -> Table:
    rows = [
        [label, snr_text(ratio), fixed(100 / (ratio + 1), 2), fixed(share, 2)]
        for label, ratio, share in zip(model.labels, snr, model.percent)
    ]
    return Table(
        "SNR per component",
        "SNR is a ratio of variances: the eigenvalue less 1.",
        ["Component", "SNR", "Noise fraction (%)", "Variance of the bands (%)"],
        rows,
        folded=len(rows) > MOST_OPEN_ROWS,
    )
