import numpy as np
import pytest
from osgeo import gdal

from raster_pca.api import Imagery, PcaError, apply, pca
from raster_pca.raster.credentials import without_secrets
from raster_pca.raster.products.sensors import band_of_file
from raster_pca.raster.read.formats.dates import date_in
from rasters import read_raster, write_raster
from support import assert_eigenvalues, assert_images, correlated_cube, svd_pca


def without(cube, *places):
    cube = cube.astype(float)
    for place in places:
        cube[place] = np.nan
    return cube


@pytest.mark.parametrize(
    ("value", "tag"),
    [
        (np.nan, None),
        (-np.inf, -9999),
        (-9999.9, -9999.9),
        (np.finfo("float32").min, -3.4e38),
        (-3.4e38, float(np.finfo("float32").min)),
        (9.969209968386869e36, 9.96921e36),
    ],
)
def test_float32_sentinels(tmp_path, value, tag):
    cube = correlated_cube().astype("float32")
    cube[1, 3:6] = value
    model = pca(write_raster(tmp_path / "in.tif", cube, nodata=tag)).model
    assert_eigenvalues(model, without(cube, np.s_[1, 3:6]))


@pytest.mark.parametrize("split", [False, True])
def test_a_zero_collar_is_fill_but_other_zeros_are_data(tmp_path, split):
    cube = correlated_cube().astype("int16")
    cube[:, -5:, :8] = cube[1, 10, :] = 0
    parts = enumerate(cube if split else [cube])
    files = [write_raster(tmp_path / f"{n}.tif", part) for n, part in parts]
    model = pca(files).model
    assert_eigenvalues(model, without(cube, np.s_[:, -5:, :8]))
    assert "fill (0)" in model.history.notes[0]
    assert_eigenvalues(pca(Imagery(files, nodata="None")).model, cube)
    extra = pca(Imagery(files, nodata="0")).model
    assert_eigenvalues(extra, without(cube, np.s_[:, -5:, :8], np.s_[1, 10]))


def test_zeros_in_the_chosen_bands_are_data_if_another_band_has_a_value(tmp_path):
    cube = correlated_cube().astype("int16")
    cube[:, :4, :4] = cube[:2, 10, :] = 0
    model = pca(Imagery(write_raster(tmp_path / "in.tif", cube), bands="1,2")).model
    assert_eigenvalues(model, without(cube, np.s_[:, :4, :4])[:2])


def test_an_alpha_band_masks_and_is_not_data(tmp_path):
    cube = (correlated_cube() / 20).astype("uint8")
    cube[3] = 255
    cube[3, :7] = 0
    path = write_raster(tmp_path / "in.tif", cube, options=["PHOTOMETRIC=RGB", "ALPHA=YES"])
    assert_eigenvalues(pca(path).model, without(cube[:3], np.s_[:, :7]))


def test_empty_and_constant_bands_do_not_take_pixels_with_them(tmp_path, small_windows):
    cube = correlated_cube(6, 200, 40)
    cube[1] = np.nan
    cube[3], cube[3, :150] = 7, np.nan
    cube[5, :199] = 3  # varies only in its last row
    model = pca(write_raster(tmp_path / "in.tif", cube)).model
    assert_eigenvalues(model, cube[[0, 2, 4, 5]])
    reasons = {dropped.band.number: dropped.reason for dropped in model.history.dropped_bands}
    assert reasons == {2: "no valid pixels", 4: "the same value everywhere"}


def test_a_scene_of_99_percent_nodata_at_a_path_in_other_scripts(tmp_path, small_windows):
    cube = np.full((4, 300, 400), np.nan)
    cube[:, 10:40, 350:390] = correlated_cube()
    folder = tmp_path / "снимки 卫星 é"
    folder.mkdir()
    pca(write_raster(folder / "σκηνή 1.tif", cube), folder / "主成分 1.tif")
    assert_images(read_raster(folder / "主成分 1.tif"), svd_pca(cube)[2])


def test_bands_that_are_never_valid_together_are_refused(tmp_path):
    cube = without(correlated_cube(), np.s_[0, :15], np.s_[1, 15:])
    with pytest.raises(PcaError, match="At least two pixels"):
        pca(write_raster(tmp_path / "in.tif", cube))


def test_wavelengths_in_the_imagery_domain(tmp_path):
    path = write_raster(tmp_path / "in.tif", correlated_cube(2))
    dataset = gdal.Open(path, gdal.GA_Update)
    dataset.GetRasterBand(1).SetMetadataItem("CENTRAL_WAVELENGTH_UM", "0.665", "IMAGERY")
    dataset.GetRasterBand(2).SetMetadata({"WAVELENGTH": "842", "WAVELENGTH_UNIT": "nm"})
    del dataset
    assert [band.wavelength_nm for band in pca(path).model.bands] == [665, 842]


@pytest.mark.parametrize(
    ("name", "code", "nm", "date"),
    [
        ("LC09_L2SP_112081_20220209_20220211_02_T1_SR_B5.TIF", "B5", 865, "2022-02-09"),
        ("lt52240631988227cub02_b7.tif", "B7", 2215, "1988-08-14"),
        ("LE07_L1TP_090084_20210331_20210426_02_T1_B6_VCID_1.TIF", "B6", 11450, "2021-03-31"),
        ("T56JMM_20180629T000241_B8A_20m.jp2", "B8A", 865, "2018-06-29"),
        ("AST_L1T_00305142001184512_20150501_B3N.tif", "B3N", 820, "2001-05-14"),
        ("MOD13Q1.A2020033.h12v10.tif", None, None, "2020-02-02"),
        ("B02.tif", None, None, None),
    ],
)
def test_product_file_names(name, code, nm, date):
    band = band_of_file(name)
    assert (band and band.code, band and band.centre_nm, date_in(name)) == (code, nm, date)


def test_credentials_stay_out_of_models_and_messages():
    text = "/vsicurl/https://me:secret@localhost/a.tif?sig=secret PG:user=me password='se cret'"
    assert without_secrets(text) == "/vsicurl/https://localhost/a.tif PG:user=me password=***"
    for text in (
        "MSSQL:UID=me;PWD=secret;",
        "https://me@localhost:secret@localhost/a",
        "OCI:me/secret@db",
    ):
        assert "secret" not in without_secrets(text)


def test_a_dem_among_band_files_does_not_hide_their_collar(tmp_path):
    cube = correlated_cube().astype("int16")
    cube[1:, :5, :8] = 0
    files = [write_raster(tmp_path / f"{n}.tif", band) for n, band in enumerate(cube)]
    assert_eigenvalues(pca(files).model, without(cube, np.s_[:, :5, :8]))


def test_a_fourth_byte_band_that_is_listed_is_data(tmp_path):
    cube = (correlated_cube() / 20).astype("uint8")
    cube[3, 5] = 0
    assert_eigenvalues(pca(Imagery(write_raster(tmp_path / "in.tif", cube), "1-4")).model, cube)


def test_the_fits_nodata_holds_when_it_is_applied(tmp_path):
    cube = correlated_cube()
    cube[:, 3] = -9999
    path = write_raster(tmp_path / "in.tif", cube)
    apply(path, pca(Imagery(path, nodata=-9999)).model, tmp_path / "pc.tif")
    assert_images(read_raster(tmp_path / "pc.tif"), svd_pca(without(cube, np.s_[:, 3]))[2])
