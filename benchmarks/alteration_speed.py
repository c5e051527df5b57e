"""Alteration mapping, with its composite, anomalies and leads, against PCA on workload A."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from timing import FOLDER, compare
from workloads import WORKLOADS

from raster_pca.jobs.alteration.crosta import alteration
from raster_pca.jobs.alteration.target_scores import Anomalies
from raster_pca.jobs.pca import pca


def plain_pca(inputs: list[Path], folder: Path) -> None:
    pca(inputs, folder / "components.tif")


def default_outputs(inputs: list[Path], folder: Path) -> None:
    anomalies = Anomalies(folder / "anomalies.tif", patches=200)
    alteration(inputs, folder / "composite.tif", sensor="Landsat OLI", anomalies=anomalies)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    inputs = WORKLOADS["A"].make(FOLDER)
    contenders = {
        "PCA": partial(plain_pca, inputs),
        "alteration": partial(default_outputs, inputs),
    }
    compare("Workload A", contenders)


if __name__ == "__main__":
    main()
