import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from raster_pca.core.bands.band import Band, numbered_bands
from raster_pca.core.bands.selection import select_bands, select_components
from raster_pca.core.errors import PcaError

NAMES = ["B2", "B3", "B4", "B8", "B8A", "B11", "SWIR two"]
BANDS = [
    Band(name, number, nm)
    for number, (name, nm) in enumerate(zip(NAMES, [492, 560, 665, 833, 865, 1614, 2202]), 1)
]


@pytest.mark.parametrize(
    ("text", "positions"),
    [
        ("", [1, 2, 3, 4, 5, 6, 7]),
        ("1-4,7", [1, 2, 3, 4, 7]),
        (" 1 – 3 ; 7, ", [1, 2, 3, 7]),
        ("3 1 2", [3, 1, 2]),
        ("[1, 2]", [1, 2]),
        ("1-3,2-4", [1, 2, 3, 4]),
        ("b02, B8a", [1, 5]),
        ("Band 4 band 11", [3, 6]),
        ("B3-B8A", [2, 3, 4, 5]),
        ("b2-4", [1, 2, 3]),
        ("swir TWO;B2", [7, 1]),
        ("400-700nm,1445-1790nm", [1, 2, 3, 6]),
        ("400-700, 1445-1790 NM", [1, 2, 3, 6]),
        ("400 nm — 600 nm", [1, 2]),
        ("0.8-1.7 µm", [4, 5, 6]),
        ("0,8-0,9 um; 2,1-2,3 micrometres", [4, 5, 7]),
        ("860nm, 2.2um", [5, 7]),
    ],
)
def test_bands_as_people_type_them(text, positions):
    assert [index + 1 for index in select_bands(text, BANDS)] == positions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("8", "band 8, but the input has bands 1 to 7"),
        ("0-3", "bands 1 to 7"),
        ("400-700", "add nm"),
        ("B5", '"b5", but the input has no such band'),
        ("1000-1200nm", "no band lies there"),
    ],
)
def test_a_band_that_does_not_exist_is_named(text, message):
    with pytest.raises(PcaError, match=message):
        select_bands(text, BANDS)


def test_wavelengths_need_an_input_that_has_them():
    with pytest.raises(PcaError, match="no wavelengths"):
        select_bands("400-700nm", numbered_bands(3))


def test_components():
    assert select_components("PC1 – pc 3; 5", 6, "KEEP") == [0, 1, 2, 4]
    with pytest.raises(PcaError, match="FLIP names component 7"):
        select_components("2,7", 6, "FLIP")


@given(st.text(max_size=30) | st.text("0123456789-,;. Bbnmuµ²pc", max_size=20))
def test_any_text_gives_bands_or_our_own_error(text):
    with contextlib.suppress(PcaError):
        assert set(select_bands(text, BANDS)) <= set(range(7))
    with contextlib.suppress(PcaError):
        assert set(select_components(text, 7, "KEEP")) <= set(range(7))


def test_a_unit_given_once_holds_even_where_the_numbers_could_be_positions():
    cube = [Band(str(n), n + 1, 380.0 + 5 * n) for n in range(425)]
    assert select_bands("1, 400-405, 500-505nm", cube) == [0, 4, 5, 24, 25]
