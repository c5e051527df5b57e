"""How much each band gives to each component, of a model or of another program's table."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..core.model.comparison import Comparison, compare
from ..core.model.contributions import contribution_percent
from ..core.model.linear import Model
from ..core.tables.eigen_table import FROM_LABELS, EigenTable, UnknownOrientation
from ..raster.engine.run import Run
from .common.csv_tables import write_contributions, write_table_contributions
from .common.eigenvectors import read_eigenvectors
from .common.models import ModelLike
from .common.outputs import COUNTS, FORMAT, Outputs, OutputsLike


@dataclass(frozen=True, eq=False)
class Contributions:
    table: EigenTable
    model: Model | None  # None for another program's table
    comparison: Comparison | None = None  # with the reference

    @property
    def percent(self) -> np.ndarray:
        """(components, bands). Each row adds up to 100."""
        return contribution_percent(self.table.eigenvectors)


def contributions(
    model: ModelLike,
    outputs: OutputsLike = None,
    *,
    reference: ModelLike | None = None,
    orientation: str = FROM_LABELS,
    run: Run | None = None,
) -> Contributions:
    """Each band's squared weight as a share of each component.

    Parameters
    ----------
    model : one of ours, or a file with another program's eigenvectors.
    outputs : a CSV file with a row for each component and band.
    reference : another model or table of the same bands, to compare signs and order with.
    orientation : "rows are components" or "columns are components", where labels do not tell.
    """
    path = Outputs.of(outputs, ["model", *COUNTS, *FORMAT]).raster
    with run or Run() as run:
        ours = theirs = orientation
        if reference is not None and orientation != FROM_LABELS:
            # Two programs' tables may run different ways. It is meant for the one that needs it.
            needs = [_needs_orientation(source) for source in (model, reference)]
            if any(needs):
                ours, theirs = (orientation if its else FROM_LABELS for its in needs)
        found = Contributions(*read_eigenvectors(model, ours, run=run))
        if reference is not None:
            other, _ = read_eigenvectors(reference, theirs, run=run)
            found = replace(found, comparison=compare(found.table, other))
        if path is not None:
            if found.model:
                write_contributions(found.model, path, run)
            else:
                write_table_contributions(found.table, path, run)
        return found


def _needs_orientation(source: ModelLike) -> bool:
    try:
        read_eigenvectors(source)
    except UnknownOrientation:
        return True
    return False
