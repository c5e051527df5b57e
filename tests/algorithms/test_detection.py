"""pca:anomaly and pca:detect as their users meet them."""

from qgis.core import QgsVectorLayer

from rasters import TRANSFORM, band_names, read_raster, write_raster
from support import correlated_cube, data


def test_the_top_place_is_a_point_that_says_why(run, log, tmp_path):
    cube = correlated_cube(6, 40, 40)
    cube[5, 12, 30] -= 1500
    scene = write_raster(tmp_path / "in.tif", cube, wavelengths=[482, 562, 655, 865, 1609, 2201])
    run("anomaly", INPUT=[scene], TOP=4, POINTS=tmp_path / "p.gpkg", REPORT=tmp_path / "r.html")
    layer = QgsVectorLayer(str(tmp_path / "p.gpkg"))
    first, *others = layer.getFeatures()
    point = first.geometry().asPoint()
    assert (point.x(), point.y()) == (TRANSFORM[0] + 30 * 30.5, TRANSFORM[3] - 30 * 12.5)
    assert layer.crs().authid() == "EPSG:32611" and len(others) == 3
    assert first["rank"] == 1 and first["why"].startswith("low at SWIR 2")
    assert "column 30, row 12" in (tmp_path / "r.html").read_text("utf-8")
    assert "failed" not in str(log)


def test_minerals_from_an_envi_library(run, log, tmp_path):
    made = run(
        "detect",
        INPUT=data("cuprite/*.bil"),
        SPECTRA=data("usgs-splib/*.sli")[0],
        NAMES="Alunite GDS84 Na03 BECKa, Calcite WS272 BECKa",
        OUTPUT=tmp_path / "scores.tif",
        BEST=tmp_path / "best.tif",
        REPORT=tmp_path / "r.html",
    )
    assert [name.split()[0] for name in band_names(made["OUTPUT"])] == ["Alunite", "Calcite"]
    best = read_raster(made["BEST"])
    assert set(best.ravel()) == {0, 1} and "failed" not in str(log)
    assert "The best match is Alunite" in (tmp_path / "r.html").read_text("utf-8")


def test_the_legend_has_the_labels_of_the_polygons(load):
    (layer,) = load(
        "detect",
        INPUT=data("s2-rstoolbox/sen2.tif"),
        REGIONS=data("s2-rstoolbox/training.geojson")[0],
        BEST="TEMPORARY_OUTPUT",
    )
    labels = [entry.label for entry in layer.renderer().classes()]
    assert labels[0] == "None" and {"forest", "water"} < set(labels)


def test_top_places_load_as_numbered_rings(load, originals):
    layers = load("anomaly", INPUT=[str(originals / "scene.tif")], POINTS="TEMPORARY_OUTPUT")
    (points,) = (
        layer for layer in layers if hasattr(layer, "labeling") and hasattr(layer, "fields")
    )
    assert points.labelsEnabled() and points.labeling().settings().fieldName == "rank"
