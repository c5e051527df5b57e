"""A map canvas with the inspector beside it, driven by real mouse events."""

import time

from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsPointXY,
    QgsProject,
    QgsRasterLayer,
)
from qgis.gui import QgsMapCanvas
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QEvent, QPoint, QPointF, Qt
from qgis.PyQt.QtGui import QMouseEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication

from raster_pca.ui.inspector.dock import InspectorDock

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


def drag(widget, points):
    QTest.mousePress(widget, LEFT, pos=points[0])
    for point in points[1:]:  # QTest.mouseMove holds no button down
        keys = Qt.KeyboardModifier.NoModifier
        move = QMouseEvent(
            QEvent.Type.MouseMove, QPointF(point), Qt.MouseButton.NoButton, LEFT, keys
        )
        QApplication.sendEvent(widget, move)
    QTest.mouseRelease(widget, LEFT, pos=points[-1])


class Desktop:
    """Its map is in another CRS than the layers, unless `crs` says otherwise."""

    def __init__(self, crs="EPSG:3857"):
        self.canvas = QgsMapCanvas()
        self.canvas.resize(600, 500)
        self.canvas.setDestinationCrs(QgsCoordinateReferenceSystem(crs))
        self.canvas.show()
        self.dock = InspectorDock(self.canvas)
        self.dock.resize(420, 900)
        self.dock.show()

    def close(self):
        self.canvas.stopRendering()
        self.dock.close()
        for widget in (self.dock, self.canvas):
            sip.delete(widget)  # now, rather than whenever the garbage collector runs
        QgsProject.instance().clear()

    def open(self, path):
        self.choose(QgsProject.instance().addMapLayer(QgsRasterLayer(str(path), "components")))

    def choose(self, layer):
        self.layer = layer
        self._transform = gdal.Open(layer.source()).GetGeoTransform()
        self.dock.layers.setLayer(layer)
        self.canvas.setLayers([layer])
        self.canvas.zoomToFullExtent()
        self.press(self.dock.pick)

    def settle(self):
        deadline = time.monotonic() + 60
        QTest.qWait(1)
        while self.dock.busy:
            assert time.monotonic() < deadline
            QTest.qWait(5)

    def press(self, button):
        QTest.mouseClick(button, LEFT)
        self.settle()

    def on_screen(self, row, column):
        """Where the centre of that pixel is. Halves give its corners."""
        point = QgsPointXY(*gdal.ApplyGeoTransform(self._transform, column + 0.5, row + 0.5))
        crs = self.canvas.mapSettings().destinationCrs()
        to_map = QgsCoordinateTransform(self.layer.crs(), crs, QgsProject.instance())
        device = self.canvas.getCoordinateTransform().transform(to_map.transform(point))
        return QPoint(int(device.x()), int(device.y()))

    def click(self, row, column, button=LEFT):
        """The message after a click on that pixel."""
        QTest.mouseClick(self.canvas.viewport(), button, pos=self.on_screen(row, column))
        self.settle()
        return self.dock.message.text()

    def box(self, rows, columns):
        """Drag a box around these slices of the raster."""
        corners = (rows.start, columns.start), (rows.stop, columns.stop)
        drag(self.canvas.viewport(), [self.on_screen(r - 0.5, c - 0.5) for r, c in corners])
        self.settle()
        return self.dock.message.text()

    def show_feature_space(self):
        bar = self.dock.tabs.tabBar()
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(1).center())

    def lasso(self, scores):
        plot = self.dock.space.plot
        drag(plot, [plot.position(x, y).toPoint() for x, y in scores])
