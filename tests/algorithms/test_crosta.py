import numpy as np
import pytest
from qgis.core import QgsProcessingException, QgsRasterLayer, QgsVectorLayer
from scenes import desert, write_landsat_product

from rasters import band_names, read_raster
from support import data


def test_crosta_writes_every_output(run, tmp_path):
    rasters = {name: tmp_path / f"{name}.tif" for name in ("OUTPUT", "GUIDED", "ANOMALIES")}
    others = {"REPORT": "report.html", "MODEL": "model.json", "TABLE": "table.csv"}
    others = {name: tmp_path / file for name, file in others.items()}
    results = run("crosta", INPUT=data("cuprite/*_tm.tif"), **rasters, **others)
    assert (results["COMPONENT_USED"], results["NEGATED"]) == (2, True)
    assert band_names(results["OUTPUT"]) == ["hydroxyl (-PC2)"]
    assert QgsRasterLayer(results["ANOMALIES"]).renderer().type() == "paletted"
    report = others["REPORT"].read_text()
    for words in ("PC2 (chosen)", "Runner-up", "r = 0.96", "a lead, not a mineral identification"):
        assert words in report
    run("contributions", MODEL=others["MODEL"], TABLE=tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_text().count("\n") == others["TABLE"].read_text().count(
        "\n"
    )


def test_component_overrides_the_rule_and_outputs_may_be_skipped(run, log):
    results = run("crosta", INPUT=data("cuprite/*_tm.tif"), COMPONENT=3)
    assert results["COMPONENT_USED"] == 3
    assert "by COMPONENT" in str(log) and "textbook score" in str(log)


def test_from_a_landsat_product_to_styled_leads_and_tables(run, log, tmp_path):
    write_landsat_product(tmp_path / "product", desert(80, 90))
    product = next((tmp_path / "product").glob("*MTL.txt"))
    stack = run("stack", PRODUCT=product, OUTPUT=tmp_path / "scene.vrt")
    files = {"OUTPUT": "composite.tif", "ANOMALIES": "anomalies.tif", "POLYGONS": "leads.gpkg"}
    files |= {"REPORT": "report.html", "TABLE": "table.csv", "MATRICES": "matrices"}
    paths = {name: tmp_path / file for name, file in files.items()}
    results = run("alteration", INPUT=[stack["OUTPUT"]], MIN_PATCH=1, **paths)
    assert QgsRasterLayer(results["OUTPUT"]).renderer().type() == "multibandcolor"
    layer = QgsVectorLayer(results["POLYGONS"])
    assert layer.crs() == QgsRasterLayer(results["ANOMALIES"]).crs()
    assert layer.labelsEnabled() and layer.renderer().classAttribute() == "target"
    classes = read_raster(results["ANOMALIES"])
    for target, letter, values in (("hydroxyl", "H", (1, 2, 3)), ("iron oxide", "F", (4, 5, 6))):
        leads = [lead for lead in layer.getFeatures() if lead["target"] == target]
        assert sum(lead["pixels"] for lead in leads) == np.isin(classes, (*values, 7, 8, 9)).sum()
        strengths = [lead["strength"] for lead in leads]
        assert strengths == sorted(strengths, reverse=True)
        assert (leads[0]["lead"], leads[0]["rank"]) == (f"{letter}1", 1)
        assert leads[0]["area_ha"] == pytest.approx(leads[0].geometry().area() / 1e4)
        assert f"{leads[0]['latitude']:.5f}" in paths["REPORT"].read_text("utf-8")
        assert paths["TABLE"].read_text().count(f",{target}\n") == 16
        assert (paths["MATRICES"] / target.replace(" ", "_") / "eigenvectors.csv").exists()
    assert "Vegetation (NDVI above 0.5)" in str(log) and "is missing" not in str(log)


def test_the_report_says_when_the_target_is_absent(run, tmp_path):
    run("crosta", INPUT=data("cuprite/*.bil"), TARGET="calcite", REPORT=tmp_path / "report.html")
    assert "No sign of calcite was found" in (tmp_path / "report.html").read_text("utf-8")


def test_polygons_may_go_to_a_temporary_layer(run):
    results = run(
        "crosta",
        INPUT=data("cuprite95-west/*_tm.tif"),
        POLYGONS="TEMPORARY_OUTPUT",
        POLYGON_COUNT=2,
    )
    assert results["POLYGONS"].featureCount() == 2


@pytest.mark.parametrize("text", ["high", "3,2,1"])
def test_unreadable_thresholds_are_named(run, text):
    with pytest.raises(QgsProcessingException, match="THRESHOLDS"):
        run("alteration", INPUT=data("cuprite/*_tm.tif"), THRESHOLDS=text)
