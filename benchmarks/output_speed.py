"""What compression, the cloud optimized layout and a first drawing cost on workload A.

scripts/python benchmarks/output_speed.py
"""

from __future__ import annotations

import os
import tempfile
from functools import partial
from pathlib import Path

from qgis.core import QgsMapRendererSequentialJob, QgsMapSettings, QgsRasterLayer
from qgis.PyQt.QtCore import QSize
from timing import FOLDER, compare, start_qgis
from workloads import WORKLOADS

WAYS = {
    "plain": {},
    "COMPRESS": {"COMPRESS": True},
    "COMPRESS and COG": {"COMPRESS": True, "COG": True},
    "DEFLATE": {"CREATION_OPTIONS": "COMPRESS=DEFLATE"},
    "DEFLATE with PREDICTOR=3": {"CREATION_OPTIONS": "COMPRESS=DEFLATE PREDICTOR=3"},
}


def written(scene: Path, way: str, folder: Path) -> Path:
    import processing

    output = folder / "out.tif"
    processing.run("pca:unstandardized", {"INPUT": str(scene), "OUTPUT": str(output), **WAYS[way]})
    return output


def sized(scene: Path, way: str, folder: Path) -> None:
    (FOLDER / f"size of {way}").write_text(str(written(scene, way, folder).stat().st_size))


def drawn(path: Path, _: Path) -> None:
    """The whole scene on a map canvas of 1600 x 1000 pixels."""
    layer, settings = QgsRasterLayer(str(path)), QgsMapSettings()
    settings.setLayers([layer])
    settings.setExtent(layer.extent())
    settings.setOutputSize(QSize(1600, 1000))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    (a,) = WORKLOADS["A"].make(FOLDER)
    compare("Writing", {way: partial(sized, a, way) for way in WAYS}, start_up=start_qgis)
    for way in WAYS:
        print(f"  {way:<26}{int((FOLDER / f'size of {way}').read_text()) / 1e6:7.0f} MB on disk")
    qgis = start_qgis()
    for way in ("plain", "COMPRESS"):
        with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
            result = written(a, way, Path(folder))
            compare("Loading and drawing", {way: partial(drawn, result)}, start_up=start_qgis)
    os._exit(0)  # QGIS can crash while Python tears it down
