"""The report's figure of one pixel, as a widget."""

from __future__ import annotations

from importlib.util import find_spec

import numpy as np
from qgis.PyQt.QtGui import QImage, QPixmap, QResizeEvent
from qgis.PyQt.QtWidgets import QLabel, QSizePolicy

from ...core.arrays import fit
from ...core.model.linear import Model
from ..report.figures.canvas import house_style, keep_texts_plain
from ..report.pages.explain import draw_pixel
from ..translation import tr

_DOTS_PER_INCH = 90
_MARGINS = {"left": 66, "right": 10, "top": 26, "bottom": 62, "between": 30}  # screen pixels


class PixelPlot(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Model, int, np.ndarray] | None = None
        self.setMinimumSize(280, 320)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        # The first figure loads matplotlib and its fonts, which no click should wait for.
        self.show_pixel(fit(np.eye(2)), 0, np.ones(2))
        self.show_nothing()

    def show_pixel(self, model: Model, index: int, spectrum: np.ndarray) -> None:
        self._shown = model, index, spectrum
        if not find_spec("matplotlib"):
            self.setText(tr("This QGIS has no matplotlib, so there is no figure."))
            return
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        width, height, ratio = self.width(), self.height(), self.devicePixelRatioF()
        with house_style():
            size = width / _DOTS_PER_INCH, height / _DOTS_PER_INCH
            figure = Figure(size, _DOTS_PER_INCH * ratio)
            # Fixed margins: an automatic layout would double the time from click to figure.
            plots = figure.subplots(3, 1, gridspec_kw=_layout(width, height))
            draw_pixel(plots, model, index, spectrum, stacked=True)
            keep_texts_plain(figure)
            canvas = FigureCanvasAgg(figure)
            canvas.draw()
        pixels = np.asarray(canvas.buffer_rgba())
        image = QImage(pixels.tobytes(), *pixels.shape[1::-1], QImage.Format.Format_RGBA8888).copy()
        image.setDevicePixelRatio(ratio)
        self.setPixmap(QPixmap.fromImage(image))

    def show_nothing(self) -> None:
        self._shown = None
        self.clear()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._shown:
            self.show_pixel(*self._shown)


def _layout(width: int, height: int) -> dict[str, float]:
    each = (height - _MARGINS["top"] - _MARGINS["bottom"] - 2 * _MARGINS["between"]) / 3
    return {
        "left": _MARGINS["left"] / width,
        "right": 1 - _MARGINS["right"] / width,
        "top": 1 - _MARGINS["top"] / height,
        "bottom": _MARGINS["bottom"] / height,
        "hspace": _MARGINS["between"] / each,
    }
