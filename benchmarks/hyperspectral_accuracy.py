"""The feature extractors against independent oracles, on a real cube and on planted sources.

Run with `scripts/python benchmarks/hyperspectral_accuracy.py cube.tif`. The cube must have no
nodata and fit in memory.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import numpy as np
import spectral
from osgeo import gdal, gdal_array
from scipy.linalg import qr
from sklearn.decomposition import PCA, FastICA

from raster_pca.core.arrays import transform
from raster_pca.jobs.common.outputs import Outputs
from raster_pca.jobs.features.ica import ica
from raster_pca.jobs.features.mnf import mnf
from raster_pca.jobs.features.osp import osp
from raster_pca.jobs.features.pursuit import pursuit
from raster_pca.jobs.features.segmented import segmented
from raster_pca.jobs.pca import pca

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from mixtures import planted, recovery

PICKS = 20
SEEDS = range(10)


def against_oracles(path: str) -> None:
    cube = gdal_array.LoadFile(path).astype(float)
    table, image = cube.reshape(len(cube), -1), cube.transpose(1, 2, 0)
    ours = segmented(path, segments=f"1-{len(cube)}").model.eigenvalues
    theirs = PCA(svd_solver="full").fit(table.T).explained_variance_
    print(f"One segment against PCA, eigenvalues: {np.abs(ours / theirs - 1).max():.0e}")
    found = spectral.mnf(spectral.calc_stats(image), spectral.noise_from_diffs(image, "right"))
    error = np.abs(
        mnf(path, noise="differences").model.eigenvalues / found.napc.eigenvalues - 1
    ).max()
    print(f"MNF against Spectral Python, eigenvalues: {error:.0e}")
    picks = np.array(osp(path, Outputs(components=PICKS)).details.spectra)
    pivots = table[:, qr(table, mode="r", pivoting=True)[1][:PICKS]].T
    print(f"OSP against pivoted QR: {(picks == pivots).all(axis=1).sum()} of {PICKS} picks")
    sources = FastICA(4, tol=1e-8, random_state=0).fit_transform(table.T).T
    least = recovery(transform(ica(path, Outputs(components=4)).model, cube), sources).min()
    print(f"ICA against scikit-learn, least correlation of 4: {least:.5f}")


def on_planted_sources(folder: Path) -> None:
    jobs = {
        "ICA": lambda path, seed: ica(path, seed=seed),
        "Pursuit": lambda path, seed: pursuit(path, seed=seed),
        "Pursuit, not refined": lambda path, seed: pursuit(path, seed=seed, refine=False),
        "PCA": lambda path, _: pca(path),
    }
    least = dict.fromkeys(jobs, 1.0)
    for seed in SEEDS:
        values, sources = planted(seed=seed)
        cube, path = values.reshape(len(values), 100, -1), str(folder / f"{seed}.tif")
        gdal_array.SaveArray(cube, path).FlushCache()
        for name, job in jobs.items():
            features = transform(job(path, seed).model, cube)
            least[name] = min(least[name], recovery(features, sources).min())
    for name, correlation in least.items():
        print(f"{name}, least correlation with a planted source: {correlation:.4f}")


if __name__ == "__main__":
    gdal.UseExceptions()
    against_oracles(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        on_planted_sources(Path(scratch))
