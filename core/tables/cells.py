"""Columns of cells as numbers. Text that should be a number and is not is refused by name."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..errors import PcaError
from .numbers import decimal_mark, is_number, parse_number
from .sheet import Cell, Sheet

_EMPTY_WORDS = frozenset(
    ("", "na", "n/a", "n.a.", "#n/a", "nan", "-nan", "null", "none", "-", "--", "–", "—", "?", ".")
)
# A measurement with a detection limit or a unit attached: <0.5, 12 %, 3 ppm.
_DECORATED = re.compile(r"[<>≤≥~'(]?\s*(.*?\d)(?:\)|\*|\s*%|\s+[^\d\s]{1,6})?")
_LARGEST_VALUE = 1e30  # the USGS library marks a deleted channel with -1.23e34
_USUAL_FILL = (-999, -9999, -99999, -999999, -32768)
_CELLS_LOOKED_AT = 500


def is_empty(cell: Cell) -> bool:
    return cell.strip().casefold() in _EMPTY_WORDS if isinstance(cell, str) else cell is None


def numeric_share(cells: Sequence[Cell]) -> float | None:
    """How much of a column is meant as numbers; None if it is empty."""
    if _plain(cells) is not None:
        return 1.0
    present = [cell for cell in cells if not is_empty(cell)]
    some = present[:: len(present) // _CELLS_LOOKED_AT + 1]
    return float(np.mean([_meant_as_number(cell) for cell in some])) if some else None


def without_units(sheet: Sheet) -> Sheet:
    """Without a first row that has words, such as ppm, and no numbers over the numeric fields."""
    tops = [cells[0] for cells in sheet.columns if numeric_share(cells[1:50]) == 1]
    words = [cell for cell in tops if not is_empty(cell)]
    if not words or any(map(_meant_as_number, words)) or 2 * len(words) < len(tops):
        return sheet
    return replace(
        sheet,
        columns=[cells[1:] for cells in sheet.columns],
        places=(sheet.places or range(1, sheet.row_count + 1))[1:],
        notes=[*sheet.notes, "Skipped the row of units under the field names."],
    )


def read_numbers(
    sheet: Sheet,
    fields: Sequence[int],
    mark: str = "",
    advance: Callable[[float], None] = lambda _: None,
) -> np.ndarray:
    """Values (fields, rows), NaN where empty. Without a decimal `mark`, the cells decide it."""
    mark = mark or _decimal_mark(sheet, fields)
    values = np.empty((len(fields), sheet.row_count))
    for index, field in enumerate(fields):
        advance(index / len(fields))
        plain = _plain(sheet.columns[field]) if mark == "." else None
        values[index] = _parsed(sheet, field, mark) if plain is None else plain
    values[~(np.abs(values) < _LARGEST_VALUE)] = np.nan
    return values


def blank_fill(
    values: np.ndarray, nodata: Sequence[tuple[float, float]], find_fill: bool
) -> list[str]:
    """Turn `nodata`, and codes like -9999 that lie far below all else, into NaN; and say so."""
    notes = []
    codes = np.isin(values, _USUAL_FILL)
    if find_fill and codes.any():
        least = np.fmin.reduce(np.where(codes, np.nan, values), axis=1, initial=0)
        codes &= values < 10 * least[:, None]
        notes += [
            f"{code:g} is taken for a missing value; NODATA=none keeps it."
            for code in np.unique(values[codes])
        ]
        values[codes] = np.nan
    for low, high in nodata:
        values[(values >= low) & (values <= high)] = np.nan
        shown = f"{low:g}" if low == high else f"{low:g} to {high:g}"
        notes.append(f"{shown} is a missing value (NODATA).")
    return notes


def _plain(cells: Sequence[Cell]) -> np.ndarray | None:
    """The fast way, for a column that Python can read as it stands."""
    try:
        values = np.array(cells, "float64")
    except ValueError:
        return None
    python_only = any("_" in cell for cell in cells if isinstance(cell, str))
    return None if python_only or np.isnan(values).all() else values


def _meant_as_number(cell: Cell) -> bool:
    if not isinstance(cell, str):
        return True
    decorated = _DECORATED.fullmatch(cell.strip())
    return is_number(cell) or bool(decorated and is_number(decorated[1]))


def _decimal_mark(sheet: Sheet, fields: Sequence[int]) -> str:
    texts = [cell for field in fields for cell in sheet.columns[field] if isinstance(cell, str)]
    doubtful = next((text for text in texts if "," in text and is_number(text)), None)
    mark = decimal_mark(texts) if doubtful else "."
    if mark is None:
        field = next(field for field in fields if doubtful in sheet.columns[field])
        row = list(sheet.columns[field]).index(doubtful)
        raise PcaError(
            f'{sheet.place(row)}, field "{sheet.names[field]}" holds "{doubtful}", and nothing in '
            "the table tells whether commas mark decimals or thousands: set DECIMAL."
        )
    return mark


def _parsed(sheet: Sheet, field: int, mark: str) -> np.ndarray:
    values = np.full(sheet.row_count, np.nan)
    for row, cell in enumerate(sheet.columns[field]):
        if is_empty(cell):
            continue
        value = parse_number(cell, mark) if isinstance(cell, str) else cell
        if value is None:
            kind = "point" if mark == "." else "comma"
            how = f" with the table's decimal {kind}" if is_number(str(cell)) else ""
            raise PcaError(
                f'{sheet.place(row)}, field "{sheet.names[field]}" holds "{str(cell)[:40]}", which '
                f"is not a number{how}: correct or empty it, or leave the field out of FIELDS."
            )
        values[row] = value
    return values
