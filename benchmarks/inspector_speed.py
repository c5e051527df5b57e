"""How long the inspector takes to answer real mouse events, and how long it ever holds QGIS up.

    scripts/python benchmarks/inspector_speed.py [SCALE]

SCALE shrinks the rasters' sides, such as 0.1 for a quick check.
"""

from __future__ import annotations

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from qgis.core import QgsApplication, QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtTest import QTest
from timing import FOLDER
from workloads import CUBE, DEFLATE, LANDSAT, TILED

from raster_pca import api

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from desktop import LEFT, Desktop


def timed(title: str, act: Callable[[], object], answered: Callable[[], object]) -> None:
    beats = [time.perf_counter()]
    heart = QTimer()
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start(5)
    act()
    while not answered():
        QTest.qWait(2)
    beats.append(time.perf_counter())
    heart.stop()
    seconds, pause = beats[-1] - beats[0], np.diff(beats).max()
    print(f"  {title:<44}{seconds:6.2f} s   longest pause {pause:5.2f} s", flush=True)


def opened(source: Path, outputs: api.Outputs) -> Desktop:
    api.pca(source, outputs)
    desktop = Desktop("EPSG:32611")
    desktop.canvas.resize(1400, 900)
    layer = QgsProject.instance().addMapLayer(QgsRasterLayer(str(outputs.raster)), False)
    dock = desktop.dock
    dock.layers.setLayer(None)
    timed(
        "choosing the layer, to its evidence",
        lambda: dock.layers.setLayer(layer),
        lambda: not dock.busy,
    )
    desktop.choose(layer)
    desktop.canvas.waitWhileRendering()
    return desktop


def clicks(source: Path, side: int, folder: Path) -> None:
    desktop = opened(source, api.Outputs(folder / f"pc_{source.name}", components=10))
    dock, view = desktop.dock, desktop.canvas.viewport()
    for share, rests in ((0.1, False), (0.4, False), (0.6, False), (0.9, True)):
        at = desktop.on_screen(int(side * share), int(side * share))
        if rests:
            dock.tool.hovered.emit(dock.tool.toMapCoordinates(at))
            QTest.qWait(600)
        before = dock.picks.current
        timed(
            "click, to sentence and figure" + ", pointer rested" * rests,
            lambda at=at: QTest.mouseClick(view, LEFT, pos=at),
            lambda before=before: dock.picks.current is not before,
        )
    desktop.close()


def feature_space(source: Path, folder: Path) -> None:
    desktop = opened(source, api.Outputs(folder / "pc.tif"))
    dock, space = desktop.dock, desktop.dock.space
    timed("density plot, first drawn", desktop.show_feature_space, lambda: space.plot.points.size)
    timed("density plot, the rest of the scene", lambda: None, lambda: not dock.busy)
    angles = np.linspace(0, 2 * np.pi, 200)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * space.plot.points.std(axis=1)
    timed("lasso, to highlight", lambda: desktop.lasso(ring), lambda: space.highlight.item)
    desktop.settle()
    desktop.canvas.setRenderFlag(False)  # QGIS's own drawing is not ours to time
    timed(
        "zoom, to highlight", lambda: desktop.canvas.zoomByFactor(0.2), lambda: space.highlight.item
    )
    timed("zoom, to its full detail", lambda: None, lambda: not dock.busy)
    desktop.close()


def main(scale: float) -> None:
    application = QgsApplication([], True)
    application.initQgis()
    FOLDER.mkdir(exist_ok=True)
    cube, scene = (
        replace(its, width=int(its.width * scale), height=int(its.height * scale))
        for its in (CUBE, LANDSAT)
    )
    with tempfile.TemporaryDirectory(dir=FOLDER) as name:
        folder = Path(name)
        for layout in ("PIXEL", "BAND"):
            print(f"{cube.width} x {cube.height} x 224, tiled DEFLATE, interleaved by {layout}")
            path = FOLDER / f"inspector_{layout}_{cube.width}.tif"
            clicks(cube.write(path, [*DEFLATE, f"INTERLEAVE={layout}"]), cube.width, folder)
        print(f"{scene.width} x {scene.height} x 7")
        feature_space(scene.write(FOLDER / f"a{'' if scale == 1 else scale}.tif", TILED), folder)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1)
