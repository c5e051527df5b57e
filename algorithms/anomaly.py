"""pca:anomaly."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem, QgsGeometry, QgsPointXY, QgsWkbTypes

from ..jobs.detection.anomaly import DEFAULT_TOP, METHODS, AnomalyResult, anomaly
from ..ui.detection import anomaly_style, why_odd
from ..ui.layers import ring_and_label
from ..ui.report.pages.detection import anomaly_page
from ..ui.translation import tr
from .common import parameters as p
from .common import sinks
from .common.base import MATERIALS, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import imagery, outputs, reports


class Anomaly(Algorithm):
    ID = "anomaly"
    TITLE = tr("Find anomalies")
    GROUP = MATERIALS
    PAGE = "detection"
    LAYERS = ("POINTS", "OUTPUT")
    TAGS = tr("anomaly detection, RX, Reed-Xiaoli, outlier, rare, unusual, Mahalanobis")
    HELP = tr(
        "Scores how unlike its surroundings each pixel is. Use it to find small, rare things whose "
        "spectrum you do not know.\n\n"
        "The top places are saved as points, each with the wavelengths that make it odd. Every "
        "scene has top places: look for scores that stand clear of the rest. Clouds and faulty "
        "pixels are unusual too, so mask them."
    )

    def declare(self) -> Iterator[Declaration]:
        yield imagery.inputs()
        yield p.choice(
            "METHOD",
            tr("Method"),
            tr(
                "local compares each pixel with its surroundings, for objects up to about 15 "
                "pixels across. rx is the textbook distance from the whole scene's mean."
            ),
            METHODS,
        )
        yield p.integer(
            "TOP", tr("Places to list"), tr("How many points to save, highest first."), DEFAULT_TOP
        )
        yield from (imagery.bands(), imagery.area())
        yield from (*imagery.reading_options(), *outputs.format_options())
        yield p.raster_output(
            "OUTPUT", tr("Anomaly score"), tr("One Float32 band, high where a pixel is unusual.")
        )
        yield sinks.declare(
            "POINTS",
            tr("Top places"),
            tr("A point per place, with its rank, its score and the bands that make it odd."),
            p.SourceType.TypeVectorPoint,
            optional=True,
        )
        yield from reports.report()

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        sinks.claim(call, "POINTS")
        result = anomaly(
            imagery.read(call),
            outputs.read(call, counted=False),
            method=call.text("METHOD"),
            top=call.integer("TOP"),
            run=call.run,
        )
        _write_places(call, result)
        reports.write(call, lambda: anomaly_page(result))
        if "OUTPUT" in call.destinations:
            call.present("OUTPUT", anomaly_style(result), imagery.title(call, tr("anomaly score")))
        return {}


def _write_places(call: Call, result: AnomalyResult) -> None:
    types = {"rank": "integer", "score": "double", "column": "integer", "row": "integer"}
    rows = [
        (
            [rank, place.score, place.column, place.row, why_odd(place, result.model.bands)],
            place.point and QgsGeometry.fromPointXY(QgsPointXY(*place.point)),
        )
        for rank, place in enumerate(result.places, 1)
    ]
    crs = QgsCoordinateReferenceSystem.fromWkt(result.grid.map_crs)
    fields = sinks.fields({**types, "why": "string"})
    sinks.write(call, "POINTS", fields, rows, QgsWkbTypes.Type.Point, crs)
    if "POINTS" in call.destinations:
        title = imagery.title(call, tr("top places"))
        call.on_loading("POINTS", partial(ring_and_label, field="rank"), title)
