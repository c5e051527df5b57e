"""The blocks of numbers in a text file, however a program or a spreadsheet laid them out."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..errors import PcaError
from .numbers import is_number
from .separators import cells_of, separator_of

# Keeps "Band 1" and "Eig. 2" in one piece when cells are separated by spaces.
_NUMBERED_LABEL = re.compile(
    r"\b(band|layer|channel|pca?|eig\.?|eigenvector|comp\.?|component|factor|tm|etm\+?|aster)"
    r" +(?=\d+[a-z]?(?![\d.,]*\d)\b)",
    re.IGNORECASE,
)
_GLUE = "\x1f"


@dataclass
class Row:
    line: int
    cells: list[str]

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.cells))


@dataclass
class NumberBlock:
    above: list[Row]  # the lines without numbers since the block before
    rows: list[Row] = field(default_factory=list)


def number_blocks(text: str, origin: str) -> list[NumberBlock]:
    """Runs of rows that hold two or more numbers. Empty rows and repeated headers do not count."""
    try:
        rows = [row for row in _rows(text.splitlines(), separator_of(text)) if any(row.cells)]
    except csv.Error as error:
        raise PcaError(f"{origin} is not a text table ({error}): save it as CSV.") from error
    blocks: list[NumberBlock] = []
    above: list[Row] = []
    for row in rows:
        numbers = sum(map(is_number, row.cells))
        cut_short = numbers == 1 and blocks and not above and _alike(row, blocks[-1].rows[-1])
        if numbers < 2 and not cut_short:
            if not (blocks and blocks[-1].above and row.cells == blocks[-1].above[-1].cells):
                above.append(row)
            continue
        if above or not blocks:
            blocks.append(NumberBlock(above))
            above = []
        blocks[-1].rows.append(row)
    return blocks


def _alike(row: Row, other: Row) -> bool:
    """Whether both start with a number, or with labels such as PC2 and PC3."""
    return len({re.sub(r"[\d\W]", "", each.cells[0]) for each in (row, other)}) == 1


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if separator == " ":
            line = _NUMBERED_LABEL.sub(rf"\1{_GLUE}", " ".join(line.lstrip("# ").split()))
        cells = cells_of(line, separator)
        yield Row(number, [cell.replace(_GLUE, " ").strip(" \t\u00a0'") for cell in cells])
