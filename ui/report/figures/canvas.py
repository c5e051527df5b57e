"""The look shared by all figures, and the few drawing steps that several of them need.

Figures must draw on matplotlib 3.3. Some steps here stand for calls that only later versions have.
"""

from __future__ import annotations

import re
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ...styles import stretch

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure
    from matplotlib.image import AxesImage

NO_DATA = "#dbe9f4"
_LONGEST_LABEL = 24

_LOOK = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "svg.fonttype": "none",  # text stays text, so the browser's fonts can draw any script
    "svg.hashsalt": "raster-pca",
}
_drawing = threading.RLock()


@contextmanager
def house_style() -> Iterator[None]:
    """matplotlib's settings are process-wide, so drawing is serialised and they are put back."""
    import matplotlib.style

    with _drawing, warnings.catch_warnings(), matplotlib.style.context(_LOOK, after_reset=True):
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


def short(label: str) -> str:
    """A user's label, short enough for an axis."""
    label = "".join(char if char.isprintable() else " " for char in label)
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


def keep_texts_plain(figure: Figure) -> None:
    """Call before a figure is laid out or saved: a $ in a user's text does not begin TeX."""
    from matplotlib.axis import Axis
    from matplotlib.text import Text
    from matplotlib.ticker import FixedFormatter, FuncFormatter

    for axis in figure.findobj(Axis):  # ticks get their texts only as they are drawn
        given = axis.get_major_formatter()
        if isinstance(given, (FixedFormatter, FuncFormatter)):
            axis.set_major_formatter(FuncFormatter(partial(_plain_tick, given)))
    for text in figure.findobj(Text):
        text.set_text(plain(text.get_text()))


def _plain_tick(formatter: Any, value: float, position: int) -> str:
    return plain(str(formatter(value, position)))


def plain(text: str) -> str:
    """For a text that is measured before `keep_texts_plain` reaches it."""
    return re.sub(r"(?<!\\)\$", r"\$", text)


def set_margins(figure: Figure, left: float, bottom: float, right: float, top: float) -> None:
    """In inches, for a picture that is `laid_out`. Any other has them measured."""
    width, height = figure.get_size_inches()
    if not figure.get_constrained_layout():
        figure.subplots_adjust(left / width, bottom / height, 1 - right / width, 1 - top / height)


def lay_out(figure: Figure) -> None:
    """Put everything in its place now, so that it can be measured."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    keep_texts_plain(figure)
    FigureCanvasAgg(figure).draw()


def label_ticks(axis: Axis, at: Iterable[float], labels: Iterable[str], **style: Any) -> None:
    axis.set_ticks(list(at))
    axis.set_ticklabels(list(labels), **style)


def label_bars(
    axes: Axes, at: Iterable[float], heights: Iterable[float], labels: Iterable[str]
) -> None:
    """Write a label at the end of each upright bar."""
    for x, y, label in zip(at, heights, labels):
        shift, edge = (-1.5, "top") if y < 0 else (1.5, "bottom")
        text = axes.annotate(label, (x, y), xytext=(0, shift), textcoords="offset points")
        text.set(ha="center", va=edge, size=8)


def histogram(axes: Axes, counts: Any, edges: Any, **style: Any) -> None:
    """Filled steps, from values that are counted already."""
    axes.hist(edges[:-1], edges, weights=counts, histtype="stepfilled", linewidth=0, **style)


def hide_frame(axes: Axes) -> None:
    for spine in axes.spines.values():
        spine.set_visible(False)


def plain_log_labels(axes: Axes) -> None:
    """Ordinary numbers on a logarithmic axis. matplotlib's own are TeX, which is slow to start."""
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:g}")
    axes.yaxis.set_minor_formatter("")


def show_image(
    axes: Axes,
    image: np.ndarray,
    title: str = "",
    colours: str = "gray",
    limits: Sequence[float] | None = None,
) -> AxesImage:
    """One band (rows, columns), or three (3, rows, columns) in colour. NaN is nodata."""
    if image.ndim == 3:
        spans = np.array([stretch(band) for band in image])[:, :, None, None]
        scaled = np.clip((image - spans[:, 0]) / (spans[:, 1] - spans[:, 0]), 0, 1)
        opaque = np.isfinite(scaled).all(axis=0)
        rgba = np.dstack([*np.nan_to_num(scaled), opaque])
        shown = axes.imshow((rgba * 255).astype("uint8"), interpolation="nearest")
    else:
        low, high = limits or stretch(image)
        shown = axes.imshow(image, cmap=colours, vmin=low, vmax=high, interpolation="nearest")
    axes.set(xticks=[], yticks=[], facecolor=NO_DATA, title=title)
    hide_frame(axes)
    return shown
