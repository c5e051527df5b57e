"""How far PC1-3 turn from those of the clear pixels, on real scenes with simulated cloud.

Run with `scripts/python benchmarks/robust_accuracy.py scene.tif ...`. Each must fit in memory.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import numpy as np
from osgeo import gdal

from raster_pca.api import pca

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from spoiling import CLOUD_KINDS, clouded, degrees_apart

from rasters import read_raster, write_raster


def measure(source: str, folder: Path) -> None:
    clean = read_raster(source)
    clean = clean[np.isfinite(clean).any(axis=(1, 2))]
    cases = {"clean": (clean, np.zeros(clean.shape[1:], bool))}
    cases.update({kind: clouded(clean, kind) for kind in CLOUD_KINDS})
    cells = []
    for name, (cube, cloud) in cases.items():
        path = write_raster(folder / "in.tif", cube)
        clear = np.linalg.eigh(np.cov(cube[:, ~cloud & np.isfinite(cube).all(axis=0)]))[1].T[::-1]
        plain, robust = (pca(path, robust=its) for its in (False, True))
        angles = [degrees_apart(its.model.eigenvectors, clear) for its in (plain, robust)]
        share = 100 * robust.details.outlier_count / cloud.size
        cells.append(f"{name} {angles[0]:4.1f} -> {angles[1]:4.1f} ({share:4.1f} %)")
    print(f"{Path(source).name[:24]:<26}{'   '.join(cells)}")


if __name__ == "__main__":
    gdal.UseExceptions()
    print("Degrees without -> with ROBUST (pixels left out)")
    with tempfile.TemporaryDirectory() as scratch:
        for scene in sys.argv[1:]:
            measure(scene, Path(scratch))
