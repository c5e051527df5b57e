import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from raster_pca.core.errors import PcaError
from raster_pca.core.tables.fields import wavelengths_in
from raster_pca.core.tables.samples import COLUMNS, Reading, samples_of
from raster_pca.core.tables.sheet import sheet_of_rows

NAN = np.nan


def read(text, **reading):
    """Rows are separated by slashes, cells by semicolons."""
    sheet = sheet_of_rows([line.split(";") for line in text.split(" / ")], "t.csv")
    return samples_of(sheet, Reading(**reading))


def names(samples):
    return [band.name for band in samples.bands]


@given(st.integers(0, 999), st.sampled_from([".,", ",.", ",\u00a0"]), st.booleans())
def test_numbers_survive_any_national_spelling(seed, marks, grouped):
    values = np.round(np.random.default_rng(seed).normal(size=(6, 3)) * [1, 300, 1e6], 2)
    spell = str.maketrans(".,", marks)
    rows = [[format(v, ",.2f" if grouped else ".2f").translate(spell) for v in r] for r in values]
    found = samples_of(sheet_of_rows([["a", "b", "c"], *rows]), Reading())
    np.testing.assert_array_equal(found.values, values.T)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Cu;Zn / 1;2 / <0.5;3 / 4;1", r'Row 2 \(line 3\), field "Cu" holds "<0.5"'),
        ("Cu;Zn / <1;2 / <1;3 / 4;1", r'Row 1 \(line 2\), field "Cu" holds "<1"'),
        ("Cu;Zn / 1;2 / 2;oops / 4;1", 'field "Zn" holds "oops"'),
        ("Cu;Zn / 1;2 / 2;1_0 / 4;1", 'field "Zn" holds "1_0"'),
        ("Cu;Zn / 1.5;2.5 / 2,5;3 / 4;1", "with the table's decimal point"),
        ("Cu;Zn / 1,234;2 / 2,500;3", "decimals or thousands: set DECIMAL"),
        ("Cu;Zn / 1;2 / 3;4;5 / 1;1", "Line 3 of t.csv has 3 values for 2"),
        ("Cu;rock / 1;a / 2;b", "At least two numeric fields.*rock: text"),
        ("nm;a;b / 400;1;2 / 0;2;3 / 500;2;2", "has no wavelength"),
    ],
)
def test_what_cannot_be_read_is_refused_by_row_and_field(text, message):
    with pytest.raises(PcaError, match=message):
        read(text, **({"layout": COLUMNS} if text.startswith("nm") else {}))


def test_a_stated_mark_settles_a_doubt():
    assert read("a;b / 1,234;2 / 2,500;3", decimal=",").values[0].tolist() == [1.234, 2.5]


def test_empty_cells_words_and_codes_are_missing():
    found = read("a;b / 1;NA / ;2 / -9999;3 / 2;-1.23e34 / 3;7 / 4;5")
    expected = [[1, NAN, NAN, 2, 3, 4], [NAN, 2, 3, NAN, 7, 5]]
    np.testing.assert_array_equal(found.values, expected)
    assert read("a;b / -999;1 / -700;2").values[0].tolist() == [-999, -700]


def test_only_measurements_are_used_unasked_and_the_rest_is_named():
    text = (
        ";sample_id;X;Y;rock;Cu;Zn;Zr;Au;PC1;depth"
        " / 0;7;500;40;a;1;2;3;;1;5 / 1;9;600;50;b;2;1;5;;2;5 / 2;8;700;45;c;4;4;4;1;3;5"
    )
    found = read(text)
    assert names(found) == ["Cu", "Zn", "Zr"]
    for name in ("field_1", "sample_id", "X, Y", "rock", "Au", "PC1", "depth"):
        assert f"Left out {name}:" in " ".join(found.notes)
    assert names(read(text, fields=["x,Y", "Cu"])) == ["X", "Y", "Cu"]
    assert names(read("Sr;Y;Zr / 1;2;3 / 2;1;5")) == ["Sr", "Y", "Zr"]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("id 400 500 600", {1: 400, 2: 500, 3: 600}),
        ("X400.5 X500 X600", {0: 400.5, 1: 500, 2: 600}),
        ("0,45 0,55 2,2", {0: 450, 1: 550, 2: 2200}),
        ("nm_400 nm_410_5 nm_420", {0: 400, 1: 410.5, 2: 420}),
        ("2000nm 2010nm 2020nm", {0: 2000, 1: 2010, 2: 2020}),
        ("2000 2010 2020", {}),
        ("b1 b2 b3", {}),
        ("Pb206 Pb207 Pb208", {}),
    ],
)
def test_names_that_are_wavelengths(header, expected):
    assert wavelengths_in(header.split()) == expected


@pytest.mark.parametrize(
    ("text", "rows", "first"),
    [
        ("400;500;600 / .1;.2;.3 / .3;.1;.2", 2, "400"),
        ("name;400;500;600 / a;410;520;900 / b;300;380;700", 2, "400"),
        ("Survey;; / ;; / a;b;c / 1;2;3 / ;; / 3;1;2", 2, "a"),
        ("5;2;7 / 1;3;3 / 3;1;2", 3, "field_1"),
        ("2;4;7 / 1;3;9 / 3;5;6", 3, "field_1"),
    ],
)
def test_the_header_is_found_or_missed_without_losing_a_row(text, rows, first):
    found = read(text)
    assert (found.values.shape, names(found)[0]) == ((3, rows), first)


def test_a_library_loses_a_channel_for_a_small_gap_and_a_spectrum_for_a_large_one():
    lines = [
        f"0,{40 + n};{n};{'' if n == 2 else n * n};{'' if n > 3 else 7};9" for n in range(1, 11)
    ]
    found = read(" / ".join(["Wavelength (µm);a;b;c;FWHM", *lines]))
    assert found.spectra == ["a", "b", "c"]
    assert [band.wavelength_nm for band in found.bands] == [410, *range(430, 510, 10)]
    assert np.isnan(found.values).any(axis=0).tolist() == [False, False, True]


def test_a_measured_wavelength_is_no_axis():
    assert read("peak_nm;depth / 2205;1 / 2198;3 / 2210;2 / 2201;5").spectra is None


def test_a_totals_row_and_serial_dates_are_no_measurements():
    found = read("site;Date taken;a;b / p;45365;1;2 / q;45366;2;5 / r;45390;4;1 / Total;;7;8")
    np.testing.assert_array_equal(found.values, [[1, 2, 4, NAN], [2, 5, 1, NAN]])
    assert found.doubts == ["Left out row 4 (line 5): a summary of the rows above, not a sample."]
