"""The parameters that name eigenvectors to compare with."""

from __future__ import annotations

from ...core.tables.eigen_table import COLUMNS, FROM_LABELS, ROWS
from ...ui.translation import tr
from ..common import parameters as p

MODELS_AND_TABLES = "Models and tables (*.json *.csv *.txt *.mtx)"


def reference(help_text: str) -> p.Parameter:
    label = tr("Reference model or eigenvector table")
    return p.input_file("REFERENCE", label, help_text, MODELS_AND_TABLES, optional=True)


def orientation() -> p.Parameter:
    return p.choice(
        "ORIENTATION",
        tr("Which way a table runs"),
        tr(
            "Needed where labels do not tell. ENVI, GRASS and Orfeo print a component per row; "
            "ERDAS, ArcGIS, MATLAB, R and SAGA print one per column."
        ),
        [FROM_LABELS, ROWS, COLUMNS],
    )
