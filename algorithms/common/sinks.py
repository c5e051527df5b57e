"""Vector and table outputs, published with the run's other files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFields,
    QgsGeometry,
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFeatureSink,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...core.errors import PcaError
from ...raster.gdal_calls import gdal_errors
from ...ui.report.csv_tables import inert
from . import parameters as p
from .call import Call

Row = tuple[Sequence[Any], "QgsGeometry | None"]

_ROWS_BETWEEN_CHECKS = 1000
_LONGEST_REASON = 300  # it may quote a whole SQL script


def declare(
    name: str,
    label: str,
    help_text: str,
    kind: QgsProcessing.SourceType,
    optional: bool = False,
    by_default: bool = True,
) -> p.Parameter:
    sink = QgsProcessingParameterFeatureSink(name, label, kind, None, optional, by_default)
    return p.explained(sink, help_text)


def fields(types: Mapping[str, str]) -> QgsFields:
    """Types are integer, double or string. QgsField's type argument differs between versions."""
    uri = "&".join(f"field=f{index}:{kind}(0,0)" for index, kind in enumerate(types.values()))
    layer = QgsVectorLayer(f"None?{uri}", "", "memory")
    named = QgsFields()
    for field, name in zip(layer.fields(), types):
        field.setName(name)
        named.append(field)
    return named


def claim(call: Call, name: str) -> None:
    """Check the destination before the long work."""
    path = _file(call, name)
    if path:
        call.run.files.claim(path)


def write(
    call: Call,
    name: str,
    columns: QgsFields,
    rows: Iterable[Row],
    geometry: QgsWkbTypes.Type = QgsWkbTypes.Type.NoGeometry,
    crs: QgsCoordinateReferenceSystem | None = None,
) -> None:
    """Write attribute rows with their geometries, unless the output is skipped."""
    path = _file(call, name)
    target: Any = call.parameters.get(name)
    if path:
        with call.run.files.writing(path) as staged:
            target = str(staged)
    failing = f"Cannot write {path or name}: check its format, and that the disk has room"
    # QGIS reports no failure to commit or close a file, but GDAL may.
    with gdal_errors(failing) if path else nullcontext():
        try:
            sink, made = call.algorithm.parameterAsSink(
                {name: target},
                name,
                call.context,
                columns,
                geometry,
                crs or QgsCoordinateReferenceSystem(),
            )
        except QgsProcessingException as error:
            raise PcaError(f"{failing} ({str(error)[:_LONGEST_REASON]}).") from None
        if sink is None:
            return
        try:
            added = all(map(sink.addFeature, _features(call, columns, rows, made)))
            if not (added and sink.flushBuffer()):
                raise PcaError(f"{failing} ({sink.lastError()[:_LONGEST_REASON]}).")
        finally:
            del sink  # closes the file
    if path and os.path.basename(made) != os.path.basename(target):  # QGIS added an extension
        path = os.path.join(os.path.dirname(path), os.path.basename(made))
    call.destinations[name] = path or made
    if path:
        _load_when_done(call, name, path)


def _features(
    call: Call, columns: QgsFields, rows: Iterable[Row], path: str
) -> Iterator[QgsFeature]:
    as_csv = path.lower().endswith(".csv")
    for count, (attributes, shape) in enumerate(rows):
        if count % _ROWS_BETWEEN_CHECKS == 0:
            call.run.check_cancelled()
        feature = QgsFeature(columns)
        feature.setAttributes(list(map(inert, attributes) if as_csv else attributes))
        if shape is not None:
            feature.setGeometry(shape)
        yield feature


def _file(call: Call, name: str) -> str:
    """The destination if it is a whole file, rather than a temporary layer or a database table."""
    value = call.parameters.get(name)
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        if value.useRemapping():
            return ""  # appending to an existing layer
        value = value.sink.valueAsString(call.context.expressionContext())[0]
    text = value if isinstance(value, str) else ""
    names_provider = ":" in os.path.splitdrive(text)[1].replace("\\", "/").partition("/")[0]
    return text if os.path.splitext(text)[1] and not names_provider and "|" not in text else ""


def _load_when_done(call: Call, name: str, path: str) -> None:
    value = call.parameters[name]
    if isinstance(value, QgsProcessingOutputLayerDefinition) and value.destinationProject:
        title = value.destinationName or call.algorithm.parameterDefinition(name).description()
        details = QgsProcessingContext.LayerDetails(title, value.destinationProject, name)
        call.context.addLayerToLoadOnCompletion(path, details)
