"""Delimited text, such as CSV.

Not left to GDAL, which takes a header with a number in it (id, 400, 410) for a row of data and
drops every field after the 2,000th: both are usual in a table of spectra.
"""

from __future__ import annotations

import csv
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...core.errors import PcaError
from ...core.tables.cells import without_units
from ...core.tables.numbers import is_number
from ...core.tables.separators import rows_of, separator_of
from ...core.tables.sheet import Sheet, sheet_of_rows
from ...raster.engine.run import Run
from ...raster.gdal_calls import read_text
from ...raster.write.staging import PathLike

MAX_BYTES = 1 << 30
SUFFIXES = (".csv", ".tsv", ".txt")


def read_table_text(path: PathLike) -> str:
    text = read_text(os.fspath(path), MAX_BYTES)
    if "\0" in text[:32]:  # as in a spreadsheet's own format, and in UTF-16
        raise PcaError(f"{path} is not UTF-8 text: save it as CSV in UTF-8.")
    return text.replace("\0", "")  # padding from fixed-width exports


def read_delimited(path: PathLike) -> Sheet:
    text = read_table_text(path)
    try:
        sheet = sheet_of_rows(list(rows_of(text, separator_of(text))), os.fspath(path))
    except csv.Error as error:
        raise PcaError(f"Cannot read {path} ({error}): check the file and its quotes.") from error
    if "\ufffd" in text:
        note = "Some letters are not UTF-8 and were replaced: save the file in UTF-8 to keep them."
        sheet = replace(sheet, notes=[*sheet.notes, note])
    return without_units(sheet)


def write_csv(
    path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]], run: Run | None = None
) -> None:
    with (
        run or Run() as run,
        run.files.writing(path) as staged,
        staged.open("w", encoding="utf-8", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(inert, header))
        writer.writerows(map(inert, row) for row in rows)


def inert(cell: object) -> object:
    """Keep a spreadsheet from running a user's text as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and not is_number(str(cell)) else cell
