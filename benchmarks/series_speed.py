"""Reconstruction, the decorrelation stretch and a cloudy time series, against plain PCA."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import numpy as np
from osgeo import gdal
from timing import FOLDER, compare
from workloads import TILED, WORKLOADS, Scene

from raster_pca.jobs.common.outputs import Outputs
from raster_pca.jobs.decorrelate import decorrelate
from raster_pca.jobs.pca import pca
from raster_pca.jobs.reconstruct import reconstruct
from raster_pca.jobs.timeseries import timeseries

SERIES = Scene(2400, 2400, 23, "int16")  # a year of 16-day composites on one MODIS tile
CLOUD_SHARE, CLOUD_SIZE, FILL = 0.2, 40, -3000


def cloudy_series(folder: Path) -> list[Path]:
    """Simulated, with a fifth of each date under square clouds."""
    paths = []
    for index in range(SERIES.bands):
        path = folder / f"ndvi_A2021{16 * index + 1:03}.tif"
        dataset = gdal.Open(str(SERIES.write(path, TILED, [index])), gdal.GA_Update)
        band = dataset.GetRasterBand(1)
        if band.GetNoDataValue() is None:
            cells = np.random.default_rng(index).random((SERIES.width // CLOUD_SIZE,) * 2)
            cloud = (cells < CLOUD_SHARE).repeat(CLOUD_SIZE, 0).repeat(CLOUD_SIZE, 1)
            band.WriteArray(np.where(cloud, FILL, band.ReadAsArray()))
            band.SetNoDataValue(FILL)
        dataset.FlushCache()
        paths.append(path)
    return paths


def plain(inputs: list[Path], components: int, out: Path) -> None:
    pca(inputs, Outputs(out / "pc.tif", components=components))


def rebuilt(inputs: list[Path], out: Path) -> None:
    reconstruct(inputs, out / "bands.tif", error=out / "error.tif", keep="1-3")


def stretched(inputs: list[Path], out: Path) -> None:
    decorrelate(inputs, out / "bands.tif")


def series(inputs: list[Path], out: Path) -> None:
    timeseries(inputs, Outputs(out / "pc.tif", components=4), vector=out / "vector.tif")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for name in "AD":
        inputs = WORKLOADS[name].make(FOLDER)
        jobs = {"pca": partial(plain, inputs, 0), "reconstruct": partial(rebuilt, inputs)}
        compare(f"Workload {name}", {**jobs, "decorrelate": partial(stretched, inputs)})
    inputs = cloudy_series(FOLDER)
    jobs = {
        "pca (complete pixels)": partial(plain, inputs, 4),
        "timeseries": partial(series, inputs),
    }
    compare("23 dates of 2400 x 2400, 20 % cloud", jobs)


if __name__ == "__main__":
    main()
