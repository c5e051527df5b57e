"""Alteration leads as a labelled polygon layer."""

from __future__ import annotations

import os
from functools import partial

from qgis.core import QgsCoordinateReferenceSystem, QgsGeometry, QgsWkbTypes

from ...jobs.alteration.alteration_map import AlterationMap
from ...jobs.alteration.leads import Lead
from ...ui import alteration_styles
from ...ui.layers import apply_style
from ...ui.styles import save_style
from ..common import sinks
from ..common.call import Call

# No name is longer than a shapefile's ten letters.
_FIELDS = {
    "lead": "string",
    "target": "string",
    "rank": "integer",
    "class": "string",
    "pixels": "integer",
    **dict.fromkeys(("area_ha", "strength", "guided", "textbook", "ratio", "ratio_sd"), "double"),
    "agreeing": "integer",
    **dict.fromkeys(("depth_pct", "mean_sd", "peak_sd", "peak_x", "peak_y"), "double"),
    **dict.fromkeys(("longitude", "latitude"), "double"),
}


def write(call: Call, result: AlterationMap, title: str) -> None:
    crs = QgsCoordinateReferenceSystem.fromWkt(result.grid.map_crs)
    rows = (_row(lead, result) for lead in result.leads)
    sinks.write(call, "POLYGONS", sinks.fields(_FIELDS), rows, QgsWkbTypes.Type.MultiPolygon, crs)
    style, made = alteration_styles.leads(result), call.destinations["POLYGONS"]
    # A style beside a GeoPackage with other layers would be taken for theirs too.
    if os.path.splitext(made)[1].lower() in (".gpkg", ".shp", ".geojson"):
        save_style(call.run.files, made, style)
    call.on_loading("POLYGONS", partial(apply_style, style=style), title)


def _row(lead: Lead, result: AlterationMap) -> sinks.Row:
    shape = QgsGeometry()
    shape.fromWkb(lead.outline)
    name = next(its for its, _ in result.classes if its.startswith(f"{lead.target}, {lead.grade}"))
    scores = (lead.strength, lead.guided_sd, lead.textbook_sd, lead.ratio, lead.ratio_sd)
    attributes = [
        *(lead.name, lead.target, lead.rank, name, lead.pixel_count, lead.hectares),
        *(round(score, 3) for score in scores),
        lead.agreeing,
        *(round(score, 3) for score in (lead.depth_percent, lead.mean_sd, lead.peak_sd)),
        *lead.peak_at,
        *(degrees and round(degrees, 7) for degrees in (lead.longitude, lead.latitude)),
    ]
    return attributes, shape
