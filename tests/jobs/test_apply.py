"""What a model may be applied to."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raster_pca.api import PcaError, apply, pca
from raster_pca.core.model.same_quantity import check_same_quantity
from raster_pca.core.statistics.pixels import Pixels
from rasters import read_raster, write_raster
from support import correlated_cube, data

REFLECTANCE = {
    "amazon": ("s2-rstoolbox/sen2.tif", [1, 2, 3, 8, 10, 11], 1, -1000),
    "sistan": ("oli-sistan/Sistan_Landsat8.tif", slice(None), 10000, 0),
    "cuprite": ("cuprite95-west/cuprite95_SIMULATED_tm.tif", slice(None), 0.5, 0),
}


@cache
def scene(name):
    path, bands, gain, offset = REFLECTANCE[name]
    return read_raster(*data(path))[bands] * gain + offset


def check(one, other):
    moments = [Pixels.of(cube.reshape(len(cube), -1)).moments() for cube in (one, other)]
    check_same_quantity(*moments, "b.tif")


@settings(max_examples=40)
@given(st.sampled_from(list(REFLECTANCE)), st.sampled_from(list(REFLECTANCE)), st.integers(0, 110))
def test_other_ground_in_the_same_unit_is_accepted(one, other, corner):
    check(scene(one), scene(other)[:, corner : corner + 120, corner : corner + 120])


@pytest.mark.parametrize(
    "pair", ["etm-2002-pair/*.tif", "cd-taizhou/200?TM", "cd-nanjing-north/200*.tif"]
)
def test_other_dates_are_accepted(pair):
    one, other = map(read_raster, data(pair))
    check(one, other)
    check(other, one)


@pytest.mark.parametrize("name", REFLECTANCE)
@pytest.mark.parametrize("unit", [1, 1e-4])
def test_sentinel_2s_offset_is_refused_on_other_ground_too(name, unit):
    north, south = np.array_split(scene(name), 2, axis=1)
    for one, other in ((north, south + 1000), (north + 1000, south)):
        with pytest.raises(PcaError, match=r"offset.*ALLOW_UNLIKE"):
            check(one * unit, other * unit)


@pytest.mark.parametrize("name", REFLECTANCE)
@pytest.mark.parametrize(
    ("gain", "offset"), [(1 / 0.275, 2000 / 0.275), (1e-4, 0), (0.0255, 0), (10, 0)]
)
def test_another_kind_of_number_is_refused(name, gain, offset):
    with pytest.raises(PcaError, match="ALLOW_UNLIKE"):
        check(scene(name), scene(name) * gain + offset)


def test_allow_unlike_goes_on(tmp_path):
    model = pca(write_raster(tmp_path / "a.tif", correlated_cube())).model
    other = write_raster(tmp_path / "b.tif", correlated_cube() + 1000)
    with pytest.raises(PcaError, match="allow_unlike"):
        apply(other, model, tmp_path / "out.tif")
    assert apply(other, model, tmp_path / "out.tif", allow_unlike=True).component_count == 4


@pytest.mark.parametrize("blank", [np.nan, 0, -9999])
def test_an_empty_band_is_named(tmp_path, blank):
    cube, names = correlated_cube(), ["a", "b", "dead", "d"]
    model = pca(write_raster(tmp_path / "a.tif", cube, names=names)).model
    cube[2] = blank
    with pytest.raises(PcaError, match=r"needs dead, but b\.tif has no data there"):
        apply(write_raster(tmp_path / "b.tif", cube, names=names), model, tmp_path / "out.tif")
