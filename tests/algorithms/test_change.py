import csv
import json

import numpy as np
import pytest
from labelled import box, write_features
from qgis.core import QgsRasterLayer, QgsVectorLayer
from scenes import WAVELENGTHS, desert

from rasters import band_names, read_raster, write_raster
from support import correlated_cube, data


def test_all_outputs_are_written_styled_and_explained(run, tmp_path):
    before, after = data("cd-taizhou/200?TM")
    paths = {name: tmp_path / f"{name}.tif" for name in ("OUTPUT", "MAGNITUDE", "CHANGE")}
    results = run(
        "change",
        BEFORE=[before],
        AFTER=[after],
        MODEL=tmp_path / "model.json",
        REPORT=tmp_path / "report.html",
        CREATION_OPTIONS="COMPRESS=DEFLATE PREDICTOR=3",
        **paths,
    )
    layers = [QgsRasterLayer(str(path)) for path in paths.values()]
    kinds = [layer.renderer().type() for layer in layers]
    assert kinds == ["multibandcolor", "singlebandpseudocolor", "paletted"]
    model = json.loads((tmp_path / "model.json").read_text())
    assert (model["method"], len(model["bands"])) == ("IR-MAD", 12)
    assert layers[0].renderer().usesBands() == model["details"]["change_components"][:3]
    assert results["CHANGED_PIXELS"] == read_raster(paths["CHANGE"]).sum()
    report = (tmp_path / "report.html").read_text()
    assert f"{results['CHANGED_PIXELS']:,} pixels, {results['CHANGED_KM2']:.2f} km²" in report
    assert "near infrared (band 4) rose" in report
    assert report.count("<figure>") == 4


@pytest.mark.parametrize(("method", "bands"), [("stacked PCA", 2), ("selective PCA", 1)])
def test_other_methods_take_a_threshold_and_keep_names_as_text(run, tmp_path, method, bands):
    cube = correlated_cube(bands)
    names = ["<b>$x$", "y"][:bands]
    before = write_raster(tmp_path / "a.tif", cube, names=names, epsg=None)
    cube[0, :5, :6] += 3000
    after = write_raster(tmp_path / "b.tif", cube, names=names, epsg=None)
    results = run(
        "change",
        BEFORE=[before],
        AFTER=[after],
        METHOD=method,
        THRESHOLD=9.5,
        OUTPUT=tmp_path / "c.tif",
        REPORT=tmp_path / "report.html",
    )
    assert (results["THRESHOLD_USED"], results["CHANGED_PIXELS"]) == (9.5, 30)
    changes = ["(change" in name for name in band_names(results["OUTPUT"])]
    assert np.sum(changes) == bands
    report = (tmp_path / "report.html").read_text()
    assert "set by THRESHOLD" in report and "<b>$x$" not in report and "&lt;b&gt;$x$" in report


def test_what_an_analyst_hands_in_agrees_with_the_map(run, tmp_path):
    cube = desert(60, 70)
    before = write_raster(tmp_path / "a.tif", cube, wavelengths=WAVELENGTHS)
    cube[:, 5:15, 5:25] += 0.2
    cube[3, 30:40, 30:40] -= 0.1
    after = write_raster(tmp_path / "b.tif", 2 * cube, wavelengths=WAVELENGTHS)
    (tmp_path / "private").mkdir()
    labelled = [(box(5, 20, 5, 25), 1), (box(45, 55, 0, 10), 0)]
    truth = write_features(tmp_path / "private" / "truth.geojson", labelled, "verdict")
    files = {"POLYGONS": "p.gpkg", "KINDS": "k.tif", "KIND_TABLE": "k.csv", "REPORT": "r.html"}
    paths = {name: tmp_path / file for name, file in files.items()}
    results = run("change", BEFORE=[before], AFTER=[after], TRUTH=truth, MIN_PATCH=9, **paths)
    assert (results["CHANGED_PIXELS"], results["ACCURACY"], results["KAPPA"]) == (300, 75, 0.5)
    layer = QgsVectorLayer(results["POLYGONS"])
    patches = [(its["kind"], round(its["area_ha"], 6)) for its in layer.getFeatures()]
    assert patches == [(1, 18), (2, 9)]
    with paths["KIND_TABLE"].open(encoding="utf-8-sig") as file:
        assert [row["pixels"] for row in csv.DictReader(file)] == ["200", "100"]
    legend = QgsRasterLayer(results["KINDS"])
    assert legend.renderer().classes()[2].label.startswith("2. Darker")
    report = paths["REPORT"].read_text("utf-8")
    assert "probability sample" in report and "truth.geojson" in report and "private" not in report
