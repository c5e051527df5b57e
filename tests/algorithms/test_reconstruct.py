import numpy as np
import pytest
from qgis.core import QgsProcessingException
from scipy.linalg import fractional_matrix_power
from sklearn.decomposition import PCA
from spoiling import clouded, noisy, textured_cube

from rasters import band_names, read_raster, write_raster
from support import assert_images, correlated_cube, data, svd_pca


def by_sklearn(cube, count, fitted_on=None):
    def rows(image):
        return image.reshape(len(image), -1).T

    valid = np.isfinite(rows(cube)).all(axis=1)
    pca = PCA(count, svd_solver="full")
    pca.fit(rows(cube)[valid] if fitted_on is None else rows(fitted_on))
    restored = np.full(rows(cube).shape, np.nan)
    restored[valid] = pca.inverse_transform(pca.transform(rows(cube)[valid]))
    return restored.T.reshape(cube.shape)


def test_all_three_rasters_agree_with_scikit_learn(run, tmp_path):
    path = data("cuprite/*.bil")[0]
    outputs = {name: tmp_path / f"{name}.tif" for name in ("OUTPUT", "DIFFERENCE", "ERROR")}
    results = run("reconstruct", INPUT=path, KEEP="1-5", REPORT=tmp_path / "r.html", **outputs)
    cube = read_raster(path) / 10_000  # its header's reflectance scale factor
    expected = by_sklearn(cube, 5)
    assert_images(read_raster(results["OUTPUT"]), expected, 1e-6)
    assert_images(read_raster(results["DIFFERENCE"]), cube - expected, 1e-6)
    error = np.sqrt(np.mean((cube - expected) ** 2, axis=0, keepdims=True))
    assert_images(read_raster(results["ERROR"]), error, 1e-6)
    dropped = svd_pca(cube)[0][5:].sum() * (1 - 1 / error.size)
    assert results["RMSE"] == pytest.approx(np.sqrt(dropped / 188), rel=1e-9)
    assert results["COMPRESSION_RATIO"] == 188 / 5
    assert "37.6 : 1" in (tmp_path / "r.html").read_text()
    assert all(path.with_suffix(".qml").exists() for path in outputs.values())


def test_nodata_scale_and_variance(run, tmp_path):
    stored = correlated_cube().astype("int16")
    stored[1, :4] = -1
    path = write_raster(tmp_path / "in.tif", stored, nodata=-1, scale=0.01, offset=3)
    results = run("reconstruct", INPUT=path, VARIANCE=95, OUTPUT=tmp_path / "out.tif")
    assert results["COMPONENT_COUNT"] == 2
    assert_images(read_raster(results["OUTPUT"]), by_sklearn(read_raster(path), 2), 1e-6)


def test_a_saved_model_rebuilds_another_scene_whose_bands_are_reordered(run, tmp_path):
    first, second, names = correlated_cube(), correlated_cube(seed=1) + 50, ["a", "b", "c", "d"]
    fitted = write_raster(tmp_path / "first.tif", first, names=names)
    run("unstandardized", INPUT=fitted, MODEL=tmp_path / "model.json")
    other = write_raster(tmp_path / "second.tif", second[::-1], names=names[::-1])
    results = run(
        "reconstruct",
        INPUT=other,
        MODEL=tmp_path / "model.json",
        KEEP="1,2",
        OUTPUT=tmp_path / "out.tif",
    )
    expected = by_sklearn(second, 2, first)
    assert band_names(results["OUTPUT"]) == names
    assert_images(read_raster(results["OUTPUT"]), expected, 1e-6)
    assert results["RMSE"] == pytest.approx(np.sqrt(np.mean((second - expected) ** 2)))


def test_an_mnf_model_denoises(run, tmp_path):
    random = np.random.default_rng(0)
    y, x = np.mgrid[:60, :60]
    clean = 500 + np.tensordot(40 * random.normal(size=(40, 2)), [np.sin(x / 9), np.cos(y / 7)], 1)
    noisy = clean + random.normal(size=clean.shape) * np.geomspace(2, 60, 40)[:, None, None]
    path = write_raster(tmp_path / "noisy.tif", noisy)
    run("mnf", INPUT=path, MODEL=tmp_path / "mnf.json")
    results = run("reconstruct", INPUT=path, MODEL=tmp_path / "mnf.json", OUTPUT=tmp_path / "o.tif")
    assert np.std(read_raster(results["OUTPUT"]) - clean) < 0.2 * np.std(noisy - clean)


def test_the_dialogs_pass_their_options_on(run, log, tmp_path):
    cube, cloud = clouded(noisy(textured_cube(), "white"), "opaque")
    path = write_raster(tmp_path / "in.tif", cube)
    dark = write_raster(tmp_path / "dark.tif", np.random.default_rng(0).normal(size=(40, 20, 20)))
    run("mnf", INPUT=path, NOISE_RASTER=dark, MODEL=tmp_path / "mnf.json")
    run("merge", MODELS=[tmp_path / "mnf.json"] * 2, REPORT=tmp_path / "merged.html")
    assert "800 pixels of a dark frame" in (tmp_path / "merged.html").read_text("utf-8")
    run("mnf", INPUT=path, NOISE="differences", MODEL=tmp_path / "classic.json")
    assert "4,140 pairs" in str(log)
    rasters = {"OUTPUT": tmp_path / "out.tif", "INDEX": tmp_path / "index.tif"}
    run("standardized", INPUT=path, ROBUST=True, ROTATION="varimax", AREA_WEIGHTED=True, **rasters)
    assert f"left {cloud.sum()} pixels" in str(log) and "same area" in str(log)
    assert band_names(rasters["OUTPUT"])[0].startswith("RC1")
    assert "singlebandpseudocolor" in (tmp_path / "index.qml").read_text("utf-8")


def test_a_lone_number_is_explained_and_a_wrong_one_refused(run, log, tmp_path):
    path = write_raster(tmp_path / "in.tif", correlated_cube())
    assert run("reconstruct", INPUT=path, KEEP="3")["COMPONENT_COUNT"] == 1
    assert "KEEP=1-3" in str(log)
    with pytest.raises(QgsProcessingException, match="components are 1 to 4"):
        run("reconstruct", INPUT=path, KEEP="1-9", OUTPUT=tmp_path / "out.tif")
    assert [file.name for file in tmp_path.iterdir()] == ["in.tif"]


def test_the_stretch_is_the_inverse_root_of_the_correlation_matrix(run, tmp_path):
    files = data("tm5-rstoolbox/*.TIF")
    results = run(
        "decorrelate",
        INPUT=files,
        BANDS="7,4,2",
        OUTPUT=tmp_path / "out.tif",
        REPORT=tmp_path / "r.html",
    )
    cube = read_raster(*files)[[6, 3, 1]]
    values = cube.reshape(3, -1)
    mean, deviation = values.mean(axis=1, keepdims=True), values.std(axis=1, keepdims=True)
    white = fractional_matrix_power(np.corrcoef(values), -0.5) @ ((values - mean) / deviation)
    assert_images(read_raster(results["OUTPUT"]), (white * deviation + mean).reshape(cube.shape))
    assert band_names(results["OUTPUT"]) == ["B7", "B4", "B2"]
    assert 'redBand="1"' in (tmp_path / "out.qml").read_text()
    assert "is now 0.000" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(("bands", "count"), [("", 3), ("1-188", 188)])
def test_a_cube_is_stretched_in_three_bands_unless_asked(run, tmp_path, bands, count):
    results = run(
        "decorrelate", INPUT=data("cuprite/*.bil"), BANDS=bands, OUTPUT=tmp_path / "out.tif"
    )
    stretched = read_raster(results["OUTPUT"]).reshape(count, -1)
    np.testing.assert_allclose(np.corrcoef(stretched), np.eye(count), atol=1e-3)
