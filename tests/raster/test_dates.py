from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from raster_pca.raster.read.formats.dates import date_in, netcdf_date

MOMENTS = st.datetimes(datetime(1985, 1, 1), datetime(2035, 1, 1))


@given(
    MOMENTS,
    st.sampled_from(["%Y-%m-%d", "%Y_%m_%d", "%Y.%m.%d", "%Y%m%d", "%d.%m.%Y", "A%Y%j"]),
    st.sampled_from(["", "_%H.%M", ".%H.%M", "_%H_%M", "T%H%M%S", " %H-%M-%S", "_30m", "_%H%M"]),
)
def test_what_follows_a_date_does_not_change_it(moment, day, rest):
    assert date_in(f"ndvi_{moment:{day}{rest}}.tif") == moment.date().isoformat()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ndvi_2020_02_30m.tif", "2020-02-01"),
        ("ndvi_2020_03_10m.tif", "2020-03-01"),
        ("lst_2020-11_1km.tif", "2020-11-01"),
        ("prec_1961_07.tif", "1961-07-01"),
        ("ndvi_01-02-2020_10_11.tif", None),
        ("ndvi_01_02_2020_10_11.tif", None),
        ("bio_2041-2060_10.tif", None),
        ("bio_1981-2010_01.tif", None),
        ("ndvi_2020_13_01.tif", None),
    ],
)
def test_months_and_what_is_no_date(name, expected):
    assert date_in(name) == expected


@given(
    MOMENTS, st.integers(-(10**5), 10**5), st.sampled_from(["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:00Z"])
)
def test_an_epoch_with_a_time_of_day(epoch, hours, layout):
    expected = (epoch + timedelta(hours=hours)).date().isoformat()
    assert netcdf_date(str(hours), f"hours since {epoch:{layout}}") == expected


@pytest.mark.parametrize(
    ("value", "units", "calendar", "expected"),
    [
        (0.5, "days since 2000-01-01 12:00:00", "standard", date(2000, 1, 2)),
        (365 * 150 + 59, "days since 1850-01-01", "noleap", date(2000, 3, 1)),
        (360 * 2 + 45, "days since 2001-1-1", "360_day", date(2003, 2, 16)),
        (59, "days since 2001-01-01", "360_day", date(2001, 2, 28)),
        (366, "days since 2001-01-01", "all_leap", date(2002, 1, 1)),
        (14.5, "months since 1960-01-01", "360", date(1961, 3, 1)),
        (17067072, "hours since 1-1-1 00:00:0.0", "standard", date(1948, 1, 1)),  # NCEP's first day
    ],
)
def test_the_calendars_of_netcdf(value, units, calendar, expected):
    assert netcdf_date(str(value), units, calendar) == expected.isoformat()
