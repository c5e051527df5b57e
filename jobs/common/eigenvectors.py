"""Reading a model or another program's eigenvector table, whichever a file holds."""

from __future__ import annotations

import json
import os
from pathlib import Path

from ...core.errors import PcaError
from ...core.model.contract import FittedModel
from ...core.model.linear import Model
from ...core.tables.eigen_table import FROM_LABELS, EigenTable, parse_eigen_table
from ...raster.engine.run import Run
from .models import ModelLike, read_model

MAX_TABLE_BYTES = 64 << 20
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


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
        try:
            with Path(source).open("rb") as file:
                content = file.read(MAX_TABLE_BYTES + 1)
        except OSError as error:
            raise PcaError(f"Cannot read {source}: {error.strerror}.") from error
        text = content.decode(json.detect_encoding(content), "replace")
        if text.lstrip().startswith("{"):
            model = read_model(source, run)
            return EigenTable.of(model, name), model
        if content.startswith(_SPREADSHEETS) or len(content) > MAX_TABLE_BYTES:
            raise PcaError(
                f"{source} is not a text table of up to {MAX_TABLE_BYTES >> 20} MB: "
                "save the eigenvectors as CSV."
            )
        table = parse_eigen_table(text, name, orientation)
        run.feedback.info(table.orientation)
        return table, None
