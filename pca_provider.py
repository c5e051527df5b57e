"""The Processing provider."""

from __future__ import annotations

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .algorithms import algorithm_classes
from .algorithms.common.examples import example_models
from .raster.resources import ICON
from .raster.write.formats import DRIVERS


class PcaProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "pca"

    def name(self) -> str:
        return "Raster PCA"

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def loadAlgorithms(self) -> None:
        for algorithm in algorithm_classes():
            self.addAlgorithm(algorithm())
        # A model finds its steps through the registry, which lists us only after the first load.
        if QgsApplication.processingRegistry().providerById(self.id()):
            for example in example_models():
                self.addAlgorithm(example)

    # QGIS 3 asks the first two, and QGIS 4 the other two.
    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return list(DRIVERS)

    def defaultRasterFileExtension(self) -> str:
        return "tif"

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[tuple[str, str]]:
        return [(driver, extension) for extension, driver in DRIVERS.items()]

    def defaultRasterFileFormat(self) -> str:
        return DRIVERS[self.defaultRasterFileExtension()]
