"""The feature extractors on workload C, file to file, against our PCA and against peers.

Run with `scripts/python benchmarks/hyperspectral_speed.py [repeats]`. The peers need 8 GB.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from osgeo import gdal
from timing import FOLDER, compare
from workloads import WORKLOADS

from raster_pca.jobs.common.outputs import Outputs
from raster_pca.jobs.features.ica import ica
from raster_pca.jobs.features.mnf import mnf
from raster_pca.jobs.features.osp import osp
from raster_pca.jobs.features.pursuit import pursuit
from raster_pca.jobs.features.segmented import segmented
from raster_pca.jobs.pca import pca

FEATURES = WORKLOADS["C"].components
MOST_MEGABYTES = 500
# Each job, and how many times our PCA's time it may take.
LIMITS = {segmented: 1.2, mnf: 2, osp: 4, pursuit: 4, ica: 4}
LEAST_LEAD = 3  # over a peer


def ours(job: Callable[..., object], path: Path, folder: Path) -> None:
    job(path, Outputs(folder / "features.tif", components=FEATURES))


def spectral_mnf(path: Path, folder: Path) -> None:
    import spectral

    image = _read(path)
    found = spectral.mnf(spectral.calc_stats(image), spectral.noise_from_diffs(image, "right"))
    _write(found.reduce(image, num=FEATURES).real, folder)


def scikit_learn_ica(path: Path, folder: Path) -> None:
    from sklearn.decomposition import FastICA

    image = _read(path)
    # Its faster whitening, in place of the default SVD.
    peer = FastICA(FEATURES, whiten_solver="eigh", random_state=0)
    features = peer.fit_transform(image.reshape(-1, image.shape[2]))
    _write(features.reshape(*image.shape[:2], FEATURES), folder)


def _read(path: Path) -> np.ndarray:
    """Float32 (rows, columns, bands), the layout that both peers work in."""
    dataset = gdal.Open(str(path))
    return dataset.ReadAsArray(buf_type=gdal.GDT_Float32, interleave="pixel")


def _write(image: np.ndarray, folder: Path) -> None:
    rows, columns, bands = image.shape
    path = str(folder / "features.tif")
    dataset = gdal.GetDriverByName("GTiff").Create(path, columns, rows, bands, gdal.GDT_Float32)
    dataset.WriteArray(image.astype("float32").transpose(2, 0, 1))
    dataset.FlushCache()


def _start_up() -> None:
    """Loading libraries is not timed, for anyone."""
    import sklearn.decomposition  # noqa: F401
    import spectral  # noqa: F401

    gdal.UseExceptions()


def main(repeats: int = 3) -> None:
    FOLDER.mkdir(exist_ok=True)
    (path,) = WORKLOADS["C"].make(FOLDER)
    peers = {
        "Spectral Python MNF": (spectral_mnf, mnf),
        "scikit-learn FastICA": (scikit_learn_ica, ica),
    }
    contenders = {job.__name__: partial(ours, job, path) for job in (pca, *LIMITS)}
    contenders.update({name: partial(peer, path) for name, (peer, _) in peers.items()})
    found = compare(f"Workload C, {FEATURES} features", contenders, repeats, _start_up)
    print()
    for job, limit in LIMITS.items():
        timing = found[job.__name__]
        ratio = timing.seconds / found["pca"].seconds
        verdict = "met" if ratio <= limit and timing.megabytes <= MOST_MEGABYTES else "MISSED"
        print(f"  {job.__name__} within {limit} x PCA and {MOST_MEGABYTES} MB: {verdict}")
    for name, (_, job) in peers.items():
        lead = found[name].seconds / found[job.__name__].seconds
        verdict = "met" if lead >= LEAST_LEAD else "MISSED"
        print(f"  {job.__name__} {lead:.1f} x as fast as {name}, for {LEAST_LEAD} x: {verdict}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
