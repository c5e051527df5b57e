"""pca:timeseries."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingOutputNumber, QgsProcessingParameterNumber

from ..jobs.timeseries import timeseries
from ..ui.directions import direction_style
from ..ui.report.pages.series import series_page
from ..ui.translation import tr
from .common import parameters as p
from .common.base import CHANGE, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import imagery, outputs, reports


class TimeSeries(Algorithm):
    PAGE = "time-series"
    ID = "timeseries"
    TITLE = tr("Time series PCA")
    GROUP = CHANGE
    TAGS = tr("ndvi, evi, multitemporal, seasonality, phenology, vegetation vector, eof, gaps")
    HELP = tr(
        "Standardized PCA of an index such as NDVI through time. Use it to tell kinds of cover "
        "apart by their course through the seasons. Dates come from names or metadata, so the "
        "order of the inputs does not matter, and short gaps left by clouds are filled in time.\n\n"
        "PC1 is usually overall greenness and PC2 seasonality. Together they form the vegetation "
        "vector: its direction, shown as hue, is the kind of cover, and its length is how far a "
        "pixel is from the scene's average. The report plots the weights against the dates."
    )

    def declare(self) -> Iterator[Declaration]:
        yield p.rasters(
            "INPUT",
            tr("Index series"),
            tr("One raster per date, or one raster with a band per date. Clouds must be nodata."),
        )
        yield imagery.area()
        yield from outputs.how_many()
        yield p.explained(
            QgsProcessingParameterNumber(
                "MAX_GAP",
                tr("Most missing dates in a row to fill"),
                QgsProcessingParameterNumber.Type.Integer,
                optional=True,
                minValue=0,
            ),
            tr("Empty: 3 dates, or 64 days' worth if that is more. 0: fill nothing."),
        )
        yield p.advanced(imagery.bands())
        yield from imagery.reading_options(ndvi=False)
        yield from (*outputs.format_options(), outputs.components())
        yield p.raster_output(
            "VECTOR",
            tr("Vegetation vector"),
            tr("The length of (PC1, PC2), and its direction in degrees from +PC1 towards +PC2."),
        )
        yield from (outputs.model_output(), *reports.report(), *reports.tables())
        yield from outputs.counts()
        yield QgsProcessingOutputNumber("FILLED_VALUES", tr("Number of values filled in"))
        yield QgsProcessingOutputNumber("SKIPPED_PIXELS", tr("Pixels with too long a gap"))

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        series = timeseries(
            imagery.read(call),
            outputs.read(call),
            vector=call.destinations.get("VECTOR"),
            max_gap=None if call.number("MAX_GAP") is None else call.integer("MAX_GAP"),
            run=call.run,
        )
        reports.write(call, lambda: series_page(series), series.components.model)
        if series.vector:
            call.present("VECTOR", direction_style(), imagery.title(call, tr("vegetation vector")))
        return {
            **outputs.present(call, series.components, imagery.title(call, tr("time series PCA"))),
            "FILLED_VALUES": int(series.gaps.filled.sum()),
            "SKIPPED_PIXELS": series.gaps.lost,
        }
