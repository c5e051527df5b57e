"""pca:unstandardized and pca:standardized."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

from ..core.methods.options.varimax import ROTATIONS
from ..jobs.pca import pca
from ..ui.index_style import index_style
from ..ui.model_styles import by_model
from ..ui.report.pages.pca import pca_page
from ..ui.translation import tr
from .common import parameters as p
from .common.base import COMPONENTS, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import extractor, imagery, outputs, reference, reports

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
        robust = p.flag(
            "ROBUST",
            tr("Leave clouds and other gross outliers out of the statistics"),
            tr("They still get scores, but do not decide the components. The report maps them."),
        )
        index = p.raster_output(
            "INDEX",
            tr("Composite index"),
            tr("The components that are kept, summed with their shares of variance as weights."),
            by_default=False,
        )
        return extractor.declarations([robust], _options(), [index])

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
            robust=call.flag("ROBUST"),
            rotation=call.text("ROTATION"),
            area_weighted=call.flag("AREA_WEIGHTED"),
            index=call.destinations.get("INDEX"),
            run=call.run,
        )
        reports.write(call, lambda: pca_page(result), result.model)
        if result.index:
            call.present("INDEX", index_style(result), imagery.title(call, tr("index")))
        title = imagery.title(call, self.LAYER)
        if result.raster and result.details.outlier_count:
            # A stretch over the clouds too would leave the ground dark.
            call.present("OUTPUT", by_model(result.model, result.component_count), title)
            result = replace(result, raster=None)
        return outputs.present(call, result, title)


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
        p.choice(
            "ROTATION",
            tr("Rotation"),
            tr(
                "varimax turns the components that are kept, so that each stands for a few bands. "
                "Unless you say how many, it keeps those above the mean eigenvalue, at least two."
            ),
            ROTATIONS,
        ),
        p.flag(
            "AREA_WEIGHTED",
            tr("Weight pixels by their area"),
            tr("For grids in degrees that span many latitudes, where pixels shrink to the poles."),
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
