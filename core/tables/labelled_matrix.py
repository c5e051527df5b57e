"""Finding the eigenvector matrix in a text file, and parting it from its labels and totals."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_high

import numpy as np

from ..errors import PcaError
from .numbers import decimal_mark, is_number, parse_number
from .program_printouts import as_plain_table
from .text_table import NumberBlock, Row, number_blocks

_EIGENVALUE = re.compile(r"eig(en)?[ ._-]*val|latent|^lambda$", re.IGNORECASE)
_SUMMARY = re.compile(
    rf"{_EIGENVALUE.pattern}|^[^(]*(varian|percent|cumul|%)|^(proportion|std|standard dev|mean|sum"
    r"|total|explained|wavelength|nm$)",
    re.IGNORECASE,
)
_WANTED = re.compile(r"eigen ?vec|coeff|loading|weight", re.IGNORECASE)
_OTHER = re.compile(r"covariance|correlation|stat|eigen ?val|histogram|latent", re.IGNORECASE)
_LARGEST_WEIGHT = 1e100
RIGHT_ANGLE = 0.01  # the largest cosine that rounding in a printed table explains


@dataclass(frozen=True, eq=False)
class LabelledMatrix:
    values: np.ndarray
    row_labels: Sequence[str]  # empty strings where there are none
    column_labels: Sequence[str]
    corner: str
    row_eigenvalues: np.ndarray | None  # one per row
    column_eigenvalues: np.ndarray | None
    listed_eigenvalues: np.ndarray | None = None  # from a table of their own
    has_orientation: bool = True  # a list of single weights has none

    def transposed(self) -> LabelledMatrix:
        return replace(
            self,
            values=self.values.T,
            row_labels=self.column_labels,
            column_labels=self.row_labels,
            row_eigenvalues=self.column_eigenvalues,
            column_eigenvalues=self.row_eigenvalues,
        )


def eigenvector_matrix(text: str, name: str) -> LabelledMatrix:
    plain, has_orientation = as_plain_table(text)
    blocks = number_blocks(plain, name)
    block = _eigenvector_block(blocks, name)
    matrix = _without_bare_eigenvalues(_parted(block, name))
    listed = _listed_eigenvalues([other for other in blocks if other is not block])
    return replace(matrix, listed_eigenvalues=listed, has_orientation=has_orientation)


def skew(vectors: np.ndarray) -> float:
    """The largest cosine between two rows."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    unit = vectors / np.where(lengths > 0, lengths, 1)
    return float(np.abs(np.triu(unit @ unit.T, 1)).max())


def _parted(block: NumberBlock, name: str) -> LabelledMatrix:
    rows, headers = block.rows, block.above[-2:]
    if len(rows) > 2 and _are_labels([c for c in rows[0].cells if is_number(c)], rows[1:]):
        headers, rows = rows[:1], rows[1:]
    totals = [row for row in rows if _SUMMARY.search(_label(row))]
    rows = [row for row in rows if row not in totals]
    if len(rows) < 2:
        raise PcaError(f"{name} has fewer than two rows of eigenvectors: check that it is whole.")
    _check_no_blanks(rows, headers[-1].cells if headers else [], name)
    rows = _aligned(rows)
    width = max(len(row.cells) for row in rows)
    # Of two lines over the numbers, the other is a title or gives units.
    titles = max((_titles(line, rows, width) for line in (*headers[::-1], None)), key=_telling)
    numeric = [
        column
        for column in range(width)
        if 2 * sum(is_number(_cell(row, column)) for row in rows) >= len(rows)
    ]
    first = [_cell(row, numeric[0]) for row in rows] if numeric else []
    if len(numeric) > 2 and _are_labels(first, [Row(0, r.cells[numeric[1] :]) for r in rows]):
        numeric = numeric[1:]
    columns = [column for column in numeric if not _SUMMARY.search(titles[column])]
    if len(columns) < 2:
        raise PcaError(
            f"{name} has fewer than two columns of eigenvectors: check that it is whole."
        )
    mark = decimal_mark(_cell(row, column) for row in rows for column in columns)
    if mark is None:
        raise PcaError(
            f'In {name}, a value such as "{rows[0].cells[columns[0]]}" on line {rows[0].line} may '
            "have a decimal comma or a thousands separator: save it with decimal points."
        )
    others = [c for c in range(width) if c not in numeric]
    for row in rows:
        if any(is_number(_cell(row, c)) for c in others if c > numeric[0] and not titles[c]):
            raise PcaError(
                f"Line {row.line} of {name} has more numbers than the others: correct it."
            )
    filled = [c for c in others if all(_cell(row, c) for row in rows)]
    labelling = [c for c in filled if c < numeric[0]][-1:] or filled[:1]
    across = [column for column in numeric if _EIGENVALUE.search(titles[column])]
    down = [row for row in totals if _EIGENVALUE.search(_label(row))]
    below = [cell for cell in down[0].cells if is_number(cell)] if down else []
    return LabelledMatrix(
        _numbers(rows, columns, mark, name),
        [_cell(row, labelling[0]) if labelling else "" for row in rows],
        [titles[column] for column in columns],
        titles[labelling[0]] if labelling else "",
        _eigenvalues([_cell(row, across[0]) for row in rows], mark) if across else None,
        _eigenvalues(below, mark) if len(below) == len(columns) else None,
    )


def _eigenvector_block(blocks: list[NumberBlock], name: str) -> NumberBlock:
    blocks = [block for block in blocks if len(block.rows) > 1]
    headings = [" ".join(row.text for row in block.above[-4:]) for block in blocks]
    titled = [block for block, heading in zip(blocks, headings) if _WANTED.search(heading)]
    # ENVI 5 heads the vectors "Eigenvectors", and the next table "Eigenvalues".
    plain = [block for block, heading in zip(blocks, headings) if not _OTHER.search(heading)]
    found = titled or (blocks if len(blocks) == 1 else plain)
    if not found:
        raise PcaError(
            f"{name} is neither a Raster PCA model nor a table of eigenvectors: choose a JSON "
            "model, or a CSV or text file with a row or column of numbers per component."
        )
    if len(found) > 1:
        raise PcaError(
            f"{name} has tables at lines {found[0].rows[0].line} and {found[1].rows[0].line}: "
            "keep only the eigenvectors, in one piece."
        )
    return found[0]


def _listed_eigenvalues(blocks: list[NumberBlock]) -> np.ndarray | None:
    for block in (block for block in blocks if block.above):
        titles = _titles(block.above[-1], block.rows, max(len(row.cells) for row in block.rows))
        for column in (at for at, title in enumerate(titles) if _EIGENVALUE.search(title)):
            cells = [_cell(row, column) for row in block.rows]
            return _eigenvalues(cells, decimal_mark(cells) or ".")
    return None


def _without_bare_eigenvalues(matrix: LabelledMatrix) -> LabelledMatrix:
    """Falling numbers at an edge, without which the rest are of unit length and at right angles."""
    for side, back in ((matrix, False), (matrix.transposed(), True)):
        for edge in (0, side.values.shape[1] - 1):
            line, rest = side.values[:, edge], np.delete(side.values, edge, axis=1)
            falls = (np.diff(line) <= 0).all() and line[-1] > 0
            if falls and _orthonormal(rest) and not _orthonormal(side.values):
                labels = [its for at, its in enumerate(side.column_labels) if at != edge]
                found = replace(side, values=rest, column_labels=labels, row_eigenvalues=line)
                return found.transposed() if back else found
    return matrix


def _orthonormal(vectors: np.ndarray) -> bool:
    return np.allclose(vectors @ vectors.T, np.eye(len(vectors)), rtol=0, atol=2 * RIGHT_ANGLE)


def _telling(titles: list[str]) -> tuple[bool, int]:
    return any(map(_EIGENVALUE.search, titles)), len(set(titles))


def _check_no_blanks(rows: list[Row], titles: list[str], name: str) -> None:
    """Where spaces separate the cells, nothing tells which column a blank was in."""
    numbered = sum(bool(re.fullmatch(r"(comp\.|factor)\d+", title, re.I)) for title in titles)
    for row in rows:
        if "" not in row.cells and sum(map(is_number, row.cells)) < numbered:
            raise PcaError(
                f"Line {row.line} of {name} has blanks in place of small weights, as R prints its "
                "loadings: print them with cutoff=0, or save them with write.csv."
            )


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _label(row: Row) -> str:
    return " ".join(cell for cell in row.cells if cell and not is_number(cell))


def _aligned(rows: list[Row]) -> list[Row]:
    """Join the words of a label that was split at its spaces, so that all rows are as long."""
    if len({len(row.cells) for row in rows}) == 1 or any("" in row.cells for row in rows):
        return rows
    starts = [next(i for i, cell in enumerate(row.cells) if is_number(cell)) for row in rows]
    if not all(starts):
        return rows
    return [
        Row(row.line, [" ".join(row.cells[:start]), *row.cells[start:]])
        for row, start in zip(rows, starts)
    ]


def _titles(header: Row | None, rows: list[Row], width: int) -> list[str]:
    """The header's cell over each column. A line that does not fit them is only a title."""
    cells = header.cells if header else []
    last = median_high(max(i for i, cell in enumerate(row.cells) if cell) for row in rows)
    filled = [index for index, cell in enumerate(cells) if cell]
    numbers = min(sum(map(is_number, row.cells)) for row in rows)
    titles = cells[: filled[-1] + 1] if filled else []
    looks_like_prose = not any(re.search(r"\d", cell) for cell in titles[1:]) and (
        _WANTED.search(" ".join(titles[1:])) or not numbers - 1 <= len(filled) <= last + 1
    )
    if len(filled) < max(numbers - 1, 2) or looks_like_prose:
        return [""] * width
    if not all(titles):  # a spreadsheet keeps its columns; spaces lose the empty corner
        return (titles + [""] * width)[:width]
    return ([""] * (last + 1) + titles)[-(last + 1) :] + [""] * (width - last - 1)


def _are_labels(cells: list[str], others: list[Row]) -> bool:
    """Whether these numbers count components or name bands, beside weights that do not."""
    values = [parse_number(cell) for cell in cells]
    rest = [cell for row in others for cell in row.cells if is_number(cell)]
    rising = all(a is not None and b is not None and 1 <= a < b for a, b in zip(values, values[1:]))
    if not rising or all(cell.lstrip("+-").isdigit() for cell in rest):
        return False
    wavelengths = (values[0] or 0) > 300 and all(re.match(r"\W*[01]?[.,]", cell) for cell in rest)
    return wavelengths or all(cell.isdigit() for cell in cells)


def _numbers(rows: list[Row], columns: list[int], mark: str, name: str) -> np.ndarray:
    values = []
    for row in rows:
        for column in columns:
            value = parse_number(_cell(row, column), mark)
            if value is None or not abs(value) < _LARGEST_WEIGHT:
                raise PcaError(
                    f'Line {row.line} of {name} has "{_cell(row, column)[:40]}" where a weight '
                    "should be: fill it in, writing it like the other numbers."
                )
            values.append(value)
    return np.reshape(values, (len(rows), len(columns)))


def _eigenvalues(cells: list[str], mark: str) -> np.ndarray | None:
    values = np.array([parse_number(cell, mark) for cell in cells], float)
    return values if (np.abs(values) < _LARGEST_WEIGHT).all() else None
