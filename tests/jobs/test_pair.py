import numpy as np
import pytest

from raster_pca.core.errors import PcaError
from raster_pca.jobs.change.change import change
from raster_pca.jobs.change.pair import open_pair
from raster_pca.raster.engine.run import Run
from raster_pca.raster.read.imagery import Imagery
from rasters import write_raster
from support import correlated_cube, data


def pairs(before, after, bands="", after_bands=""):
    """Each pair as its positions among all input bands."""
    scene = open_pair(Imagery(before, bands), Imagery(after, after_bands), Run())
    numbers = [band.number for band in scene.bands]
    return list(zip(numbers, numbers[len(numbers) // 2 :]))


@pytest.fixture
def raster(tmp_path):
    def write(name, names=(), bands=3):
        return write_raster(tmp_path / f"{name}.tif", correlated_cube(bands), names=names)

    return write


@pytest.mark.parametrize(
    ("bands", "expected"), [("", "B1 B2 B3 B4 B5 B7 B2 B3 B4 B5 B6 B7"), ("B3,B4", "B3 B4 B4 B5")]
)
def test_landsat_5_meets_landsat_8_by_wavelength(bands, expected):
    before, after = data("landsat-c2/LT05*/*.TIF"), data("landsat-c2/LC08_L1*/*.TIF")
    scene = open_pair(Imagery(before, bands), Imagery(after), Run())
    assert [band.code for band in scene.bands] == expected.split()


def test_names_pair_bands_in_any_order(raster):
    before, after = raster("a", ["red", "nir", "swir"]), raster("b", ["swir", "red"], 2)
    assert pairs(before, after) == [(1, 5), (3, 4)]


def test_unnamed_bands_pair_by_position(raster):
    assert pairs(raster("a"), raster("b"), "3,1") == [(3, 6), (1, 4)]


def test_bands_that_cannot_be_paired_safely_must_be_listed(raster):
    before = raster("a", ["B1", "B2", "B3"])
    for after in (raster("b", ["B2", "B3", "B4"]), raster("c", bands=4)):
        with pytest.raises(PcaError, match="in BANDS and AFTER_BANDS"):
            pairs(before, after)
        assert pairs(before, after, "1,2", "3,2") == [(1, 6), (2, 5)]
    with pytest.raises(PcaError, match="3 bands but AFTER_BANDS lists 1"):
        pairs(before, after, "", "1")


def test_a_dead_band_takes_its_partner_along(raster, tmp_path):
    cube = correlated_cube(3)
    cube[1] = 7
    assert pairs(raster("a"), write_raster(tmp_path / "b.tif", cube)) == [(1, 4), (3, 6)]
    with pytest.raises(PcaError, match="No band has valid, varying values on both dates"):
        pairs(raster("a"), write_raster(tmp_path / "c.tif", cube * 0 + 1))


def test_each_date_has_its_own_untagged_collar(tmp_path):
    dates = []
    for date, collar in (("early", np.s_[:, :5]), ("late", np.s_[:, -8:])):
        cube = correlated_cube(3).astype("uint16")
        cube[collar] = 0
        dates.append([write_raster(tmp_path / f"{date}_{n}.tif", cube[n]) for n in range(3)])
    tally = change(*dates).tally
    assert (tally.valid, tally.changed) == (17 * 40, 0)
