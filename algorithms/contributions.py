"""pca:contributions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..core.errors import PcaError
from ..core.model.comparison import compare
from ..jobs.common.eigenvectors import read_eigenvectors
from ..ui.report.csv_tables import write_table_contributions
from ..ui.report.pages.comparison import comparison_section, comparison_sentence, table_page
from ..ui.report.pages.model import model_page
from ..ui.translation import tr
from .common import parameters as p
from .common import reference, reports
from .common.base import INTERPRETATION, Algorithm, Declaration
from .common.call import Call


class Contributions(Algorithm):
    PAGE = "reading-components"
    ID = "contributions"
    TITLE = tr("Band contributions and signs")
    GROUP = INTERPRETATION
    TAGS = tr("eigenvector, loadings, report, compare, sign, envi, erdas, arcgis, grass, matlab")
    HELP = tr(
        "Shows how much each band contributes to each component, without reading a raster. Use it "
        "on a saved model, or on eigenvectors from ENVI, ERDAS, ArcGIS, GRASS or MATLAB saved as "
        "CSV or text.\n\n"
        "A contribution is a band's squared weight as a share of the component. With a reference, "
        "the report tells which components match, which are inverted or swapped, and the angle "
        "between them."
    )

    def declare(self) -> Iterator[Declaration]:
        yield p.input_file(
            "MODEL",
            tr("Model or eigenvector table"),
            tr("A Raster PCA model, or a table of eigenvectors of any length, labelled or not."),
            reference.MODELS_AND_TABLES,
        )
        yield reference.reference(tr("Another model or table of the same bands to compare with."))
        yield reference.orientation()
        yield from (*reports.report(), *reports.tables(by_default=True))

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        orientation = call.text("ORIENTATION")
        table, model = read_eigenvectors(call.text("MODEL"), orientation, run=call.run)
        extra = []
        if call.text("REFERENCE"):
            other, _ = read_eigenvectors(call.text("REFERENCE"), orientation, run=call.run)
            comparison = compare(table, other)
            call.run.feedback.info(comparison_sentence(comparison))
            extra.append(comparison_section(comparison))
        if model:
            reports.write(call, lambda: model_page(model, extra=extra), model)
            return {}
        if "MATRICES" in call.destinations:
            raise PcaError(f"{table.name} holds no covariance matrix: leave MATRICES empty.")
        if "TABLE" in call.destinations:
            write_table_contributions(table, call.destinations["TABLE"], call.run)
        reports.write(call, lambda: table_page(table, extra))
        return {}
