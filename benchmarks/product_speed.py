"""From a simulated product of full size to its result, against a script or the I/O floor.

scripts/python benchmarks/product_speed.py [NEON EMIT S2] [--shrink N]
"""

from __future__ import annotations

import argparse
import runpy
from collections.abc import Callable
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from osgeo import gdal
from sklearn.decomposition import PCA
from timing import FOLDER, compare
from workloads import SENTINEL_BANDS, TILED, Scene

from raster_pca import api

REPLICAS = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "replicas.py"))
COMPONENTS = 10
NEON_NM, EMIT_NM = np.linspace(383.5, 2511.9, 426), np.linspace(381, 2493, 285)
NEON_CHUNK = (100, 23, 27)
EMIT_TURN, EMIT_PIXELS_PER_SAMPLE = np.radians(40), (1.24, 1.0)  # pixels of degrees, at 36° north
SAFE = "S2B_MSIL1C_20240701T183921_N0510_R070_T11SNB_20240701T220000.SAFE"
JPEG_TILES = {10: 1024, 20: 640, 60: 192}  # as ESA writes them
ALTERATION_BANDS = ("B02", "B03", "B04", "B8A", "B11", "B12")


def dry(nm: np.ndarray) -> np.ndarray:
    return ~(((nm >= 1340) & (nm <= 1445)) | ((nm >= 1790) & (nm <= 1955)))


def made_once(path: Path, make: Callable[[Path], None]) -> Path:
    finished = path.with_name(path.name + ".done")
    if not finished.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        make(path)
        finished.touch()
    return path


def write_neon(shrink: int, path: Path) -> None:
    scene = Scene(1000 // shrink, 1000 // shrink, len(NEON_NM), "int16")
    shape = scene.height, scene.width, scene.bands
    chunks = tuple(np.minimum(NEON_CHUNK, shape))
    file, cube = REPLICAS["write_neon"](path, shape, NEON_NM, chunks=chunks, compression="gzip")
    for top in range(0, scene.height, chunks[0]):
        rows = scene.rows(top, chunks[0], range(scene.bands)) // 3
        cube[top : top + chunks[0]] = rows.transpose(1, 2, 0)
    file.close()


def write_emit(shrink: int, path: Path) -> None:
    scene = Scene(1242 // shrink, 1280 // shrink, len(EMIT_NM), "float32")
    cos, sin = np.cos(EMIT_TURN), np.sin(EMIT_TURN)
    spans = scene.width * cos + scene.height * sin, scene.width * sin + scene.height * cos
    x, y = np.meshgrid(
        *(np.arange(-span / 2, span / 2, 1 / n) for span, n in zip(spans, EMIT_PIXELS_PER_SAMPLE))
    )
    column = np.ceil(x * cos + y * sin + scene.width / 2).astype("int32")
    row = np.ceil(y * cos - x * sin + scene.height / 2).astype("int32")
    seen = (column >= 1) & (column <= scene.width) & (row >= 1) & (row <= scene.height)
    lookup = column * seen, row * seen, (61.2, 0.000542, 0, 36.8, 0, -0.000542)
    shape = scene.height, scene.width, scene.bands
    file, cube = REPLICAS["write_emit"](path, shape, EMIT_NM, dry(EMIT_NM), *lookup)
    for top in range(0, scene.height, 64):
        rows = scene.rows(top, 64, range(scene.bands)) / 30000
        rows[~dry(EMIT_NM)] = -0.01
        cube[top : top + 64] = rows.transpose(1, 2, 0)
    file.close()


def write_safe(shrink: int, path: Path) -> None:
    images = path / "GRANULE" / "L1C_T11SNB" / "IMG_DATA"
    images.mkdir(parents=True, exist_ok=True)
    for index, (name, metres) in enumerate({**SENTINEL_BANDS, "B01": 60}.items()):
        side = 1830 // shrink * 60 // metres
        draft = Scene(side, side, 11, pixel_size=metres).write(path / "band.tif", TILED, [index])
        tile = JPEG_TILES[metres]
        options = ["REVERSIBLE=YES", "QUALITY=100", f"BLOCKXSIZE={tile}", f"BLOCKYSIZE={tile}"]
        jpeg = str(images / f"T11SNB_20240701T183921_{name}.jp2")
        gdal.Translate(jpeg, str(draft), format="JP2OpenJPEG", creationOptions=options)
        for leftover in path.glob("band.tif*"):
            leftover.unlink()


def to_components(product: Path, folder: Path) -> None:
    stacked = api.stack(product, folder / "stack").path
    api.pca(stacked, api.Outputs(folder / "out.tif", components=COMPONENTS))


def neon_script(product: Path, folder: Path) -> None:
    with h5py.File(product) as file:
        cube = file["SJER/Reflectance/Reflectance_Data"][()]
    table = cube.reshape(-1, cube.shape[2]).compress(dry(NEON_NM), axis=1)
    valid = (table != -9999).all(axis=1)
    write_components(table if valid.all() else table[valid], valid.reshape(cube.shape[:2]), folder)


def emit_script(product: Path, folder: Path) -> None:
    """It never makes the cube on the map, only the list of that map's pixels."""
    with h5py.File(product) as file:
        x, y = file["location/glt_x"][()], file["location/glt_y"][()]
        good = file["sensor_band_parameters/good_wavelengths"][()] > 0
        swath = file["reflectance"][()].compress(good, axis=2)
    valid = (x > 0) & (swath[..., 0] != -9999)[y - 1, x - 1]
    write_components(swath[y[valid] - 1, x[valid] - 1], valid, folder)


def write_components(table: np.ndarray, valid: np.ndarray, folder: Path) -> None:
    solver = PCA(COMPONENTS, svd_solver="covariance_eigh")
    scores = np.full((COMPONENTS, *valid.shape), np.nan, "float32")
    scores[:, valid] = solver.fit_transform(table.astype("float32", copy=False)).T
    write(scores, folder)


def write(image: np.ndarray, folder: Path) -> None:
    size = *image.shape[::-1], gdal.GDT_Float32, ["INTERLEAVE=BAND"]
    gdal.GetDriverByName("GTiff").Create(str(folder / "out.tif"), *size).WriteArray(image)


def to_alteration_map(product: Path, folder: Path) -> None:
    api.alteration(api.stack(product, folder / "stack").path, folder / "out.tif")


def decode_and_write(product: Path, folder: Path) -> None:
    """The six bands that the map uses, each once and on all cores, and a result of its size."""
    for name in ALTERATION_BANDS:
        shape = gdal.Open(str(next(product.rglob(f"*{name}.jp2")))).ReadAsArray().shape
    write(np.ones((3, *shape), "float32"), folder)


CASES = {
    "NEON": ("NEON_D17_SJER_DP3_reflectance.h5", write_neon, to_components, neon_script),
    "EMIT": (REPLICAS["EMIT_NAME"], write_emit, to_components, emit_script),
    "S2": (SAFE, write_safe, to_alteration_map, decode_and_write),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--shrink", type=int, default=1, help="divide each side by this")
    given = parser.parse_args()
    for case in given.cases:
        name, make, ours, other = CASES[case]
        path = made_once(FOLDER / f"products-{given.shrink}" / name, partial(make, given.shrink))
        label = "decoding and writing" if case == "S2" else "h5py + scikit-learn"
        compare(case, {"Raster PCA": partial(ours, path), label: partial(other, path)})


if __name__ == "__main__":
    main()
