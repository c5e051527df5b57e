"""pca:decorrelate."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..jobs.decorrelate import decorrelate
from ..ui import styles
from ..ui.report.pages.stretch import stretch_page
from ..ui.translation import tr
from .common import parameters as p
from .common.base import COMPONENTS, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import imagery, outputs, reports


class Decorrelate(Algorithm):
    PAGE = "reconstruction"
    ID = "decorrelate"
    TITLE = tr("Decorrelation stretch")
    GROUP = COMPONENTS
    TAGS = tr("dstretch, dcs, colour, color, enhancement, saturation, whitening, lithology")
    HELP = tr(
        "Exaggerates colour differences while hues stay much as they were. Use it when a composite "
        "looks grey because its bands are highly correlated, as over bare rock and soil.\n\n"
        "Each band keeps its mean and deviation but no longer correlates with the others. List "
        "three bands in the order red, green, blue for the classic picture; visible bands of known "
        "wavelength load in true colour. Of more than 16 bands, three are picked unless you list "
        "them. The result is for looking at: its values are no longer reflectances."
    )

    def declare(self) -> Iterator[Declaration]:
        yield from (imagery.inputs(), imagery.bands(), imagery.area())
        yield p.advanced(
            p.flag(
                "STANDARDIZE",
                tr("Standardize the bands"),
                tr("On: rotate by the correlation matrix. Off: by the covariance matrix."),
                default=True,
            )
        )
        yield from (*imagery.reading_options(), *outputs.format_options())
        yield p.raster_output(
            "OUTPUT", tr("Stretched bands"), tr("One float band per band used, with NaN as nodata.")
        )
        yield from reports.report()

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        stretch = decorrelate(
            imagery.read(call),
            outputs.read(call, counted=False),
            standardize=call.flag("STANDARDIZE"),
            run=call.run,
        )
        reports.write(call, lambda: stretch_page(stretch))
        if stretch.raster:
            style = styles.composite(stretch.raster, styles.true_colour(stretch.model.bands))
            call.present("OUTPUT", style, imagery.title(call, tr("decorrelation stretch")))
        return {}
