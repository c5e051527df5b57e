"""One way to call every job from Python."""

import inspect
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from scenes import WAVELENGTHS, desert, write_landsat_product

from raster_pca import api
from rasters import TRANSFORM, read_raster, write_raster

ONE_SCENE = [
    "alteration", "anomaly", "classify", "crosta", "decorrelate", "ica", "mnf", "osp", "pca",
    "pursuit", "reconstruct", "segmented",
]  # fmt: skip
OTHERS = [
    "apply",
    "change",
    "contributions",
    "detect",
    "explain",
    "inverse",
    "merge",
    "mosaic",
    "stack",
    "table",
    "timeseries",
]
JOBS = [*ONE_SCENE, *OTHERS]
SUFFIXES = {"contributions": ".csv", "explain": ".csv", "merge": ".json", "table": ".csv"}


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    """What each job takes before its outputs."""
    folder, cube = tmp_path_factory.mktemp("inputs"), desert()
    scene = write_raster(folder / "scene.tif", cube, wavelengths=WAVELENGTHS)
    later = write_raster(folder / "later.tif", desert(seed=1), wavelengths=WAVELENGTHS)
    series = write_raster(folder / "s.tif", cube, names=[f"2020-0{n}-01" for n in range(1, 7)])
    model = api.pca(scene, folder / "scores.tif").model
    np.savetxt(folder / "t.csv", cube[:, 0].T, "%.4f", ",", header="a,b,c,d,e,f", comments="")
    write_landsat_product(folder / "product", cube)
    return {
        **{name: [scene] for name in ONE_SCENE},
        "apply": [scene, model],
        "change": [scene, later],
        "contributions": [model],
        "detect": [scene],
        "explain": [scene, model, [(1, TRANSFORM[0] + 100, TRANSFORM[3] - 100)]],
        "inverse": [folder / "scores.tif", model],
        "merge": [[model, model]],
        "mosaic": [[scene, later]],
        "stack": [folder / "product"],
        "table": [folder / "t.csv"],
        "timeseries": [series],
    }


@pytest.mark.parametrize("name", JOBS)
def test_a_path_follows_the_inputs_and_one_call_reports(name, arguments, tmp_path, monkeypatch):
    monkeypatch.setattr("raster_pca.ui.report.publish._drawn", lambda *_, **__: {"svg": b""})
    path = tmp_path / f"out{SUFFIXES.get(name, '.tif')}"
    spectra = api.Spectra(["a"], desert()[None, :, 5, 5], np.array(WAVELENGTHS, float))
    keywords = {"spectra": spectra} if name == "detect" else {}
    result = getattr(api, name)(*arguments[name], str(path), **keywords)
    assert path.stat().st_size
    if name in ("inverse", "stack"):
        with pytest.raises(api.PcaError, match="no report"):
            api.report(result, tmp_path / "report.html")
    else:
        api.report(result, tmp_path / "report.html")
        own = {"crosta": "guided", "change": "hange", "mnf": "noise", "mosaic": "Seams"}
        assert own.get(name, "<h2") in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("name", JOBS)
def test_a_job_describes_its_arguments_and_can_be_sent_to_a_worker(name):
    job = getattr(api, name)
    assert pickle.loads(pickle.dumps(job)) is job
    words = set(re.findall(r"\w+", job.__doc__))
    assert set(inspect.signature(job).parameters) - words <= {"imagery", "outputs", "run"}


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("inverse", "components"),
        ("crosta", "components"),
        ("apply", "model"),
        ("change", "variance"),
        ("mosaic", "model"),
    ],
)
def test_no_output_is_ignored(name, field, arguments, tmp_path):
    value = tmp_path / "m.json" if field == "model" else 2
    with pytest.raises(api.PcaError, match=field):
        getattr(api, name)(*arguments[name], api.Outputs(tmp_path / "o.tif", **{field: value}))


def test_python_values_work_and_errors_name_them(arguments, tmp_path):
    (scene,) = arguments["pca"]
    api.pca(api.Imagery(scene, bands=[1, 2, 3]), tmp_path / "a.tif", flip=[2])
    api.pca(api.Imagery(scene, bands="1-3"), tmp_path / "b.tif")
    flipped = read_raster(tmp_path / "b.tif") * np.reshape([1, -1, 1], (3, 1, 1))
    np.testing.assert_array_equal(read_raster(tmp_path / "a.tif"), flipped)
    for name, call in (
        ("flip", lambda: api.pca(scene, flip=[9])),
        ("bands", lambda: api.pca(api.Imagery(scene, bands=[9]))),
        ("imagery", lambda: api.pca(desert())),
        ("variance", lambda: api.pca(scene, api.Outputs(variance=0.95))),
    ):
        with pytest.raises(api.PcaError, match=name) as refusal:
            call()
        assert name.upper() not in str(refusal.value)


def test_without_gdal_the_import_says_what_to_install():
    code = "import sys; sys.modules['osgeo'] = None; import raster_pca.api"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "conda install" in done.stderr.splitlines()[-1]
