import base64
import csv
import re
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFeature,
    QgsGeometry,
    QgsProject,
    QgsVectorLayer,
)

from raster_pca.raster.read.files import OpenFiles
from rasters import TRANSFORM, read_raster, write_raster
from support import assert_images, correlated_cube, data, published, svd_pca

HOSTILE = ["<script>alert(1)</script>", "=1+1", "$x^$ & y", "近红外"]


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def column(rows, name, bands):
    return np.array([float(row[name]) for row in rows]).reshape(-1, bands)


def figures_in(html):
    return [base64.b64decode(data).decode() for data in re.findall(r'base64,([^"]+)"', html)]


def html_table(html, title):
    body = re.search(rf"<h3>{title}</h3>.*?<tbody>(.*?)</tbody>", html, re.DOTALL)[1]
    rows = (re.findall(r"<td[^>]*>(.*?)</td>", row) for row in body.split("</tr>")[:-1])
    return np.array(
        [[cell.replace("−", "-").partition(" ")[0] for cell in row] for row in rows], float
    )


@pytest.mark.parametrize("name", ["unstandardized", "standardized"])
def test_every_table_equals_an_independent_calculation(run, tmp_path, name):
    files = data("tm5-rstoolbox/*.TIF")
    outputs = {"TABLE": "t.csv", "REPORT": "r.html", "MATRICES": "m"}
    run(name, INPUT=files, **{key: tmp_path / path for key, path in outputs.items()})
    bands = read_raster(*files).reshape(7, -1)
    values, vectors, scores = svd_pca(bands, name == "standardized")
    rows, html = rows_of(tmp_path / "t.csv"), (tmp_path / "r.html").read_text("utf-8")
    assert list(rows[8].values())[:4] == ["2", "2", "B2", "560.0"]
    for key, title, expected, printed_to in (
        ("weight", "Weights", vectors, 6e-4),
        ("loading", "Loadings", vectors * np.sqrt(values)[:, None], 6e-3),
        ("correlation", "Correlations", np.corrcoef(scores, bands)[:7, 7:], 6e-4),
        ("contribution_percent", "Contributions", 100 * vectors**2, 0.06),
    ):
        np.testing.assert_allclose(column(rows, key, 7), expected, atol=1e-9)
        np.testing.assert_allclose(html_table(html, title)[:, 1:].T, expected, atol=printed_to)
    np.testing.assert_allclose(html_table(html, "Variance")[:, 0], values, rtol=1e-4)
    for matrix, expected in (("covariance", np.cov(bands)), ("correlation", np.corrcoef(bands))):
        saved = [list(row.values())[1:] for row in rows_of(tmp_path / "m" / f"{matrix}.csv")]
        np.testing.assert_allclose(np.array(saved, float), expected)
    assert f"qgis_process run pca:{name} -- INPUT=" in html
    assert not re.search(r"""(src|href)=["'](?!data:|#)""", html)


def test_a_report_of_224_bands_is_small_and_reads_nothing_more(run, tmp_path, monkeypatch):
    reads, original = [], OpenFiles.read
    monkeypatch.setattr(OpenFiles, "read", lambda *a: (reads.append(a[3]), original(*a)))
    scene = data("enmap-potsdam/enmap*.tif")
    run("unstandardized", INPUT=scene, MODEL=tmp_path / "m.json")
    without_report = len(reads)
    run("unstandardized", INPUT=scene, REPORT=tmp_path / "r.html")
    run("contributions", MODEL=tmp_path / "m.json", REPORT=tmp_path / "alone.html")
    assert len(reads) == 2 * without_report
    assert (tmp_path / "r.html").stat().st_size < 5e6
    full, alone = ((tmp_path / name).read_text("utf-8") for name in ("r.html", "alone.html"))
    assert "Left out bands 130-135: flagged bad" in alone
    assert "Pixels in component space" in full and "Pixels in component space" not in alone


def test_band_names_stay_text_everywhere(run, tmp_path):
    scene = write_raster(tmp_path / "in.tif", correlated_cube(), names=HOSTILE)
    outputs = {"TABLE": "t.csv", "REPORT": "r.html", "FIGURES": "figures", "OUTPUT": "pc.tif"}
    run("unstandardized", INPUT=scene, **{key: tmp_path / path for key, path in outputs.items()})
    html = (tmp_path / "r.html").read_text("utf-8")
    assert "<script" not in html and all(name in unescape(html) for name in HOSTILE)
    texts = {text for svg in figures_in(html) for text in ElementTree.fromstring(svg).itertext()}
    assert set(HOSTILE[1:]) <= texts and not any("<script" in svg for svg in figures_in(html))
    names = [row["band_name"] for row in rows_of(tmp_path / "t.csv")[:4]]
    assert names == [HOSTILE[0], "'=1+1", *HOSTILE[2:]]
    saved = sorted(path.suffix for path in (tmp_path / "figures").iterdir())
    assert saved == sorted([".png", ".svg"] * len(figures_in(html)))


def test_a_table_from_other_software_against_a_reference(run, log, tmp_path):
    vectors = np.array(published("meiduk_etm_6band")["eigenvectors"]).T
    lines = (";".join(map(str, row)).replace(".", ",") for row in 2 * vectors.T)
    (tmp_path / "erdas.csv").write_text("\r\n".join(lines), "utf-8-sig")
    other = vectors[[0, 2, 1, 3, 4, 5]] * [[1], [1], [1], [-1], [1], [1]]
    rows = (f"PC{n},{','.join(map(str, row))}" for n, row in enumerate(other, 1))
    (tmp_path / "envi.csv").write_text("\n".join(rows))
    run(
        "contributions",
        MODEL=tmp_path / "erdas.csv",
        REFERENCE=tmp_path / "envi.csv",
        ORIENTATION="columns are components",
        TABLE=tmp_path / "t.csv",
        REPORT=tmp_path / "r.html",
    )
    shares = 100 * vectors**2 / (vectors**2).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(
        column(rows_of(tmp_path / "t.csv"), "contribution_percent", 6), shares
    )
    html = (tmp_path / "r.html").read_text("utf-8")
    assert "matches: PC1, PC5, PC6; swapped: PC2, PC3; inverted: PC4" in html
    assert "Columns of erdas.csv were read as components, as ORIENTATION says" in html


@pytest.mark.parametrize("reference", ["old.json", "old.csv"])
def test_a_reference_reproduces_an_older_map(run, tmp_path, reference):
    scene = write_raster(tmp_path / "in.tif", correlated_cube())
    old = {"OUTPUT": "old.tif", "MODEL": "old.json", "TABLE": "old.csv"}
    run("standardized", INPUT=scene, FLIP="1,4", **{key: tmp_path / v for key, v in old.items()})
    run("standardized", INPUT=scene, REFERENCE=tmp_path / reference, OUTPUT=tmp_path / "new.tif")
    assert_images(read_raster(tmp_path / "new.tif"), read_raster(tmp_path / "old.tif"), 0)


@pytest.mark.parametrize("output", ["terms.csv", "terms.gpkg", "TEMPORARY_OUTPUT"])
def test_explain_adds_up_to_the_scores_and_reports_missing_points(run, log, tmp_path, output):
    cube = correlated_cube()
    cube[1, 0, 0] = np.nan
    scene = write_raster(tmp_path / "in.tif", cube, names=HOSTILE)
    run("standardized", INPUT=scene, MODEL=tmp_path / "m.json")
    points = QgsVectorLayer("Point?crs=EPSG:4326", "points", "memory")
    utm = QgsCoordinateReferenceSystem("EPSG:32611")
    for row, place in ((7, 21), (0, 0), (-5, 3)):
        x, y = TRANSFORM[0] + 30 * place + 15, TRANSFORM[3] - 30 * row - 15
        feature, geometry = QgsFeature(), QgsGeometry.fromWkt(f"POINT({x} {y})")
        geometry.transform(QgsCoordinateTransform(utm, points.crs(), QgsProject.instance()))
        feature.setGeometry(geometry)
        points.dataProvider().addFeature(feature)
    outputs = {"OUTPUT": tmp_path / output if "." in output else output}
    outputs |= {"REPORT": tmp_path / "r.html"} if output.endswith("csv") else {}
    made = run("explain", INPUT=scene, MODEL=tmp_path / "m.json", POINTS=points, **outputs)[
        "OUTPUT"
    ]
    layer = QgsVectorLayer(made) if isinstance(made, str) else made
    rows = list(layer.getFeatures())
    assert len(rows) == 3 * 16 and not any(row["score"] for row in rows[16:])
    _, vectors, scores = svd_pca(cube, True)
    np.testing.assert_allclose(column(rows[:16], "term", 4).sum(axis=1), scores[:, 7, 21])
    np.testing.assert_allclose(column(rows[:16], "score", 4)[:, 0], scores[:, 7, 21])
    np.testing.assert_allclose(column(rows[:16], "value", 4)[0], cube[:, 7, 21])
    np.testing.assert_allclose(column(rows[:16], "weight", 4), vectors)
    assert "is on nodata (2)" in str(log) and "is outside the raster (3)" in str(log)
    if "REPORT" in outputs:
        assert rows[1]["band_name"] == "'=1+1"
        assert "because of" in outputs["REPORT"].read_text("utf-8")


def test_alteration_leads_are_explained_by_the_score_that_found_them(run, tmp_path):
    scene, model, leads = data("oli-sistan/*Landsat8.tif"), tmp_path / "m.json", tmp_path / "l.gpkg"
    run(
        "alteration",
        INPUT=scene,
        SENSOR="Landsat OLI",
        MODEL=model,
        POLYGONS=leads,
        POLYGON_COUNT=3,
    )
    run(
        "explain",
        INPUT=scene,
        MODEL=model,
        POINTS=leads,
        ID_FIELD="rank",
        OUTPUT=tmp_path / "t.csv",
    )
    scores = column(rows_of(tmp_path / "t.csv"), "score", 6)[:, 0].reshape(3, 5)
    layer = QgsVectorLayer(str(leads))
    for lead, its in zip(layer.getFeatures(), scores):
        own = its[3 if lead["target"] == "hydroxyl" else 4]
        assert own == pytest.approx(lead["peak_sd"], abs=1e-3)


def test_explain_takes_labelled_polygons_and_a_plain_table_of_degrees(run, tmp_path):
    model, table = tmp_path / "m.json", tmp_path / "t.csv"
    for scene, places, field, count in (
        (data("s2-rstoolbox/sen2.tif"), data("s2-rstoolbox/training.geojson"), "class", 25),
        (data("ndvi-sinop/*.jp2"), data("ndvi-sinop/*.csv"), "label", 18),
    ):
        run("unstandardized", INPUT=scene, MODEL=model)
        given = {"POINTS": places[0], "ID_FIELD": field, "COMPONENTS": 1}
        run("explain", INPUT=scene, MODEL=model, OUTPUT=table, **given)
        rows = rows_of(table)
        scores = {row["point_id"]: float(row["score"]) for row in rows}
        assert len(rows) == count * 12 and ("pixels" in rows[0]) == (field == "class")
        assert min(scores, key=scores.get) == "water" if field == "class" else scores["Forest"] > 0


def test_elevation_among_reflectances_opens_the_report(run, log, tmp_path):
    cube = correlated_cube()
    bands = write_raster(tmp_path / "bands.tif", cube[:3] / 1e4)
    elevation = write_raster(tmp_path / "dem.tif", cube[3:])
    run("unstandardized", INPUT=[bands, elevation], REPORT=tmp_path / "r.html")
    html = (tmp_path / "r.html").read_text("utf-8")
    opening = re.search(r'Summary</h2>\s*<p class="warning">(.*?)</p>', html)[1]
    assert "variance is in dem," in opening and "pca:standardized" in opening
    assert "variance is in dem," in str(log)
