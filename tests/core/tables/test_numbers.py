import pytest

from raster_pca.core.tables.numbers import decimal_mark, parse_number


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5", "−2e-3", "1,234.5"], [1.5, -0.002, 1234.5]),
        (["0,452", "1,234", "1.234,5", "12 345,6"], [0.452, 1.234, 1234.5, 12345.6]),
        (["1.234", "7"], [1.234, 7]),
        (["0.5", "0.25", "0,5", "n/a", "nan"], [0.5, 0.25, None, None, None]),
    ],
)
def test_a_table_is_read_with_one_decimal_mark(cells, values):
    mark = decimal_mark(cells)
    assert [parse_number(cell, mark) for cell in cells] == values


def test_thousands_or_decimals_is_not_guessed():
    assert decimal_mark(["1,234", "56"]) is None
