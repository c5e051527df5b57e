"""The parameters for known classes, and the accuracy that they give."""

from __future__ import annotations

import math
import os
from dataclasses import replace
from typing import Any

from qgis.core import (
    QgsProcessingOutputNumber,
    QgsProcessingParameterField,
    QgsProcessingParameterMapLayer,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from ...jobs.common.known_classes import Assessment, LabelsLike, has_features
from ...ui.translation import tr
from ..common import parameters as p
from ..common.call import Call
from ..common.layers import layer_path


class LabelsParameter(QgsProcessingParameterMapLayer):
    def checkValueIsAcceptable(self, value: Any, context: Any = None) -> bool:
        """As for rasters, a path is left to the job, which can say what is wrong with it."""
        return isinstance(value, str) or super().checkValueIsAcceptable(value, context)


def layer(name: str, label: str, help_text: str) -> p.Parameter:
    """An optional raster, or polygons or points."""
    kinds = p.SourceType.TypeRaster, p.SourceType.TypeVectorPolygon, p.SourceType.TypeVectorPoint
    return p.explained(LabelsParameter(name, label, None, True, list(kinds)), help_text)


def field(name: str) -> p.Parameter:
    """The field that holds the labels of the parameter `name`."""
    parameter = QgsProcessingParameterField(
        f"{name}_FIELD", tr("Field of {} with the labels").format(name), None, name, optional=True
    )
    help_text = tr("Empty: the field with a name such as class or label, or else the only one.")
    return p.advanced(p.explained(parameter, help_text))


def read(call: Call, name: str) -> LabelsLike | None:
    value = call.parameters.get(name)
    if not call.files(name):
        return None
    file = layer_path(value, call.context).partition("|")[0]
    loaded = (
        QgsProcessingUtils.mapLayerFromString(value, call.context, False)
        if isinstance(value, str)
        else value
    )
    if not (isinstance(loaded, QgsVectorLayer) or has_features(file)):
        return call.raster(name)
    area = call.area(name)
    return replace(area, path=file) if area and os.path.exists(file) else area


def accuracy_outputs() -> list[QgsProcessingOutputNumber]:
    return [
        QgsProcessingOutputNumber("ACCURACY", tr("Overall accuracy (%), given TRUTH")),
        QgsProcessingOutputNumber("KAPPA", tr("Kappa, given TRUTH")),
    ]


def accuracy(assessment: Assessment | None) -> dict[str, float | None]:
    if assessment is None:
        return {}
    kappa = assessment.agreement.kappa
    return {
        "ACCURACY": 100 * assessment.agreement.accuracy,
        "KAPPA": None if math.isnan(kappa) else kappa,
    }
