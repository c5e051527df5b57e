import pytest
from hypothesis import given
from hypothesis import strategies as st

from raster_pca.core.tables.cells import without_units
from raster_pca.core.tables.fields import no_measurement
from raster_pca.core.tables.separators import rows_of, separator_of
from raster_pca.core.tables.sheet import sheet_of_rows


@pytest.mark.parametrize(
    "names",
    [
        "UTM_East,UTM_North",
        "Easting (m),Northing (m)",
        "X,Y",
        "POINT_X,POINT_Y",
        "X_m,Y_m",
        "MGA94_E,MGA94_N",
        "decimalLongitude,decimalLatitude",
        "site_lat,site_lon",
        "Long,Lat",
        "xcoord,ycoord",
        "East,North",
        "UTMX,UTMY",
    ],
)
def test_coordinates_are_no_measurements(names):
    assert no_measurement([*names.split(","), "Cu", "Zn"]) == dict.fromkeys([0, 1], "coordinates")


@pytest.mark.parametrize(
    "names",
    ["long axis,short axis", "Y,N,Zr", "mag_x,mag_y", "lat_spread,long term mean", "north slope,E"],
)
def test_measurements_that_sound_like_coordinates(names):
    assert no_measurement([*names.split(","), "Cu", "Zn"]) == {}


def test_a_row_of_units_is_no_sample():
    sheet = without_units(sheet_of_rows([["id", "Cu", "Fe"], ["", "ppm", "wt%"], ["a", "3", "4"]]))
    assert (sheet.names, sheet.columns) == (["id", "Cu", "Fe"], [("a",), ("3",), ("4",)])
    gap = sheet_of_rows([["id", "Cu", "Fe"], ["a", "NA", "<1"], ["b", "3", "4"]])
    assert without_units(gap) is gap


@given(
    st.lists(st.lists(st.floats(-1e5, 1e5), min_size=3, max_size=3), min_size=2, max_size=5),
    st.sampled_from([",.", ";,", ";.", "\t,", "\t.", "|.", " .", " ,"]),
    st.sampled_from(["", "Survey of 12 sites, 3 May 2020\n"]),
)
def test_the_separator_is_found(rows, marks, title):
    cells = [["site", *(f"{value:.4f}".replace(".", marks[1]) for value in row)] for row in rows]
    text = title + "\r\n".join(map(marks[0].join, cells))
    assert list(rows_of(text, separator_of(text)))[bool(title) :] == cells
