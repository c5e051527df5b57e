"""What QGIS knows about a raster layer, and restyling layers."""

from __future__ import annotations

import math

from qgis.core import (
    QgsClassificationQuantile,
    QgsCoordinateReferenceSystem,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsGraduatedSymbolRenderer,
    QgsMapLayer,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtXml import QDomDocument

from ..core.colours import BLUE, SKY, VERMILION
from ..raster.read.source import Source

_QUANTILES = 5


def layer_source(layer: QgsRasterLayer) -> Source:
    parts = QgsProviderRegistry.instance().decodeUri("gdal", layer.source())
    # Of what QGIS puts in a source, GDAL understands all but the options after a bar.
    path = layer.source().partition("|")[0] if parts.get("openOptions") else layer.source()
    provider = layer.dataProvider()
    if provider is None or not layer.isValid():
        return Source(path)
    numbers = range(1, layer.bandCount() + 1)
    ranges = {
        number: [(_bound(span.min(), -1), _bound(span.max(), 1)) for span in spans]
        for number in numbers
        if (spans := provider.userNoDataValues(number))
    }
    ignored = frozenset(
        number
        for number in numbers
        if provider.sourceHasNoDataValue(number) and not provider.useSourceNoDataValue(number)
    )
    return Source(path, ranges, ignored, "" if layer.crs() == provider.crs() else wkt(layer.crs()))


def apply_style(layer: QgsMapLayer, style: str) -> None:
    document = QDomDocument()
    document.setContent(style)
    kinds = QgsMapLayer.StyleCategory
    layer.importNamedStyle(document, kinds.Symbology | kinds.Labeling)
    layer.triggerRepaint()


def graduate(layer: QgsVectorLayer, field: str) -> None:
    """Colour the features by quantiles of a field, from blue to red."""
    symbol = QgsSymbol.defaultSymbol(layer.geometryType())
    if symbol is not None:
        middle = [QgsGradientStop(0.5, QColor("#f7f7f7"))]
        renderer = QgsGraduatedSymbolRenderer(field)
        renderer.setSourceSymbol(symbol)
        renderer.setSourceColorRamp(
            QgsGradientColorRamp(QColor(BLUE), QColor(VERMILION), False, middle)
        )
        renderer.setClassificationMethod(QgsClassificationQuantile())
        renderer.updateClasses(layer, _QUANTILES)
        layer.setRenderer(renderer)
        layer.triggerRepaint()


def ring_and_label(layer: QgsVectorLayer, field: str) -> None:
    """Rings, which leave the pixel in view, with a field's value beside each."""
    ring = {"color": "0,0,0,0", "outline_color": SKY, "outline_width": "0.6", "size": "4.5"}
    layer.setRenderer(QgsSingleSymbolRenderer(QgsMarkerSymbol.createSimple(ring)))
    labels, text = QgsPalLayerSettings(), QgsTextFormat()
    text.buffer().setEnabled(True)
    labels.fieldName, labels.dist = field, 2
    labels.setFormat(text)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)
    layer.triggerRepaint()


def wkt(crs: QgsCoordinateReferenceSystem) -> str:
    variant = QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED_GDAL
    return str(crs.toWkt(variant)) if crs.isValid() else ""


def _bound(value: float, side: int) -> float:
    """QGIS marks the open end of a range with NaN."""
    return side * math.inf if math.isnan(value) else value
