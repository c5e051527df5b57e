import pytest
from mixtures import planted

from raster_pca.core.bands.band import numbered_bands
from raster_pca.core.errors import PcaError
from raster_pca.core.methods.feature_count import feature_count
from raster_pca.core.methods.sphering import sphered
from raster_pca.core.statistics.pixels import Pixels


def count(values, *asked):
    return feature_count(sphered(Pixels.of(values).moments(), numbered_bands(len(values))), *asked)


def test_many_bands_give_the_sources_and_their_mean():
    number, rule = count(planted()[0])
    assert number == 5 and "HySime" in rule


def test_the_estimate_never_exceeds_what_varies():
    assert count(planted(noise=0)[0]).number == 4


def test_few_bands_lose_nothing():
    assert count(planted(bands=6)[0]).number == 6


def test_few_pixels_fall_back_on_variance():
    number, rule = count(planted(pixels=60)[0])
    assert number == 3 and "99.9 %" in rule


def test_what_is_asked_for_decides():
    values = planted(noise=0)[0]
    assert count(values, 2).number == 2
    assert count(values, 0, 99).number == 3
    with pytest.raises(PcaError, match="give 1 to 4"):
        count(values, 5)
