"""Eigenvectors as other software prints them, with whatever else its table says."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..bands.band import MAX_BANDS, Band
from ..errors import PcaError
from ..model.linear import Model
from .fields import wavelengths_in
from .labelled_matrix import RIGHT_ANGLE, LabelledMatrix, eigenvector_matrix, skew

FROM_LABELS = "from labels"
ROWS = "rows are components"
COLUMNS = "columns are components"

_COMPONENT = re.compile(
    r"(?:pca?|cp|ev|eig|(?:eigen ?)?vectors?|axis"
    r"|(?:principal )?comp(?:onent)?s?|factor|dim|mnf|ic)"
    r"[ ._#-]*(\d{1,4})?\b.*|(\d{1,4})(?:st|nd|rd|th)\b.*",
    re.IGNORECASE,
)
_BAND = re.compile(
    r"(?:input )?(?:bands?|layer|channel|wavelength|variable)\b.*|.*(?:b|band|tm|etm)[ _]?\d+a?",
    re.IGNORECASE,
)


class UnknownOrientation(PcaError):
    """Nothing in a table tells whether its rows or its columns are components."""


@dataclass(frozen=True, eq=False)
class EigenTable:
    name: str
    bands: tuple[Band, ...]
    numbers: tuple[int, ...]  # of the components, which need not start at 1
    eigenvectors: np.ndarray  # (components, bands), of any length
    eigenvalues: np.ndarray | None = None
    orientation: str = ""  # a sentence on how rows and columns were told apart
    prefix: str = "PC"

    @classmethod
    def of(cls, model: Model, name: str) -> EigenTable:
        numbers = tuple(range(1, model.component_count + 1))
        return cls(
            name, model.bands, numbers, model.eigenvectors, model.eigenvalues, "", model.prefix
        )

    @property
    def labels(self) -> list[str]:
        return [f"{self.prefix}{number}" for number in self.numbers]

    @property
    def unit_vectors(self) -> np.ndarray:
        lengths = np.linalg.norm(self.eigenvectors, axis=1, keepdims=True)
        return self.eigenvectors / np.where(lengths > 0, lengths, 1)

    @property
    def skew(self) -> float:
        """The largest cosine between two components; about 0 for true eigenvectors."""
        return skew(self.eigenvectors)


def parse_eigen_table(text: str, name: str, orientation: str = FROM_LABELS) -> EigenTable:
    """An `orientation` that is stated wins over all that the table says."""
    matrix = eigenvector_matrix(text, name)
    _check_not_covariance(matrix.values, name)
    in_rows, evidence = _orientation(matrix, name, orientation)
    if not in_rows:
        matrix = matrix.transposed()
    count, size = matrix.values.shape
    if not count <= size <= MAX_BANDS:
        raise PcaError(
            f"{name} reads as {count} components of {size} bands, which cannot be: remove rows "
            "and columns that are not eigenvectors, and check the labels and ORIENTATION."
        )
    component_labels, band_labels = matrix.row_labels, matrix.column_labels
    if count == size and _kind(component_labels) < _kind(band_labels):
        component_labels, band_labels = band_labels, component_labels  # as SAGA writes them
    numbers = [_component_number(label) for label in component_labels]
    numbered = _kind(component_labels) >= 0
    if not numbered or 0 in numbers or len(set(numbers)) < count:
        numbers = list(range(1, count + 1))
    order = np.argsort(numbers)
    eigenvalues, listed = matrix.row_eigenvalues, matrix.listed_eigenvalues
    if eigenvalues is None and listed is not None and len(listed) == count:
        eigenvalues = listed[np.argsort(order)]
    return EigenTable(
        name,
        _bands(band_labels),
        tuple(sorted(numbers)),
        matrix.values[order],
        None if eigenvalues is None or eigenvalues.min() < 0 else eigenvalues[order],
        f"{'Rows' if in_rows else 'Columns'} of {name} were read as components, {evidence}.",
    )


def _orientation(matrix: LabelledMatrix, name: str, asked: str) -> tuple[bool, str]:
    """Whether rows are components, and how that is known."""
    if asked not in (FROM_LABELS, ROWS, COLUMNS):
        raise PcaError(
            f'ORIENTATION is "{asked}": choose "{FROM_LABELS}", "{ROWS}" or "{COLUMNS}".'
        )
    labelled = _by_labels(matrix)
    if asked != FROM_LABELS and matrix.has_orientation:
        against = ", although its labels say otherwise" * (labelled == (asked != ROWS))
        return asked == ROWS, f"as ORIENTATION says{against}"
    if labelled is not None:
        return labelled, "as its labels say"
    height, width = matrix.values.shape
    if height != width:
        return height < width, "since there cannot be more components than bands"
    by_rows, by_columns = skew(matrix.values), skew(matrix.values.T)
    if min(by_rows, by_columns) < RIGHT_ANGLE and max(by_rows, by_columns) > 20 * RIGHT_ANGLE:
        return by_rows < by_columns, "since only they are at right angles"  # scaled, as Orfeo's
    raise UnknownOrientation(
        f"No labels in {name} say whether rows or columns are components: set ORIENTATION to "
        f'"{ROWS}" (ENVI, GRASS, Orfeo) or "{COLUMNS}" (ERDAS, ArcGIS, MATLAB, R, SAGA).'
    )


def _by_labels(matrix: LabelledMatrix) -> bool | None:
    """Band names over the columns do not tell: SAGA puts them over its components."""
    rows, columns = (_kind(labels) > 0 for labels in (matrix.row_labels, matrix.column_labels))
    if rows != columns:
        return rows
    if matrix.corner and (_COMPONENT.fullmatch(matrix.corner) or _BAND.fullmatch(matrix.corner)):
        # ENVI Classic labels both sides "Band n" and writes "Eigenvector" in the corner.
        return bool(_COMPONENT.fullmatch(matrix.corner))
    if (matrix.row_eigenvalues is None) != (matrix.column_eigenvalues is None):
        return matrix.row_eigenvalues is not None
    if _name_bands(matrix.row_labels) and not _name_bands(matrix.column_labels):
        return False
    return None


def _name_bands(labels: Sequence[str]) -> bool:
    return all(map(_BAND.fullmatch, labels)) or len(wavelengths_in(labels)) == len(labels)


def _check_not_covariance(values: np.ndarray, name: str) -> None:
    square = values.shape[0] == values.shape[1]
    if square and np.allclose(values, values.T) and skew(values) > 20 * RIGHT_ANGLE:
        raise PcaError(
            f"{name} holds a covariance or correlation matrix: choose the table of eigenvectors."
        )


def _kind(labels: Sequence[str]) -> int:
    """1 for component labels, -1 for band labels, 0 for none or a plain count."""
    if all(_COMPONENT.fullmatch(label) for label in labels):
        return 1
    counting = list(labels) == [str(number) for number in range(1, len(labels) + 1)]
    return 0 if counting or not any(labels) else -1


def _component_number(label: str) -> int:
    found = re.search(r"(?<![\d.])\d{1,4}(?![\d.])|(?<=[a-z]\.)\d{1,4}", label, re.IGNORECASE)
    return int(found[0]) if found else 0


def _bands(labels: Sequence[str]) -> tuple[Band, ...]:
    wavelengths = wavelengths_in(labels)
    spectral = len(wavelengths) == len(labels)
    return tuple(
        Band(
            f"Band {label or number}" if not spectral and (label.isdigit() or not label) else label,
            number,
            wavelengths[number - 1] if spectral else None,
        )
        for number, label in enumerate(labels, 1)
    )
