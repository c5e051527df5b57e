"""pca:contributions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..core.errors import PcaError
from ..jobs.common.csv_tables import write_matrices
from ..jobs.contributions import contributions
from ..ui.report.pages.comparison import comparison_sentence
from ..ui.report.pages.contributions import contributions_page
from ..ui.translation import tr
from .common import parameters as p
from .common.base import INTERPRETATION, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import reference, reports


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
        found = contributions(
            call.text("MODEL"),
            call.destinations.get("TABLE"),
            reference=call.text("REFERENCE") or None,
            orientation=call.text("ORIENTATION"),
            run=call.run,
        )
        if found.comparison:
            call.run.feedback.info(comparison_sentence(found.comparison))
        if "MATRICES" in call.destinations:
            if found.model is None:
                raise PcaError(f"{found.table.name} holds no covariances: leave MATRICES empty.")
            write_matrices(found.model, call.destinations["MATRICES"], call.run)
        reports.write(call, lambda: contributions_page(found))
        return {}
