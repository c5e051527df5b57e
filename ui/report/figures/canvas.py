"""The look shared by all figures, and the few drawing steps that several of them need."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from ...styles import stretch

if TYPE_CHECKING:
    from matplotlib.axes import Axes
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
    "text.parse_math": False,  # a $ in a band's name is not TeX
}
_drawing = threading.RLock()


@contextmanager
def house_style() -> Iterator[None]:
    """matplotlib's settings are process-wide, so drawing is serialised and they are put back."""
    import matplotlib
    import matplotlib.style

    look = {key: value for key, value in _LOOK.items() if key in matplotlib.rcParams}
    with _drawing, warnings.catch_warnings(), matplotlib.style.context(look, after_reset=True):
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


def short(label: str) -> str:
    """A user's label, short enough for an axis."""
    label = "".join(char if char.isprintable() else " " for char in label)
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


def plain_log_labels(axes: Axes) -> None:
    """matplotlib's own labels on a logarithmic axis are TeX, which the house style turns off."""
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
    axes.spines[:].set_visible(False)
    return shown
