"""PCA file to file on workloads A-D and S2, against the I/O floor and other tools.

scripts/python benchmarks/pca_speed.py [A B C D S2]
"""

from __future__ import annotations

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from osgeo import gdal
from sklearn.decomposition import PCA
from timing import FOLDER, WARM, compare, start_qgis
from workloads import WORKLOADS

from raster_pca.api import Imagery, Run
from raster_pca.core.statistics.blas import one_blas_thread
from raster_pca.raster.engine.engine import Engine
from raster_pca.raster.engine.screening import open_scene
from raster_pca.raster.write.writer import RasterSpec

ORFEO = "otbcli_DimensionalityReduction"
PIECE_PIXELS = 1160


def ours(files: list[Path], components: int, folder: Path, report: bool = False) -> None:
    import processing

    parameters = {"INPUT": list(map(str, files)), "COMPONENTS": components}
    parameters |= {"REPORT": str(folder / "report.html")} if report else {}
    processing.run("pca:unstandardized", {**parameters, "OUTPUT": str(folder / "out.tif")})


def io_floor(files: list[Path], components: int, folder: Path) -> None:
    """Both passes through our engine, with no statistics and no projection."""
    with Run() as run, Engine(open_scene(Imagery(files), run), run, reread=True) as engine:
        spec = RasterSpec(folder / "out.tif", [""] * components)
        run.files.claim(folder / "out.tif")
        ones = np.ones((components, max(engine.fold(lambda block: block.window.size))), "float32")
        engine.write(lambda block: [ones[:, : block.window.size]], [spec])


def products_alone(dtype: str, files: list[Path], components: int, folder: Path) -> None:
    """The BLAS calls behind the covariance and the scores, on values that are already in cache."""
    cube = gdal.Open(str(files[0]))
    piece = np.ones((cube.RasterCount, PIECE_PIXELS), dtype)
    weights, single = np.ones((components, len(piece)), "float32"), piece.astype("float32")

    def products(_: int) -> None:
        np.dot(piece, piece.T)
        np.dot(weights, single)

    with one_blas_thread(), ThreadPoolExecutor(Run().threads) as pool:
        list(pool.map(products, range(cube.RasterXSize * cube.RasterYSize // PIECE_PIXELS)))


def scikit_learn(files: list[Path], components: int, folder: Path) -> None:
    datasets = [gdal.Open(str(file)) for file in files]
    first = datasets[0]
    cube = first.ReadAsArray() if len(files) == 1 else np.stack([d.ReadAsArray() for d in datasets])
    table, nodata = cube.reshape(len(cube), -1), first.GetRasterBand(1).GetNoDataValue()
    solver = PCA(components, svd_solver="covariance_eigh")
    if nodata is None:
        scores = solver.fit_transform(table.T.astype("float32")).T
    else:
        valid = (table != nodata).all(axis=0)
        scores = np.full((components, valid.size), np.nan, "float32")
        scores[:, valid] = solver.fit_transform(table[:, valid].T.astype("float32")).T
    output = gdal.GetDriverByName("GTiff").Create(
        str(folder / "out.tif"),
        *cube.shape[:0:-1],
        components,
        gdal.GDT_Float32,
        ["INTERLEAVE=BAND"],
    )
    output.WriteArray(scores.reshape(components, *cube.shape[1:]))
    output.FlushCache()


def warp_then_scikit_learn(files: list[Path], components: int, folder: Path) -> None:
    """Only the 10 m bands are warped; the 20 m bands are used as they are."""
    on_grid = []
    for file in files:
        fine = gdal.Open(str(file)).GetGeoTransform()[1] == 10
        on_grid.append(folder / file.name if fine else file)
        if fine:
            options = "-tr 20 20 -r average -multi -wo NUM_THREADS=ALL_CPUS"
            gdal.Warp(str(on_grid[-1]), str(file), options=options)
    scikit_learn(on_grid, components, folder)


def orfeo(files: list[Path], components: int, folder: Path) -> None:
    scene = str(files[0])
    if len(files) > 1:
        scene = str(folder / "stack.vrt")
        gdal.BuildVRT(scene, list(map(str, files)), separate=True).FlushCache()
    options = f"-method pca -method.pca.whiten false -nbcomp {components} -bv 0".split()
    command = [ORFEO, "-in", scene, "-out", str(folder / "out.tif"), "float", *options]
    subprocess.run(command, check=True, capture_output=True, env={"PATH": "/usr/bin:/bin"})


def main(names: list[str]) -> None:
    FOLDER.mkdir(exist_ok=True)
    if not shutil.which(ORFEO):
        print("Orfeo Toolbox is left out: install it (Debian: otb-bin) to time it too.")
    for name in names:
        workload = WORKLOADS[name]
        tools = {"Raster PCA": ours, "I/O floor": io_floor}
        if name in ("A", "B"):
            tools["with its report"] = partial(ours, report=True)
        if name in ("C", "D") and WARM:
            tools["products alone"] = partial(products_alone, "float64")
            tools["the same in float32"] = partial(products_alone, "float32")
        if name == "S2":
            tools["gdalwarp + scikit-learn"] = warp_then_scikit_learn
        else:
            tools["GDAL + scikit-learn"] = scikit_learn
            # On cubes it takes several times as long as scikit-learn.
            if shutil.which(ORFEO) and not WARM and name in ("A", "B"):
                tools["Orfeo Toolbox"] = orfeo
        files = workload.make(FOLDER)
        contenders = {
            label: partial(job, files, workload.components) for label, job in tools.items()
        }
        compare(f"Workload {name}", contenders, start_up=start_qgis)


if __name__ == "__main__":
    main(sys.argv[1:] or list(WORKLOADS))
