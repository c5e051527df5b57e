"""Delimited text, such as CSV.

Not left to GDAL, which takes a header with a number in it (id, 400, 410) for a row of data and
drops every field after the 2,000th: both are usual in a table of spectra.
"""

from __future__ import annotations

import csv
import io
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ...core.errors import PcaError
from ...core.tables.sheet import Sheet, sheet_of_rows
from ...raster.write.staging import PathLike

MAX_BYTES = 1 << 30
SUFFIXES = (".csv", ".tsv", ".txt")
_SEPARATORS = "\t;|, "  # the comma late, since it may be the decimal mark
_LINES_LOOKED_AT = 50


def read_delimited(path: PathLike) -> Sheet:
    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise PcaError(f"{path} is larger than the 1 GB a table may be: use some of its rows.")
        text = Path(path).read_bytes().decode("utf-8-sig", "replace")
        if "\0" in text[:8]:
            raise PcaError(f"{path} is not UTF-8 text: save it as CSV in UTF-8.")
        text = text.replace("\0", "")  # padding from fixed-width exports
        separator = next((its for its in _SEPARATORS if _splits_evenly(text, its)), ",")
        sheet = sheet_of_rows(list(_rows(text, separator)), os.fspath(path))
    except (OSError, csv.Error) as error:
        raise PcaError(f"Cannot read {path} ({error}): check the file and its quotes.") from error
    if "\ufffd" in text:
        note = "Some letters are not UTF-8 and were replaced: save the file in UTF-8 to keep them."
        return replace(sheet, notes=[*sheet.notes, note])
    return sheet


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _splits_evenly(text: str, separator: str) -> bool:
    rows = islice(filter(None, _rows(text, separator)), _LINES_LOOKED_AT)
    widths = Counter(map(len, rows))
    return any(width > 1 and 2 * count > sum(widths.values()) for width, count in widths.items())
