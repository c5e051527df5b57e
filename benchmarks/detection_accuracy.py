"""Accuracy of pca:anomaly and pca:detect on real scenes.

scripts/python benchmarks/detection_accuracy.py [folder of the test data]
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import numpy as np
from osgeo import gdal
from sklearn.metrics import roc_auc_score

from raster_pca import api

ANOMALY_SCENES = ("airport-1", "beach-2", "urban-1", "hydice_urban")
COVERS = {
    "salinas-a/salinasA.bsq": "salinas-a/salinasA_gt.tif",
    "enmap-potsdam/enmap_potsdam_64x64.tif": "enmap-potsdam/landcover_64x64.tif",
    "oli-sistan/Sistan_Landsat8.tif": "oli-sistan/Sistan_Landsat8_Training.tif",
}
WHOLE = ("auto", "ace", "matched filter", "angle")
# Tetracorder's class of each value of BEST: 1 alunite, 2 kaolinite, 3 white mica.
CLASS_OF_BEST = np.array([0, 2, 1, 3, 3, *[0] * 10])
EXAMPLES = 10  # pixels behind a cover's reference


def read(path: str | Path) -> np.ndarray:
    dataset = gdal.Open(str(path))
    return dataset.ReadAsArray()


def anomaly_auc(data: Path, scene: str, method: str, out: Path) -> float:
    api.anomaly(data / f"anomalies/{scene}.tif", out / "score.tif", method=method)
    truth = read(data / f"anomalies/{scene}_truth.tif")
    return roc_auc_score(truth.ravel() > 0, read(out / "score.tif").ravel())


def target_ranks(data: Path, method: str, out: Path) -> list[int]:
    """Of the best pixel within one of each target, whose position is known no better."""
    spectra = data / "muufl/target_spectrum.csv"
    api.detect(data / "muufl/target.bsq", out / "score.tif", spectra=spectra, method=method)
    score, targets = read(out / "score.tif"), np.argwhere(read(data / "muufl/target_truth.tif"))
    near = [score[row - 1 : row + 2, column - 1 : column + 2].max() for row, column in targets]
    return sorted(int((score > its).sum()) + 1 for its in near)


def mineral_agreement(data: Path, method: str, out: Path) -> list[float]:
    """On all pixels of the three minerals, then on each. None counts as wrong."""
    spectra = data / "usgs-splib/minerals_aviris95.csv"
    cube = data / "cuprite/cuprite_aviris.bil"
    api.detect(cube, spectra=spectra, method=method, best=out / "best.tif")
    found, truth = (
        CLASS_OF_BEST[read(out / "best.tif")],
        read(data / "cuprite/tetracorder_2um.tif")[1],
    )
    return [(found == truth)[np.isin(truth, its)].mean() for its in ([1, 2, 3], 1, 2, 3)]


def cover_accuracy(data: Path, scene: str, method: str, out: Path, seed: int = 1) -> float:
    """On the labelled pixels that gave no reference. None counts as wrong."""
    truth, random = read(data / COVERS[scene]), np.random.default_rng(seed)
    codes, mask = np.unique(truth[truth > 0]), np.zeros(truth.shape, "uint8")
    for code in codes:
        mask.flat[random.choice(np.flatnonzero(truth == code), EXAMPLES, replace=False)] = code
    examples = gdal.Translate(str(out / "mask.tif"), str(data / COVERS[scene]))
    examples.GetRasterBand(1).WriteArray(mask)
    del examples
    api.detect(data / scene, region_mask=out / "mask.tif", method=method, best=out / "best.tif")
    found = np.r_[0, codes][read(out / "best.tif")]
    return (found == truth)[(truth > 0) & (mask == 0)].mean()


def main(data: Path, out: Path) -> None:
    print("AUC on", *ANOMALY_SCENES, "and the mean error")
    for method in ("local", "rx"):
        aucs = [anomaly_auc(data, scene, method, out) for scene in ANOMALY_SCENES]
        print(f"  {method:<16}", *(f"{auc:.3f}" for auc in aucs), f"{1 - np.mean(aucs):.4f}")
    print("Ranks of the MUUFL targets; Cuprite (all, alunite, kaolinite, mica);", *COVERS)
    for method in WHOLE:
        minerals = [f"{share:.3f}" for share in mineral_agreement(data, method, out)]
        covers = [f"{cover_accuracy(data, scene, method, out):.3f}" for scene in COVERS]
        print(f"  {method:<16}", target_ranks(data, method, out), "|", *minerals, "|", *covers)


if __name__ == "__main__":
    gdal.UseExceptions()
    default = Path(__file__).resolve().parents[2] / "shared/data"
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]) if sys.argv[1:] else default, Path(folder))
