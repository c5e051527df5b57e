"""pca:explain."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from qgis.core import (
    QgsFeatureRequest,
    QgsProcessingFeatureSource,
    QgsProcessingParameterField,
)

from ..jobs.common.places import Feature, places_of
from ..jobs.explain import explain
from ..ui.layers import wkt
from ..ui.report.pages.explain import explain_page
from ..ui.translation import tr
from .common import parameters as p
from .common import sinks
from .common.base import INTERPRETATION, Algorithm, Declaration
from .common.call import Call
from .common.layers import plain_value
from .parameter_groups import imagery, outputs, reports


class Explain(Algorithm):
    PAGE = "reading-components"
    ID = "explain"
    TITLE = tr("Explain pixels and regions")
    GROUP = INTERPRETATION
    TAGS = tr("why, bright, dark, points, polygons, regions, spectrum, terms, eigenvector, sample")
    HELP = tr(
        "Tells why the pixel under each point, or the ground inside each polygon, is bright or "
        "dark in each component. Use it to find out what an anomaly or a colour is made of.\n\n"
        "The table has each band's value, weight and term; a component's terms add up to the "
        "score. A polygon is explained by its mean spectrum, with the spread of its pixels. The "
        "report puts spectrum, weights and terms side by side and names the bands that decide."
    )

    def declare(self) -> Iterator[Declaration]:
        yield p.rasters(
            "INPUT", tr("Input rasters"), tr("The original bands, not the component images.")
        )
        yield outputs.model_input()
        yield p.features(
            "POINTS",
            tr("Points or polygons"),
            tr("In any CRS. A plain table needs fields named longitude and latitude, or x and y."),
            p.SourceType.TypeVector,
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
        yield p.advanced(
            p.flag(
                "AT_PEAKS",
                tr("Explain anomaly polygons at their peaks"),
                tr("For polygons with peak_x and peak_y fields. Off: by their mean spectrum."),
                True,
            )
        )
        yield p.advanced(imagery.bands())
        yield from imagery.grid_options()
        yield imagery.allow_unlike()
        yield sinks.declare(
            "OUTPUT",
            tr("Terms"),
            tr("A table with one row per feature, component and band."),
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
            list(places_of(list(_features(source)), id_field, call.flag("AT_PEAKS"))),
            crs=wkt(source.sourceCrs()) if source is not None else "",
            components=call.integer("COMPONENTS"),
            allow_unlike=call.flag("ALLOW_UNLIKE"),
            run=call.run,
        )
        types = dict.fromkeys(explanation.columns, "double")
        types.update(component="integer", band="integer", band_name="string")
        types.update({"pixels": "integer"} if explanation.has_regions else {})
        types.update(point_id="string" if id_field else "integer")
        sinks.write(
            call, "OUTPUT", sinks.fields(types), ((row, None) for row in explanation.rows())
        )
        reports.write(call, lambda: explain_page(explanation))
        return {}


def _features(source: QgsProcessingFeatureSource) -> Iterator[Feature]:
    skip_checks = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
    names = source.fields().names()
    for feature in source.getFeatures(QgsFeatureRequest(), skip_checks):
        attributes = dict(zip(names, map(plain_value, feature.attributes())))
        yield Feature(feature.id(), attributes, bytes(feature.geometry().asWkb()))
