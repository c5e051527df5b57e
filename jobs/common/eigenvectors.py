"""Reading a model or another program's eigenvector table, whichever a file holds."""

from __future__ import annotations

import os

from ...core.errors import PcaError
from ...core.model.contract import FittedModel
from ...core.model.linear import Model
from ...core.tables.eigen_table import FROM_LABELS, EigenTable, parse_eigen_table
from ...raster.engine.run import Run
from .delimited import read_table_text
from .models import ModelLike, read_model

MAX_TABLE_BYTES = 64 << 20


def read_eigenvectors(
    source: ModelLike, orientation: str = FROM_LABELS, *, run: Run | None = None
) -> tuple[EigenTable, Model | None]:
    """The eigenvectors in `source`, and the whole model if it is one of ours."""
    with run or Run() as run:
        if isinstance(source, FittedModel):
            model = read_model(source, run)
            return EigenTable.of(model, "the model"), model
        name = os.path.basename(source)
        run.files.protect([source])
        text = read_table_text(source)
        if text.lstrip().startswith("{"):
            model = read_model(source, run)
            return EigenTable.of(model, name), model
        if len(text) > MAX_TABLE_BYTES:
            raise PcaError(
                f"{source} is larger than the {MAX_TABLE_BYTES >> 20} MB that a table of "
                "eigenvectors may be: keep only the leading components."
            )
        table = parse_eigen_table(text, name, orientation)
        run.feedback.info(table.orientation)
        return table, None
