"""Every algorithm through each interface, on a small scene, a larger one and a cube.

scripts/python benchmarks/algorithm_speed.py [part of a name ...]
"""

from __future__ import annotations

import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from osgeo import gdal
from timing import FOLDER, start_qgis
from workloads import DEFLATE, Scene

from raster_pca import api

SCENES = {
    "300 x 300 x 6": Scene(300, 300, 6, collar=True, seed=4),
    "3000 x 3000 x 6": Scene(3000, 3000, 6, collar=True, seed=4),
    "600 x 500 x 150": Scene(600, 500, 150, "int16", seed=4),
}
PLAIN = (
    "mnf", "segmented", "ica", "osp", "pursuit", "classify", "reconstruct", "decorrelate",
    "timeseries", "alteration", "crosta", "anomaly",
)  # fmt: skip
POINTS, ROWS = 100, 2000
Case = tuple[dict[str, object], Callable[[], object]]


def written(scene: Scene) -> str:
    path = scene.write(FOLDER / f"each_{scene.width}_{scene.bands}_{scene.seed}.tif", DEFLATE)
    six = (482, 562, 655, 865, 1609, 2201)
    dataset = gdal.Open(str(path))
    for number, nm in enumerate(six if scene.bands == 6 else np.linspace(400, 2500, scene.bands)):
        dataset.GetRasterBand(number + 1).SetMetadataItem("wavelength", str(nm))
    return str(path)


def product(scene: Scene, folder: Path) -> str:
    """A folder of Sentinel-2 band files."""
    folder.mkdir()
    for index, name in enumerate(("B02", "B03", "B04", "B8A", "B11", "B12")):
        scene.write(folder / f"T11SNB_20240701T183921_{name}.tif", DEFLATE, [index])
    return str(folder)


def cases(scene: Scene, folder: Path) -> dict[str, Case]:
    """Per algorithm, its Processing parameters and the same job through the Python API."""
    first, second = written(scene), written(replace(scene, seed=5))
    names = "out.tif scores.tif model.json out.json out.csv out.vrt rows.csv points.csv"
    out, scores, model, merged, table, vrt, rows, places = (str(folder / n) for n in names.split())
    api.pca(first, api.Outputs(scores, model))
    bands = product(scene, folder / "product")
    random = np.random.default_rng(0)
    header = ",".join(f"v{number}" for number in range(scene.bands))
    np.savetxt(
        rows, random.normal(size=(ROWS, scene.bands)), "%.4f", ",", header=header, comments=""
    )
    offsets = random.uniform(0, 30 * scene.height, (POINTS, 2))
    points = [(n, 399960 + x, 4200000 - y) for n, (x, y) in enumerate(offsets.tolist())]
    Path(places).write_text("WKT,id\n" + "".join(f"POINT({x} {y}),{n}\n" for n, x, y in points))
    library = str(folder / "library.csv")
    fitted = api.load_model(model)
    spectra = fitted.moments.mean + 500 * fitted.eigenvectors[:3]
    columns = np.column_stack([[band.wavelength_nm for band in fitted.bands], *spectra])
    np.savetxt(library, columns, "%.4f", ",", header="nm,a,b,c", comments="")
    usual = {"INPUT": first, "OUTPUT": out}
    return {
        "unstandardized": (usual, partial(api.pca, first, out)),
        "standardized": (usual, partial(api.pca, first, out, standardize=True)),
        "apply": ({**usual, "MODEL": model}, partial(api.apply, first, model, out)),
        "inverse": (
            {**usual, "INPUT": scores, "MODEL": model},
            partial(api.inverse, scores, model, out),
        ),
        **{name: (usual, partial(getattr(api, name), first, out)) for name in PLAIN},
        "change": (
            {"BEFORE": first, "AFTER": second, "CHANGE": out},
            partial(api.change, first, second, api.ChangeOutputs(change=out)),
        ),
        "mosaic": ({**usual, "INPUT": [first, second]}, partial(api.mosaic, [first, second], out)),
        "detect": ({**usual, "SPECTRA": library}, partial(api.detect, first, out, spectra=library)),
        "explain": (
            {"INPUT": first, "MODEL": model, "POINTS": places, "COMPONENTS": 3, "OUTPUT": table},
            lambda: list(api.explain(first, model, points, components=3).rows()),
        ),
        "merge": (
            {"MODELS": [model, model], "MODEL": merged},
            partial(api.merge, [model, model], merged),
        ),
        "contributions": (
            {"MODEL": model, "TABLE": table},
            partial(api.contributions, model, table),
        ),
        "stack": ({"PRODUCT": bands, "OUTPUT": vrt}, partial(api.stack, bands, vrt)),
        "table": ({"INPUT": rows, "OUTPUT": table}, partial(api.table, rows)),
    }


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def qgis_process(*arguments: str) -> None:
    subprocess.run([os.environ["QGIS_PROCESS"], *arguments], check=True, capture_output=True)


def main(wanted: list[str]) -> None:
    import processing

    FOLDER.mkdir(exist_ok=True)
    logging.disable(logging.WARNING)
    print(f"qgis_process takes {seconds(partial(qgis_process, 'list')):.2f} s to start.")
    for title, scene in SCENES.items():
        print(f"\n{title:<18}{'API':>8}{'processing.run':>16}{'qgis_process':>14}")
        with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
            for name, (parameters, job) in cases(scene, Path(folder)).items():
                if not any(part in f"{title} {name}" for part in wanted):
                    continue
                words = [
                    f"{key}={one}"
                    for key, value in parameters.items()
                    for one in (value if isinstance(value, list) else [value])
                ]
                job()  # imports what it needs
                times = (
                    seconds(job),
                    seconds(partial(processing.run, f"pca:{name}", parameters)),
                    seconds(partial(qgis_process, "run", f"pca:{name}", "--", *words)),
                )
                print(f"{name:<18}{times[0]:8.2f}{times[1]:16.2f}{times[2]:14.2f}", flush=True)


if __name__ == "__main__":
    qgis = start_qgis()
    main(sys.argv[1:] or [""])
    os._exit(0)  # QGIS can crash while Python tears it down
