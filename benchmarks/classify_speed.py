"""Classification into 8 classes against PCA on workload C. The target is 10 times, in 500 MB.

scripts/python benchmarks/classify_speed.py [repeats]
"""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path

from timing import FOLDER, compare
from workloads import WORKLOADS

from raster_pca.jobs.classify.classify import classify
from raster_pca.jobs.common.outputs import Outputs
from raster_pca.jobs.pca import pca


def run_pca(inputs: list[Path], folder: Path) -> None:
    pca(inputs, Outputs(folder / "pca.tif", components=WORKLOADS["C"].components))


def run_classify(inputs: list[Path], folder: Path) -> None:
    classify(inputs, folder / "classes.tif", classes=8, confidence=folder / "confidence.tif")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    cube = WORKLOADS["C"].make(FOLDER)
    contenders = {"PCA": partial(run_pca, cube), "classify": partial(run_classify, cube)}
    compare("Workload C", contenders, *map(int, sys.argv[1:2]))
