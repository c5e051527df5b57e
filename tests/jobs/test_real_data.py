"""Every raster set in the shared data, against an independent calculation or to a clear refusal."""

import numpy as np
import pytest
from osgeo import gdal

from raster_pca.api import Imagery, PcaError, pca
from rasters import read_raster
from support import assert_eigenvalues, assert_images, data, svd_pca

LEVEL_1 = "landsat-c2/LC08_L1*/*_B[1-7].TIF"


@pytest.mark.parametrize(
    ("pattern", "fill"),
    [
        ("cd-taizhou/200?TM", None),
        ("cuprite/*_aster.tif", None),
        ("cuprite/*_tm.tif", None),
        ("etm-2002-pair/*.tif", None),
        ("formats/RGB2.byte.tif", None),
        (LEVEL_1, 0),
        ("landsat-c2/LC08_L2*/*_B*.TIF", None),
        ("landsat-c2/LE07*/*_B*.TIF", None),
        ("landsat-c2/LT05*/*_B*.TIF", None),
        ("muufl/classes.bsq", None),
        ("muufl/target.bsq", None),
        ("ndvi-sinop/*.jp2", None),
        ("oli-sistan/Sistan_Landsat8.tif", None),
        ("s2-rstoolbox/sen2.tif", None),
    ],
)
def test_agrees_with_svd(tmp_path, pattern, fill):
    cube = read_raster(*data(pattern), fill=fill)
    assert_eigenvalues(pca(data(pattern), tmp_path / "pc.tif").model, cube)
    assert_images(read_raster(tmp_path / "pc.tif")[:3], svd_pca(cube)[2][:3])


def test_cuprite_is_divided_by_its_reflectance_scale_factor():
    (path,) = data("cuprite/*.bil")
    assert_eigenvalues(pca(path).model, read_raster(path) / 10000)


def test_enmap_keeps_its_pixels_and_its_true_zeros():
    path = data("enmap-potsdam/enmap*.tif")[0]
    model = pca(path).model
    assert model.moments.count == 64 * 64
    assert [dropped.band.number for dropped in model.history.dropped_bands] == [*range(130, 136)]
    assert model.bands[0].wavelength_nm == 418.24
    assert_eigenvalues(model, np.delete(read_raster(path), range(129, 135), axis=0))


def test_a_rotated_cube_with_bad_bands_and_more_bands_than_pixels(tmp_path):
    path = data("formats/ang*.img")[0]
    source = gdal.Open(path)
    good = np.array(source.GetMetadata("ENVI")["bbl"].strip("{}").split(","), float) > 0
    cube = read_raster(path)[good, :4]  # the other rows are fill
    model = pca(path, tmp_path / "pc.tif").model
    assert_eigenvalues(model, cube[np.ptp(cube, axis=(1, 2)) > 0])
    assert (
        model.eigenvalues.min() >= 0 and np.isfinite(read_raster(tmp_path / "pc.tif")[:, :4]).all()
    )
    assert gdal.Open(str(tmp_path / "pc.tif")).GetGeoTransform() == source.GetGeoTransform()


def test_all_files_of_a_product_folder_leave_out_the_quality_layer():
    model = pca(data("landsat-c2/LT05*/*.TIF")).model
    assert [band.name for band in model.bands] == ["B1", "B2", "B3", "B4", "B5", "B7", "B6"]
    assert {band.date for band in model.bands} == {"1998-03-08"}
    assert "quality" in model.history.dropped_bands[0].reason


def test_sentinel_2_from_its_thirteen_files(tmp_path):
    files = data("s2-jp2/T55JGF/*.jp2")
    options = {"format": "MEM", "width": 219, "height": 219, "resampleAlg": "average"}
    options |= {"srcNodata": 0, "dstNodata": np.nan, "outputType": gdal.GDT_Float64}
    cube = np.array(
        [gdal.Warp("", f, overviewLevel="NONE", **options).ReadAsArray() for f in files]
    )
    model = pca(files, tmp_path / "pc.tif").model
    assert_eigenvalues(model, cube, 1e-6)
    assert_images(read_raster(tmp_path / "pc.tif")[:3], svd_pca(cube)[2][:3])
    assert [band.wavelength_nm for band in model.bands][-3:] == [1614, 2202, 865]


def test_netcdf_variables_and_hdf_subdatasets():
    rain = f'NETCDF:"{data("formats/bcsd*.nc")[0]}":pr'
    model = pca(rain).model
    assert_eigenvalues(model, read_raster(rain))
    assert [band.name for band in model.bands[:2]] == ["1999-01-31", "1999-02-28"]
    ocean = [f'NETCDF:"{data("formats/reduced.nc")[0]}":{name}' for name in ("sst", "anom", "err")]
    assert_eigenvalues(pca(ocean, standardize=True).model, read_raster(*ocean))
    hdf = [f'HDF5:"{data("formats/two-subs.h5")[0]}"://{name}' for name in ("data", "data2")]
    cube = read_raster(*hdf)
    assert_eigenvalues(pca(Imagery(hdf, nodata="none")).model, cube)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("formats/RGBA.uint16.tif", "the same value everywhere"),
        ("formats/f0807*.img", "only one pixel"),
        ("formats/*fmask.img", "two usable bands"),
        ("formats/tmmx*.nc", "two usable bands"),
        ("formats/reduced.nc", r"holds 4 rasters.*:sst.*:ice"),
        ("formats/two-subs.h5", "holds 2 rasters"),
        ("s2-jp2/*.zip", "pca:stack"),
        ("usgs-splib/*.sli", "Cannot open"),
    ],
)
def test_is_refused(tmp_path, pattern, message):
    with pytest.raises(PcaError, match=message):
        pca(data(pattern), tmp_path / "pc.tif")
    assert not list(tmp_path.iterdir())
