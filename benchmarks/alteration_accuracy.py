"""A simulation: how well each score finds library minerals mixed linearly into real scenes.

    scripts/python benchmarks/alteration_accuracy.py path/to/data

A trial gives 1 % or 10 % of a scene's pixels 15-50 % of one mineral, matched in brightness, and
runs the job with its defaults. The planted spectrum is taken out of the guide.
"""

from __future__ import annotations

import logging
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from osgeo import gdal, gdal_array
from sklearn.metrics import roc_auc_score
from spectral_library import Library

from raster_pca.jobs import mapping
from raster_pca.jobs.alteration.crosta import crosta
from raster_pca.jobs.alteration.presets import library_spectra
from raster_pca.jobs.stack import stack
from raster_pca.raster.products.sensors import sensors
from raster_pca.raster.resources import read_table

TM, OLI, S2 = "Landsat TM/ETM+", "Landsat OLI", "Sentinel-2"
PLANTED = {
    "Kaolinite CM9 BECKb AREF": "hydroxyl",
    "Alunite GDS84 Na03 BECKa AREF": "hydroxyl",
    "Muscovite GDS107 BECKa AREF": "hydroxyl",
    "Illite IMt-1.a BECKb AREF": "hydroxyl",
    "Montmorillonite SWy-1 BECKb AREF": "hydroxyl",
    "Hematite GDS27 BECKa AREF": "iron oxide",
    "Goethite WS222 Medium Gr. BECKa AREF": "iron oxide",
    "Jarosite GDS99 K 200C Syn BECKa AREF": "iron oxide",
}
RATIOS = {"hydroxyl": (4, 5), "iron oxide": (2, 0)}
SCORES = ("guided", "textbook", "band ratio")


class Setting(NamedTuple):
    name: str
    encode: Callable[[np.ndarray], np.ndarray] = np.asarray
    whole_mineral: bool = False  # all samples of the planted mineral are taken out of the guide
    darkest: float = -np.inf  # only brighter pixels are planted and scored


def as_bytes(cube: np.ndarray) -> np.ndarray:
    """Unequal gains and haze, as in raw TM data."""
    gain, haze = np.array([[390, 200, 240, 200, 270, 185], [45, 16, 12, 8, 5, 3]])[..., None, None]
    return np.clip(np.round(cube * gain + haze), 1, 255)


def as_level_2(cube: np.ndarray) -> np.ndarray:
    """Landsat Collection 2 numbers, with scale and offset left in."""
    return np.round((cube + 0.2) / 2.75e-5)


SETTINGS = (
    Setting("reflectance"),
    Setting("without black water", darkest=0.03),
    Setting("whole mineral left out", whole_mineral=True),
    Setting("unscaled Level 2", as_level_2),
    Setting("raw 8-bit", as_bytes),
)


def read(*paths: Path) -> np.ndarray:
    bands = []
    for path in paths:
        dataset = gdal.Open(str(path))
        for band in map(dataset.GetRasterBand, range(1, dataset.RasterCount + 1)):
            values = np.where(band.GetMaskBand().ReadAsArray(), band.ReadAsArray(), np.nan)
            bands.append(values * (band.GetScale() or 1) + (band.GetOffset() or 0))
    return np.array(bands, float)


def wavelengths(path: Path) -> np.ndarray:
    dataset = gdal.Open(str(path))
    bands = map(dataset.GetRasterBand, range(1, dataset.RasterCount + 1))
    nm = np.array([float(band.GetMetadataItem("wavelength")) for band in bands])
    return nm * 1000 if nm.max() < 100 else nm


def passbands(sensor: str) -> list[list[float]]:
    codes = read_table("alteration_presets.json")[sensor]["guide"].split()
    return [sensors()[sensor].bands[code].nm for code in codes]


def development_scenes(data: Path) -> Iterator[tuple[str, str, np.ndarray]]:
    """The guide's constants were chosen on these."""
    yield "Sistan", OLI, read(data / "oli-sistan/Sistan_Landsat8.tif")
    yield "Cuprite", TM, read(data / "cuprite/cuprite_SIMULATED_tm.tif") / 1e4
    yield "Forest", S2, read(data / "s2-rstoolbox/sen2.tif")[[1, 2, 3, 8, 10, 11]] / 1e4 - 0.1


def held_out_scenes(data: Path, folder: Path) -> Iterator[tuple[str, str, np.ndarray]]:
    enmap = data / "enmap-potsdam/enmap_potsdam_64x64.tif"
    cube, nm = read(enmap), wavelengths(enmap)
    averaged = [cube[(nm >= low) & (nm <= high)].mean(axis=0) for low, high in passbands(TM)]
    yield "Potsdam", TM, np.array(averaged)
    for pattern, sensor in (("LT05*", TM), ("LE07*", TM), ("LC08_L2*", OLI), ("LC09*", OLI)):
        product_path = next((data / "landsat-c2").glob(pattern))
        stack(product_path, folder / "stack.vrt", mask_clouds=True)
        yield product_path.name[:9], sensor, read(folder / "stack.vrt")[-6:]


def scores(cube: np.ndarray, sensor: str, target: str, folder: Path) -> list[np.ndarray]:
    scene, textbook, guided = (folder / f"{name}.tif" for name in ("scene", "textbook", "guided"))
    gdal_array.SaveArray(cube.astype("float32"), str(scene))
    crosta(scene, textbook, target=target, sensor=sensor, guided=guided)
    above, below = cube[list(RATIOS[target])]
    return [read(guided)[0], read(textbook)[0], above / np.maximum(below, 1e-4)]


def trials(
    cube: np.ndarray, sensor: str, library: Library, setting: Setting, folder: Path
) -> Iterator[list[float]]:
    valid = cube.mean(axis=0) > setting.darkest
    for seed, (name, share) in enumerate(product(PLANTED, (0.01, 0.1))):
        random = np.random.default_rng(seed)
        planted = np.zeros(valid.shape, bool)
        planted.flat[random.permutation(np.flatnonzero(valid))[: round(share * valid.sum())]] = True
        abundance = random.uniform(0.15, 0.5, valid.shape) * planted
        spectrum = library.averaged(name, passbands(sensor))
        mineral = (spectrum / spectrum.mean())[:, None, None] * cube.mean(axis=0)

        prefix = name.split()[0] if setting.whole_mineral else name

        def others(*arguments: object, left_out: str = prefix) -> dict[str, np.ndarray]:
            spectra = library_spectra(*arguments)
            return {key: its for key, its in spectra.items() if not key.startswith(left_out)}

        with patch.object(mapping, "library_spectra", others):
            found = scores(
                setting.encode(cube + abundance * (mineral - cube)), sensor, PLANTED[name], folder
            )
        yield [roc_auc_score(planted[valid], score[valid]) for score in found]


def real_absorption(data: Path, folder: Path) -> list[float]:
    """Nothing is planted: do six bands find Cuprite's tenth with the deepest 2.2 um feature?"""
    path = data / "cuprite/cuprite_aviris.bil"
    cube, nm = read(path), wavelengths(path)
    left, middle, right = (
        cube[abs(nm - centre) < half].mean(axis=0)
        for centre, half in ((2080, 11), (2190, 30), (2290, 11))
    )
    depth = (1 - 2 * middle / (left + right)).ravel()
    found = scores(read(data / "cuprite/cuprite_SIMULATED_tm.tif"), TM, "hydroxyl", folder)
    return [roc_auc_score(depth > np.percentile(depth, 90), score.ravel()) for score in found]


def show(title: str, aucs: np.ndarray) -> None:
    cells = (f"{column.mean():.3f} / {column.min():.2f}" for column in aucs.T)
    print(f"{title:<40}{len(aucs):>7}", *(f"{cell:>14}" for cell in cells), flush=True)


def main(data: Path, folder: Path) -> None:
    library = Library(data / "usgs-splib/s07_AV95_envi.sli")
    print(f"{'AUC, mean / worst':<40}{'trials':>7}", *(f"{name:>14}" for name in SCORES))
    for group, scenes in (
        ("Development", list(development_scenes(data))),
        ("Held out", list(held_out_scenes(data, folder))),
    ):
        for setting in SETTINGS:
            aucs = []
            for name, sensor, cube in scenes:
                aucs.append(np.array(list(trials(cube, sensor, library, setting, folder))))
                if setting is SETTINGS[0]:
                    show(f"  {name}, {np.isfinite(cube[0]).sum():,} pixels", aucs[-1])
            show(f"{group}, {setting.name}", np.vstack(aucs))
    show("Cuprite's own absorption", np.array([real_absorption(data, folder)]))


if __name__ == "__main__":
    gdal.UseExceptions()
    gdal.PushErrorHandler("CPLQuietErrorHandler")
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
