import json

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsVectorLayer
from spoiling import noisy, textured_cube

from rasters import band_names, read_raster, write_raster
from support import data


@pytest.fixture
def cube(tmp_path):
    return [write_raster(tmp_path / "cube.tif", noisy(textured_cube(), "white"))]


@pytest.mark.parametrize(
    ("name", "first", "section"),
    [
        ("segmented", "SPC1 (", "Its features"),
        ("mnf", "MNF1 (SNR", "SNR per component"),
        ("osp", "OSP1 (", "Exact over all valid pixels"),
        ("ica", "IC1 (", "FastICA converged"),
        ("pursuit", "PP1 (index", "Index per feature"),
    ],
)
def test_each_writes_features_a_model_and_a_report(run, cube, tmp_path, name, first, section):
    results = run(
        name,
        INPUT=cube,
        COMPONENTS=2,
        OUTPUT=tmp_path / "out.tif",
        MODEL=tmp_path / "model.json",
        REPORT=tmp_path / "report.html",
    )
    names = band_names(results["OUTPUT"])
    assert len(names) == results["COMPONENT_COUNT"] == 2 and names[0].startswith(first)
    assert json.loads((tmp_path / "model.json").read_text())["method"] == name
    assert section in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["osp", "ica", "pursuit"])
def test_the_default_number_is_estimated_and_logged(run, log, name):
    count = run(name, INPUT=data("salinas-a/*.bsq"))["COMPONENT_COUNT"]
    assert 6 <= count <= 30
    assert f"The number of features is {count}" in str(log) and "HySime" in str(log)


def test_ica_warns_when_it_has_not_converged(run, cube, log, tmp_path):
    report = tmp_path / "report.html"
    run("ica", INPUT=cube, COMPONENTS=2, ITERATIONS=1, REPORT=report)
    assert "did not converge" in str(log) and "did not converge" in report.read_text("utf-8")


def test_mnf_takes_its_noise_from_a_polygon_layer(run, log):
    run("mnf", INPUT=data("s2-rstoolbox/*.tif"), NOISE_AREA=data("s2-rstoolbox/*.geojson")[0])
    assert "side by side. The noise was measured inside NOISE_AREA" in str(log)


@pytest.mark.parametrize("name", ["picks.gpkg", "picks.shp", "TEMPORARY_OUTPUT"])
def test_osp_points_lie_on_the_pixels_whose_spectra_they_hold(run, tmp_path, name):
    (path,) = data("enmap-potsdam/enmap*.tif")
    found = run("osp", INPUT=[path], COMPONENTS=5, POINTS=tmp_path / name if "." in name else name)
    layer = QgsVectorLayer(found["POINTS"]) if "." in name else found["POINTS"]
    cube, to_pixel = read_raster(path), gdal.InvGeoTransform(gdal.Open(path).GetGeoTransform())
    assert layer.crs().authid() == "EPSG:32633"
    assert [feature["pick"] for feature in layer.getFeatures()] == [1, 2, 3, 4, 5]
    for feature in layer.getFeatures():
        column, row = gdal.ApplyGeoTransform(to_pixel, *feature.geometry().asPoint())
        assert (column, row) == pytest.approx((feature["column"] + 0.5, feature["row"] + 0.5))
        spectrum = cube[:, feature["row"], feature["column"]]
        np.testing.assert_allclose(feature.attributes()[-218:], spectrum[np.isfinite(spectrum)])
