"""The parameters and results that both alteration algorithms have."""

from __future__ import annotations

import re

from ...core.errors import PcaError
from ...core.methods.alteration.cover import VEGETATION_NDVI, WATER_MNDWI
from ...core.methods.alteration.evidence import MIN_DEPTH
from ...jobs.alteration.alteration_map import AlterationMap
from ...jobs.alteration.bare_ground import Masking
from ...jobs.alteration.target_scores import GUIDED, MIN_PATCH, TEXTBOOK, Anomalies
from ...raster.read.imagery import AUTO
from ...ui import alteration_styles
from ...ui.translation import tr
from ..common import parameters as p
from ..common import sinks
from ..common.call import Call
from . import imagery, leads, outputs, reports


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
        p.number(
            "MIN_DEPTH",
            tr("Least absorption beyond ordinary ground (%)"),
            tr(
                "An anomaly must absorb this much more deeply than ordinary ground. 0 marks every "
                "high score, also in shade, under thin vegetation and where a rival mineral fits."
            ),
            0,
            100,
            MIN_DEPTH,
        ),
        p.integer(
            "POLYGON_COUNT",
            tr("Most leads to write"),
            tr("POLYGONS holds this many of the strongest, shared evenly among the targets."),
            200,
            1,
        ),
    ]
    least_pixels = p.integer(
        "MIN_PATCH",
        tr("Smallest lead, in pixels"),
        tr("Smaller patches stay in the anomalies, but are not leads."),
        MIN_PATCH,
    )
    return [
        least_pixels,
        *map(p.advanced, own),
        *imagery.reading_options(ndvi=False, with_sensor=False),
        *outputs.format_options(),
    ]


def results() -> list[p.Parameter]:
    return [
        p.raster_output(
            "ANOMALIES",
            tr("Anomalies"),
            tr(
                "Classes by standard deviations. 0 is background. "
                "Vegetation, water and ground outside AREA or MASK are nodata."
            ),
        ),
        sinks.declare(
            "POLYGONS",
            tr("Leads"),
            tr("Patches of one target, ranked by their evidence, with the place of each peak."),
            p.SourceType.TypeVectorPolygon,
            optional=True,
        ),
        outputs.model_output(),
        *reports.report(),
        *reports.tables(),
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
    outlined = call.parameters.get("POLYGONS") or {"REPORT", "FIGURES"} & set(call.destinations)
    return Anomalies(
        call.destinations.get("ANOMALIES"),
        "" if score == AUTO else score,
        thresholds,
        call.integer("POLYGON_COUNT") if outlined else 0,
        call.integer("MIN_PATCH"),
        call.number("MIN_DEPTH") or 0,
    )


def present(call: Call, result: AlterationMap, subject: str) -> None:
    if result.anomalies:
        title = imagery.title(call, tr("{} anomalies").format(subject))
        call.present("ANOMALIES", alteration_styles.anomalies(result), title)
    if call.parameters.get("POLYGONS"):
        leads.write(call, result, imagery.title(call, tr("{} leads").format(subject)))
