"""The report of a reconstruction: what was kept, what was lost, and where."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ....core.bands.band import number_ranges
from ....core.colours import BLUE, GREY, VERMILION
from ....core.methods.noise.estimate import Noise
from ....core.methods.reconstruction import DIFFERENCE, ERROR, RESTORED, rebuild
from ....core.statistics.pixels import Pixels
from ....jobs.reconstruct import Reconstruction
from ...styles import stretch, true_colour
from ...wording import MANY_BANDS, fixed, percent, significant
from .. import tables
from ..figures import components as component_figures
from ..figures.canvas import show_image
from ..figures.spectra import BandAxis
from ..page import Item, Page, Picture, Section, Table, Text
from ..provenance import provenance_section, subtitle

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DROPPED_SHOWN = 5


def reconstruction_page(result: Reconstruction) -> Page:
    model, preview = result.model, result.survey.preview
    kept = f"{model.prefix} {number_ranges([index + 1 for index in result.kept])}"
    lead = (
        f"{len(model.bands)} bands were rebuilt from {len(result.kept)} of "
        f"{model.component_count} components ({kept}), which hold "
        f"{percent(result.explained_variance)} of the variance. The root mean square error is "
        f"{significant(result.error)}, at a compression of {result.compression:.1f} : 1."
    )
    summary: list[Item] = [Text(lead, "lead")]
    if result.noise:
        summary = _denoising_summary(result, result.noise)
    if model.normalize:
        note = (
            "The model is of unit-length spectra, and so is this report. In the rasters, each "
            "pixel has its own length again."
        )
        summary.append(Text(note, "note"))
    pixels = Pixels.of(preview.values)
    if pixels.valid.any():
        parts = rebuild(model, result.gains, pixels, (RESTORED, DIFFERENCE, ERROR))
        images = {name: its.reshape(-1, *preview.image.shape[1:]) for name, its in parts.items()}
        summary += [_maps(result, images), _spectra(result, parts)]
    facts = [("Model", model.method), ("Components kept", kept)]
    sections = [
        Section("Summary", summary),
        _gains(result) if result.noise else _trade_off(result),
        Section("Error by band", [_band_table(result)]),
        provenance_section(result.history, result.survey.moments.count, facts),
    ]
    return Page("Reconstruction", subtitle(result.history), sections)


def _denoising_summary(result: Reconstruction, noise: Noise) -> list[Item]:
    deviations = noise.moments.deviation
    noisiest = np.argsort(-deviations / result.survey.moments.divisor)[:3]
    lead = (
        f"Noise was removed from {len(result.bands)} bands, which were rebuilt from "
        f"{len(result.kept)} of {result.model.component_count} components. What was taken out has "
        f"a root mean square of {significant(result.error)}; the noise was estimated at "
        f"{significant(float(np.sqrt(np.mean(deviations**2))))}."
    )
    names = ", ".join(result.bands[index].name for index in noisiest)
    worst = f"The bands with the most noise for their contrast are {names}."
    return [Text(lead, "lead"), Text(f"{noise.sentence} {worst}")]


def _gains(result: Reconstruction) -> Section:
    shown = result.gains[: result.kept[-1] + 1 + _DROPPED_SHOWN]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.plot(np.arange(1, len(shown) + 1), 100 * shown, "o-", color=BLUE, markersize=3.5)
        axes.set(xlabel=f"{result.model.prefix} component", ylabel="Kept (%)", ylim=(-4, 104))
        axes.locator_params(axis="x", integer=True)

    caption = "Each component is kept as far as it is signal. Those not shown are dropped."
    return Section("What was kept", [Picture("components-kept", caption, draw, 2.4)])


def _trade_off(result: Reconstruction) -> Section:
    items: list[Item] = [component_figures.scree(result.model), tables.variance_table(result.model)]
    if result.saved_model:
        note = "These figures are for the pixels that the saved model was fitted on."
        items.insert(0, Text(note, "note"))
    return Section("Error against compression", items)


def _maps(result: Reconstruction, images: dict[str, np.ndarray]) -> Picture:
    bands, before = result.bands, result.survey.preview.image
    shown = true_colour(bands) if len(bands) >= 3 else [0]
    pick = shown if len(shown) == 3 else 0

    def draw(figure: Figure) -> None:
        plots = figure.subplots(2, 2).ravel()
        show_image(plots[0], before[pick], "Input")
        show_image(plots[1], images[RESTORED][pick], "Reconstruction")
        show_image(plots[2], images[DIFFERENCE][pick], "Difference: input less reconstruction")
        error = images[ERROR][0]
        image = show_image(plots[3], error, "Error", "magma", (0, stretch(error)[1]))
        figure.colorbar(
            image, ax=list(plots), label="RMS error over bands", shrink=0.5, extend="max"
        )

    names = ", ".join(bands[index].name for index in shown)
    caption = (
        f"{names} in {'red, green and blue' if len(shown) == 3 else 'grey'}, each panel stretched "
        "on its own. Shapes in the difference are signal that was left out; speckle is noise."
    )
    height = float(np.clip(7.6 * before.shape[1] / before.shape[2] + 0.6, 2.5, 7.5))
    return Picture("reconstruction", caption, draw, height)


def _spectra(result: Reconstruction, parts: dict[str, np.ndarray]) -> Picture:
    error = parts[ERROR][0]
    valid = np.flatnonzero(np.isfinite(error))
    ranked = valid[np.argsort(error[valid], kind="stable")]
    examples = {"A pixel of median error": ranked[len(ranked) // 2], "The worst pixel": ranked[-1]}

    def draw(figure: Figure) -> None:
        axis, plots = BandAxis(result.bands), figure.subplots(1, 3)
        for axes, (title, pixel) in zip(plots, examples.items()):
            axis.line(axes, result.survey.preview.values[:, pixel], color=GREY, label="Input")
            axis.line(axes, parts[RESTORED][:, pixel], color=BLUE, label="Reconstruction")
            axes.set(title=title, ylabel="Band value")
        plots[0].legend(fontsize=7.5)
        axis.line(plots[2], result.band_errors, color=VERMILION, label="Taken out")
        if result.noise:
            axis.line(plots[2], result.noise.moments.deviation, color=GREY, label="Noise")
            plots[2].legend(fontsize=7.5)
        plots[2].set(title="Error by band", ylabel="RMS error")
        plots[2].set_ylim(bottom=0)
        for axes in plots:
            axis.label(axes, 30)

    caption = (
        f"The two pixels are picked from {valid.size:,} "
        "spread evenly over the scene; the error by band is over all pixels used."
    )
    return Picture("reconstructed-spectra", caption, draw, 2.7)


def _band_table(result: Reconstruction) -> Table:
    moments = result.survey.moments
    columns = zip(result.bands, moments.deviation, moments.divisor, result.band_errors)
    return Table(
        "Error by band",
        "The root mean square of input less reconstruction, beside the band's own deviation.",
        ["Band", "Deviation", "RMS error", "Error (% of deviation)"],
        [
            [band.name, significant(deviation), significant(error), fixed(100 * error / divisor, 1)]
            for band, deviation, divisor, error in columns
        ],
        folded=len(result.bands) >= MANY_BANDS,
    )
