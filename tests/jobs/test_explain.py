import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path as Outline
from osgeo import gdal, osr

from raster_pca import api
from raster_pca.core.maps.lasso import inside_lasso
from raster_pca.raster.geometry.grid import projected, spatial_reference
from raster_pca.ui.report.pages.explain import explain_page
from rasters import TRANSFORM, read_raster, write_raster
from support import correlated_cube, svd_pca

CUBE = correlated_cube(rows=90, columns=70)
CUBE[0, :3, :3] = np.nan
SCORES = svd_pca(CUBE)[2]
X, Y = gdal.ApplyGeoTransform(TRANSFORM, 21.5, 7.5)


@pytest.fixture
def fitted(tmp_path):
    scene = write_raster(tmp_path / "in.tif", CUBE)
    return scene, api.pca(scene).model


def polygons(path, **boxes):
    """Each box is left, top, right and bottom in pixels."""
    features = []
    for name, (left, top, right, bottom) in boxes.items():
        corners = (left, top), (right, top), (right, bottom), (left, bottom), (left, top)
        ring = [gdal.ApplyGeoTransform(TRANSFORM, *corner) for corner in corners]
        geometry = {"type": "Polygon", "coordinates": [ring]}
        features.append({"type": "Feature", "properties": {"name": name}, "geometry": geometry})
    crs = {"type": "name", "properties": {"name": "EPSG:32611"}}
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    return path


def test_polygons_are_explained_by_their_mean_and_spread(fitted, tmp_path, small_windows):
    boxes = {"wide": (-9, 0, 60, 80), "tiny": (5.1, 6.1, 5.2, 6.2), "off": (-9, -9, -5, -5)}
    regions = polygons(tmp_path / "r.geojson", **boxes, empty=(0, 0, 2, 2))
    found = api.explain(*fitted, regions, tmp_path / "t.csv", id_field="NAME")
    with (tmp_path / "t.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    pixels, scores = (its[:, :80, :60].reshape(4, -1) for its in (CUBE, SCORES))
    pixels, scores = (its[:, np.isfinite(pixels[0])] for its in (pixels, scores))
    for name, step, expected in (
        ("value", slice(4), pixels.mean(axis=1)),
        ("value_sd", slice(4), pixels.std(axis=1, ddof=1)),
        ("score", slice(0, 16, 4), scores.mean(axis=1)),
        ("score_sd", slice(0, 16, 4), scores.std(axis=1, ddof=1)),
        ("value", slice(16, 20), CUBE[:, 6, 5]),
    ):
        np.testing.assert_allclose([float(row[name]) for row in rows[step]], expected)
    counts = {row["point_id"]: row["pixels"] for row in rows}
    assert counts == {"wide": "4791", "tiny": "1", "off": "0", "empty": "0"}
    assert "outside the raster (off)" in found.missing()[0] and "(empty)" in found.missing()[1]
    api.write_report(explain_page(found), tmp_path / "r.html")
    assert "Region wide (4,791 pixels)" in (tmp_path / "r.html").read_text("utf-8")


def test_the_call_of_the_first_release_and_outputs(fitted, tmp_path):
    rows = list(api.explain(*fitted, [("a", X, Y)], crs="EPSG:32611", components=2).rows())
    assert len(rows) == 8 and len(rows[0]) == 9 and rows[4].score == pytest.approx(SCORES[1, 7, 21])
    api.explain(*fitted, [("a", X, Y)], api.Outputs(tmp_path / "t.csv", components=2))
    assert len((tmp_path / "t.csv").read_text().splitlines()) == 9
    with pytest.raises(api.PcaError, match="CSV"):
        api.explain(*fitted, [("a", X, Y)], tmp_path / "t.tif")


@pytest.mark.parametrize(
    "text",
    [
        "id,longitude,latitude\n1,{lon},{lat}\n2,,\n",
        "Lat (deg);Long (deg)\n{lat_comma};{lon_comma}\n",
        "name,X,Y\na,{lon},{lat}\n",
        "Easting,Northing\n{x},{y}\n",
    ],
)
def test_a_table_without_a_crs(fitted, tmp_path, text):
    to_degrees = osr.CoordinateTransformation(*map(spatial_reference, ("EPSG:32611", "EPSG:4326")))
    lon, lat = projected(np.array([[X, Y]]), to_degrees)[0].tolist()
    commas = {"lon_comma": str(lon).replace(".", ","), "lat_comma": str(lat).replace(".", ",")}
    (tmp_path / "p.csv").write_text(text.format(lon=lon, lat=lat, x=X, y=Y, **commas))
    found = api.explain(*fitted, tmp_path / "p.csv")
    assert next(found.rows()).score == pytest.approx(SCORES[0, 7, 21])
    assert bool(found.notes) == ("Easting" not in text)


def test_points_that_all_miss_the_raster_are_refused(fitted, tmp_path):
    with pytest.raises(api.PcaError, match=r"Nothing in .* lies on the raster.*x 10, y 50"):
        api.explain(*fitted, [(1, 10, 50)])
    (tmp_path / "p.csv").write_text("a,b\n1,2\n")
    with pytest.raises(api.PcaError, match="longitude and latitude"):
        api.explain(*fitted, tmp_path / "p.csv")


@given(st.integers(0, 10_000))
def test_a_lasso_agrees_with_matplotlib(seed):
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, 30, endpoint=False)[:: random.choice([1, -1])]
    lasso = (np.stack([np.cos(angles), np.sin(angles)]) * random.uniform(0.2, 2, 30)).T
    points = random.normal(size=(2, 300))
    expected = Outline(lasso).contains_points(points.T)
    np.testing.assert_array_equal(inside_lasso(lasso, *points), expected)
    np.testing.assert_array_equal(inside_lasso(np.vstack([lasso, lasso]), *points), expected)


def test_a_series_is_explained_with_its_gaps_filled_as_in_its_components(tmp_path):
    series = correlated_cube(8, 30, 40)
    rows, columns = np.indices(series.shape[1:])
    series[(rows + columns) % 8, rows, columns] = np.nan  # no pixel has every date
    scene = write_raster(tmp_path / "in.tif", series)
    model = api.timeseries(scene, tmp_path / "pc.tif").components.model
    found = api.explain(scene, model, [(1, X, Y)])
    scores = [row.score for row in found.rows()][::8]
    np.testing.assert_allclose(scores, read_raster(tmp_path / "pc.tif")[:, 7, 21], atol=1e-5)
    with pytest.raises(api.PcaError):
        api.explain(write_raster(tmp_path / "scaled.tif", series / 1e4), model, [(1, X, Y)])
