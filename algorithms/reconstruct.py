"""pca:reconstruct."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingOutputNumber

from ..core.methods.reconstruction import DIFFERENCE, ERROR, RESTORED
from ..jobs.reconstruct import reconstruct
from ..ui import styles
from ..ui.report.pages.reconstruction import reconstruction_page
from ..ui.translation import tr
from .common import imagery, outputs, reports
from .common import parameters as p
from .common.base import COMPONENTS, Algorithm, Declaration
from .common.call import Call


class Reconstruct(Algorithm):
    ID = "reconstruct"
    TITLE = tr("Reconstruct (denoise, compress)")
    GROUP = COMPONENTS
    TAGS = tr("denoise, compression, forward backward, residual, difference, burn scar, anomaly")
    HELP = tr(
        "Rebuilds the bands from some of their components, forward and backward in one run. Use it "
        "to remove noise, to see what compression costs, or to bring out what the main components "
        "miss, such as burn scars. With a saved model, such as an MNF, that model is used in place "
        "of the input's own PCA.\n\n"
        "Shapes in the difference are signal that was left out; speckle is noise. The error is "
        "high where a pixel is unlike the rest of the scene. The report plots error against "
        "compression, to help you choose what to keep."
    )

    def declare(self) -> Iterator[Declaration]:
        yield from (imagery.inputs(), imagery.bands(), imagery.area())
        yield p.text(
            "KEEP",
            tr("Components to keep, such as 1-3"),
            tr(
                "A list: 3 alone is only the third. Empty: those that hold 99 % of the variance "
                "or, from 17 bands on, as many as have more signal than noise (HySime)."
            ),
        )
        yield p.number(
            "VARIANCE",
            tr("Or the variance to keep (%)"),
            tr("Keep the fewest leading components that reach this share, in place of KEEP."),
            0,
            100,
        )
        yield outputs.model_input(optional=True)
        yield p.advanced(
            p.flag(
                "STANDARDIZE",
                tr("Standardize the bands"),
                tr("Use the correlation matrix, for bands of unlike units. Not with MODEL."),
            )
        )
        yield from (*imagery.reading_options(), *outputs.format_options())
        yield p.raster_output(
            "OUTPUT", tr("Reconstruction"), tr("The rebuilt bands, in the input's units.")
        )
        yield p.raster_output(
            "DIFFERENCE", tr("Difference"), tr("Input less reconstruction, band by band."), False
        )
        yield p.raster_output(
            "ERROR",
            tr("Error"),
            tr("Per pixel, the root mean square of the difference over bands."),
        )
        yield from reports.report()
        yield QgsProcessingOutputNumber("COMPONENT_COUNT", tr("Number of components kept"))
        yield QgsProcessingOutputNumber("EXPLAINED_VARIANCE", tr("Variance that they hold (%)"))
        yield QgsProcessingOutputNumber("RMSE", tr("Root mean square error"))
        yield QgsProcessingOutputNumber("COMPRESSION_RATIO", tr("Bands per component kept"))

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        result = reconstruct(
            imagery.read(call),
            outputs.read(call, counted=False),
            difference=call.destinations.get("DIFFERENCE"),
            error=call.destinations.get("ERROR"),
            keep=call.text("KEEP"),
            variance=call.number("VARIANCE"),
            model=call.text("MODEL") or None,
            standardize=call.flag("STANDARDIZE"),
            run=call.run,
        )
        reports.write(call, lambda: reconstruction_page(result))
        for name, part, title in (
            ("OUTPUT", RESTORED, tr("reconstruction")),
            ("DIFFERENCE", DIFFERENCE, tr("difference")),
            ("ERROR", ERROR, tr("reconstruction error")),
        ):
            if part in result.rasters:
                style = styles.composite(result.rasters[part], styles.true_colour(result.bands))
                call.present(name, style, imagery.title(call, title))
        return {
            "COMPONENT_COUNT": len(result.kept),
            "EXPLAINED_VARIANCE": result.explained_variance,
            "RMSE": result.error,
            "COMPRESSION_RATIO": result.compression,
        }
