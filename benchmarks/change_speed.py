"""Change between two simulated Landsat scenes, against our PCA of one. The aim is 3 x or less."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from osgeo import gdal
from timing import FOLDER, compare
from workloads import LANDSAT, TILED, WORKLOADS, Scene

from raster_pca.api import ChangeOutputs, change
from raster_pca.jobs.pca import pca


@dataclass(frozen=True)
class Later(Scene):
    """LANDSAT less its first rows and columns, with another gain, noise and changed squares."""

    def rows(self, top: int, count: int, bands: Sequence[int]) -> np.ndarray:
        top += LANDSAT.height - self.height
        earlier = LANDSAT.rows(top, count, bands)[:, :, -self.width :]
        noise = np.random.default_rng(top).standard_normal(earlier.shape, dtype="float32")
        values = np.float32(0.9) * earlier + 40 * noise
        rows, columns = np.ogrid[top : top + earlier.shape[1], : self.width]
        values[3:] += np.float32(300) * ((rows % 200 < 40) & (columns % 200 < 40))
        return np.where(earlier > 0, values, 0).astype(self.dtype)


def later_scene(shift: int) -> Path:
    """Real scenes of one place share a lattice, but their frames are some pixels apart."""
    scene = Later(LANDSAT.width - shift, LANDSAT.height - shift, LANDSAT.bands, collar=True)
    path = scene.write(FOLDER / f"a_later_{shift}.tif", TILED)
    left, size, _, top, _, _ = gdal.Open(str(FOLDER / "a.tif")).GetGeoTransform()
    dataset = gdal.Open(str(path), gdal.GA_Update)
    dataset.SetGeoTransform((left + shift * size, size, 0, top - shift * size, 0, -size))
    return path


def run_pca(scene: list[Path], folder: Path) -> None:
    pca(scene, folder / "components.tif")


def run_change(before: list[Path], after: Path, min_patch: int, folder: Path) -> None:
    names = ("components.tif", "magnitude.tif", "change.tif")
    change(before, after, ChangeOutputs(*(folder / name for name in names)), min_patch=min_patch)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    before = WORKLOADS["A"].make(FOLDER)
    same, shifted = later_scene(0), later_scene(70)
    compare(
        "Change between two scenes like A: 7 components, the magnitude and the mask",
        {
            "PCA of one": partial(run_pca, before),
            "change": partial(run_change, before, same, 0),
            "change, MIN_PATCH=10": partial(run_change, before, same, 10),
            "change, frames shifted": partial(run_change, before, shifted, 0),
        },
    )


if __name__ == "__main__":
    main()
