"""Alteration maps of real ground, against USGS Tetracorder's maps of Cuprite.

    scripts/python benchmarks/alteration_accuracy.py path/to/data

Tetracorder's maps are an algorithm's reading of the full AVIRIS cube, not field truth.
"""

from __future__ import annotations

import logging
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array
from scipy.stats import rankdata

from raster_pca.api import Anomalies, Imagery, alteration, crosta
from raster_pca.jobs.alteration.target_scores import library
from raster_pca.raster.products.sensors import sensors

TM, OLI = "Landsat TM/ETM+", "Landsat OLI"
TM_SPANS = np.array([sensors()[TM].bands[f"B{number}"].nm for number in (1, 2, 3, 4, 5, 7)])
RATIOS = {"hydroxyl": (4, 5), "iron oxide": (2, 0)}
MINERAL_CLASSES = {"alunite": 1, "kaolinite": 2, "illite": 3, "muscovite": 3, "calcite": 4}
WINDOW, SMALL_WINDOW = 200, 75


def read(path: Path) -> np.ndarray:
    return gdal.Open(str(path)).ReadAsArray()


def auc(score: np.ndarray, truth: np.ndarray) -> float:
    count = truth.sum()
    return (rankdata(score)[truth.ravel()].mean() - (count + 1) / 2) / (truth.size - count)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*header: str) -> None:
    print()
    row(*header)
    row(*["---"] * len(header))


class Bench:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder
        self.west = read(data / "cuprite95-west/cuprite95_SIMULATED_tm.tif")
        _, kind1, depth1, _ = read(data / "cuprite95-west/tetracorder_1um.tif")
        _, kind2, depth2, _ = read(data / "cuprite95-west/tetracorder_2um.tif")
        self.truths = {
            "hydroxyl": np.isin(kind2, (1, 2, 3, 5)) & (depth2 >= 62),
            "iron oxide": np.isin(kind1, (1, 2, 3, 4, 5)) & (depth1 >= 25),
        }

    def mapped(self, scene: np.ndarray | Path, target: str) -> list[np.ndarray]:
        """The textbook score, the guided score and the anomalies, by default settings."""
        paths = [self.folder / f"{name}.tif" for name in ("textbook", "guided", "anomalies")]
        if isinstance(scene, np.ndarray):
            gdal_array.SaveArray(np.ascontiguousarray(scene), str(self.folder / "scene.tif"))
            scene = Imagery(self.folder / "scene.tif", sensor=TM)
        crosta(scene, paths[0], target=target, guided=paths[1], anomalies=Anomalies(paths[2]))
        textbook, guided, classes = map(read, paths)
        return [textbook, guided, (classes > 0) & (classes < 255)]

    def encodings(self) -> Iterator[tuple[str, np.ndarray]]:
        reflectance = self.west / 20000
        gain, haze = np.array([[290, 150, 180, 150, 200, 140], [45, 16, 12, 8, 5, 3]])
        yield "As given", self.west
        yield "As Level 2 numbers", ((reflectance + 0.2) / 2.75e-5).astype("uint16")
        yield "As raw bytes", (reflectance.T * gain + haze).T.round().astype("uint8")

    def groups(self) -> None:
        table("Target", "Input", "Score", "AUC", "Windows: mean, worst", "Precision", "Recall")
        for target, truth in self.truths.items():
            places = [
                np.s_[top : top + WINDOW, left : left + WINDOW]
                for top in range(0, 551, 110)
                for left in (0, 110)
            ]
            places = [np.s_[:, :], *(place for place in places if truth[place].mean() >= 0.01)]
            for name, scene in self.encodings():
                maps = [self.mapped(scene[(..., *place)], target) for place in places]
                ratio = np.divide(*scene[list(RATIOS[target])])
                scores = {"Guided": [its[1] for its in maps]}
                if scene is self.west:
                    scores["Textbook"] = [its[0] for its in maps]
                    scores["Band ratio"] = [ratio[place] for place in places]
                for score, images in scores.items():
                    whole, *parts = (auc(its, truth[at]) for its, at in zip(images, places))
                    marked = maps[0][2]
                    hits = f"{truth[marked].mean():.2f}", f"{marked[truth].mean():.2f}"
                    windows = f"{np.mean(parts):.3f}, {min(parts):.3f}"
                    shown = hits if score == "Guided" else ("", "")
                    row(target, name, score, f"{whole:.3f}", windows, *shown)

    def absence(self) -> None:
        table("Target", "Windows with under 0.5 % of it", "Marked: median", "Marked: most")
        for target, truth in self.truths.items():
            places = [
                np.s_[top : top + SMALL_WINDOW, left : left + SMALL_WINDOW]
                for top in range(0, 750, SMALL_WINDOW)
                for left in range(0, 300, SMALL_WINDOW)
            ]
            shares = [
                self.mapped(self.west[(..., *place)], target)[2].mean()
                for place in places
                if truth[place].mean() < 0.005
            ]
            row(target, len(shares), f"{np.median(shares):.2%}", f"{max(shares):.2%}")

    def impostors(self) -> None:
        """Simulated: one in twenty unaltered pixels is changed."""
        table("Unaltered pixels changed by", *(f"Marked as {target}" for target in self.truths))
        random = np.random.default_rng(0)
        unaltered = ~np.logical_or(*self.truths.values())
        changed = unaltered & (random.random(unaltered.shape) < 0.05)
        old, share = self.west[:, changed] / 20000, random.uniform(0.15, 0.35, changed.sum())

        def mixed(family: str) -> np.ndarray:
            spectra = library().families[family] @ library().averaging(TM_SPANS).T
            return old + share * (random.choice(spectra, share.size).T - old)

        skylight = 0.02 * (485 / TM_SPANS.mean(axis=1, keepdims=True)) ** 3
        for name, new in (
            ("Nothing", old),
            ("15-35 % green plants", mixed("green plants")),
            ("15-35 % dry plants", mixed("dry plants")),
            ("15-35 % kaolinite", mixed("kaolinite")),
            ("15-35 % iron oxide", mixed("iron oxide")),
            ("Shade, with blue skylight", old * (share + 0.1) + skylight),
            ("30-70 % white crust", old + 2 * share * (0.6 - old)),
        ):
            scene = self.west / np.float32(20000)
            scene[:, changed] = new
            marks = (self.mapped(scene, target)[2][changed].mean() for target in self.truths)
            row(name, *(f"{marked:.1%}" for marked in marks))

    def minerals(self) -> None:
        table("Target", "AVIRIS: pixels", "Precision", "ASTER bands: pixels", "Precision")
        kind = read(self.data / "cuprite/tetracorder_2um.tif")[1]
        for target in (*MINERAL_CLASSES, "jarosite", "chlorite-epidote"):
            cells = []
            for name in ("cuprite_aviris.bil", "cuprite_SIMULATED_aster.tif"):
                marked = self.mapped(self.data / "cuprite" / name, target)[2]
                right = kind[marked] == MINERAL_CLASSES.get(target)
                cells += [marked.sum(), f"{right.mean():.2f}" if marked.any() else ""]
            row(target, *cells)

    def other_scenes(self) -> None:
        table("Scene", "Bare", "Hydroxyl, of the scene", "Iron oxide, of the scene")
        for name, pattern, sensor in (
            ("Sistan desert, OLI", "oli-sistan/*8.tif", OLI),
            ("Amazon forest, TM", "tm5-rstoolbox/*.TIF", "auto"),
            ("Amazon forest and town, Sentinel-2", "s2-rstoolbox/sen2.tif", "auto"),
            ("Potsdam, EnMAP", "enmap-potsdam/enmap*.tif", "auto"),
            ("Raleigh, ETM+", "etm-nc2000/lsat7*.tif", TM),
            ("Taizhou, ETM+", "cd-taizhou/2000TM", "auto"),
            ("Nanjing, TM", "cd-nanjing-north/2000*.tif", TM),
            ("Farms and forest in November, ETM+", "etm-2002-pair/nov.tif", TM),
        ):
            scene = Imagery(sorted(self.data.glob(pattern)), sensor=sensor)
            result = alteration(scene, anomalies=Anomalies(self.folder / "anomalies.tif"))
            counts = (result.ground.bare_count, *result.anomaly_counts.values())
            row(name, *(f"{count / result.ground.count:.2%}" for count in counts))
        sistan = read(self.data / "oli-sistan/Sistan_Landsat8.tif")
        imagery = Imagery(self.data / "oli-sistan/Sistan_Landsat8.tif", sensor=OLI)
        marked, ratio = self.mapped(imagery, "hydroxyl")[2], sistan[4] / sistan[5]
        deepest = ratio >= np.nanpercentile(ratio, 99)
        print(f"\nSistan: {marked[deepest].sum()} of the {deepest.sum()} pixels with the highest")
        print(f"B6 / B7 are among the {marked.sum()} hydroxyl anomalies.")


def main(data: Path, parts: list[str]) -> None:
    gdal.UseExceptions()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(data, Path(folder))
        for part in parts or ("groups", "absence", "impostors", "minerals", "other_scenes"):
            getattr(bench, part)()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
