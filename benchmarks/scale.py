"""Ten times workloads A and B under a cap on memory, and hundreds of runs in one QGIS.

scripts/python benchmarks/scale.py    # needs 45 GB of disk
"""

from __future__ import annotations

import gc
import os
import resource
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from algorithm_speed import cases
from osgeo import gdal
from pca_speed import io_floor, ours
from timing import FOLDER, compare, start_qgis
from workloads import DEFLATE, LANDSAT, TILED, WORKLOADS, Scene

TIMES = 10
CAP_BYTES = 1 << 30
ROUNDS = 20
Job = Callable[[list[Path], int, Path], None]


def ten_times(one: Path, options: list[str]) -> Path:
    """The same scene ten times over, as one file."""
    path = one.with_name(f"times_{TIMES}_{one.name}")
    if not path.exists():
        source = gdal.Open(str(one))
        size = source.RasterXSize, TIMES * source.RasterYSize, source.RasterCount
        copy = gdal.GetDriverByName("GTiff").Create(str(path), *size, gdal.GDT_UInt16, options)
        for number in range(1, source.RasterCount + 1):
            copy.GetRasterBand(number).SetNoDataValue(0)
        cube = source.ReadAsArray()
        for index in range(TIMES):
            copy.WriteArray(cube, 0, index * source.RasterYSize)
            copy.FlushCache()
    return path


def in_turn(job: Job, files: list[Path], times: int, folder: Path) -> None:
    """Every result is kept, so that small and large runs put as much on the disk."""
    in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (in_use + CAP_BYTES, resource.RLIM_INFINITY))
    for _ in range(times):
        job(files, LANDSAT.bands, Path(tempfile.mkdtemp(dir=folder)))


def creep() -> None:
    """Every algorithm in turn, with a report once in each round."""
    import processing
    from qgis.core import QgsApplication
    from qgis.PyQt.QtCore import QEvent

    with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
        calls = [*cases(Scene(1000, 1000, 6, collar=True), Path(folder)).items()]
        for turn in range(1, ROUNDS + 1):
            for name, (parameters, _) in calls:
                report = {"REPORT": f"{folder}/report.html"} if name == "standardized" else {}
                processing.run(f"pca:{name}", {**parameters, **report})
            if turn == 1 or turn % 5 == 0:
                # As the desktop's event loop does: QGIS closes its vector connections only there.
                QgsApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
                gc.collect()
                pages = int(Path("/proc/self/statm").read_text().split()[1])
                print(
                    f"After {turn * len(calls)} runs: {pages * resource.getpagesize() >> 20} MB, "
                    f"{len(gc.get_objects()):,} objects, {len(os.listdir('/dev/fd'))} open files",
                    flush=True,
                )


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    qgis = start_qgis()
    creep()  # first, since making the large inputs takes memory
    for name, options in (("A", TILED), ("B", DEFLATE)):
        small = WORKLOADS[name].make(FOLDER)
        large = [ten_times(path, options) for path in small]
        contenders = {
            f"{name}, {TIMES} runs": partial(in_turn, ours, small, TIMES),
            f"{TIMES} x {name}": partial(in_turn, ours, large, 1),
            f"{name}, {TIMES} runs, I/O floor": partial(in_turn, io_floor, small, TIMES),
            f"{TIMES} x {name}, I/O floor": partial(in_turn, io_floor, large, 1),
        }
        compare("With 1 GB of memory allowed above idle", contenders, 5, start_qgis)
    os._exit(0)  # QGIS can crash while Python tears it down
