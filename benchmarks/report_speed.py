"""What the report adds to a PCA in a new process, here and in release 0.1.0.

scripts/python benchmarks/report_speed.py
"""

from __future__ import annotations

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from timing import FOLDER, REPEATS, compare, start_qgis
from workloads import Scene

RELEASE = "0a596d0"
SCENES = {6: Scene(1500, 1500, 6), 224: Scene(400, 400, 224, "int16")}


def started(plugins: str | None) -> object:
    """QGIS with the plugin from another folder."""
    sys.path[:0] = [plugins] if plugins else []
    return start_qgis()


def pca(scene: Path, report: bool, folder: Path) -> None:
    import processing

    parameters = {"INPUT": str(scene), "COMPONENTS": 6, "OUTPUT": str(folder / "out.tif")}
    parameters |= {"REPORT": str(folder / "report.html")} if report else {}
    processing.run("pca:unstandardized", parameters)


def added(title: str, scene: Path, plugins: str | None = None, repeats: int = REPEATS) -> float:
    runs = {"no report": partial(pca, scene, False), "with it": partial(pca, scene, True)}
    without, with_it = compare(title, runs, repeats, partial(started, plugins)).values()
    return with_it.seconds - without.seconds


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    released = FOLDER / RELEASE
    archive = ["git", "-C", str(Path(__file__).parent.parent), "archive", "--prefix=raster_pca/"]
    subprocess.run([*archive, "-o", f"{released}.zip", RELEASE], check=True)
    shutil.unpack_archive(f"{released}.zip", released)
    for bands, scene in SCENES.items():
        path = scene.write(FOLDER / f"report_{bands}.tif")
        before = added(f"{bands} bands, release 0.1.0", path, str(released))
        now = added(f"{bands} bands", path)
        print(f"  The report adds {now:.2f} s, {now / before:.2f} of the release's {before:.2f} s.")
