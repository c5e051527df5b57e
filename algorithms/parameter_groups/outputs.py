"""The parameters that say what to write: component images and the model."""

from __future__ import annotations

import re
from typing import Any

from qgis.core import QgsProcessingOutputNumber

from ...jobs.apply import Applied
from ...jobs.common.extract import Result
from ...jobs.common.outputs import Outputs
from ...ui import styles
from ...ui.model_styles import by_model
from ...ui.translation import tr
from ..common import parameters as p
from ..common.call import Call


def how_many(zero_means: str = "") -> list[p.Parameter]:
    """`zero_means` replaces "all" for methods that estimate a number."""
    zero_means = zero_means or tr("all")
    return [
        p.integer(
            "COMPONENTS",
            tr("Components to write (0: {})").format(zero_means),
            tr("How many of the leading components to write. 0: {}.").format(zero_means),
        ),
        p.advanced(
            p.number(
                "VARIANCE",
                tr("Or the variance to keep (%)"),
                tr("Write the fewest components that reach this share, in place of COMPONENTS."),
                0,
                100,
            )
        ),
    ]


def format_options() -> list[p.Parameter]:
    compress = p.flag(
        "COMPRESS",
        tr("Compress the rasters"),
        tr("Makes the files smaller without changing any value. Writing takes longer."),
    )
    cog = p.flag(
        "COG",
        tr("Write Cloud Optimized GeoTIFFs"),
        tr("For rasters that will be served from the web. Writing takes longer."),
    )
    creation = p.text(
        "CREATION_OPTIONS",
        tr("Creation options"),
        tr("For GDAL, separated by spaces or bars: BIGTIFF=YES, for example."),
    )
    return [p.advanced(compress), p.advanced(cog), p.advanced(creation)]


def components(optional: bool = True) -> p.Parameter:
    return p.raster_output(
        "OUTPUT",
        tr("Components"),
        tr("One Float32 band per component, with NaN as nodata."),
        optional=optional,
    )


def model_output() -> p.Parameter:
    return p.file_output(
        "MODEL",
        tr("Model"),
        tr("The fitted model as JSON, to apply to other scenes, invert or explain."),
        p.JSON,
    )


def model_input(optional: bool = False) -> p.Parameter:
    help_text = tr("A JSON file that an algorithm of Raster PCA saved as its MODEL.")
    return p.input_file("MODEL", tr("Model"), help_text, p.JSON, optional)


def counts() -> list[QgsProcessingOutputNumber]:
    return [
        QgsProcessingOutputNumber("COMPONENT_COUNT", tr("Number of components written")),
        QgsProcessingOutputNumber("EXPLAINED_VARIANCE", tr("Variance that they hold (%)")),
    ]


def read_creation_options(call: Call) -> list[str]:
    words = re.split(r"[\s|;,]+", re.sub(r"\s*=\s*", "=", call.text("CREATION_OPTIONS")))
    return [word for word in words if word not in ("", "-co")]


def read(call: Call, counted: bool = True) -> Outputs:
    """Unless `counted`, COMPONENTS and VARIANCE are absent or say something else."""
    return Outputs(
        raster=call.destinations.get("OUTPUT"),
        model=call.destinations.get("MODEL"),
        components=call.integer("COMPONENTS") if counted else 0,
        variance=call.number("VARIANCE") if counted else None,
        creation_options=read_creation_options(call),
        compress=call.flag("COMPRESS"),
        cog=call.flag("COG"),
    )


def present(call: Call, result: Result | Applied, title: str) -> dict[str, Any]:
    """Style the component images, and return the values of `counts`."""
    if result.raster:
        shared = isinstance(result, Applied) or call.destinations.get("MODEL")
        count = len(result.raster.names)
        style = by_model(result.model, count) if shared else styles.composite(result.raster)
        call.present("OUTPUT", style, title)
    return {
        "COMPONENT_COUNT": result.component_count,
        "EXPLAINED_VARIANCE": result.explained_variance,
    }
