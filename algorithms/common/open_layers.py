"""Layers of the project that are open on a run's destinations.

Windows cannot replace a file that a layer has open, and elsewhere the layer would go on showing the
old one. So these layers let go of their files while the new ones are put in place.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from qgis import utils
from qgis.core import (
    QgsDataProvider,
    QgsMapLayer,
    QgsMapLayerStyle,
    QgsProject,
    QgsProviderRegistry,
    QgsRasterLayer,
)
from qgis.PyQt.QtCore import (
    QCoreApplication,
    QEvent,
    QEventLoop,
    QObject,
    Qt,
    QThread,
    pyqtSignal,
    pyqtSlot,
)

from ...core.errors import PcaError
from ...raster.write import publishing
from ...raster.write.geopackage import tables
from ...raster.write.staging import Holder, Target

_PATIENCE_SECONDS = 20


class OpenLayers(Holder):
    def __init__(self, project: QgsProject) -> None:
        self._project = project

    def check(self, target: Target) -> None:
        for layer in self._on([target]):
            if layer.isEditable():
                raise PcaError(
                    f'Cannot replace {target.path} while the layer "{layer.name()}" is being '
                    "edited: stop editing it, or choose another name."
                )

    def without(self, targets: Sequence[Target], act: Callable[[], None], replaces: bool) -> None:
        # Most runs have no such layer, and need not wait for the main thread.
        if not (
            self._on(targets) and _on_main_thread(partial(self._around, targets, act, replaces))
        ):
            act()

    def _around(self, targets: Sequence[Target], act: Callable[[], None], replaces: bool) -> None:
        for target in targets:
            self.check(target)
        replaced = False
        with ExitStack() as afterwards:
            for canvas in _canvases():
                canvas.stopRendering()
                afterwards.callback(canvas.refresh)
            for layer in self._on(targets):
                reopen = _let_go(layer)
                afterwards.callback(lambda reopen=reopen: reopen(replaced))  # type: ignore[misc]
            _await_closing(targets)
            act()
            replaced = replaces

    def _on(self, targets: Sequence[Target]) -> list[QgsMapLayer]:
        return [
            layer
            for layer in self._project.mapLayers().values()
            if layer.providerType() in ("gdal", "ogr", "delimitedtext")
            if any(is_source(target, layer.source(), layer.providerType()) for target in targets)
        ]


def is_source(target: Target, source: str, provider: str = "ogr") -> bool:
    parts = QgsProviderRegistry.instance().decodeUri(provider, source)
    path = parts.get("path") or ""
    # Names first, since looking at every layer's file could stall on a drive that is not there.
    if os.path.basename(path).lower() != target.path.name.lower():
        return False
    with suppress(OSError):
        if os.path.samefile(path, target.path):
            if not target.layer:
                return True
            layer = parts.get("layerName") or next(iter(tables(target.path)), "")
            return provider == "ogr" and layer.lower() == target.layer.lower()
    return False


def _let_go(layer: QgsMapLayer) -> Callable[[bool], None]:
    """Close the layer's file. Returns what opens it again, given whether the file is a new one."""
    source, crs, look = layer.source(), layer.crs(), QgsMapLayerStyle()
    look.readFromLayer(layer)
    is_raster = isinstance(layer, QgsRasterLayer)
    numbers = range(1, layer.bandCount() + 1) if is_raster else ()
    pixels = layer.dataProvider()
    nodata = {n: (pixels.userNoDataValues(n), pixels.useSourceNoDataValue(n)) for n in numbers}

    def point_at(where: str, default_style: bool) -> None:
        options = QgsDataProvider.ProviderOptions()
        options.transformContext = layer.transformContext()
        layer.setDataSource(where, layer.name(), layer.providerType(), options, default_style)

    def reopen(replaced: bool) -> None:
        restyle = replaced and is_raster  # its stretch and its classes belong to the old values
        point_at(source, restyle)
        if not restyle:
            look.writeToLayer(layer)
        if not replaced and layer.isValid():
            layer.setCrs(crs)
            for number, (ranges, use_source) in nodata.items():
                layer.dataProvider().setUserNoDataValue(number, ranges)
                layer.dataProvider().setUseSourceNoDataValue(number, use_source)
        layer.triggerRepaint()

    point_at("", False)
    return reopen


def _canvases() -> list[Any]:
    if utils.iface is None:
        return []
    from qgis.gui import QgsMapCanvas

    return list(utils.iface.mainWindow().findChildren(QgsMapCanvas))


def _await_closing(targets: Sequence[Target]) -> None:
    """Pooled connections and stopped drawings close their files only through Qt's events."""
    for _ in range(40):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if not any(publishing.is_held(target.path) for target in targets if not target.layer):
            return
        QThread.msleep(25)
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)


class _Errand(QObject):
    sent = pyqtSignal()

    def __init__(self, act: Callable[[], None]) -> None:
        super().__init__()
        self.act = act
        self.outcome: Future[None] = Future()

    @pyqtSlot()
    def carry_out(self) -> None:
        if self.outcome.set_running_or_notify_cancel():
            try:
                self.outcome.set_result(self.act())
            except Exception as error:
                self.outcome.set_exception(error)


def _on_main_thread(act: Callable[[], None]) -> bool:
    """Layers may be changed only there. False if it never gets to this, as when it waits for us."""
    main = QCoreApplication.instance().thread()
    if QThread.currentThread() == main:
        act()
        return True
    errand = _Errand(act)
    errand.moveToThread(main)
    errand.sent.connect(errand.carry_out, Qt.ConnectionType.QueuedConnection)
    errand.sent.emit()
    wait([errand.outcome], _PATIENCE_SECONDS)
    if errand.outcome.cancel():
        return False
    errand.outcome.result()
    return True
