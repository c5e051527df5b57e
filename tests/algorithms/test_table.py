import csv
import json

import numpy as np
import pytest
from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsVectorLayer,
)

from support import correlated_cube, data, svd_pca

VALUES = np.round(correlated_cube(4, 5, 6).reshape(4, -1) - 2000, 2)


def scores_in(layer, count):
    layer = QgsVectorLayer(layer) if isinstance(layer, str) else layer
    rows = [[row[f"PC{n + 1}"] for n in range(count)] for row in layer.getFeatures()]
    return np.array([[float(value) if value else np.nan for value in row] for row in rows]).T


def points(values):
    fields = "".join(f"&field={name}:double" for name in ("Cu", "Zn", "Pb", "Ni"))
    layer = QgsVectorLayer(f"Point?crs=EPSG:32611&field=id:integer{fields}", "soil", "memory")
    for index, row in enumerate(values.T.tolist()):
        feature = QgsFeature(layer.fields())
        feature.setAttributes([100 - index, *(None if np.isnan(v) else v for v in row)])
        feature.setGeometry(QgsGeometry.fromWkt(f"Point ({index} 7)"))
        layer.dataProvider().addFeature(feature)
    return layer


def written(path, header, rows, **dialect):
    with open(path, "w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_a_layer_keeps_its_rows_and_geometry_and_incomplete_rows_are_null(run, tmp_path, suffix):
    values = VALUES.copy()
    values[1, [3, 8]] = np.nan
    results = run(
        "table",
        INPUT=points(values),
        STANDARDIZE=True,
        OUTPUT=tmp_path / f"out.{suffix}",
        TABLE=tmp_path / "table.csv",
    )
    layer = QgsVectorLayer(results["OUTPUT"])
    np.testing.assert_allclose(scores_in(layer, 4), svd_pca(values, True)[2], atol=1e-9)
    found = [(row["id"], row.geometry().asPoint().x()) for row in layer.getFeatures()]
    assert found == [(100 - index, index) for index in range(30)]
    assert layer.crs().authid() == "EPSG:32611"
    assert results["INCOMPLETE_ROWS"] == 2
    assert len((tmp_path / "table.csv").read_text().splitlines()) == 1 + 16


def test_selected_features_and_named_fields_load_styled(provider):
    layer, context = points(VALUES), QgsProcessingContext()
    QgsProject.instance().addMapLayer(layer)
    context.setProject(QgsProject.instance())
    layer.selectByExpression("id > 80")
    parameters = {
        "INPUT": QgsProcessingFeatureSourceDefinition(layer.id(), True),
        "FIELDS": ["Ni", "Cu"],
        "OUTPUT": QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", QgsProject.instance()),
    }
    feedback = QgsProcessingFeedback()
    made = provider.algorithm("table").run(parameters, context, feedback)[0]["OUTPUT"]
    scored, details = context.getMapLayer(made), context.layersToLoadOnCompletion()[made]
    expected = svd_pca(VALUES[[3, 0], :20])[2]
    np.testing.assert_allclose(scores_in(scored, 2), expected, atol=1e-9)
    details.postProcessor().postProcessLayer(scored, context, feedback)
    assert (details.name, scored.renderer().classAttribute()) == ("soil PCA", "PC1")
    assert len(scored.renderer().ranges()) == 5
    QgsProject.instance().clear()


@pytest.mark.parametrize("library", ["usgs-splib/*.csv", "muufl/classes*.csv"])
def test_a_library_with_more_channels_than_spectra(run, tmp_path, library):
    path = data(library)[0]
    results = run("table", INPUT=path, OUTPUT=tmp_path / "out.csv", MODEL=tmp_path / "model.json")
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    table = table[np.isfinite(table).all(axis=1)]
    values, _, scores = svd_pca(table[:, 1:])
    count = table.shape[1] - 2
    model = json.loads((tmp_path / "model.json").read_text())
    assert results["COMPONENT_COUNT"] == count
    assert [band["wavelength_nm"] for band in model["bands"]] == table[:, 0].tolist()
    np.testing.assert_allclose(model["eigenvalues"][:count], values[:count], atol=1e-12)
    np.testing.assert_allclose(scores_in(results["OUTPUT"], 10), scores[:10], atol=1e-9)


def test_decimal_commas_under_a_header_of_wavelengths(run, tmp_path):
    rows = [
        [f"<b>{n % 2}</b>", *(str(value).replace(".", ",") for value in row)]
        for n, row in enumerate(VALUES.T)
    ]
    path = written(tmp_path / "in.csv", ["cover", 450, 550, 650, 850], rows, delimiter=";")
    results = run("table", INPUT=path, OUTPUT=tmp_path / "out.csv", REPORT=tmp_path / "r.html")
    with open(results["OUTPUT"], encoding="utf-8-sig") as file:
        header, *found = csv.reader(file)
    assert header == ["cover", "450", "550", "650", "850", "PC1", "PC2", "PC3", "PC4"]
    assert [row[:5] for row in found] == rows
    scores = np.array([row[5:] for row in found], float).T
    np.testing.assert_allclose(scores, svd_pca(VALUES)[2], atol=1e-9)
    assert "Points are the scores of 30 samples" in (tmp_path / "r.html").read_text()


def test_geometry_in_a_csv_whose_header_gdal_takes_for_data(run, tmp_path):
    rows = [[f"POINT ({n} 7)", *row] for n, row in enumerate(VALUES.T)]
    path = written(tmp_path / "in.csv", ["shape", 450, 550, 650, 850], rows)
    layer = QgsVectorLayer(f"{path}|option:GEOM_POSSIBLE_NAMES=field_1")
    scored = run("table", INPUT=layer, OUTPUT="memory:")["OUTPUT"]
    np.testing.assert_allclose(scores_in(scored, 4), svd_pca(VALUES)[2], atol=1e-9)
    assert [row.geometry().asPoint().x() for row in scored.getFeatures()] == list(range(30))


def test_channels_beyond_the_two_thousandth_are_read(run, log, tmp_path):
    spectra = np.random.default_rng(0).random((6, 2151))
    path = written(tmp_path / "asd.csv", [f"X{nm}" for nm in range(350, 2501)], spectra)
    scored = run("table", INPUT=path, BANDS="2400-2500nm", OUTPUT=tmp_path / "o.gpkg")["OUTPUT"]
    assert "omits the analysed ones" in str(log)
    np.testing.assert_allclose(scores_in(scored, 5), svd_pca(spectra.T[-101:])[2][:5], atol=1e-9)


def test_a_refusal_writes_nothing_and_the_input_is_never_replaced(run, tmp_path):
    path = written(tmp_path / "in.csv", ["Cu", "Zn"], [[1, 2], [3, "<5"], [2, 7]])
    with pytest.raises(QgsProcessingException, match=r'Row 2 .*"Zn" holds "<5"'):
        run("table", INPUT=path, OUTPUT=tmp_path / "out.gpkg", MODEL=tmp_path / "model.json")
    with pytest.raises(QgsProcessingException, match="would destroy the input"):
        run("table", INPUT=path, OUTPUT=path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_field_that_drowns_the_others_is_pointed_out(run, log):
    run("table", INPUT=points(VALUES * np.array([[1], [1e4], [1], [1]])))
    assert "Zn alone has 100 % of the variance" in str(log)


def test_the_line_that_repeats_a_run_owns_up_to_a_selection(run, tmp_path):
    layer = points(VALUES)
    QgsProject.instance().addMapLayer(layer)
    layer.selectByExpression("id > 80")
    for selected in (False, True):
        source = QgsProcessingFeatureSourceDefinition(layer.id(), selected)
        run("table", INPUT=source, MODEL=tmp_path / "model.json")
        command = json.loads((tmp_path / "model.json").read_text())["history"]["command"]
        assert ("INPUT: only some of its features" in command) == selected


def test_a_layer_past_the_limit_is_refused(run, monkeypatch):
    monkeypatch.setattr("raster_pca.algorithms.common.sheets.MAX_CELLS", 100)
    with pytest.raises(QgsProcessingException, match="may have 100 values"):
        run("table", INPUT=points(VALUES))
