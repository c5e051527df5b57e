"""Maps and spectra for the reports of anomalies and detections."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ....core.colours import BLUE, GREY, SKY, VERMILION, class_colours
from ....core.methods.absorption import continuum_removed
from ....core.methods.detection.matching import FEATURES
from ....core.model.linear import Model
from ....jobs.detection.anomaly import RX, AnomalyResult
from ....jobs.detection.detect import Detection
from ....raster.engine.preview import Preview
from ...detection import anomaly_range
from ...styles import true_colour
from ..page import FULL_WIDTH, Picture
from .canvas import short, show_image
from .map_frame import MapFrame
from .spectra import BandAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PANELS = 6
_MOST_MARKED, _MOST_IN_LEGEND = 20, 12
_NONE = "#f2f2f2"


def anomaly_map(result: AnomalyResult) -> Picture:
    frame = MapFrame(result.grid, result.highest)
    marked = result.places[:_MOST_MARKED]

    def draw(figure: Figure) -> None:
        scene, score = figure.subplots(1, 2)
        _show_scene(scene, result, result.model)
        shown = show_image(score, result.highest.image[0], "Score", "magma", anomaly_range(result))
        figure.colorbar(shown, ax=score, shrink=0.7, extend="both")
        for number, place in enumerate(marked, 1):
            _mark(score, result.highest, (place.column, place.row), str(number), SKY)
        frame.draw(score, coordinates=False)

    caption = f"The scene, and its scores with the top places numbered. {frame.description}"
    return Picture("anomaly-map", caption, draw, _map_height(result.highest))


def place_spectra(result: AnomalyResult) -> Picture:
    places = result.places[:MOST_PANELS]
    usual = "Scene mean" if result.method == RX else "Surroundings"

    def draw(figure: Figure) -> None:
        axis = BandAxis(result.model.bands)
        for number, (axes, place) in enumerate(zip(_panels(figure, len(places)), places), 1):
            strong = np.abs(place.departure) >= np.abs(place.departure).max() / 2
            axis.line(axes, place.usual, color=GREY, label=usual)
            axis.line(axes, place.spectrum, color=BLUE, label="Pixel")
            dots = axis.x[strong], place.spectrum[strong]
            axes.plot(*dots, "o", color=VERMILION, markersize=4, label="Oddest bands")
            axis.label(axes, 30)
            axes.set_title(f"Place {number}")
        _legend(figure)

    caption = "Each place's band values beside those that it was compared with."
    return Picture("place-spectra", caption, draw, _panels_height(len(places)))


def best_map(result: Detection, rows: Sequence[int]) -> Picture:
    """`rows` are the references in the order of the report."""
    preview = result.best.preview
    frame, colours = MapFrame(result.grid, preview), class_colours(len(result.references.names))
    listed = [row for row in rows if result.found.counts[row]][:_MOST_IN_LEGEND]

    def draw(figure: Figure) -> None:
        from matplotlib.colors import ListedColormap
        from matplotlib.patches import Patch

        scene, best = figure.subplots(1, 2)
        _show_scene(scene, result, result.model)
        shown = show_image(best, preview.image[0], "Best match", limits=(-0.5, len(colours) + 0.5))
        shown.set_cmap(ListedColormap([_NONE, *colours]))
        for row in listed:
            _mark(best, preview, result.found.top_places[row], str(row + 1), "black")
        frame.draw(best, coordinates=False)
        keys = [Patch(color=colours[row], label=_label(result, row)) for row in listed]
        keys.append(Patch(facecolor=_NONE, edgecolor=GREY, label="None"))
        best.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)

    caption = f"A ring marks each material's highest score. {frame.description}"
    return Picture(
        "best-match", caption, draw, max(0.85 * _map_height(preview), 0.22 * len(listed) + 0.6)
    )


def found_spectra(result: Detection, rows: Sequence[int], name: str) -> Picture:
    def draw(figure: Figure) -> None:
        for axes, row in zip(_panels(figure, len(rows)), rows):
            _draw_found(axes, result, row)
        _legend(figure)

    caption = (
        "Each reference over what was found, scaled to the same brightness or, for absorptions, "
        "the same depth. Compare the shapes."
    )
    return Picture(name, caption, draw, _panels_height(len(rows)))


def _draw_found(axes: Axes, result: Detection, row: int) -> None:
    matcher, found = result.matcher_of(row), result.found
    if matcher is None:
        return
    used = np.sort(matcher.bands)
    bands = [result.model.bands[index] for index in used]
    curves = np.array([result.references.values[row], found.top_spectra[row], found.means[row]])
    curves = curves[: 3 if found.counts[row] else 2, used]
    if matcher.method == FEATURES:
        nm = np.array([band.wavelength_nm for band in bands])
        curves = continuum_removed(np.maximum(curves, np.finfo("float32").tiny), nm)
        curves[0] **= np.log(curves[-1].min()) / np.log(curves[0].min())
        axes.set_ylabel("Share of the continuum")
    else:
        curves[0] *= np.linalg.norm(curves[-1]) / np.linalg.norm(curves[0])
    axis = BandAxis(bands)
    axis.line(axes, curves[1], color=SKY, label="Pixel of the highest score")
    if len(curves) > 2:
        axis.line(axes, curves[2], color=BLUE, label="Mean of the matches")
    axis.line(axes, curves[0], color=VERMILION, label="Reference", linestyle="--")
    axis.label(axes, 30)
    axes.set_title(_label(result, row) + "\nnever the best match" * (not found.counts[row]))


def _label(result: Detection, row: int) -> str:
    return f"{row + 1}: {short(result.references.names[row])}"


def _show_scene(axes: Axes, result: AnomalyResult | Detection, model: Model) -> None:
    count, shown = len(model.bands), true_colour(model.bands)
    if shown == [0, 1, 2]:  # neighbouring bands would give grey
        shown = [2 * count // 3, count // 3, count // 10]
    show_image(axes, result.preview.image[shown], "Scene")
    MapFrame(result.grid, result.preview).draw(axes)


def _mark(axes: Axes, preview: Preview, pixel: Sequence[int], text: str, colour: str) -> None:
    at = (np.array(pixel) - preview.extent[:2]) / preview.step
    axes.plot(*at, "o", markersize=9, markerfacecolor="none", markeredgecolor=colour, zorder=6)
    label = axes.annotate(text, at, (5, 4), textcoords="offset points", color=colour, size=8)
    label.set(clip_on=True, in_layout=False, zorder=6)  # above the scale bar and the arrow


def _map_height(preview: Preview) -> float:
    rows, columns = preview.image.shape[1:]
    return float(np.clip(0.43 * FULL_WIDTH * rows / columns + 0.4, 2, 5.5))


def _panels(figure: Figure, count: int) -> list[Axes]:
    grid = figure.add_gridspec(math.ceil(count / 3), min(count, 3))
    return [figure.add_subplot(grid[index]) for index in range(count)]


def _panels_height(count: int) -> float:
    return 0.4 + 2.3 * math.ceil(count / 3)


def _legend(figure: Figure) -> None:
    figure.suptitle(" ", size=14)  # the layout makes room for a title, but not for a legend
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="upper center", ncol=3)
