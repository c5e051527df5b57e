"""A model's numbers as CSV, at full precision."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ...core.model.contributions import contribution_percent, correlations, loadings
from ...core.model.linear import Model
from ...core.tables.eigen_table import EigenTable
from ...raster.engine.run import Run
from ...raster.write.staging import PathLike
from .delimited import write_csv

CONTRIBUTION_COLUMNS = (
    "component",
    "band",
    "band_name",
    "wavelength_nm",
    "weight",
    "loading",
    "correlation",
    "contribution_percent",
)


def write_contributions(model: Model, path: PathLike, run: Run | None = None) -> None:
    model = model.linear_parts()[0]  # of an alteration model, the textbook components
    _write_contributions(EigenTable.of(model, ""), loadings(model), correlations(model), path, run)


def write_table_contributions(table: EigenTable, path: PathLike, run: Run | None = None) -> None:
    """Correlations stay empty, and loadings too unless the table has eigenvalues."""
    unknown = np.full(table.eigenvectors.shape, None)
    values = table.eigenvalues
    loading = unknown if values is None else table.unit_vectors * np.sqrt(values)[:, None]
    _write_contributions(table, loading, unknown, path, run)


def _write_contributions(
    table: EigenTable, loading: np.ndarray, correlation: np.ndarray, path: PathLike, run: Run | None
) -> None:
    weights = table.eigenvectors
    numbers = np.stack([weights, loading, correlation, contribution_percent(weights)], axis=-1)
    rows = (
        (component, number, band.name, band.wavelength_nm, *values)
        for component, its_numbers in zip(table.numbers, numbers)
        for number, (band, values) in enumerate(zip(table.bands, its_numbers.tolist()), 1)
    )
    write_csv(path, CONTRIBUTION_COLUMNS, rows, run)


def write_matrices(model: Model, folder: PathLike, run: Run | None = None) -> None:
    model = model.linear_parts()[0]
    names = [band.name for band in model.bands]
    variance = np.column_stack([model.eigenvalues, model.percent, np.cumsum(model.percent)])
    with run or Run() as run:
        run.files.claim_folder(folder)
        for name, header, labels, matrix in (
            (
                "variance",
                ["component", "eigenvalue", "percent", "cumulative_percent"],
                model.labels,
                variance,
            ),
            ("eigenvectors", ["component", *names], model.labels, model.eigenvectors),
            ("covariance", ["band", *names], names, model.moments.covariance),
            ("correlation", ["band", *names], names, model.moments.correlation),
        ):
            rows = ([label, *row.tolist()] for label, row in zip(labels, matrix))
            write_csv(Path(folder, f"{name}.csv"), header, rows, run)
