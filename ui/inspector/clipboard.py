"""The inspector's numbers as text that a spreadsheet takes."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence

import numpy as np

from ...core.model.contributions import terms
from ...core.model.linear import Model
from ...jobs.common.delimited import inert
from ..report.figures.explained import Curve
from ..wording import band_names


def numbers_as_text(model: Model, index: int, curves: Sequence[Curve]) -> str:
    """A row per band, with tabs between the columns. A column of terms adds up to the score."""
    label = model.labels[index]
    columns: list[tuple[str, Sequence[object]]] = [
        ("band", band_names(model.bands)),
        ("wavelength_nm", [band.wavelength_nm for band in model.bands]),
        ("scene mean", model.moments.mean.tolist()),
        (f"weight in {label}", model.eigenvectors[index].tolist()),
    ]
    for name, _, spectrum, from_library in curves:
        values = [value if np.isfinite(value) else None for value in spectrum.values.tolist()]
        columns.append((f"{name} (scaled)" if from_library else name, values))
        if spectrum.deviation is not None:
            columns.append((f"{name} deviation", spectrum.deviation.tolist()))
        if not from_library:
            columns.append((f"{name} term", terms(model, spectrum.values)[index].tolist()))
    text = io.StringIO()
    rows = zip(*([name, *values] for name, values in columns))
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()
