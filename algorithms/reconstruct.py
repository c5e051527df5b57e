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
from .common import parameters as p
from .common.base import HYPERSPECTRAL, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import imagery, outputs, reports


class Reconstruct(Algorithm):
    PAGE = "reconstruction"
    ID = "reconstruct"
    TITLE = tr("Reconstruct (denoise, compress)")
    GROUP = HYPERSPECTRAL
    TAGS = tr(
        "denoise, destripe, compression, forward backward, residual, difference, burn scar, anomaly"
    )
    HELP = tr(
        "Removes noise and stripes: it measures the noise, and rebuilds the bands from the "
        "components that hold signal. Nothing needs to be set.\n\n"
        "You can also choose the principal components to keep, to see what compression costs or "
        "to bring out what the main components miss, such as burn scars. A saved model takes the "
        "place of the input's own components.\n\n"
        "Speckle in the difference is noise; shapes are signal that was left out. The error is "
        "high where a pixel is unlike the rest of the scene."
    )

    def declare(self) -> Iterator[Declaration]:
        yield from (imagery.inputs(), imagery.bands(), imagery.area())
        yield p.text(
            "KEEP",
            tr("Components to keep, such as 1-3 (empty: remove the noise)"),
            tr(
                "A list: 3 alone is only the third. Empty: the noise is measured, and each "
                "component is kept as far as it is signal."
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
        yield from (imagery.allow_unlike(), *imagery.reading_options(), *outputs.format_options())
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
            allow_unlike=call.flag("ALLOW_UNLIKE"),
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
