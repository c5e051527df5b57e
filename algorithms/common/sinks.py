"""Vector and table outputs, published with the run's other files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsDataSourceUri,
    QgsFeature,
    QgsFields,
    QgsGeometry,
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFeatureSink,
    QgsVectorFileWriter,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...core.errors import PcaError
from ...jobs.common.delimited import inert
from ...raster.gdal_calls import gdal_errors
from ...raster.write.geopackage import is_geopackage, tables
from ...raster.write.staging import Target
from . import parameters as p
from .call import Call
from .open_layers import is_source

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
    target = _target(call, name)
    if target:
        call.run.files.claim(*target)
        if target.layer and any(is_source(target, each) for each in call.vector_sources()):
            raise PcaError(
                f'Writing {target.path} would destroy the input layer "{target.layer}": '
                "choose another name."
            )


def write(
    call: Call,
    name: str,
    columns: QgsFields,
    rows: Iterable[Row],
    geometry: QgsWkbTypes.Type = QgsWkbTypes.Type.NoGeometry,
    crs: QgsCoordinateReferenceSystem | None = None,
) -> None:
    """Write attribute rows with their geometries, unless the output is skipped."""
    target = _target(call, name)
    if target and not call.run.files.has_claimed(*target):
        claim(call, name)
    shape = columns, geometry, crs or QgsCoordinateReferenceSystem()
    path = target.path if target else name
    failing = f"Cannot write {path}: check its format, and that the disk has room"
    # QGIS reports no failure to commit or close a file, but GDAL may.
    with gdal_errors(failing) if target else nullcontext():
        try:
            sink, made = _open(call, name, target, shape)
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
    call.destinations[name] = made
    if target:
        _load_when_done(call, name, made)


def _open(call: Call, name: str, target: Target | None, shape: tuple) -> tuple[Any, str]:
    """The sink, and the data source that it will have become when the run ends."""
    if target is None:
        return call.algorithm.parameterAsSink(call.parameters, name, call.context, *shape)
    staged = call.run.files.staged(target.path)
    if not target.layer:
        sink, made = call.algorithm.parameterAsSink({name: str(staged)}, name, call.context, *shape)
        return sink, str(target.path.with_name(Path(made).name))  # QGIS may add an extension
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName = "GPKG", target.layer
    if staged.exists():
        actions = QgsVectorFileWriter.ActionOnExistingFile
        options.actionOnExistingFile = actions.CreateOrOverwriteLayer
    sink = QgsVectorFileWriter.create(str(staged), *shape, call.context.transformContext(), options)
    if sink.errorMessage():
        reason, sink = sink.errorMessage(), None
        raise QgsProcessingException(reason)
    others = set(tables(target.path)) - {target.layer} if is_geopackage(target.path) else ()
    plain = target.layer == target.path.stem and not others
    return sink, str(target.path) if plain else f"{target.path}|layername={target.layer}"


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


def _target(call: Call, name: str) -> Target | None:
    """The destination if it is in a file, rather than a temporary layer or a database's table."""
    value = call.parameters.get(name)
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        if value.useRemapping():
            return None  # appending to an existing layer
        value = value.sink.valueAsString(call.context.expressionContext())[0]
    text = value if isinstance(value, str) else ""
    if text.startswith("ogr:"):  # as "Save to GeoPackage" in the dialog gives it
        uri = QgsDataSourceUri(text.removeprefix("ogr:"))
        file, layer = uri.database(), uri.table()
    else:
        file, _, layer = text.partition("|layername=")
    path = Path(file)
    names_provider = ":" in os.path.splitdrive(file)[1].replace("\\", "/").partition("/")[0]
    if names_provider or "|" in file or not path.suffix:
        return None
    if path.suffix.lower() == ".gpkg":
        return Target(path, layer or path.stem)
    return None if layer else Target(path)


def _load_when_done(call: Call, name: str, path: str) -> None:
    value = call.parameters[name]
    if isinstance(value, QgsProcessingOutputLayerDefinition) and value.destinationProject:
        title = value.destinationName or call.algorithm.parameterDefinition(name).description()
        details = QgsProcessingContext.LayerDetails(title, value.destinationProject, name)
        call.context.addLayerToLoadOnCompletion(path, details)
