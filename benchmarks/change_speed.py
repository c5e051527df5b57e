"""Change between two simulated Landsat scenes, against our PCA of one. The aim is 2.5 x or less."""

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

    between: bool = False  # its ground lies half a pixel to the right

    def rows(self, top: int, count: int, bands: Sequence[int]) -> np.ndarray:
        top += LANDSAT.height - self.height
        earlier = LANDSAT.rows(top, count, bands)[:, :, -self.width :]
        if self.between:
            left = np.roll(earlier, 1, axis=2)
            earlier = np.where((earlier > 0) & (left > 0), earlier / 2 + left / 2, earlier)
        noise = np.random.default_rng(top).standard_normal(earlier.shape, dtype="float32")
        values = np.float32(0.9) * earlier + 40 * noise
        rows, columns = np.ogrid[top : top + earlier.shape[1], : self.width]
        values[3:] += np.float32(300) * ((rows % 200 < 40) & (columns % 200 < 40))
        return np.where(earlier > 0, values, 0).astype(self.dtype)


def later_scene(shift: int, between: bool = False) -> Path:
    """Real scenes of one place share a lattice, but their frames are some pixels apart."""
    scene = Later(
        LANDSAT.width - shift, LANDSAT.height - shift, LANDSAT.bands, collar=True, between=between
    )
    path = scene.write(FOLDER / f"a_later_{shift}_{between}.tif", TILED)
    left, size, _, top, _, _ = gdal.Open(str(FOLDER / "a.tif")).GetGeoTransform()
    dataset = gdal.Open(str(path), gdal.GA_Update)
    dataset.SetGeoTransform((left + shift * size, size, 0, top - shift * size, 0, -size))
    return path


def run_pca(scene: list[Path], folder: Path) -> None:
    pca(scene, folder / "components.tif")


def run_change(
    before: list[Path], after: Path, rasters: Sequence[str], folder: Path, **options: int
) -> None:
    outputs = ChangeOutputs(**{name: folder / f"{name}.tif" for name in rasters})
    change(before, after, outputs, **options)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    before = WORKLOADS["A"].make(FOLDER)
    same, shifted = (partial(run_change, before, later_scene(by)) for by in (0, 70))
    default = ("change", "kinds", "magnitude")
    compare(
        "Change between two scenes like A. The dialog writes the map, its kinds and the magnitude",
        {
            "PCA of one": partial(run_pca, before),
            "the map alone": partial(same, ["change"]),
            "as the dialog does": partial(same, default),
            "map, magnitude and 7 components": partial(same, ["change", "magnitude", "components"]),
            "dialog, MIN_PATCH=10 and polygons": partial(
                same, default, min_patch=10, polygon_count=20_000
            ),
            "dialog, frames 70 pixels apart": partial(shifted, default),
            "dialog, half a pixel out of register": partial(
                run_change, before, later_scene(0, True), default
            ),
        },
    )


if __name__ == "__main__":
    main()
