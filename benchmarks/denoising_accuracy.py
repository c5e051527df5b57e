"""The error that denoising leaves, as a share of simulated noise added to real scenes.

Run with `scripts/python benchmarks/denoising_accuracy.py cube.tif ...`. Each must fit in memory.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import numpy as np
from osgeo import gdal

from raster_pca.api import mnf, pca, reconstruct
from raster_pca.core.model.rank import hysime

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from spoiling import NOISE_KINDS, error_left, noisy

from rasters import read_raster, write_raster

KEPT = 20
SEEDS = range(2)


def choices(path: str, bands: int) -> dict[str, dict]:
    """What each contender gives `reconstruct`."""
    leading = f"1-{min(KEPT, bands)}"
    return {
        "default": {},
        f"MNF, {KEPT} kept": {"model": mnf(path).model, "keep": leading},
        f"differences, {KEPT} kept": {
            "model": mnf(path, noise="differences").model,
            "keep": leading,
        },
        "PCA, HySime's count": {"keep": f"1-{hysime(pca(path).model.moments)}"},
    }


def measure(source: str, folder: Path) -> None:
    clean = read_raster(source)
    clean = clean[np.isfinite(clean).any(axis=(1, 2))]
    left: dict[str, dict[str, list[float]]] = {}
    for kind in NOISE_KINDS:
        for seed in SEEDS:
            spoiled = noisy(clean, kind, seed)
            path = write_raster(folder / "in.tif", spoiled)
            for name, options in choices(path, len(clean)).items():
                reconstruct(path, folder / "out.tif", **options)
                share = error_left(read_raster(folder / "out.tif"), spoiled, clean)
                left.setdefault(name, {}).setdefault(kind, []).append(share)
    print(f"\n{Path(source).name}, {len(clean)} bands: {' / '.join(NOISE_KINDS)}")
    for name, kinds in left.items():
        print(f"  {name:<24}{' / '.join(f'{np.mean(its):.2f}' for its in kinds.values())}")


if __name__ == "__main__":
    gdal.UseExceptions()
    with tempfile.TemporaryDirectory() as scratch:
        for scene in sys.argv[1:]:
            measure(scene, Path(scratch))
