"""pca:anomaly and pca:detect against our PCA and Spectral Python, file to file, on workload C.

The targets: at most twice the time of PCA, and four times the speed of Spectral Python.

scripts/python benchmarks/detection_speed.py [repeats]
"""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path

import numpy as np
import spectral
from osgeo import gdal
from timing import FOLDER, compare
from workloads import WORKLOADS

from raster_pca import api

TARGETS = 3


def references(cube: Path) -> np.ndarray:
    dataset = gdal.Open(str(cube))
    return np.array(
        [dataset.ReadAsArray(9 * n, 9 * n, 1, 1).ravel() for n in range(TARGETS)], float
    )


def run_pca(cube: Path, folder: Path) -> None:
    api.pca(cube, api.Outputs(folder / "pca.tif", components=WORKLOADS["C"].components))


def run_anomaly(method: str, cube: Path, folder: Path) -> None:
    api.anomaly(cube, folder / "score.tif", method=method)


def run_detect(method: str, cube: Path, folder: Path) -> None:
    spectra = api.Spectra([f"Target {n}" for n in range(TARGETS)], references(cube))
    api.detect(cube, folder / "score.tif", spectra=spectra, method=method, best=folder / "best.tif")


def run_spectral(method: str, cube: Path, folder: Path) -> None:
    dataset = gdal.Open(str(cube))
    image = dataset.ReadAsArray(interleave="pixel")
    scores = spectral.rx(image) if method == "rx" else spectral.ace(image, list(references(cube)))
    scores = np.atleast_3d(scores).transpose(2, 0, 1).astype("float32")
    written = gdal.GetDriverByName("GTiff").Create(
        str(folder / "score.tif"), *scores.shape[::-1], gdal.GDT_Float32
    )
    written.WriteArray(scores if len(scores) > 1 else scores[0])
    written.FlushCache()


def contenders(cube: Path) -> dict[str, partial]:
    return {
        "PCA": partial(run_pca, cube),
        **{f"anomaly, {its}": partial(run_anomaly, its, cube) for its in ("local", "rx")},
        **{f"detect, {its}": partial(run_detect, its, cube) for its in ("auto", "ace")},
        **{f"Spectral Python, {its}": partial(run_spectral, its, cube) for its in ("rx", "ace")},
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    compare("Workload C", contenders(*WORKLOADS["C"].make(FOLDER)), *map(int, sys.argv[1:2]))
