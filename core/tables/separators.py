"""Cutting the lines of a text table into cells, whatever separates them."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from .numbers import is_number

_SEPARATORS = "\t;|, "  # on a tie the comma loses to the first three: it may be a decimal mark
_LINES_TO_JUDGE_BY, _LETTERS_TO_JUDGE_BY = 60, 2000


def separator_of(text: str) -> str:
    """The one that leaves the most digits in cells that are numbers. A wrong one tears them."""
    numeric = (line for line in io.StringIO(text, newline="") if re.search(r"\d", line))
    lines = [line[:_LETTERS_TO_JUDGE_BY] for line in islice(numeric, _LINES_TO_JUDGE_BY)]

    def digits(separator: str) -> int:
        rows = (cells_of(line, separator) for line in lines)
        cells = (cell for row in rows if len(row) > 1 for cell in row)
        numbers = filter(is_number, cells)
        return sum(character.isdigit() for cell in numbers for character in cell)

    scores = {separator: digits(separator) for separator in _SEPARATORS}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def rows_of(text: str, separator: str) -> Iterator[list[str]]:
    """Quoted cells may hold the separator and line breaks. Raises csv.Error."""
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def cells_of(line: str, separator: str) -> list[str]:
    return next(rows_of(line, separator), [])
