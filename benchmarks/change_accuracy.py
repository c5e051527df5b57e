"""How well pca:change finds labelled and simulated change, and how little it invents.

Usage: change_accuracy.py DATA, where DATA is the folder of test rasters.
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array
from scipy import ndimage
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from raster_pca.core.methods.change.components import METHODS
from raster_pca.jobs.change.change import ChangeOutputs, change

UNLABELLED = -1
# A name, two cubes (bands, rows, columns), and 1 for change, 0 for none or UNLABELLED.
Case = tuple[str, np.ndarray, np.ndarray, np.ndarray]

SCENES = {
    "Landsat 5": "tm5-rstoolbox/*_B[1-57].TIF",
    "Landsat 8": "oli-sistan/Sistan_Landsat8.tif",
    "Sentinel-2": "s2-rstoolbox/sen2.tif",
    "AVIRIS": "jasper-ridge/jasper.bsq",
}


def read(folder: Path, pattern: str) -> np.ndarray:
    cubes = [gdal_array.LoadFile(str(path)) for path in sorted(folder.glob(pattern))]
    return np.vstack([cube.reshape(-1, *cube.shape[-2:]) for cube in cubes]).astype(float)


def blobs(shape: tuple[int, ...], share: float, size: float) -> np.ndarray:
    field = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=shape), size)
    return field > np.quantile(field, 1 - share)


def taizhou(folder: Path) -> Iterator[Case]:
    """The real pair with its published labels, and the same made harder."""
    before, after, changed, unchanged = (
        read(folder, f"cd-taizhou/{name}")
        for name in ("2000TM", "2003TM", "change.bmp", "unchanged.bmp")
    )
    truth = np.select([changed[0] > 0, unchanged[0] > 0], [1, 0], UNLABELLED)
    noise = np.random.default_rng(0).normal(0, 4, (2, *before.shape))
    cloud = ndimage.gaussian_filter(1.0 * blobs(truth.shape, 0.05, 10), 2)
    flood = blobs(truth.shape, 0.25, 10)
    water = after[:, after[3] < np.quantile(after[3], 0.01)].mean(axis=1)[:, None, None]
    yield "Taizhou", before, after, truth
    yield "Taizhou, visible bands only", before[:3], after[:3], truth
    yield "Taizhou, one pixel out of register", before, np.roll(after, 1, axis=2), truth
    yield "Taizhou, noise of 4 counts", before + noise[0], after + noise[1], truth
    cloudy = after + cloud * (250 - after)
    yield "Taizhou, 5 % cloud", before, cloudy, np.where(cloud > 0.01, UNLABELLED, truth)
    flooded = np.where(flood, np.round(water + noise[0] / 4), after)
    yield "Taizhou, a quarter flooded", before, flooded, np.where(flood, UNLABELLED, truth)


def simulated(folder: Path) -> Iterator[Case]:
    """A scene against a noisy copy with another gain, in which patches come from elsewhere."""
    for name, pattern in SCENES.items():
        before = read(folder, pattern)
        before = before[:: len(before) // 50 + 1]  # a cube is thinned, to save time
        noise = np.random.default_rng(0).normal(size=before.shape)
        noise *= 0.1 * before.std(axis=(1, 2), keepdims=True)
        for share in (0, 0.02, 0.3):
            truth = blobs(before.shape[1:], share, 4)
            elsewhere = np.roll(before, np.array(truth.shape) // 3, axis=(1, 2))
            after = 1.2 * np.where(truth, elsewhere, before) + before.mean() / 10 + noise
            yield f"{name}, {100 * share:g} % replaced", before, after, truth.astype(int)


def score(case: Case, method: str, work: Path) -> str:
    _, before, after, truth = case
    paths = [str(work / name) for name in ("before.tif", "after.tif", "size.tif", "mask.tif")]
    for cube, path in zip((before, after), paths):
        gdal_array.SaveArray(cube, path)
    outputs = ChangeOutputs(magnitude=paths[2], change=paths[3])
    result = change(paths[0], paths[1], outputs, method=method)
    if not truth.any():
        return f"{result.tally.percent:.2f} % flagged"
    labelled = truth != UNLABELLED
    magnitude, mask = (gdal_array.LoadFile(path)[labelled] for path in paths[2:])
    auc, kappa = roc_auc_score(truth[labelled], magnitude), cohen_kappa_score(truth[labelled], mask)
    return f"{auc:.4f} / {kappa:.3f}"


def main(folder: Path) -> None:
    gdal.UseExceptions()
    print(f"| AUC / kappa | {' | '.join(METHODS)} |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        for cases in (taizhou, simulated):
            for case in cases(folder):
                scores = (score(case, method, Path(work)) for method in METHODS)
                print(f"| {case[0]} | {' | '.join(scores)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
