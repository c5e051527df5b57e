"""A vector layer or table as a plain sheet, and the same rows written again with more fields."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsFields,
    QgsGeometry,
    QgsProcessingFeatureSource,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...core.errors import PcaError
from ...core.tables.cells import without_units
from ...core.tables.sheet import Sheet, is_default_name, sheet_of_rows
from ...jobs.common.delimited import SUFFIXES, read_delimited
from . import sinks
from .call import Call
from .layers import plain_value

MAX_CELLS = 100_000_000
_NO_GEOMETRY = QgsWkbTypes.Type.NoGeometry


@dataclass(frozen=True)
class Rows:
    """What an output layer is made of."""

    fields: QgsFields
    attributes: Sequence[Sequence[Any]]
    geometries: Sequence[QgsGeometry] = ()
    geometry_type: Any = _NO_GEOMETRY
    crs: QgsCoordinateReferenceSystem | None = None

    def without(self, positions: Sequence[int]) -> Rows:
        kept, fields = sorted(set(range(self.fields.count())) - set(positions)), QgsFields()
        for position in kept:
            fields.append(self.fields.at(position))
        attributes = [[row[position] for position in kept] for row in self.attributes]
        return replace(self, fields=fields, attributes=attributes)


def read(call: Call, name: str = "INPUT") -> tuple[Sheet, Rows]:
    layer = call.algorithm.parameterAsVectorLayer(call.parameters, name, call.context)
    given = call.parameters.get(name)
    if layer is None and isinstance(given, str) and _is_text_file(given):
        return _from_file(call, given)
    source = call.features(name)
    if source is None:
        raise PcaError(f"No table was given: choose one as {name}.")
    if layer is not None and _shows_whole_text_file(layer, source):
        return _from_file(call, layer.source().partition("|")[0])
    return _from_features(call, source, layer, getattr(given, "selectedFeaturesOnly", False))


def write(call: Call, name: str, rows: Rows, added: Sequence[str], values: np.ndarray) -> None:
    """Write `rows` with the fields `added`, whose `values` are (fields, rows); NaN is NULL."""
    fields = QgsFields(rows.fields)
    fields.extend(sinks.fields(dict.fromkeys(added, "double")))
    attributes = (
        [*own, *(None if math.isnan(value) else value for value in its.tolist())]
        for own, its in zip(rows.attributes, values.T)
    )
    features = zip(attributes, rows.geometries or repeat(None))
    sinks.write(call, name, fields, features, rows.geometry_type, rows.crs)


def text_fields(names: Sequence[str]) -> QgsFields:
    return sinks.fields(dict.fromkeys(names, "string"))


def _is_text_file(path: str) -> bool:
    return path.lower().endswith(SUFFIXES) and os.path.isfile(path)


def _shows_whole_text_file(layer: QgsVectorLayer, source: QgsProcessingFeatureSource) -> bool:
    """Whether QGIS adds nothing to the file: no geometry, types, joins, filter or edits."""
    return bool(
        layer.providerType() == "ogr"
        and _is_text_file(layer.source().partition("|")[0])
        and not (layer.isSpatial() or layer.isModified() or layer.subsetString())
        and layer.dataProvider().encoding().upper() in ("UTF-8", "SYSTEM", "")
        and layer.fields().count() == layer.dataProvider().fields().count()
        and all(field.typeName() == "String" for field in layer.fields())
        and source.featureCount() == layer.featureCount()
    )


def _from_file(call: Call, path: str) -> tuple[Sheet, Rows]:
    call.run.files.protect([path])
    sheet = read_delimited(path)
    return sheet, Rows(text_fields(sheet.names), list(zip(*sheet.columns)))


def _from_features(
    call: Call, source: QgsProcessingFeatureSource, layer: QgsVectorLayer | None, selection: bool
) -> tuple[Sheet, Rows]:
    fields, names = source.fields(), source.fields().names()
    if source.featureCount() * len(names) > MAX_CELLS:
        raise PcaError(
            f"{source.sourceName()} has {source.featureCount():,} rows of {len(names)} fields, but "
            f"a table may have {MAX_CELLS:,} values: select some rows, or remove fields."
        )
    as_they_are = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
    attributes, geometries = [], []
    features = source.getFeatures(QgsFeatureRequest(), as_they_are)
    # QGIS hands over a selection in no particular order.
    for feature in sorted(features, key=QgsFeature.id) if selection else features:
        call.run.check_cancelled()
        attributes.append(feature.attributes())
        geometries.append(feature.geometry())
    cells = [[plain_value(value) for value in row] for row in attributes]
    title = source.sourceName()
    if all(map(is_default_name, names)):  # GDAL may have taken the header for data
        sheet = without_units(sheet_of_rows(cells, title))
        fields = text_fields(sheet.names)
        attributes = [list(row) for row in zip(*sheet.columns)]
        geometries = [geometries[place - 1] for place in sheet.places]
    else:
        keys = [names[index] for index in layer.primaryKeyAttributes()] if layer else []
        sheet = without_units(Sheet(names, list(zip(*cells)), title, keys=keys))
        skipped = len(cells) - sheet.row_count
        attributes, geometries = attributes[skipped:], geometries[skipped:]
    return sheet, Rows(fields, attributes, geometries, source.wkbType(), source.sourceCrs())
