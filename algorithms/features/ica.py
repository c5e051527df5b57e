"""pca:ica."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...core.methods.ica import ITERATIONS
from ...jobs.features.ica import ica
from ...ui.report.pages.features.ica import ica_page
from ...ui.translation import tr
from ..common import parameters as p
from ..common.base import HYPERSPECTRAL, Algorithm, Declaration
from ..common.call import Call
from ..parameter_groups import extractor, imagery, outputs, reports


class IndependentComponents(Algorithm):
    PAGE = "hyperspectral"
    ID = "ica"
    GROUP = HYPERSPECTRAL
    TITLE = tr("Independent component analysis (ICA)")
    TAGS = tr("hyperspectral, feature extraction, FastICA, unmixing, sources, non-Gaussian")
    HELP = tr(
        "Unmixes the leading principal components into features that are as independent as "
        "possible, by FastICA. Use it to give materials, even faint ones, an image each.\n\n"
        "Features have unit variance. The least Gaussian comes first, and rare pixels are bright. "
        "The log and the report say how their number was chosen, and which had not settled if the "
        "search did not converge."
    )

    def declare(self) -> Iterator[Declaration]:
        iterations = p.integer(
            "ITERATIONS",
            tr("Most iterations"),
            tr("The search stops here, with a warning, if it has not converged."),
            ITERATIONS,
            1,
        )
        return extractor.declarations(advanced=[extractor.seed(), iterations], estimated=True)

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        result = ica(
            imagery.read(call),
            outputs.read(call),
            seed=call.integer("SEED"),
            iterations=call.integer("ITERATIONS"),
            run=call.run,
        )
        reports.write(call, lambda: ica_page(result.model, result.preview), result.model)
        return outputs.present(call, result, imagery.title(call, tr("ICA")))
