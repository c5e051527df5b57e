"""Picking on the map: a click, a dragged box or a polygon."""

from __future__ import annotations

from qgis.core import QgsGeometry, QgsPointXY, QgsWkbTypes
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import QPoint, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QKeyEvent
from qgis.PyQt.QtWidgets import QApplication


class PickTool(QgsMapTool):
    picked = pyqtSignal(QgsGeometry)  # a point or a polygon, in the map's CRS
    hovered = pyqtSignal(QgsPointXY)

    def __init__(self, canvas: QgsMapCanvas, polygons: bool) -> None:
        super().__init__(canvas)
        self._polygons = polygons
        self._pressed: QPoint | None = None
        self._vertices: list[QgsPointXY] = []
        self._sketch: QgsRubberBand | None = None
        self.setCursor(Qt.CursorShape.CrossCursor)

    def canvasPressEvent(self, event: QgsMapMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self._polygons:
            self._pressed = event.originalPixelPoint()

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        if self._vertices:
            self._show([*self._vertices, event.mapPoint()])
        elif self._pressed is not None:
            self._show(self._box(event))
        elif not self._polygons:
            self.hovered.emit(event.mapPoint())

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        if self._polygons and event.button() == Qt.MouseButton.LeftButton:
            self._vertices.append(event.mapPoint())
            self._show(self._vertices)
        elif self._polygons:
            self._finish(self._vertices)
        elif self._pressed is not None:
            moved = (event.originalPixelPoint() - self._pressed).manhattanLength()
            self._finish(self._box(event) if moved >= QApplication.startDragDistance() else [])
            if moved < QApplication.startDragDistance():
                self.picked.emit(QgsGeometry.fromPointXY(event.mapPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._finish([])

    def deactivate(self) -> None:
        self._finish([])
        super().deactivate()

    def _box(self, event: QgsMapMouseEvent) -> list[QgsPointXY]:
        """Upright on the screen, even if the map is turned."""
        a, b = self._pressed or QPoint(), event.originalPixelPoint()
        corners = a, QPoint(b.x(), a.y()), b, QPoint(a.x(), b.y())
        return [self.toMapCoordinates(corner) for corner in corners]

    def _show(self, ring: list[QgsPointXY]) -> None:
        if self._sketch is None:
            self._sketch = outline(self.canvas(), "white")
        self._sketch.setToGeometry(QgsGeometry.fromPolygonXY([ring]), None)

    def _finish(self, ring: list[QgsPointXY]) -> None:
        self._pressed, self._vertices = None, []
        if self._sketch is not None:
            self.canvas().scene().removeItem(self._sketch)
            self._sketch = None
        if len(ring) >= 3:
            self.picked.emit(QgsGeometry.fromPolygonXY([ring]))


def outline(canvas: QgsMapCanvas, colour: str, point: bool = False) -> QgsRubberBand:
    """A mark on the map, with a rim that shows on any colour."""
    kinds = QgsWkbTypes.GeometryType
    band = QgsRubberBand(canvas, kinds.PointGeometry if point else kinds.PolygonGeometry)
    rim = QColor("black" if colour == "white" else "white")
    band.setStrokeColor(rim if point else QColor(colour))
    band.setFillColor(QColor(colour) if point else QColor(0, 0, 0, 0))
    band.setSecondaryStrokeColor(QColor("black") if point else rim)
    band.setIcon(QgsRubberBand.IconType.ICON_CIRCLE)
    band.setIconSize(10)
    band.setWidth(2)
    return band
