"""PCA on many file layouts, against plain GDAL reading and writing plus the arithmetic alone.

scripts/python benchmarks/layout_speed.py [part of a name ...]
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from osgeo import gdal, ogr
from timing import FOLDER
from workloads import DEFLATE, TILED, Scene

from raster_pca.api import Area, Imagery, Outputs, pca
from raster_pca.core.arrays import fit
from raster_pca.core.bands.band import numbered_bands
from raster_pca.core.bands.selection import select_bands
from raster_pca.core.statistics.pixels import Pixels

FEW, MANY = Scene(3100, 2900, 6, seed=2), Scene(700, 650, 120, "int16", seed=3)
MOST_COMPONENTS = 10
REPEATS = 3


def converted(scene: Scene, name: str, options: str) -> Callable[[], Imagery]:
    def make() -> Imagery:
        path = FOLDER / f"layout_{scene.bands}_{name}"
        if not path.exists():
            source = scene.write(FOLDER / f"layout_{scene.bands}.tif", ["INTERLEAVE=BAND"])
            gdal.Translate(str(path), str(source), options=options or "-q")
        return Imagery([path])

    return make


def netcdf() -> Imagery:
    (path,) = converted(FEW, "deflate.nc", "-co FORMAT=NC4 -co COMPRESS=DEFLATE")().sources
    return Imagery([f'NETCDF:"{path}":Band{number}' for number in range(1, FEW.bands + 1)])


def band_files(options: list[str], name: str) -> list[Path]:
    return [FEW.write(FOLDER / f"layout_{name}_{n}.tif", options, [n]) for n in range(FEW.bands)]


def vrt() -> Imagery:
    files = list(map(str, band_files(["COMPRESS=LZW"], "strips")))
    gdal.BuildVRT(str(FOLDER / "layout.vrt"), files, separate=True).FlushCache()
    return Imagery([FOLDER / "layout.vrt"])


def mixed_grids() -> Imagery:
    finer = Scene(4650, 4350, 6, pixel_size=20, seed=2).write(
        FOLDER / "layout_20m.tif", TILED, [0, 1]
    )
    return Imagery([*band_files(DEFLATE, "tiles")[2:], finer])


def other_crs() -> Imagery:
    path, files = FOLDER / "layout_zone_12.tif", band_files(DEFLATE, "tiles")
    if not path.exists():
        gdal.Warp(str(path), str(files[0]), options="-t_srs EPSG:32612 -tr 30 30 -dstnodata 0")
    return Imagery([*files[1:], path])


def polygons() -> Imagery:
    places = np.random.default_rng(0).uniform((399960, 4113000), (492960, 4200000), (5000, 2))
    discs = [ogr.CreateGeometryFromWkt(f"POINT({x} {y})").Buffer(400) for x, y in places]
    sources = converted(FEW, "tiled.tif", "-co TILED=YES")().sources
    return Imagery(sources, area=Area([bytes(disc.ExportToWkb()) for disc in discs]))


LAYOUTS = {
    "striped": converted(FEW, "striped.tif", "-co INTERLEAVE=PIXEL"),
    "tiled": converted(FEW, "tiled.tif", "-co TILED=YES"),
    "tiled, DEFLATE": converted(FEW, "z.tif", "-co TILED=YES -co COMPRESS=DEFLATE"),
    "one strip": converted(FEW, "one.tif", "-co BLOCKYSIZE=2900"),
    "one strip, LZW": converted(FEW, "one_z.tif", "-co BLOCKYSIZE=2900 -co COMPRESS=LZW"),
    "Float64": converted(FEW, "float64.tif", "-ot Float64"),
    "JPEG 2000": converted(FEW, "a.jp2", "-of JP2OpenJPEG -co REVERSIBLE=YES -co QUALITY=100"),
    "netCDF": netcdf,
    "VRT of striped LZW": vrt,
    "mixed grids": mixed_grids,
    "one band in another CRS": other_crs,
    "5,000 polygons": polygons,
    **{
        f"ENVI {order}, {scene.bands} bands": converted(
            scene, f"{order}.dat", f"-of ENVI -co INTERLEAVE={order}"
        )
        for scene in (FEW, MANY)
        for order in ("BIL", "BIP", "BSQ")
    },
    "120 bands, strip each": converted(
        MANY, "each_z.tif", "-co INTERLEAVE=BAND -co BLOCKYSIZE=650 -co COMPRESS=LZW"
    ),
    "4 of 120 bands, DEFLATE": lambda: replace(
        converted(MANY, "z.tif", "-co INTERLEAVE=PIXEL -co COMPRESS=DEFLATE")(), bands="1-4"
    ),
    "120 bands, COG": converted(MANY, "cog.tif", "-of COG -co OVERVIEWS=NONE"),
    **{
        f"{bands} bands": converted(
            Scene(side, side, bands, "int16"), "p.tif", "-co INTERLEAVE=PIXEL"
        )
        for bands, side in ((3, 4000), (30, 1400), (430, 400), (2000, 200))
    },
}


def fastest(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(REPEATS):
        (FOLDER / "layout_out.tif").unlink(missing_ok=True)
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def measure(name: str, imagery: Imagery) -> None:
    def read() -> list[np.ndarray]:
        return [gdal.Open(str(path)).ReadAsArray() for path in imagery.sources]

    arrays = read()
    rows, columns = arrays[0].shape[-2:]
    cube = np.concatenate([a[..., :rows, :columns].reshape(-1, rows, columns) for a in arrays])
    cube = cube[select_bands(imagery.bands, numbered_bands(len(cube)))]
    count, output = min(len(cube), MOST_COMPONENTS), FOLDER / "layout_out.tif"
    scores = np.ones((count, rows, columns), "float32")

    def read_and_write() -> None:
        read()
        driver, options = gdal.GetDriverByName("GTiff"), ["INTERLEAVE=BAND"]
        driver.Create(str(output), columns, rows, count, gdal.GDT_Float32, options).WriteArray(
            scores
        )

    def compute() -> None:
        Pixels.of(cube.reshape(len(cube), -1)).project(fit(cube).forward(range(count)))

    io, arithmetic = fastest(read_and_write), fastest(compute)
    ours = fastest(lambda: pca(imagery, Outputs(output, components=count)))
    print(
        f"{name:<24}{ours:8.2f}{io:8.2f}{arithmetic:12.2f}{ours / (io + arithmetic):8.2f}",
        flush=True,
    )


if __name__ == "__main__":
    gdal.UseExceptions()
    FOLDER.mkdir(exist_ok=True)
    print(f"{'seconds':<24}{'ours':>8}{'I/O':>8}{'arithmetic':>12}{'ratio':>8}")
    for name, make in LAYOUTS.items():
        if any(part in name for part in sys.argv[1:] or [""]):
            measure(name, make())
