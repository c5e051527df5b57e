"""The parameters and results that both alteration algorithms have."""

from __future__ import annotations

import re
from collections.abc import Iterator

from qgis.core import QgsCoordinateReferenceSystem, QgsGeometry, QgsWkbTypes

from ...core.errors import PcaError
from ...core.methods.alteration.cover import VEGETATION_NDVI, WATER_MNDWI
from ...jobs.alteration.alteration_map import AlterationMap
from ...jobs.alteration.bare_ground import Masking
from ...jobs.alteration.target_scores import GUIDED, TEXTBOOK, Anomalies
from ...raster.geometry.pixel_area import pixel_area
from ...raster.read.imagery import AUTO
from ...ui import styles
from ...ui.translation import tr
from . import imagery, outputs, reports, sinks
from . import parameters as p
from .call import Call

_FIELDS = {
    "rank": "integer",
    "class": "string",
    "pixels": "integer",
    **dict.fromkeys(("area_ha", "strength", "mean_sd", "peak_sd", "peak_x", "peak_y"), "double"),
}


def options() -> list[p.Parameter]:
    own = [
        p.flag(
            "STANDARDIZE",
            tr("Standardize the bands"),
            tr("Use the correlation matrix in place of the covariance matrix."),
        ),
        p.number(
            "VEGETATION_NDVI",
            tr("Leave out vegetation above this NDVI"),
            tr("1 keeps all vegetation. On raw values, haze and offsets are taken off first."),
            -1,
            1,
            VEGETATION_NDVI,
        ),
        p.number(
            "WATER_MNDWI",
            tr("Leave out water above this MNDWI"),
            tr("The normalized difference of green and 1600 nm. 1 keeps all water and snow."),
            -1,
            1,
            WATER_MNDWI,
        ),
        p.choice(
            "ANOMALY_SCORE",
            tr("Score behind the anomalies"),
            tr("auto is guided, unless you choose the component or the bands yourself."),
            [AUTO, GUIDED, TEXTBOOK],
        ),
        p.text(
            "THRESHOLDS",
            tr("Anomaly thresholds, such as 2, 2.5, 3"),
            tr("In standard deviations. Empty: 2, 2.5, 3, and for iron oxide 1.5, 2, 2.5."),
        ),
        p.integer(
            "POLYGON_COUNT",
            tr("Most polygons to write"),
            tr("POLYGONS holds this many of the strongest patches."),
            200,
            1,
        ),
    ]
    return [
        *map(p.advanced, own),
        *imagery.reading_options(ndvi=False, with_sensor=False),
        *outputs.format_options(),
    ]


def results() -> list[p.Parameter]:
    return [
        p.raster_output(
            "ANOMALIES",
            tr("Anomalies"),
            tr("Classes by standard deviations. 0 is background; vegetation and water are nodata."),
        ),
        sinks.declare(
            "POLYGONS",
            tr("Ranked anomaly polygons"),
            tr("Connected patches, ranked by their summed score, with the place of each peak."),
            p.SourceType.TypeVectorPolygon,
            optional=True,
            by_default=False,
        ),
        outputs.model_output(),
        *reports.report(),
    ]


def claim(call: Call) -> None:
    reports.claim(call)
    sinks.claim(call, "POLYGONS")


def masking(call: Call) -> Masking:
    return Masking(call.number("VEGETATION_NDVI") or 0, call.number("WATER_MNDWI") or 0)


def read(call: Call) -> Anomalies:
    text, score = call.text("THRESHOLDS"), call.text("ANOMALY_SCORE")
    try:
        thresholds = [float(word) for word in re.split(r"[\s,;]+", text) if word]
    except ValueError:
        raise PcaError(f'THRESHOLDS is "{text}": write three numbers like 2, 2.5, 3.') from None
    return Anomalies(
        call.destinations.get("ANOMALIES"),
        "" if score == AUTO else score,
        thresholds,
        call.integer("POLYGON_COUNT") if call.parameters.get("POLYGONS") else 0,
    )


def present(call: Call, result: AlterationMap, title: str) -> None:
    if result.anomalies:
        entries = [styles.Entry(value, *its) for value, its in enumerate(result.classes, 1)]
        call.present("ANOMALIES", styles.classes(entries), imagery.title(call, title))
    if call.parameters.get("POLYGONS"):
        crs = QgsCoordinateReferenceSystem.fromWkt(result.grid.map_crs)
        kind = QgsWkbTypes.Type.MultiPolygon
        sinks.write(call, "POLYGONS", sinks.fields(_FIELDS), _rows(result), kind, crs)


def _rows(result: AlterationMap) -> Iterator[sinks.Row]:
    area = pixel_area(result.grid)
    hectares = area and area / 1e4
    for rank, patch in enumerate(result.patches, 1):
        shape = QgsGeometry()
        shape.fromWkb(patch.outline)
        size = patch.pixel_count
        place = [
            rank,
            result.classes[int(patch.peak[1]) - 1][0],
            size,
            hectares and hectares * size,
        ]
        yield (
            [
                *place,
                float(patch.sums[0]),
                float(patch.sums[0]) / size,
                float(patch.peak[0]),
                *patch.peak_at,
            ],
            shape,
        )
