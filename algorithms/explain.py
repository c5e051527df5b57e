"""pca:explain."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingFeatureSource, QgsProcessingParameterField, QgsWkbTypes

from ..core.errors import PcaError
from ..jobs.explain import Point, Term, explain
from ..ui.layers import wkt
from ..ui.report.pages.explain import explain_page
from ..ui.translation import tr
from .common import imagery, outputs, reports, sinks
from .common import parameters as p
from .common.base import INTERPRETATION, Algorithm, Declaration
from .common.call import Call


class Explain(Algorithm):
    PAGE = "reading-components"
    ID = "explain"
    TITLE = tr("Explain pixels")
    GROUP = INTERPRETATION
    TAGS = tr("why, bright, dark, points, spectrum, terms, eigenvector, sample")
    HELP = tr(
        "Tells why the pixel under each point is bright or dark in each component. Use it to find "
        "out what an anomaly or a colour in a composite is made of.\n\n"
        "The table has each band's value, weight and term; a component's terms add up to the "
        "pixel's score. The report puts spectrum, weights and terms side by side and names the "
        "bands that decide. Points off the raster or on nodata get empty values and a warning."
    )

    def declare(self) -> Iterator[Declaration]:
        yield p.rasters(
            "INPUT", tr("Input rasters"), tr("The original bands, not the component images.")
        )
        yield outputs.model_input()
        yield p.features(
            "POINTS",
            tr("Points"),
            tr("Points in any CRS, or our anomaly polygons, which are explained at their peaks."),
            p.SourceType.TypeVectorAnyGeometry,
        )
        yield p.explained(
            QgsProcessingParameterField(
                "ID_FIELD", tr("Field that names them"), None, "POINTS", optional=True
            ),
            tr("Its value becomes point_id. Empty: the feature's id."),
        )
        yield p.integer(
            "COMPONENTS", tr("Components to explain (0: all)"), tr("How many of the leading ones.")
        )
        yield p.advanced(imagery.bands())
        yield from imagery.grid_options()
        yield sinks.declare(
            "OUTPUT",
            tr("Terms"),
            tr("A table with one row per point, component and band."),
            p.SourceType.TypeVector,
        )
        yield from reports.report()

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        sinks.claim(call, "OUTPUT")
        source, id_field = call.features("POINTS"), call.text("ID_FIELD")
        explanation = explain(
            imagery.read(call),
            call.text("MODEL"),
            list(_points(source, id_field)),
            crs=wkt(source.sourceCrs()) if source is not None else "",
            components=call.integer("COMPONENTS"),
            run=call.run,
        )
        types = dict.fromkeys(Term._fields, "double")
        types.update(component="integer", band="integer", band_name="string")
        types.update(point_id="string" if id_field else "integer")
        sinks.write(
            call, "OUTPUT", sinks.fields(types), ((row, None) for row in explanation.rows())
        )
        reports.write(call, lambda: explain_page(explanation))
        return {}


def _points(source: QgsProcessingFeatureSource, id_field: str) -> Iterator[Point]:
    if id_field and source.fields().lookupField(id_field) < 0:
        raise PcaError(f'POINTS has no field "{id_field}": choose another ID_FIELD.')
    for feature in source.getFeatures():
        name = str(feature[id_field]) if id_field else feature.id()
        geometry = feature.geometry()
        if geometry.type() in (
            QgsWkbTypes.GeometryType.LineGeometry,
            QgsWkbTypes.GeometryType.PolygonGeometry,
        ):
            if feature.fields().lookupField("peak_y") < 0:
                raise PcaError("POINTS holds lines or polygons: give points inside them.")
            yield Point(name, float(feature["peak_x"]), float(feature["peak_y"]))
            continue
        places = [(vertex.x(), vertex.y()) for vertex in geometry.vertices()]
        yield from (Point(name, *place) for place in places or [(math.nan, math.nan)])
