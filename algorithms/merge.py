"""pca:merge."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingParameterMultipleLayers

from ..jobs.merge import merge
from ..ui.report.any_report import page_of
from ..ui.translation import tr
from .common import parameters as p
from .common.base import INTERPRETATION, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import imagery, outputs, reports


class Merge(Algorithm):
    PAGE = "pca"
    ID = "merge"
    TITLE = tr("Merge models")
    GROUP = INTERPRETATION
    TAGS = tr("pool, combine, mosaic, tiles, several scenes, dates, eigenvector")
    HELP = tr(
        "Pools saved PCA or MNF models into the one that all their pixels together would give. "
        "Use it for a mosaic or a series of dates: fit each scene without writing components, "
        "merge the models, then apply the result to every scene, and tones are comparable "
        "throughout.\n\n"
        "No raster is read again. The models must have the same bands, in any order, and the same "
        "settings. Where scenes overlap, the overlap counts twice."
    )

    def declare(self) -> Iterator[Declaration]:
        yield p.explained(
            QgsProcessingParameterMultipleLayers("MODELS", tr("Models"), p.SourceType.TypeFile),
            tr("JSON files saved by standardized or unstandardized PCA, or by MNF."),
        )
        yield imagery.allow_unlike()
        yield from (outputs.model_output(), *reports.report(), *reports.tables())

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        model = merge(
            call.files("MODELS"),
            call.destinations.get("MODEL"),
            allow_unlike=call.flag("ALLOW_UNLIKE"),
            run=call.run,
        )
        reports.write(call, lambda: page_of(model), model)
        return {}
