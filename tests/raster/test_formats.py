"""Compression, overviews and headers of the rasters that we write."""

import numpy as np
import pytest
from osgeo import gdal

from raster_pca import api
from raster_pca.raster.write.origin import read_origin
from rasters import band_names, read_raster, write_raster
from support import correlated_cube


@pytest.fixture
def scene(tmp_path):
    cube = correlated_cube(4, 700, 610).astype("uint16")
    cube[:, :200, :300] = 0
    return write_raster(tmp_path / "in.tif", cube, nodata=0, wavelengths=[480, 560, 660.5, 830])


@pytest.mark.parametrize("name", ["packed.tif", "packed.img"])
def test_compression_loses_nothing(scene, tmp_path, name):
    api.pca(scene, tmp_path / "plain.tif")
    api.pca(scene, api.Outputs(tmp_path / name, compress=True))
    np.testing.assert_array_equal(read_raster(tmp_path / name), read_raster(tmp_path / "plain.tif"))
    if name.endswith(".tif"):
        assert (tmp_path / name).stat().st_size < 0.85 * (tmp_path / "plain.tif").stat().st_size


@pytest.mark.parametrize("compress", [False, True])
def test_a_cloud_optimized_geotiff_has_all_that_a_plain_one_has(scene, tmp_path, compress):
    plain, cog = tmp_path / "plain.tif", tmp_path / "cog.tif"
    api.pca(scene, plain)
    result = api.pca(scene, api.Outputs(cog, compress=compress, cog=True))
    cog.with_name("cog.tif.aux.xml").unlink(missing_ok=True)  # older GDAL keeps statistics there
    dataset = gdal.Open(str(cog))
    assert dataset.GetMetadataItem("LAYOUT", "IMAGE_STRUCTURE") == "COG"
    assert dataset.GetRasterBand(1).GetOverviewCount() == 1
    np.testing.assert_array_equal(read_raster(cog), read_raster(plain))
    assert band_names(cog) == band_names(plain)
    assert read_origin(str(cog)).model.fingerprint == result.model.fingerprint
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cog.tif", "in.tif", "plain.tif"]


@pytest.mark.parametrize(
    ("name", "asked"), [("a.bsq", "compress"), ("a.bsq", "cog"), ("a.img", "cog")]
)
def test_what_a_format_cannot_do_is_refused(scene, tmp_path, name, asked):
    with pytest.raises(api.PcaError, match=r"in \.tif"):
        api.pca(scene, api.Outputs(tmp_path / name, **{asked: True}))


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("layout", [[], ["TILED=YES", "BLOCKXSIZE=64", "BLOCKYSIZE=64"]])
def test_overviews_hold_the_pixels_beneath(tmp_path, monkeypatch, small_windows, compress, layout):
    monkeypatch.setattr("raster_pca.raster.write.overviews._DRAWN_AT_ONCE", 50)
    scene = write_raster(tmp_path / "in.tif", correlated_cube(3, 603, 411), options=layout)
    api.pca(scene, api.Outputs(tmp_path / "out.tif", compress=compress))
    dataset = gdal.Open(str(tmp_path / "out.tif"))
    for band in map(dataset.GetRasterBand, (1, 2, 3)):
        assert band.GetOverviewCount() == 2
        for level, step in enumerate((4, 16) if compress else (8, 32)):
            found = band.GetOverview(level).ReadAsArray()
            np.testing.assert_array_equal(found, band.ReadAsArray()[::step, ::step])


def test_an_envi_header_stands_alone(scene, tmp_path):
    api.reconstruct(scene, tmp_path / "out.bsq", keep="1-2")
    header = (tmp_path / "out.hdr").read_text()
    assert "wavelength = {480.0, 560.0, 660.5, 830.0}" in header
    assert "wavelength units = Nanometers" in header
    assert str(tmp_path) not in header
