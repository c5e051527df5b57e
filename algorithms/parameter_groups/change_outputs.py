"""What pca:change writes, and how it is shown."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsCoordinateReferenceSystem,
    QgsFillSymbol,
    QgsGeometry,
    QgsProcessingOutputNumber,
    QgsRendererCategory,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...jobs.change.outputs import ChangeOutputs
from ...jobs.change.result import ChangeResult
from ...jobs.common.delimited import write_csv
from ...ui import change_styles, styles
from ...ui.change_kinds import described, kinds_table
from ...ui.report.pages.change.page import change_page
from ...ui.translation import tr
from ..common import parameters as p
from ..common import sinks
from ..common.base import Declaration
from ..common.call import Call
from . import imagery, labels, outputs, reports

_FIELDS = {
    "kind": "integer",
    "kind_name": "string",
    "kind_share": "double",
    "pixels": "integer",
    **dict.fromkeys(("area_ha", "magnitude", "peak"), "double"),
}
_HECTARES_PER_KM2 = 100


def declare() -> Iterator[Declaration]:
    yield p.raster_output("CHANGE", tr("Change"), tr("1: changed. 0: not changed. 255: no data."))
    yield p.raster_output(
        "KINDS",
        tr("Kinds of change"),
        tr("Changed pixels by how they changed, from 1. 0: not changed. 255: no data."),
    )
    yield sinks.declare(
        "POLYGONS",
        tr("Patches of change"),
        tr("Connected patches with their main kind, their area and their magnitude."),
        p.SourceType.TypeVectorPolygon,
        optional=True,
        by_default=False,
    )
    yield p.raster_output(
        "MAGNITUDE",
        tr("Magnitude"),
        tr("How far each pixel is from no change, in units of the noise of unchanged ground."),
    )
    yield p.raster_output(
        "NORMALIZED",
        tr("Normalized later date"),
        tr("The later date with the gain, offset and position of the earlier one."),
        by_default=False,
    )
    components = outputs.components()
    components.setCreateByDefault(False)
    yield from (components, *reports.report())
    yield p.file_output(
        "KIND_TABLE",
        tr("Table of kinds"),
        tr("CSV: each kind's area, description and mean spectra before and after."),
        p.CSV,
        by_default=False,
    )
    yield from (outputs.model_output(), *map(p.advanced, reports.tables()))
    for name, label in (
        ("THRESHOLD_USED", tr("Threshold used")),
        ("CHANGED_PIXELS", tr("Changed pixels")),
        ("CHANGED_PERCENT", tr("Changed share of the ground compared (%)")),
        ("CHANGED_KM2", tr("Changed area (square kilometres)")),
        ("SHIFT_COLUMNS", tr("Shift of the later date to the right (pixels)")),
        ("SHIFT_ROWS", tr("Shift of the later date downward (pixels)")),
    ):
        yield QgsProcessingOutputNumber(name, label)
    yield from labels.accuracy_outputs()


def claim(call: Call) -> None:
    reports.claim(call)
    sinks.claim(call, "POLYGONS")
    if "KIND_TABLE" in call.destinations:
        call.run.files.claim(call.destinations["KIND_TABLE"])


def read(call: Call) -> ChangeOutputs:
    wanted, common = call.destinations, outputs.read(call, counted=False)
    return ChangeOutputs(
        components=common.raster,
        magnitude=wanted.get("MAGNITUDE"),
        change=wanted.get("CHANGE"),
        kinds=wanted.get("KINDS"),
        normalized=wanted.get("NORMALIZED"),
        model=common.model,
        creation_options=common.options,
    )


def present(call: Call, result: ChangeResult) -> dict[str, Any]:
    """Write what the job does not, style the layers, and return the numbers."""
    wanted = call.destinations
    reports.write(call, lambda: change_page(result), result.model)
    if "KIND_TABLE" in wanted:
        write_csv(wanted["KIND_TABLE"], *kinds_table(result), call.run)
    for name, style, what in _styles(result):
        if name in wanted:
            call.present(name, style, _title(call, result, what))
    if call.parameters.get("POLYGONS"):
        crs = QgsCoordinateReferenceSystem.fromWkt(result.grid.map_crs)
        shape = QgsWkbTypes.Type.MultiPolygon
        sinks.write(call, "POLYGONS", sinks.fields(_FIELDS), _rows(result), shape, crs)
        title = _title(call, result, tr("patches of change"))
        call.on_loading("POLYGONS", partial(_outline_by_kind, _categories(result)), title)
    rows, columns = result.shift.measured or (None, None)
    return {
        "THRESHOLD_USED": result.threshold,
        "CHANGED_PIXELS": result.tally.changed,
        "CHANGED_PERCENT": result.area.percent,
        "CHANGED_KM2": result.changed_km2,
        "SHIFT_COLUMNS": columns,
        "SHIFT_ROWS": rows,
        **labels.accuracy(result.assessment),
    }


def _title(call: Call, result: ChangeResult, what: str) -> str:
    if all(result.dates):
        return tr("{} to {} {}").format(*result.dates, what)
    return imagery.title(call, what, "AFTER")


def _styles(result: ChangeResult) -> Iterator[tuple[str, str, str]]:
    yield "CHANGE", change_styles.mask(), tr("change")
    yield "KINDS", change_styles.kinds(result), tr("kinds of change")
    yield "MAGNITUDE", styles.ramp(change_styles.magnitude_entries(result)), tr("change magnitude")
    if result.components:
        style = change_styles.components(result.components, result)
        yield "OUTPUT", style, tr("{} components").format(result.model.method)
    if result.normalized:
        style = styles.composite(result.normalized, styles.true_colour(result.pairs))
        yield "NORMALIZED", style, tr("normalized")


def _rows(result: ChangeResult) -> Iterator[sinks.Row]:
    titles = {its.kind.number: its.title for its in described(result)}
    for patch in result.patches:
        shape = QgsGeometry()
        shape.fromWkb(patch.outline)
        hectares = None if result.changed_km2 is None else _HECTARES_PER_KM2 * patch.area
        kind = patch.kind, titles[patch.kind], patch.kind_share
        yield [*kind, patch.pixels, hectares, patch.magnitude, patch.peak], shape


def _categories(result: ChangeResult) -> list[tuple[int, str, str]]:
    return [(its.kind.number, its.colour, its.label) for its in described(result)]


def _outline_by_kind(kinds: list[tuple[int, str, str]], layer: QgsVectorLayer) -> None:
    """Unfilled, so that the ground can be checked through them."""
    categories = []
    for number, colour, label in kinds:
        look = {"style": "no", "outline_color": colour, "outline_width": "0.35"}
        categories.append(QgsRendererCategory(number, QgsFillSymbol.createSimple(look), label))
    layer.setRenderer(QgsCategorizedSymbolRenderer("kind", categories))
    layer.triggerRepaint()
