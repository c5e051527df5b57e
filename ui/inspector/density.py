"""A density plot of two components, with a lasso. Qt paints it, to keep up with the mouse."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QMouseEvent, QPainter, QPen, QPixmap, QPolygonF, QWheelEvent
from qgis.PyQt.QtWidgets import QWidget

from ...core.colours import VERMILION
from ...core.maps.density import counts_on_plane, plot_limits, round_ticks
from ..wording import significant
from .plot import pixmap_of

_MARGINS = 44, 8, 12, 40  # left, top, right, bottom
_RAMP = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])
_ZOOM_PER_NOTCH = 0.8
_CENTRED = Qt.AlignmentFlag.AlignCenter


class DensityPlot(QWidget):
    lassoed = pyqtSignal()  # also when a click clears the lasso

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(280, 260)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.marks: Sequence[tuple[float, float, str]] = ()  # x, y, colour
        self.reset(("", ""))

    def reset(self, names: tuple[str, str]) -> None:
        self._names = names
        self.points = np.empty((2, 0))
        self.limits = np.array([[0.0, 1.0], [0.0, 1.0]])  # (x and y, low and high)
        self.lasso = np.empty((0, 2))
        self._image: QPixmap | None = None
        self._held = False  # once it is drawn on or zoomed, new points must not move the axes
        self.update()

    def show_points(self, points: np.ndarray) -> None:
        self.points = points
        if points.size and not self._held:
            self.limits = plot_limits(points)
        self._count()

    def position(self, x: float, y: float) -> QPointF:
        across, up = (np.array([x, y]) - self.limits[:, 0]) / np.ptp(self.limits, axis=1)
        frame = self._frame()
        return QPointF(frame.left() + across * frame.width(), frame.bottom() - up * frame.height())

    def scores_at(self, position: QPointF) -> np.ndarray:
        frame = self._frame()
        across = (position.x() - frame.left()) / frame.width()
        up = (frame.bottom() - position.y()) / frame.height()
        return self.limits[:, 0] + np.array([across, up]) * np.ptp(self.limits, axis=1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.lasso, self._held = self.scores_at(event.pos())[None], True

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.lasso = np.vstack([self.lasso, self.scores_at(event.pos())])
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self._held = False
            self.show_points(self.points)
        elif event.button() == Qt.MouseButton.LeftButton:
            self.lasso = self.lasso if len(self.lasso) >= 3 and self.points.size else self.lasso[:0]
            self.update()
            self.lassoed.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        fixed = self.scores_at(event.position())[:, None]
        zoomed = fixed + (self.limits - fixed) * _ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120)
        if np.all(np.ptp(zoomed, axis=1) > 1e-5 * np.abs(zoomed).max(axis=1)):
            self.limits, self._held = zoomed, True
            self._count()

    def paintEvent(self, _: object) -> None:
        painter, frame = QPainter(self), self._frame()
        painter.fillRect(self.rect(), QColor("white"))
        if self._image is not None:
            painter.drawPixmap(frame, self._image, QRectF(self._image.rect()))
            self._paint_axes(painter, frame)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for x, y, colour in self.marks:  # one beyond the axes stays in sight at their edge
                painter.setBrush(QColor(colour))
                for rim, width in (("black", 4), ("white", 2)):
                    painter.setPen(QPen(QColor(rim), width))
                    painter.drawEllipse(self.position(*np.clip((x, y), *self.limits.T)), 5, 5)
            painter.setClipRect(frame)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor(VERMILION), 2))
            painter.drawPolygon(QPolygonF([self.position(*vertex) for vertex in self.lasso]))
        painter.end()

    def _frame(self) -> QRectF:
        left, top, right, bottom = _MARGINS
        return QRectF(self.rect()).adjusted(left, top, -right, -bottom)

    def _count(self) -> None:
        if self.points.size:
            bins = int(np.clip(np.sqrt(self.points.shape[1]) / 1.5, 40, 200))
            counts = counts_on_plane(self.points, self.limits, bins)[::-1]
            level = np.log(np.maximum(counts, 1)) / np.log(max(counts.max(), 10))
            colours = [np.interp(level, np.linspace(0, 1, len(_RAMP)), its) for its in _RAMP.T]
            self._image = pixmap_of(np.dstack([*colours, 255 * (counts > 0)]).astype("uint8"))
        self.update()

    def _paint_axes(self, painter: QPainter, frame: QRectF) -> None:
        painter.setPen(QColor("#333333"))
        painter.drawRect(frame)
        for tick in round_ticks(*self.limits[0]):
            x = self.position(tick, 0).x()
            painter.drawLine(QPointF(x, frame.bottom()), QPointF(x, frame.bottom() + 4))
            painter.drawText(
                QRectF(x - 40, frame.bottom() + 4, 80, 16), _CENTRED, significant(tick)
            )
        painter.drawText(
            QRectF(frame.left(), self.height() - 20, frame.width(), 18), _CENTRED, self._names[0]
        )
        painter.save()
        painter.rotate(-90)  # so that long numbers need no wider margin
        for tick in round_ticks(*self.limits[1]):
            y = -self.position(0, tick).y()
            painter.drawLine(QPointF(y, frame.left()), QPointF(y, frame.left() - 4))
            painter.drawText(QRectF(y - 40, frame.left() - 22, 80, 16), _CENTRED, significant(tick))
        painter.drawText(QRectF(-frame.bottom(), 2, frame.height(), 18), _CENTRED, self._names[1])
        painter.restore()
