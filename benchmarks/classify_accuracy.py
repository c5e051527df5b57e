"""Accuracy of pca:classify with default settings, on labelled scenes and on simulated mixtures.

    scripts/python benchmarks/classify_accuracy.py DATA [--seeds N] [--rows NAME ...]

DATA holds one folder per scene. Every method is told the number of labels and nothing else: it is
fitted to labelled and unlabelled pixels alike, and scored on the labelled ones after matching its
classes to the labels one to one.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from osgeo import gdal, ogr
from scipy.ndimage import uniform_filter
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from raster_pca.core.methods.classify.mixture_features import DEFAULT_FEATURES
from raster_pca.core.methods.classify.mixture_fit import STARTS
from raster_pca.jobs.classify.classify import SAMPLE_SIZE, classify
from raster_pca.jobs.features.ica import ica
from raster_pca.jobs.features.mnf import mnf
from raster_pca.jobs.features.osp import osp
from raster_pca.jobs.features.pursuit import pursuit
from raster_pca.jobs.features.segmented import segmented
from raster_pca.jobs.pca import pca

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from simulated_classes import matched_accuracy, simulated_mixture

from rasters import read_raster, write_raster

# The bands, the labels and, for polygons, the field that names them.
SCENES = {
    "salinas-a": ("salinasA.bsq", "salinasA_gt.tif", ""),
    "oli-sistan": ("Sistan_Landsat8.tif", "Sistan_Landsat8_Training.tif", ""),
    "tm5-rstoolbox": ("*_B?.TIF", "training.geojson", "class"),
    "s2-rstoolbox": ("sen2.tif", "training.geojson", "class"),
    "enmap-potsdam": ("enmap_potsdam_64x64.tif", "landcover_64x64.tif", ""),
    "etm-nc2000": ("lsat7_2000_?0.tif", "landsat96_polygons.shp", "label"),
}
HELD_OUT = "etm-nc2000"  # played no part in choosing the defaults, and is not in the mean


@dataclass
class Scene:
    name: str
    data: Path
    scratch: Path

    @property
    def inputs(self) -> list[Path]:
        return sorted((self.data / self.name).glob(SCENES[self.name][0]))

    def features(self, extractor: Callable) -> Path:
        path = self.scratch / f"{self.name}-{extractor.__name__}.tif"
        if not path.exists():
            extractor(self.inputs, path)
        return path

    @cached_property
    def components(self) -> np.ndarray:
        """The features that pca:classify takes from raw bands."""
        components = read_raster(self.features(pca))[:DEFAULT_FEATURES]
        return components / np.nanstd(components[0])

    @cached_property
    def labels(self) -> np.ndarray:
        _, file, field = SCENES[self.name]
        path = self.data / self.name / file
        if not field:
            return np.nan_to_num(read_raster(path)[0])
        grid, vectors = gdal.Open(str(self.features(pca))), ogr.Open(str(path))
        layer = vectors.GetLayer(0)
        burnt = gdal.GetDriverByName("MEM").Create("", grid.RasterXSize, grid.RasterYSize)
        burnt.SetGeoTransform(grid.GetGeoTransform())
        burnt.SetSpatialRef(layer.GetSpatialRef())  # the polygons are in the raster's coordinates
        for code, name in enumerate(sorted({feature[field] for feature in layer}), 1):
            layer.SetAttributeFilter(f"{field} = '{name}'")
            gdal.RasterizeLayer(burnt, [1], layer, burn_values=[code])
        return burnt.ReadAsArray() * np.isfinite(self.components[0])

    @property
    def classes(self) -> int:
        return len(np.unique(self.labels[self.labels > 0]))


def ours(
    scene: Scene, seed: int, extractor: Callable | None = None, context: bool = True
) -> np.ndarray:
    inputs, output = (
        scene.features(extractor) if extractor else scene.inputs,
        scene.scratch / "c.tif",
    )
    classify(inputs, output, classes=scene.classes, seed=seed, context=context)
    return read_raster(output)[0]


def peer(kind: type, scene: Scene, seed: int, starts: int = STARTS, window: int = 1) -> np.ndarray:
    """scikit-learn on our features and a sample of our size; `window` averages them first."""
    valid, size = np.isfinite(scene.components[0]), (1, window, window)
    sums = uniform_filter(np.nan_to_num(scene.components), size, mode="constant")
    shares = uniform_filter(valid.astype(float), window, mode="constant")
    pixels = (sums[:, valid] / shares[valid]).T
    drawn = np.random.default_rng(seed).permutation(pixels)[:SAMPLE_SIZE]
    model = kind(scene.classes, n_init=starts, random_state=seed).fit(drawn)
    classes = np.zeros(valid.shape)
    classes[valid] = model.predict(pixels) + 1
    return classes


ROWS = {
    "classify": ours,
    "classify-no-context": partial(ours, context=False),
    "k-means": partial(peer, KMeans),
    "k-means-3x3": partial(peer, KMeans, window=3),
    "gaussian-1-start": partial(peer, GaussianMixture, starts=1),
    "gaussian": partial(peer, GaussianMixture),
    "gaussian-3x3": partial(peer, GaussianMixture, window=3),
    **{job.__name__: partial(ours, extractor=job) for job in (segmented, osp, pursuit, mnf, ica)},
}


def print_row(name: str, scenes: list[Scene], seeds: int) -> None:
    percent = {
        scene.name: [
            100 * matched_accuracy(ROWS[name](scene, seed), scene.labels) for seed in range(seeds)
        ]
        for scene in scenes
    }
    held_out = percent.pop(HELD_OUT)
    columns = [*percent.values(), np.mean(list(percent.values()), axis=0), held_out]
    cells = (f"{np.mean(column):.1f} ± {np.std(column):.1f}" for column in columns)
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def print_simulated(scratch: Path, seeds: int) -> None:
    for features, separation in ((2, 1), (2, 2), (4, 0), (4, 1), (4, 2)):
        best, found = [], []
        for seed in range(seeds):
            image, labels, accuracy = simulated_mixture(seed, separation, features=features)
            classify(write_raster(scratch / "s.tif", image), scratch / "c.tif", classes=3)
            best.append(100 * accuracy)
            found.append(100 * matched_accuracy(read_raster(scratch / "c.tif")[0], labels))
        print(
            f"{features} features, means {separation} apart: true densities {np.mean(best):.1f} %, "
            f"ours behind by {np.round(np.subtract(best, found), 1)}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    everything = [*ROWS, "simulated"]
    parser.add_argument("--rows", nargs="+", choices=everything, default=everything)
    arguments = parser.parse_args()
    gdal.UseExceptions()
    gdal.PushErrorHandler("CPLQuietErrorHandler")
    with tempfile.TemporaryDirectory() as scratch:
        scenes = [Scene(name, arguments.data, Path(scratch)) for name in SCENES]
        print(
            f"| | {' | '.join(name for name in SCENES if name != HELD_OUT)} | Mean | {HELD_OUT} |"
        )
        for name in arguments.rows:
            if name == "simulated":
                print_simulated(Path(scratch), arguments.seeds)
            else:
                print_row(name, scenes, arguments.seeds)


if __name__ == "__main__":
    main()
