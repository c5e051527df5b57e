"""The options of PCA, MNF and denoising against plain PCA, file to file.

Run with `scripts/python benchmarks/options_speed.py [repeats [scale]]`. The scenes are those of
workloads A and C, with a cloud on a tenth of them and a grid in degrees.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from osgeo import gdal, osr
from timing import FOLDER, REPEATS, compare
from workloads import CUBE, LANDSAT, TILED, Scene

from raster_pca.api import Outputs, mnf, pca, reconstruct

ROBUST_LIMIT = 1.5
CLOUD = 20_000


class Cloudy(Scene):
    def rows(self, top: int, count: int, bands: Sequence[int]) -> np.ndarray:
        values = super().rows(top, count, bands)
        y, x = np.ogrid[top : top + values.shape[1], : self.width]
        inside = np.hypot(x / self.width - 0.5, y / self.height - 0.5) ** 2 < 0.1 / np.pi
        values[:, inside] = CLOUD + values[:, inside] // 4
        return values


def cloudy(name: str, scene: Scene, options: Sequence[str], scale: float) -> Path:
    width, height = round(scene.width * scale), round(scene.height * scale)
    path = FOLDER / f"{name}_cloudy_{scale:g}.tif"
    Cloudy(width, height, scene.bands, scene.dtype, scene.collar).write(path, options)
    dataset, crs = gdal.Open(str(path), gdal.GA_Update), osr.SpatialReference()
    crs.ImportFromEPSG(4326)
    dataset.SetSpatialRef(crs)
    dataset.SetGeoTransform((0, 60 / width, 0, 70, 0, -60 / height))
    return path


def components(job: object, path: Path, count: int, folder: Path, **options: object) -> None:
    index = {"index": folder / "index.tif"} if options.pop("index", False) else {}
    job(path, Outputs(folder / "out.tif", components=count), **options, **index)


def bands(path: Path, keep: str, folder: Path) -> None:
    reconstruct(path, folder / "out.tif", keep=keep)


def contenders(path: Path, count: int) -> dict[str, partial]:
    plain = partial(components, pca, path, count)
    return {
        "PCA": plain,
        "ROBUST": partial(plain, robust=True),
        "ROTATION=varimax": partial(plain, rotation="varimax"),
        "AREA_WEIGHTED": partial(plain, area_weighted=True),
        "INDEX": partial(plain, index=True),
        "MNF": partial(components, mnf, path, count),
        "MNF, NOISE=differences": partial(components, mnf, path, count, noise="differences"),
        "reconstruct, KEEP": partial(bands, path, f"1-{count - 1}"),
        "reconstruct, default": partial(bands, path, ""),
    }


def main(repeats: float = REPEATS, scale: float = 1) -> None:
    gdal.UseExceptions()
    FOLDER.mkdir(exist_ok=True)
    for name, scene, options, count in ("A", LANDSAT, TILED, 7), ("C", CUBE, [], 10):
        path = cloudy(name, scene, options, scale)
        found = compare(f"{name} with cloud", contenders(path, count), int(repeats))
        ratio = found["ROBUST"].seconds / found["PCA"].seconds
        print(
            f"  ROBUST within {ROBUST_LIMIT} x PCA: {'met' if ratio <= ROBUST_LIMIT else 'MISSED'}"
        )


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
