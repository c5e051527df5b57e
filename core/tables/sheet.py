"""A table as it was read: named columns whose cells are numbers, text or empty."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Union

import numpy as np

from ..errors import PcaError
from .numbers import parse_number, runs_one_way

Cell = Union[float, str, None]

_ROWS_LOOKED_AT = 200


@dataclass(frozen=True, eq=False)
class Sheet:
    names: Sequence[str]
    columns: Sequence[Sequence[Cell]]
    source: str = ""  # a path or a layer's name
    places: Sequence[int] = ()  # where each row was among the lines or features read, from 1
    keys: Sequence[str] = ()  # fields that the source itself calls its primary key
    notes: Sequence[str] = ()

    @property
    def row_count(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def place(self, row: int) -> str:
        """Name a row for a message."""
        moved = self.places and self.places[row] != row + 1
        return f"Row {row + 1}" + (f" (line {self.places[row]})" if moved else "")


def is_default_name(name: str) -> bool:
    """Whether a reader made this name up, for want of a header."""
    return bool(re.fullmatch(r"field_?\d+|unnamed: \d+", name, re.IGNORECASE))


def sheet_of_rows(rows: Sequence[Sequence[Cell]], source: str = "") -> Sheet:
    """Find the header among raw rows. Titles above it and empty rows are skipped."""
    filled = {place: row for place, row in enumerate(rows, 1) if any(map(_holds, row))}
    if not filled:
        raise PcaError(f"{source or 'The table'} has no rows.")
    counts = {place: sum(map(_holds, filled[place])) for place in list(filled)[:_ROWS_LOOKED_AT]}
    usual = np.median(list(counts.values()))
    first = next(place for place, count in counts.items() if count > usual / 2)
    places = [place for place in filled if place > first]
    notes = ["Skipped the title above the field names."] if first > min(filled) else []
    header = filled[first]
    if not _is_header(header, [filled[place] for place in places[:_ROWS_LOOKED_AT]]):
        header, places = [""] * len(header), [first, *places]
        notes.append("The first row holds values, so the fields are named by position.")
    for place in places:
        if any(map(_holds, filled[place][len(header) :])):
            raise PcaError(
                f"Line {place} of {source or 'the table'} has {len(filled[place])} values for "
                f"{len(header)} field names: put quotes around values that hold the separator, "
                "and name every field."
            )
    table = zip_longest(header, *(filled[place][: len(header)] for place in places))
    used = [column for column in table if any(map(_holds, column))]
    names = distinct_names([text_of(column[0]) for column in used])
    return Sheet(names, [column[1:] for column in used], source, places, notes=notes)


def distinct_names(names: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
    """Fill in empty names and number repeated ones. Most formats ignore case."""
    seen, distinct = {name.casefold() for name in taken}, []
    for position, name in enumerate(names, 1):
        stem = name = name or f"field_{position}"
        copy = 1
        while name.casefold() in seen:
            copy += 1
            name = f"{stem}_{copy}"
        seen.add(name.casefold())
        distinct.append(name)
    return distinct


def text_of(cell: Cell) -> str:
    if cell is None or isinstance(cell, str):
        return (cell or "").strip()
    return f"{cell:.15g}"


def _holds(cell: Cell) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _is_header(first: Sequence[Cell], below: Sequence[Sequence[Cell]]) -> bool:
    """Numbers are names, such as wavelengths, if they run one way and are unlike the values."""
    table = np.array([list(map(_roughly, column)) for column in zip_longest(first, *below)])
    top, rest = table[:, 0], table[:, 1:]
    numeric = np.isfinite(top)
    worded = np.array([_holds(cell) for cell in first]) & ~numeric[: len(first)]
    if not numeric.any() or not below or np.isfinite(rest[: len(first)][worded]).any():
        return True
    steps = np.diff(top[numeric])
    one_way = runs_one_way(top[numeric])
    low, high = np.fmin.reduce(rest[numeric], axis=1), np.fmax.reduce(rest[numeric], axis=1)
    outside = ~((low <= top[numeric]) & (top[numeric] <= high))
    return bool(one_way and (len(steps) >= 20 or outside.mean() >= 0.5 or not np.ptp(steps)))


def _roughly(cell: Cell) -> float:
    text = text_of(cell)
    value = parse_number(text, "," if "," in text else ".")
    return np.nan if value is None else value
