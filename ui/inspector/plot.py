"""The report's figure of spectra, weights and terms, as a widget."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtGui import QImage, QPixmap, QResizeEvent
from qgis.PyQt.QtWidgets import QLabel, QSizePolicy

from ...core.errors import PcaError
from ...core.model.linear import Model
from ...raster.engine.run import Run
from ...raster.read.probe import Spectrum
from ..report.figures.canvas import house_style, keep_texts_plain
from ..report.figures.explained import Curve, draw_explained
from ..translation import tr

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DOTS_PER_INCH, _PRINT_DPI = 90, 300
_PRINT_SIZE = 600, 640  # in screen pixels
_MARGINS = {"left": 76, "right": 10, "top": 10, "bottom": 58, "between": 24, "legend row": 15}
_LEGEND_COLUMN = 125
_RESIZE_MS = 60
_NO_MATPLOTLIB = tr("This QGIS has no matplotlib, so there is no figure.")


class Content(NamedTuple):
    model: Model
    component: int
    curves: Sequence[Curve]
    explained: Spectrum | None  # whose terms are drawn
    spectra_only: bool = False


class SpectraPlot(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self.content: Content | None = None
        self._stale = False
        self.setMinimumSize(280, 320)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._resized = QTimer(self)
        self._resized.setSingleShot(True)
        self._resized.timeout.connect(lambda: self.display(self.content))

    def display(self, content: Content | None) -> None:
        self.content, self._stale = content, not self.isVisible()
        if content is None or self._stale:
            self.clear()
            return
        if not find_spec("matplotlib"):
            self.setText(_NO_MATPLOTLIB)
            return
        from matplotlib.backends.backend_agg import FigureCanvasAgg

        ratio = self.devicePixelRatioF()
        with house_style():
            canvas = FigureCanvasAgg(_figure(content, self.width(), self.height(), ratio))
            canvas.draw()
        pixels = np.asarray(canvas.buffer_rgba())
        self.setPixmap(pixmap_of(pixels, ratio))

    def save(self, path: str) -> None:
        if not (self.content and find_spec("matplotlib")):
            raise PcaError(_NO_MATPLOTLIB)
        with Run() as run, house_style(), run.files.writing(path) as staged:
            _figure(self.content, *_PRINT_SIZE, 1).savefig(str(staged), dpi=_PRINT_DPI)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resized.start(_RESIZE_MS)

    def showEvent(self, event: object) -> None:
        super().showEvent(event)
        if self._stale:
            self._resized.start(0)


def pixmap_of(rgba: np.ndarray, ratio: float = 1) -> QPixmap:
    """From bytes (rows, columns, 4)."""
    image = QImage(rgba.tobytes(), *rgba.shape[1::-1], QImage.Format.Format_RGBA8888).copy()
    image.setDevicePixelRatio(ratio)
    return QPixmap.fromImage(image)


def _figure(content: Content, width: int, height: int, ratio: float) -> Figure:
    from matplotlib.figure import Figure

    figure = Figure((width / _DOTS_PER_INCH, height / _DOTS_PER_INCH), _DOTS_PER_INCH * ratio)
    below = 0 if content.spectra_only else 2 if content.explained else 1
    heights = [2.2 if len(content.curves) > 1 else 1.5] + [1.0] * below
    columns = max(width // _LEGEND_COLUMN, 1)
    top = _MARGINS["top"] + _MARGINS["legend row"] * -(-(len(content.curves) + 2) // columns)
    room = height - top - _MARGINS["bottom"] - (len(heights) - 1) * _MARGINS["between"]
    # Fixed margins: an automatic layout would double the time from click to figure.
    layout = {
        "left": _MARGINS["left"] / width,
        "right": 1 - _MARGINS["right"] / width,
        "top": 1 - top / height,
        "bottom": _MARGINS["bottom"] / height,
        "hspace": _MARGINS["between"] * len(heights) / max(room, 1),
        "height_ratios": heights,
    }
    plots = figure.subplots(len(heights), 1, squeeze=False, gridspec_kw=layout)[:, 0]
    draw_explained(list(plots), *content[:4], room=(width - _MARGINS["left"]) // 8)
    entries = plots[0].get_legend_handles_labels()
    style = {"ncol": columns, "columnspacing": 0.8, "handlelength": 1.4, "labelspacing": 0.2}
    figure.legend(*entries, loc="upper center", fontsize=8, borderaxespad=0.1, **style)
    for axes in plots[:-1]:
        axes.set(xlim=plots[-1].get_xlim(), xticks=[], xlabel="")
    keep_texts_plain(figure)
    return figure
