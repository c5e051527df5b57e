"""pca:unstandardized and pca:standardized."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar

from ..jobs.pca import pca
from ..ui.report.pages.model import model_page
from ..ui.translation import tr
from .common import extractor, imagery, outputs, reference, reports
from .common import parameters as p
from .common.base import COMPONENTS, Algorithm, Declaration
from .common.call import Call

_READING = tr(
    "The result loads with PC1, PC2 and PC3 in red, green and blue. PC1 is usually brightness; "
    "subtle features such as alteration lie in the last components, so all are written unless you "
    "ask for fewer. Each component's largest weight is positive. The report says in a sentence "
    "what makes each one bright or dark."
)


class _Pca(Algorithm):
    GROUP = COMPONENTS
    STANDARDIZE: ClassVar[bool]
    LAYER: ClassVar[str]

    def declare(self) -> Iterator[Declaration]:
        return extractor.declarations(advanced=_options())

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        result = pca(
            imagery.read(call),
            outputs.read(call),
            standardize=self.STANDARDIZE,
            normalize=call.flag("NORMALIZE"),
            centred=not call.flag("UNCENTRED"),
            flip=call.text("FLIP"),
            reference=call.text("REFERENCE") or None,
            orientation=call.text("ORIENTATION"),
            run=call.run,
        )
        reports.write(call, lambda: model_page(result.model, result.preview), result.model)
        return outputs.present(call, result, imagery.title(call, self.LAYER))


class UnstandardizedPca(_Pca):
    PAGE = "pca"
    ID = "unstandardized"
    TITLE = tr("Unstandardized PCA (covariance)")
    LAYER = tr("PCA")
    STANDARDIZE = False
    TAGS = tr("principal components, covariance, eigenvector, transform, dimensionality reduction")
    HELP = (
        tr(
            "Principal components of the covariance matrix, from all valid pixels. Use it when the "
            "bands share a unit, as one sensor's reflectances do: bands that vary more weigh more."
        )
        + f"\n\n{_READING}"
    )


class StandardizedPca(_Pca):
    PAGE = "pca"
    ID = "standardized"
    TITLE = tr("Standardized PCA (correlation)")
    LAYER = tr("standardized PCA")
    STANDARDIZE = True
    TAGS = tr("principal components, correlation, eigenvector, transform, dimensionality reduction")
    HELP = (
        tr(
            "Principal components of the correlation matrix, from all valid pixels. Use it when "
            "bands differ in unit or range, or come from several dates: every band weighs the same."
        )
        + f"\n\n{_READING}"
    )


def _options() -> list[p.Parameter]:
    return [
        p.flag(
            "NORMALIZE",
            tr("Scale each spectrum to unit length"),
            tr("Removes brightness and shading, so that components show spectral shape."),
        ),
        reference.reference(
            tr("Signs follow this model or table, so that an older map can be reproduced.")
        ),
        reference.orientation(),
        p.text(
            "FLIP",
            tr("Components to negate, such as 2,3"),
            tr("A component's sign is arbitrary: negating it swaps bright and dark."),
        ),
        p.flag(
            "UNCENTRED",
            tr("Leave the mean in the scores"),
            tr("As some packages do. The components are the same, each shifted by a constant."),
        ),
    ]
