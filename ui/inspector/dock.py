"""The inspector's dock."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from qgis.core import QgsMapLayerProxyModel, QgsPointXY
from qgis.gui import QgsMapCanvas, QgsMapLayerComboBox, QgsMapToolEmitPoint, QgsVertexMarker
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QDockWidget,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...core.errors import PcaError
from ...core.model.contributions import terms
from ...raster.read.source import Source
from ..layers import wkt
from ..pixel_sentences import pixel_sentence
from ..sentences import component_sentence
from ..translation import tr
from ..wording import significant
from .display import DisplayControls
from .plot import PixelPlot
from .subject import Subject


class InspectorDock(QDockWidget):
    def __init__(self, canvas: QgsMapCanvas, parent: QWidget | None = None) -> None:
        super().__init__(tr("Component inspector"), parent)
        self.setObjectName("RasterPcaInspector")
        self._canvas = canvas
        self._subject: Subject | None = None
        self._spectrum: np.ndarray | None = None
        self._marker: QgsVertexMarker | None = None
        self.tool = QgsMapToolEmitPoint(canvas)
        self.layers = QgsMapLayerComboBox()
        self.layers.setFilters(QgsMapLayerProxyModel.Filter.RasterLayer)
        self.pick = QPushButton(tr("Pick a pixel"))
        self.pick.setCheckable(True)
        self.ask = QPushButton()
        self.components = QComboBox()
        self.previous = _arrow(Qt.ArrowType.LeftArrow, tr("Previous component"))
        self.next = _arrow(Qt.ArrowType.RightArrow, tr("Next component"))
        self.display = DisplayControls()
        self.meaning, self.message = _paragraph(), _paragraph()
        self.message.setStyleSheet("font-weight: bold")
        self.plot = PixelPlot()
        self._arrange()
        self.tool.setButton(self.pick)
        self.tool.canvasClicked.connect(self._inspect)
        self.layers.layerChanged.connect(self._open_layer)
        self.pick.clicked.connect(self.start_picking)
        self.ask.clicked.connect(self._ask)
        self.components.currentIndexChanged.connect(self._show)
        self.previous.clicked.connect(lambda: self._step(-1))
        self.next.clicked.connect(lambda: self._step(1))
        self._open_layer()

    def start_picking(self) -> None:
        self._canvas.setMapTool(self.tool)
        self.pick.setChecked(True)

    def release_canvas(self) -> None:
        self._canvas.unsetMapTool(self.tool)
        self._mark(None)

    def closeEvent(self, event: object) -> None:
        self.release_canvas()
        super().closeEvent(event)

    def _arrange(self) -> None:
        self.setWidget(QWidget())
        column = QVBoxLayout(self.widget())
        for box, *buttons in (
            (self.layers, self.pick),
            (self.components, self.previous, self.next),
        ):
            box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            row = QHBoxLayout()
            row.addWidget(box, 1)
            for button in buttons:
                row.addWidget(button)
            column.addLayout(row)
        for widget in (self.display, self.meaning, self.message, self.ask):
            column.addWidget(widget)
        column.addWidget(self.plot, 1)

    @contextmanager
    def _errors_shown(self) -> Iterator[None]:
        try:
            yield
        except PcaError as error:
            self.message.setText(str(error))

    def _open_layer(self) -> None:
        layer, self._subject = self.layers.currentLayer(), None
        self._refresh()
        if layer is not None and layer.providerType() == "gdal":
            with self._errors_shown():
                self._subject = Subject(layer)
                self._refresh()

    def _refresh(self) -> None:
        subject, self._spectrum = self._subject, None
        model = subject.model if subject else None
        self._mark(None)
        self.display.follow(self.layers.currentLayer(), subject)
        self.components.clear()
        if subject and model:
            for index in subject.bands_of_components() or range(model.component_count):
                self.components.addItem(model.component_names[index], index)
        self.ask.setVisible(subject is not None and subject.scene is None)
        self.ask.setText(tr("Choose the source bands…") if model else tr("Choose the model…"))
        if not subject:
            self.message.setText(tr("Choose a layer that Raster PCA made."))
        elif not model:
            self.message.setText(tr("This layer does not say which model made it."))
        elif not subject.scene:
            self.message.setText(tr("Cannot find the source bands. {}").format(subject.missing))
        else:
            self.message.setText(tr("Click the map to see why a pixel is bright or dark."))

    def _ask(self) -> None:
        subject = self._subject
        with self._errors_shown():
            if subject and subject.model:
                paths, _ = QFileDialog.getOpenFileNames(self, tr("The model's source bands"))
                if paths:
                    subject.use_sources([Source(path) for path in paths])
            elif subject:
                path, _ = QFileDialog.getOpenFileName(self, tr("Model"), "", "JSON (*.json)")
                if path:
                    subject.use_model(path)
            self._refresh()

    def _step(self, by: int) -> None:
        if self.components.count():
            count = self.components.count()
            self.components.setCurrentIndex((self.components.currentIndex() + by) % count)

    def _inspect(self, point: QgsPointXY) -> None:
        if not self._subject:
            return
        self._mark(point)
        self._spectrum = None
        with self._errors_shown():
            crs = wkt(self._canvas.mapSettings().destinationCrs())
            found = self._subject.spectrum(point.x(), point.y(), crs)
            if isinstance(found, str):
                self.message.setText(tr("That point is {}.").format(found))
            else:
                self._spectrum = found
        self._explain()

    def _show(self) -> None:
        model = self._subject.model if self._subject else None
        index = self.components.currentData()
        self.meaning.setText("" if not model or index is None else component_sentence(model, index))
        if index is not None:
            with self._errors_shown():
                self.display.step_to(index)
        self._explain()

    def _explain(self) -> None:
        model = self._subject.model if self._subject else None
        index = self.components.currentData()
        if not model or index is None or self._spectrum is None:
            self.plot.show_nothing()
            return
        score = significant(terms(model, self._spectrum)[index].sum())
        sentence = pixel_sentence(model, index, self._spectrum)
        self.message.setText(tr("Score {}: {}.").format(score, sentence))
        self.plot.show_pixel(model, index, self._spectrum)

    def _mark(self, point: QgsPointXY | None) -> None:
        if self._marker is not None:
            self._canvas.scene().removeItem(self._marker)
        self._marker = None if point is None else QgsVertexMarker(self._canvas)
        if self._marker is not None:
            self._marker.setIconType(QgsVertexMarker.IconType.ICON_CIRCLE)
            self._marker.setColor(QColor("black"))
            self._marker.setFillColor(QColor("white"))
            self._marker.setPenWidth(2)
            self._marker.setCenter(point)


def _arrow(direction: Qt.ArrowType, tip: str) -> QToolButton:
    button = QToolButton()
    button.setArrowType(direction)
    button.setToolTip(tip)
    return button


def _paragraph() -> QLabel:
    label = QLabel()
    label.setWordWrap(True)
    label.setTextFormat(Qt.TextFormat.PlainText)  # band names are users' text
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label
