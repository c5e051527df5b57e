"""Reading the spectrum under a pick, in the background."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from qgis.core import QgsGeometry, QgsPointXY, QgsWkbTypes
from qgis.PyQt.QtCore import QObject, QTimer

from ...core.model.linear import Model
from ...raster.engine.run import Run
from ...raster.geometry.area import Area
from ...raster.read.probe import Probe, Spectrum, pixels_at
from ...raster.read.scene import Scene
from .background import Lane

_PATIENCE_SECONDS = 0.15
_REST_MS = 80
_CLOSE_AFTER_MS = 3000


class SpectrumReader(QObject):
    """A pixel of a compressed cube costs a whole tile of every band.

    So the tile under a resting pointer is decoded before the click comes, and files stay open, with
    that tile, for a moment. Then they are closed, so that they can be moved or overwritten.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lane = Lane(self)
        self._source: tuple[Scene, Probe] | None = None
        self._pointer = QgsPointXY(), ""
        self._resting, self._idle = QTimer(self), QTimer(self)
        for timer, interval, action in (
            (self._resting, _REST_MS, self._read_ahead),
            (self._idle, _CLOSE_AFTER_MS, self._close_if_idle),
        ):
            timer.setSingleShot(True)
            timer.setInterval(interval)
            timer.timeout.connect(action)

    def follow(self, scene: Scene | None, model: Model | None) -> None:
        self.lane.cancel()
        self._resting.stop()
        self._source = (scene, Probe(scene, model)) if scene and model else None

    def expect(self, point: QgsPointXY, crs: str) -> None:
        self._pointer = QgsPointXY(point), crs
        self._resting.start()

    def read(
        self,
        shape: QgsGeometry,
        crs: str,
        receive: Callable[[Spectrum | str], None],
        patience: float = _PATIENCE_SECONDS,
    ) -> None:
        if self._source is None:
            return
        scene, probe = self._source
        is_point = shape.type() == QgsWkbTypes.GeometryType.PointGeometry
        corner = np.array([[shape.vertexAt(0).x(), shape.vertexAt(0).y()]])
        area = Area([bytes(shape.asWkb())], crs, parameter="the region")

        def work(run: Run) -> Iterator[Spectrum | str]:
            if is_point:
                yield probe.pixel(*pixels_at(scene.grid, corner, crs)[0])
            else:
                yield probe.region(area, run.check_cancelled)

        self._resting.stop()
        self._idle.start()
        self.lane.start(work, receive, patience)

    def close(self) -> None:
        self._resting.stop()
        self.lane.finish()
        if self._source:
            self._source[1].close()

    def _read_ahead(self) -> None:
        point, crs = self._pointer
        compressed = self._source and any(file.compressed for file in self._source[0].stack.files)
        if compressed and not self.lane.busy:
            self.read(QgsGeometry.fromPointXY(point), crs, lambda _: None, 0)

    def _close_if_idle(self) -> None:
        if self.lane.busy:
            self._idle.start()
        else:
            self.close()
