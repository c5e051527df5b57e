"""The time and memory that a report adds on thousands of bands.

scripts/python benchmarks/wide_report.py [BANDS]
"""

from __future__ import annotations

import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
from scipy.fft import dct

from raster_pca import api
from raster_pca.core.bands.band import Band
from raster_pca.core.statistics.moments import Moments
from raster_pca.core.statistics.pixels import Pixels
from raster_pca.raster.engine.preview import Preview
from raster_pca.raster.geometry.grid import Window


def simulated(bands: int) -> tuple[api.Model, Preview]:
    """Built from known eigenvectors, since the fit is not what is timed."""
    vectors = dct(np.eye(bands), axis=0, norm="ortho")
    values = 1e6 * 0.5 ** np.arange(bands).clip(max=20)
    mean, window = np.full(bands, 3000.0), Window(0, 0, 28, 28)
    moments = Moments.from_covariance(100_000, mean, (vectors.T * values) @ vectors)
    described = tuple(Band(f"Band {n}", n, 400 + 2000 * n / bands) for n in range(1, bands + 1))
    model = api.Model(
        "unstandardized", described, moments, mean, np.ones(bands), vectors, vectors.T, values
    )
    scores = np.random.default_rng(0).normal(size=(bands, window.size)) * np.sqrt(values)[:, None]
    preview = Preview(window, bands)
    preview.add_pixels(window, Pixels.of(vectors.T @ scores + mean[:, None]))
    return model, preview


def main(bands: int) -> None:
    model, preview = simulated(bands)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.html")
        start, cpu = time.perf_counter(), time.process_time()
        api.write_report(api.model_page(model, preview), path)
        print(f"{time.perf_counter() - start:.1f} s ({time.process_time() - cpu:.1f} s of CPU)")
        tracemalloc.start()
        api.write_report(api.model_page(model, preview), path)
        peak = tracemalloc.get_traced_memory()[1]
        print(f"{peak / 1e6:.0f} MB at the peak; the file has {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
