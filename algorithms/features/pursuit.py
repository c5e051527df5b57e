"""pca:pursuit."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...jobs.features.pursuit import pursuit
from ...ui.report.pages.features.pursuit import pursuit_page
from ...ui.translation import tr
from ..common import parameters as p
from ..common.base import HYPERSPECTRAL, Algorithm, Declaration
from ..common.call import Call
from ..parameter_groups import extractor, imagery, outputs, reports


class ProjectionPursuit(Algorithm):
    PAGE = "hyperspectral"
    ID = "pursuit"
    GROUP = HYPERSPECTRAL
    TITLE = tr("Projection pursuit")
    TAGS = tr("hyperspectral, feature extraction, information divergence, anomaly, non-Gaussian")
    HELP = tr(
        "Finds, one after another, the projections whose histograms differ most from a Gaussian. "
        "Use it to bring out small targets and distinct classes that hold little variance.\n\n"
        "Features are uncorrelated, have unit variance and come in the order found; rare pixels "
        "are bright. The report shows the index and the histogram of each."
    )

    def declare(self) -> Iterator[Declaration]:
        refine = p.flag(
            "REFINE",
            tr("Refine the best directions"),
            tr("Also tries directions between the pixels. Off: only the pixels are candidates."),
            True,
        )
        return extractor.declarations(advanced=[extractor.seed(), refine], estimated=True)

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        result = pursuit(
            imagery.read(call),
            outputs.read(call),
            seed=call.integer("SEED"),
            refine=call.flag("REFINE"),
            run=call.run,
        )
        reports.write(call, lambda: pursuit_page(result.model, result.preview), result.model)
        return outputs.present(call, result, imagery.title(call, tr("projection pursuit")))
