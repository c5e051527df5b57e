import html

import numpy as np
import pytest
from spoiling import clouded, degrees_apart, noisy, textured_cube

from raster_pca.api import Outputs, PcaError, apply, inverse, merge, pca, write_report
from raster_pca.ui.report.pages.pca import pca_page
from rasters import band_names, read_raster, write_raster
from support import assert_images, correlated_cube, data, svd_pca

GROUND = noisy(textured_cube(8), "white")
REAL = ["oli-sistan/*Landsat8.tif", "s2-rstoolbox/sen2.tif", "jasper-ridge/*.bsq"]


@pytest.mark.parametrize("standardize", [False, True])
def test_cloud_and_hot_pixels_are_left_out_and_counted(tmp_path, small_windows, standardize):
    cube, out = clouded(GROUND, "opaque")
    cube[3, 0, :3], out[0, :3] = [61234, 3.217e7, -1.234e6], True
    cube[:, 5, 5] = np.nan
    path = write_raster(tmp_path / "in.tif", cube.astype("float32"), scale=1e-4, offset=-0.1)
    result = pca(path, tmp_path / "out.tif", robust=True, standardize=standardize)
    expected = svd_pca(np.where(out, np.nan, read_raster(path)), standardize)[0]
    np.testing.assert_allclose(result.model.eigenvalues, expected)
    assert result.details.outlier_count == out.sum()
    assert f"{out.sum()} pixels" in " ".join(result.model.history.notes)
    assert np.isfinite(read_raster(tmp_path / "out.tif")[:, out]).all()


@pytest.mark.parametrize("pattern", REAL)
def test_real_ground_stays_and_cloud_on_it_goes(pattern, tmp_path):
    (path,) = data(pattern)
    assert pca(path, robust=True).details.outlier_count == 0
    cube, out = clouded(read_raster(path), "half clear")
    model = pca(write_raster(tmp_path / "in.tif", cube), robust=True).model
    assert degrees_apart(model.eigenvectors, svd_pca(cube[:, ~out])[1]) < 3


def test_real_cloud_is_found():
    (path,) = data("etm-2002-pair/july.tif")
    outliers, blue = pca(path, robust=True).survey.outliers, read_raster(path)[0]
    assert outliers[blue > 150].all() and not outliers[blue < 85].any()


def test_area_weights_agree_with_numpy_and_merge(tmp_path, small_windows):
    cube = correlated_cube(4, 80, 40) + 5 * np.arange(80)[:, None]
    cube[1, 3:9, 4] = np.nan

    def fitted(name, top, bottom):  # on a sphere, where a pixel's area follows the cosine
        path = write_raster(tmp_path / name, cube[:, top:bottom], (0, 1, 0, 85 - top, 0, -1), 4047)
        return pca(path, area_weighted=True).model

    valid = np.isfinite(cube).all(axis=0)
    weights = np.broadcast_to(np.cos(np.radians(84.5 - np.arange(80)))[:, None], valid.shape)[valid]
    for model in fitted("all.tif", 0, 80), merge([fitted("n.tif", 0, 30), fitted("s.tif", 30, 80)]):
        expected = np.cov(cube[:, valid], aweights=weights)
        np.testing.assert_allclose(model.moments.covariance, expected, rtol=1e-8)
        np.testing.assert_allclose(model.centre, np.average(cube[:, valid], 1, weights))
        assert model.moments.count == valid.sum()
    with pytest.raises(PcaError, match="differ in AREA_WEIGHTED"):
        merge([model, pca(tmp_path / "all.tif").model])


def test_area_weights_change_nothing_in_utm_and_need_a_crs(tmp_path):
    path = write_raster(tmp_path / "utm.tif", GROUND)
    assert pca(path, area_weighted=True).model.fingerprint == pca(path).model.fingerprint
    with pytest.raises(PcaError, match="no coordinate system"):
        pca(write_raster(tmp_path / "bare.tif", GROUND, transform=None), area_weighted=True)


@pytest.mark.parametrize("scores", [None, "out.tif"])
def test_the_index_sums_the_kept_scores_by_their_shares(tmp_path, scores):
    path = write_raster(tmp_path / "in.tif", GROUND)
    outputs = Outputs(scores and tmp_path / scores, components=3)
    pca(path, outputs, standardize=True, flip=[2], index=tmp_path / "index.tif")
    values, _, expected = svd_pca(GROUND, True)
    expected = np.tensordot(values[:3] / 8 * [1, -1, 1], expected[:3], 1)
    assert_images(read_raster(tmp_path / "index.tif"), expected[None])


def test_a_rotated_model_applies_and_inverts_like_its_pca(tmp_path):
    path = write_raster(tmp_path / "in.tif", GROUND)
    for name in ("none", "varimax"):
        outputs = Outputs(tmp_path / f"{name}.tif", tmp_path / f"{name}.json", variance=90)
        pca(path, outputs, rotation=name)
        inverse(outputs.raster, outputs.model, tmp_path / f"{name}_back.tif")
    assert_images(*(read_raster(tmp_path / f"{name}_back.tif") for name in ("none", "varimax")))
    apply(path, outputs.model, tmp_path / "again.tif")
    assert_images(read_raster(tmp_path / "again.tif"), read_raster(outputs.raster))
    assert band_names(outputs.raster)[0].startswith("RC1 (")
    with pytest.raises(PcaError, match="without ROTATION"):
        merge([outputs.model, outputs.model])
    with pytest.raises(PcaError, match="flip names component 3"):
        pca(path, Outputs(components=2), rotation="varimax", flip=[3])


def test_the_report_gives_the_count_the_loadings_and_the_formula(tmp_path):
    cube, out = clouded(GROUND, "opaque")
    options = {"robust": True, "rotation": "varimax", "index": tmp_path / "index.tif"}
    result = pca(write_raster(tmp_path / "in.tif", cube), Outputs(components=2), **options)
    write_report(pca_page(result), tmp_path / "report.html")
    text = html.unescape((tmp_path / "report.html").read_text("utf-8"))
    first, second = result.model.percent / 100
    assert f"Index = {first:.4g} × RC1 + {second:.4g} × RC2" in text
    assert f"left {out.sum()} pixels" in text and "Communality" in text
