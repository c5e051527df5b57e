"""QGIS layers as the plain values that jobs take."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsFeatureRequest,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterRasterLayer,
    QgsProcessingUtils,
    QgsRasterLayer,
)
from qgis.PyQt.QtCore import QVariant

from ...core.errors import PcaError
from ...raster.geometry.area import Area
from ...raster.read.source import Source
from ...ui.layers import layer_source, wkt


def as_list(value: Any) -> list[Any]:
    """A parameter's values, however the modeler has nested them."""
    if isinstance(value, (list, tuple)):
        return [item for part in value for item in as_list(part)]
    return [value] if value else []


def _are_names(value: Any) -> bool:
    return bool(as_list(value)) and all(isinstance(item, str) for item in as_list(value))


# QGIS checks a raster's path by loading it as a layer, which scans the file, leaves statistics
# beside it and, if it fails, cannot say why. The job opens it moments later and can.
class RasterListParameter(QgsProcessingParameterMultipleLayers):
    def checkValueIsAcceptable(self, value: Any, context: Any = None) -> bool:
        return _are_names(value) or super().checkValueIsAcceptable(value, context)


class RasterParameter(QgsProcessingParameterRasterLayer):
    def checkValueIsAcceptable(self, value: Any, context: Any = None) -> bool:
        return _are_names(value) or super().checkValueIsAcceptable(value, context)


def raster_source(value: Any, context: QgsProcessingContext) -> Source:
    """A layer, or the id, name or path of one. A path that is not a loaded layer is not loaded."""
    layer = _layer_or_path(value, context)
    if isinstance(layer, str):
        return Source(layer)
    if not isinstance(layer, QgsRasterLayer) or layer.providerType() != "gdal":
        raise PcaError(
            f'The layer "{layer.name()}" is not a raster file: export it as a GeoTIFF first.'
        )
    return layer_source(layer)


def layer_path(value: Any, context: QgsProcessingContext) -> str:
    layer = _layer_or_path(value, context)
    return layer if isinstance(layer, str) else str(layer.source())


def beyond_the_file(value: Any, context: QgsProcessingContext) -> str:
    """What a layer or its parameter sets that its path does not say; empty if nothing."""
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        some = value.selectedFeaturesOnly or value.featureLimit >= 0
        if some or getattr(value, "filterExpression", ""):
            return "only some of its features"
    layer = _layer_or_path(value, context)
    if isinstance(layer, QgsRasterLayer) and layer.providerType() == "gdal":
        source = layer_source(layer)
        if source != Source(source.path):
            return "nodata or a CRS from the layer's properties"
    return ""


def _layer_or_path(value: Any, context: QgsProcessingContext) -> QgsMapLayer | str:
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        value = value.source.value(context.expressionContext())[0]
    if isinstance(value, QgsMapLayer):
        return value
    layer = QgsProcessingUtils.mapLayerFromString(str(value), context, False)
    return str(value) if layer is None else layer


def area_of(source: QgsProcessingFeatureSource) -> Area:
    # A ring that touches itself still says which pixels are inside.
    skip_checks = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
    features = source.getFeatures(QgsFeatureRequest(), skip_checks)
    shaped, names = (
        [feature for feature in features if feature.hasGeometry()],
        source.fields().names(),
    )
    return Area(
        [bytes(feature.geometry().asWkb()) for feature in shaped],
        wkt(source.sourceCrs()),
        attributes=[dict(zip(names, map(plain_value, feature.attributes()))) for feature in shaped],
    )


def plain_value(value: Any) -> float | str | None:
    if value is None or (isinstance(value, QVariant) and value.isNull()):
        return None
    return value if type(value) in (int, float, str) else str(value)
