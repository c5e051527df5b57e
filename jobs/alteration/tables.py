"""The eigenvector tables of the composite's two PCAs."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ...core.model.contributions import contribution_percent, correlations, loadings
from ...raster.engine.run import Run
from ...raster.write.staging import PathLike
from ..common.csv_tables import CONTRIBUTION_COLUMNS, write_matrices
from ..common.delimited import write_csv
from .alteration_map import AlterationMap


def write_target_contributions(result: AlterationMap, path: PathLike, run: Run) -> None:
    """The usual contribution table of each target's PCA, with the target in a last column."""
    rows = []
    for scored in result.findings:
        pca = scored.selection.model
        measures = (loadings(pca), correlations(pca), contribution_percent(pca.eigenvectors))
        numbers = np.stack([pca.eigenvectors, *measures], axis=-1).tolist()
        rows += [
            (component, number, band.name, band.wavelength_nm, *values, scored.target)
            for component, its_numbers in enumerate(numbers, 1)
            for number, (band, values) in enumerate(zip(pca.bands, its_numbers), 1)
        ]
    write_csv(path, [*CONTRIBUTION_COLUMNS, "target"], rows, run)


def write_target_matrices(result: AlterationMap, folder: PathLike, run: Run) -> None:
    """Into a folder for each target."""
    for scored in result.findings:
        write_matrices(scored.selection.model, Path(folder, scored.target.replace(" ", "_")), run)
