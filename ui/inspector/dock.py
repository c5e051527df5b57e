"""The inspector's dock."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from weakref import WeakSet

from qgis.core import QgsGeometry, QgsMapLayer, QgsMapLayerProxyModel, QgsPointXY, QgsWkbTypes
from qgis.gui import QgsMapCanvas, QgsMapLayerComboBox
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QDockWidget,
    QFileDialog,
    QPushButton,
    QScrollArea,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from ...core.errors import PcaError
from ...core.evidence.components import Evidence
from ...core.model.linear import Model
from ...raster.read.probe import Spectrum
from ...raster.read.source import Source
from ..layers import wkt
from ..sentences import component_sentence
from ..translation import tr
from .background import Lane
from .display import DisplayControls
from .map_tool import PickTool
from .picks import PickList, pick_sentence
from .reading import SpectrumReader
from .space_panel import SpacePanel
from .spectra_panel import SpectraPanel
from .subject import Subject
from .widgets import button, narrow, paragraph, row

_CHOOSE = tr("Choose a layer that Raster PCA made.")


class InspectorDock(QDockWidget):
    def __init__(self, canvas: QgsMapCanvas, parent: QWidget | None = None) -> None:
        super().__init__(tr("Component inspector"), parent)
        self.setObjectName("RasterPcaInspector")
        self._canvas = canvas
        self._subject: Subject | None = None
        self._evidence: dict[int, Evidence] = {}
        self._watched: WeakSet[QgsMapLayer] = WeakSet()
        self._reader, self._surveying = SpectrumReader(self), Lane(self, threads=1)
        self.tool, self.polygon_tool = PickTool(canvas, False), PickTool(canvas, True)
        self.layers = narrow(QgsMapLayerComboBox())
        self.layers.setFilters(QgsMapLayerProxyModel.Filter.RasterLayer)
        self.components, self.display = narrow(QComboBox()), DisplayControls()
        self.meaning, self.message, self.ask = paragraph(), paragraph(), QPushButton()
        self.picks = PickList(canvas)
        self.spectra, self.space = SpectraPanel(self.picks), SpacePanel(canvas)
        self.tabs = QTabWidget()
        self._make_buttons()
        self._arrange()
        for tool, its_button in ((self.tool, self.pick), (self.polygon_tool, self.polygon)):
            tool.setButton(its_button)
            tool.picked.connect(self._inspect)
        self.tool.hovered.connect(self._expect)
        for source in (self._reader.lane, self._surveying, self.spectra):
            source.failed.connect(self.message.setText)
        self.layers.layerChanged.connect(self._open_layer)
        self.ask.clicked.connect(self._ask)
        self.components.currentIndexChanged.connect(self._show)
        self.picks.changed.connect(self._explain)
        self._open_layer()

    @property
    def busy(self) -> bool:
        """Whether anything is still being read or written."""
        return any(lane.busy for lane in self.findChildren(Lane))

    def start_picking(self, polygons: bool = False) -> None:
        self._canvas.setMapTool(self.polygon_tool if polygons else self.tool)
        (self.polygon if polygons else self.pick).setChecked(True)

    def release_canvas(self) -> None:
        """Leave nothing on the map, and no file open."""
        for tool in (self.tool, self.polygon_tool):
            self._canvas.unsetMapTool(tool)
        self.picks.remove(self.picks.picks)
        self.space.restart()
        self._reader.close()
        for lane in self.findChildren(Lane):
            if lane is not self.space.saving:  # a mask that was asked for is still written
                lane.finish()

    def closeEvent(self, event: object) -> None:
        self.release_canvas()
        super().closeEvent(event)

    def showEvent(self, event: object) -> None:
        super().showEvent(event)
        self._survey()

    def _make_buttons(self) -> None:
        self.previous = button("", tr("Previous component"), lambda: self._step(-1))
        self.previous.setArrowType(Qt.ArrowType.LeftArrow)
        self.next = button("", tr("Next component"), lambda: self._step(1))
        self.next.setArrowType(Qt.ArrowType.RightArrow)
        tip = tr("Click a pixel, or drag a box.")
        self.pick = button(tr("Pixel or box"), tip, self.start_picking, True)
        tip = tr("Click each corner, and end with a right click.")
        self.polygon = button(tr("Polygon"), tip, partial(self.start_picking, True), True)
        self.keep = button(tr("Keep"), tr("Keep this pick beside the next."), self.picks.keep)
        tip = tr("Remove the selected pick.")
        self.remove = button(tr("Remove"), tip, lambda: self.picks.remove([self.picks.current]))

    def _arrange(self) -> None:
        self.message.setStyleSheet("font-weight: bold")
        self.tabs.addTab(self.spectra, tr("Spectra"))
        self.tabs.addTab(self.space, tr("Feature space"))
        column = QVBoxLayout(inner := QWidget())
        column.setSpacing(4)
        column.addLayout(row(self.layers, self.components, self.previous, self.next))
        column.addWidget(self.meaning)
        column.addWidget(self.display)
        column.addLayout(row(self.pick, self.polygon, None, self.keep, self.remove))
        for widget in (self.message, self.ask, self.picks):
            column.addWidget(widget)
        column.addWidget(self.tabs, 1)
        scroll = QScrollArea()  # or on a laptop the dock would push the window off the screen
        scroll.setWidgetResizable(True)
        scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        scroll.setWidget(inner)
        scroll.setMinimumWidth(inner.minimumSizeHint().width() + 40)
        self.setWidget(scroll)

    @contextmanager
    def _errors_shown(self) -> Iterator[None]:
        try:
            yield
        except PcaError as error:
            self.message.setText(str(error))

    def _open_layer(self) -> None:
        layer, self._subject = self.layers.currentLayer(), None
        self._refresh()
        if layer is not None and layer not in self._watched:
            self._watched.add(layer)
            layer.dataSourceChanged.connect(self._reopen)
        if layer is not None and layer.providerType() == "gdal" and layer.isValid():
            with self._errors_shown():
                self._subject = Subject(layer)
                self._refresh()

    def _reopen(self) -> None:
        """A run has replaced the layer's file, and with it the model."""
        if self.sender() is self.layers.currentLayer():
            self._reader.close()
            self._open_layer()

    def _refresh(self) -> None:
        subject, self._evidence = self._subject, {}
        model, scene = (subject.model, subject.scene) if subject else (None, None)
        self.components.clear()
        self.picks.remove(self.picks.picks)
        self.spectra.library.forget()
        self._reader.follow(scene, model)
        self.display.follow(self.layers.currentLayer(), subject)
        self.space.follow(subject)
        if subject and model:
            names = model.component_names
            for index in subject.bands_of_components() or range(model.component_count):
                self.components.addItem(names[index], index)
        self.ask.setVisible(subject is not None and scene is None)
        self.ask.setText(tr("Choose the source bands…") if model else tr("Choose the model…"))
        self._explain()
        self._surveying.cancel()
        self._survey()

    def _survey(self) -> None:
        if self._subject and self.isVisible() and not self._evidence:
            self._surveying.start(self._subject.evidence, self._learn)

    def _learn(self, evidence: dict[int, Evidence]) -> None:
        self._evidence = evidence
        self.display.suggest(evidence)
        self._describe()
        if not self.picks.picks:
            self.spectra.display(self._shown())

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

    def _expect(self, point: QgsPointXY) -> None:
        self._reader.expect(point, wkt(self._canvas.mapSettings().destinationCrs()))

    def _inspect(self, shape: QgsGeometry) -> None:
        shape, crs = QgsGeometry(shape), self._canvas.mapSettings().destinationCrs()
        point = shape.type() == QgsWkbTypes.GeometryType.PointGeometry

        def receive(found: Spectrum | str) -> None:
            if isinstance(found, str):
                self.picks.remove(self.picks.unkept)
                words = tr("That point is {}.") if point else tr("That region is {}.")
                self.message.setText(words.format(found))
            else:
                self.picks.add(found, shape, crs)

        if self._subject and self._subject.scene:
            self.message.setText(tr("Reading…"))
            self._reader.read(shape, wkt(crs), receive)

    def _show(self) -> None:
        self._describe()
        self._explain()
        if self.components.currentData() is not None:
            with self._errors_shown():
                self.display.step_to(self.components.currentData())

    def _shown(self) -> tuple[Model, int, Evidence | None] | None:
        model = self._subject.model if self._subject else None
        index = self.components.currentData()
        return (model, index, self._evidence.get(index)) if model and index is not None else None

    def _describe(self) -> None:
        shown = self._shown()
        self.meaning.setText(component_sentence(*shown) if shown else "")

    def _explain(self) -> None:
        shown, pick = self._shown(), self.picks.current
        self.keep.setEnabled(bool(self.picks.unkept))
        self.remove.setEnabled(pick is not None)
        self.space.mark([its.curve for its in self.picks.picks] if shown else [])
        if shown and pick:
            self.message.setText(pick_sentence(*shown[:2], pick.curve.spectrum))
            self.picks.show_scores(*shown[:2])
        else:
            self.message.setText(self._subject.advice() if self._subject else _CHOOSE)
        self.spectra.display(shown)
