import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from osgeo import gdal
from scenes import WAVELENGTHS, desert

from raster_pca import api
from rasters import TRANSFORM, band_names, read_raster, write_raster
from support import data

NAMES = ["B2", "B3", "B4", "B5", "B6", "B7"]


def piece(path, cube, rows, columns, gain=1, offset=0, order=slice(None)):
    """A part of `cube` in its own place, as a scene of another day would give it."""
    x, y = TRANSFORM[0] + 30 * columns[0], TRANSFORM[3] - 30 * rows[0]
    values = cube[:, slice(*rows), slice(*columns)]
    values = values * np.reshape(gain, (-1, 1, 1)) + np.reshape(offset, (-1, 1, 1))
    described = {"names": NAMES[order], "wavelengths": WAVELENGTHS[order]}
    return write_raster(path, values[order].astype("float32"), (x, 30, 0, y, 0, -30), **described)


def test_a_real_scene_cut_in_two_comes_back(tmp_path, small_windows):
    cube = read_raster(*data("oli-sistan/*Landsat8.tif"))[:, :240, :240]
    west = piece(tmp_path / "w.tif", cube, (0, 240), (0, 140))
    gain, offset = np.linspace(0.7, 1.4, 6), 0.1 * np.nanmean(cube, axis=(1, 2))
    east = piece(
        tmp_path / "e.tif", cube, (0, 240), (100, 240), gain, offset, slice(None, None, -1)
    )
    api.mosaic([west, east], tmp_path / "m.tif")
    np.testing.assert_allclose(read_raster(tmp_path / "m.tif"), cube, rtol=1e-4)
    assert band_names(tmp_path / "m.tif") == NAMES
    dataset = gdal.Open(str(tmp_path / "m.tif"))
    assert dataset.GetGeoTransform() == TRANSFORM
    assert float(dataset.GetRasterBand(6).GetMetadataItem("wavelength")) == 2201


@settings(max_examples=8)
@given(st.permutations(range(4)), st.integers(0, 99))
def test_four_scenes_in_any_order_take_the_first_ones_values(tmp_path, order, seed):
    cube, random = desert(100, 100), np.random.default_rng(seed)
    spans = [(rows, columns) for rows in ((0, 60), (40, 100)) for columns in ((0, 60), (40, 100))]
    gains, offsets = random.uniform(0.5, 2, (4, 6, 1, 1)), random.uniform(0, 0.1, (4, 6, 1, 1))
    scenes = [piece(tmp_path / f"{n}.tif", cube, *spans[n], gains[n], offsets[n]) for n in order]
    api.mosaic(scenes, tmp_path / "m.tif")
    expected = cube * gains[order[0]] + offsets[order[0]]
    np.testing.assert_allclose(read_raster(tmp_path / "m.tif"), expected, rtol=1e-3)


def test_clouds_masked_or_not_give_way_and_do_not_sway_the_balance(tmp_path):
    cube, random = desert(100, 120), np.random.default_rng(0)
    cloudy = cube + random.normal(0, 0.001, cube.shape)
    cloudy[:, 10:35, 50:70] = random.normal(0.7, 0.05, (6, 25, 20))
    cloudy[:, 60:70, 45:60] = np.nan
    west = piece(tmp_path / "w.tif", cloudy, (0, 100), (0, 80))
    east = piece(tmp_path / "e.tif", cube, (0, 100), (40, 120), 1.2, 0.03)
    api.mosaic([west, east], tmp_path / "m.tif")
    np.testing.assert_allclose(read_raster(tmp_path / "m.tif"), cube, atol=0.006)


def test_without_balance_and_without_overlap_values_stay(tmp_path):
    cube = desert(60, 100)
    west = piece(tmp_path / "w.tif", cube, (0, 60), (0, 50))
    for name, start, balance in (("near", 30, False), ("far", 60, True)):
        east = piece(tmp_path / f"{name}.tif", cube, (0, 60), (start, 100), 2)
        result = api.mosaic([west, east], tmp_path / "m.tif", balance=balance)
        found = read_raster(tmp_path / "m.tif")
        np.testing.assert_array_equal(found[..., :50], cube[..., :50])
        np.testing.assert_array_equal(found[..., 60:], 2 * cube[..., 60:])
        assert np.isnan(found[..., 50:60]).all() == bool(result.warnings) == (name == "far")


def test_a_neighbour_in_the_next_utm_zone(tmp_path):
    cube = desert(100, 120)
    west = piece(tmp_path / "w.tif", cube, (0, 100), (0, 80))
    east = piece(tmp_path / "e.tif", cube, (0, 100), (40, 120), 1.3)
    gdal.Warp(
        str(tmp_path / "z.tif"), east, dstSRS="EPSG:32612", dstNodata=np.nan, xRes=15, yRes=15
    )
    result = api.mosaic([west, tmp_path / "z.tif"], tmp_path / "m.tif")
    top, left = result.windows[0].top, result.windows[0].left
    found = read_raster(tmp_path / "m.tif")[:, top : top + 100, left : left + 120]
    assert np.nanmedian(np.abs(found / cube - 1)[..., 80:]) < 0.01


def test_summer_beside_autumn_is_warned_of(tmp_path):
    result = api.mosaic(
        data("etm-2002-pair/july.tif") + data("etm-2002-pair/nov.tif"), tmp_path / "m.tif"
    )
    assert "same season" in result.warnings[0]


def test_what_cannot_be_joined_is_refused(tmp_path):
    cube = desert()
    scene = piece(tmp_path / "a.tif", cube, (0, 50), (0, 60))
    fewer = piece(tmp_path / "b.tif", cube, (0, 50), (20, 60), order=slice(4))
    far = write_raster(tmp_path / "c.tif", cube, (8e5, 30, 0, 3e6, 0, -30), wavelengths=WAVELENGTHS)
    for scenes, cause in (
        ([scene], "two scenes"),
        ([scene, fewer], "b.tif"),
        ([scene, far], "far"),
    ):
        with pytest.raises(api.PcaError, match=cause):
            api.mosaic(scenes, tmp_path / "m.tif")
