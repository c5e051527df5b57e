import pytest

from raster_pca.core.bands.band import Band, numbered_bands
from raster_pca.core.bands.matching import pair_bands
from raster_pca.core.errors import PcaError


def named(*names):
    return [Band(name, number) for number, name in enumerate(names, 1)]


def files(*stems):
    return [Band(stem, number, file=f"{stem}.tif") for number, stem in enumerate(stems, 1)]


def spectral(*wavelengths):
    return [Band(f"B{number}", number, nm) for number, nm in enumerate(wavelengths, 1)]


@pytest.mark.parametrize(
    ("wanted", "offered", "order", "rule"),
    [
        (named("red", "nir"), named("NIR", "blue", "Red"), [2, 0], "name"),
        (files("2020_red", "2020_nir"), files("2021_nir", "2021_red"), [1, 0], "name"),
        (files("a", "b"), files("x", "y"), [0, 1], "position"),
        (spectral(485, 830, 1650), spectral(443, 482, 865, 1609), [1, 2, 3], "wavelength"),
        (spectral(660, 830, 660, 830), spectral(830, 660, 830, 660), [1, 0, 3, 2], "wavelength"),
        (spectral(485, 830), numbered_bands(2), [0, 1], "position"),
    ],
)
def test_bands_are_found_in_any_order(wanted, offered, order, rule):
    assert pair_bands(wanted, offered) == (order, rule)


@pytest.mark.parametrize(
    ("wanted", "offered"),
    [
        (named("red", "nir"), named("red", "blue")),
        (named("red", "nir"), named("rain", "wind")),
        (spectral(500, 510, 520), spectral(500, 520, 530)),
        (spectral(485, 2200), spectral(485, 1650)),
        (numbered_bands(3), numbered_bands(4)),
    ],
)
def test_a_real_mismatch_is_refused(wanted, offered):
    with pytest.raises(PcaError, match="BANDS"):
        pair_bands(wanted, offered)


def test_unnamed_bands_keep_the_positions_that_they_were_picked_from():
    assert pair_bands(numbered_bands(5)[::2], numbered_bands(5), chosen_from=5)[0] == [0, 2, 4]


def test_an_order_that_the_user_gives_is_not_reordered_again():
    picked = numbered_bands(3)[::-1]
    assert pair_bands(picked, picked, chosen_from=3, ordered_by_user=True)[0] == [0, 1, 2]


def test_a_band_without_a_wavelength_does_not_spoil_the_others():
    tm = [*spectral(485, 660, 830), *files("dem")]
    oli = [*files("heights"), *spectral(443, 482, 655, 865)]
    assert pair_bands(tm, [*files("dem"), *oli[1:]])[0] == [2, 3, 4, 0]
    assert pair_bands(tm, [oli[0], *oli[2:]])[0] == [1, 2, 3, 0]


def test_files_are_told_apart_by_their_names():
    def parts(*stems):
        return named(*(f"{stem} band {number}" for stem in stems for number in (1, 2)))

    assert pair_bands(parts("vnir", "swir"), parts("swir", "vnir"))[0] == [2, 3, 0, 1]
    assert pair_bands(parts("a_vnir", "a_swir"), parts("b_swir", "b_vnir"))[0] == [2, 3, 0, 1]
    west = files("west_swir_20m", "west_nir_10m", "west_red_10m")
    assert pair_bands(files("east_red_10m", "east_nir_10m"), west, 3)[0] == [2, 1]
    assert pair_bands(files("x_2", "x_3"), numbered_bands(2)) == ([0, 1], "position")
