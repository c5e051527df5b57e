"""Shared by all tests: the real data, and an oracle that owes nothing to the product."""

import atexit
import json
import os
import shutil
import signal
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("RASTER_PCA_SHARED", ROOT.parent / "shared"))


@cache
def _links():
    """The shared folder as links, so that statistics files that QGIS writes land elsewhere."""
    if os.name == "nt":  # no QGIS runs there, and links need a privilege
        return SHARED.resolve()
    folder = tempfile.TemporaryDirectory()
    shutil.copytree(SHARED.resolve(), folder.name, copy_function=os.symlink, dirs_exist_ok=True)
    atexit.register(folder.cleanup)
    return Path(folder.name)


def shared(pattern):
    """The sorted paths under the shared folder that match."""
    if not SHARED.is_dir() and not os.environ.get("CI"):
        pytest.skip(f"needs the real test data in {SHARED}")
    paths = sorted(map(str, _links().glob(pattern)))
    assert paths, f"nothing matches {pattern} in {SHARED}"
    return paths


def data(pattern):
    return shared(f"data/{pattern}")


def published(table_id):
    tables = json.loads(Path(shared("published_tables.json")[0]).read_text())
    return next(table for table in tables if table["id"] == table_id)


@contextmanager
def disk_full_at(size):
    """No file can grow beyond this many bytes."""
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of files")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def svd_pca(cube, standardize=False):
    """Eigenvalues, eigenvectors and scores of (bands, ...) by SVD; NaN marks missing values."""
    table = np.asarray(cube, float).reshape(len(cube), -1)
    valid = np.isfinite(table).all(axis=0)
    centred = table[:, valid].T - table[:, valid].mean(axis=1)
    if standardize:
        centred /= centred.std(axis=0, ddof=1)
    _, singular, vectors = np.linalg.svd(centred, full_matrices=False)
    largest = vectors[np.arange(len(vectors)), np.abs(vectors).argmax(axis=1)]
    vectors *= np.sign(largest)[:, None]
    scores = np.full((len(vectors), table.shape[1]), np.nan)
    scores[:, valid] = vectors @ centred.T
    return singular**2 / (valid.sum() - 1), vectors, scores.reshape(-1, *np.shape(cube)[1:])


def assert_eigenvalues(model, cube, tolerance=1e-10):
    expected = svd_pca(cube, model.method == "standardized")[0]
    assert model.moments.count == np.isfinite(cube).all(axis=0).sum()
    found = model.eigenvalues[: len(expected)]
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * expected[0])


def assert_images(found, expected, tolerance=1e-5):
    """Band by band, relative to that band's largest value, with nodata in the same places."""
    assert found.shape == expected.shape
    np.testing.assert_array_equal(np.isnan(found), np.isnan(expected))
    for ours, theirs in zip(found, expected):
        assert np.nanmax(np.abs(ours - theirs)) <= tolerance * np.nanmax(np.abs(theirs))


def correlated_cube(bands=4, rows=30, columns=40, seed=0):
    """Positive values with well separated eigenvalues."""
    random = np.random.default_rng(seed)
    mixing = np.linalg.qr(random.normal(size=(bands, bands)))[0] * np.geomspace(200, 10, bands)
    return np.tensordot(mixing, random.normal(size=(bands, rows, columns)), 1) + 2000


def blas_threads():
    """The limit of each OpenBLAS in this process, as threadpoolctl finds it."""
    from threadpoolctl import threadpool_info

    return [each["num_threads"] for each in threadpool_info() if each["internal_api"] == "openblas"]
