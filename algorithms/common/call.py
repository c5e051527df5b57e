"""One call of an algorithm: its parameters as plain values, its run, and its results."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFile,
    QgsProcessingParameterMapLayer,
    QgsProcessingParameterRasterDestination,
    QgsProject,
    QgsProperty,
)
from qgis.PyQt.QtCore import QVariant

from ...core.errors import PcaError
from ...core.model.history import short_names
from ...raster.credentials import without_secrets
from ...raster.engine.run import Run
from ...raster.geometry.area import Area
from ...raster.read.source import Source
from ...raster.write.staging import Staging
from ...ui.layers import apply_style
from ...ui.styles import save_style
from .command import repeating
from .feedback import ProcessingFeedback
from .layers import (
    RasterListParameter,
    RasterParameter,
    area_of,
    as_list,
    beyond_the_file,
    layer_path,
    raster_source,
)
from .loading import when_loaded
from .open_layers import OpenLayers

_TAKE_FEATURES = QgsProcessingParameterFeatureSource, QgsProcessingParameterMapLayer
_TAKE_LAYERS = RasterListParameter, RasterParameter, *_TAKE_FEATURES


class Call:
    """Reading a parameter that the algorithm does not declare is a fault in the adapter."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        self.algorithm = algorithm
        self.parameters = parameters
        self.context = context
        self.destinations = self._destinations()  # paths by name; skipped outputs are absent
        self.run = Run(ProcessingFeedback(feedback), command=self.command(shareable=True))
        self.run.files = Staging(OpenLayers(context.project() or QgsProject.instance()))

    def declares(self, name: str) -> bool:
        return self.algorithm.parameterDefinition(name) is not None

    def text(self, name: str) -> str:
        """Text, a choice or an input file's path."""
        value = self._value(name)
        if isinstance(value, (list, tuple)):
            return ",".join(map(str, value))
        return "" if value is None else str(self.algorithm.parameterAsString(*self._of(name)))

    def flag(self, name: str) -> bool:
        return self._value(name) is not None and self.algorithm.parameterAsBoolean(*self._of(name))

    def integer(self, name: str) -> int:
        return int(self.number(name) or 0)

    def number(self, name: str) -> float | None:
        unset = self._value(name) is None
        return None if unset else float(self.algorithm.parameterAsDouble(*self._of(name)))

    def files(self, name: str) -> list[str]:
        return [str(path) for path in as_list(self._value(name))]

    def rasters(self, name: str) -> list[Source]:
        return [raster_source(value, self.context) for value in as_list(self._value(name))]

    def raster(self, name: str) -> Source | None:
        return next(iter(self.rasters(name)), None)

    def features(self, name: str) -> QgsProcessingFeatureSource | None:
        if self._value(name) is None:
            return None
        source = self.algorithm.parameterAsSource(*self._of(name))
        if source is None:
            raise PcaError(f"Cannot open the layer given as {name}: check its path.")
        self.run.files.protect([layer_path(self._value(name), self.context).partition("|")[0]])
        return source

    def vector_sources(self) -> list[str]:
        """The data source of every vector input."""
        inputs = self.algorithm.parameterDefinitions()
        kinds = *_TAKE_FEATURES, QgsProcessingParameterFile  # a table may be given as a file
        values = [self._value(each.name()) for each in inputs if isinstance(each, kinds)]
        return [layer_path(value, self.context) for value in values if value is not None]

    def area(self, name: str) -> Area | None:
        source = self.features(name)
        return None if source is None else Area.of(area_of(source), name)

    def present(self, name: str, style: str, title: str = "") -> None:
        """Style a written raster: beside its file, and in the project if it is to be loaded."""
        save_style(self.run.files, self.destinations[name], style)
        self.on_loading(name, partial(apply_style, style=style), title)

    def on_loading(self, name: str, restyle: Callable[[QgsMapLayer], None], title: str) -> None:
        """If the output is to be loaded into the project, style it and give it a name."""
        path = self.destinations[name]
        if self.context.willLoadLayerOnCompletion(path):
            details = self.context.layerToLoadOnCompletionDetails(path)
            when_loaded(details, restyle)  # Processing ignores a .qml beside a result
            unnamed = details.name in ("", self.algorithm.parameterDefinition(name).description())
            if title and unnamed:
                details.name = title

    def _of(self, name: str) -> tuple[dict[str, Any], str, QgsProcessingContext]:
        return self.parameters, name, self.context

    def _value(self, name: str) -> Any:
        """The value given, else the default; None if there is neither."""
        definition = self.algorithm.parameterDefinition(name)
        if definition is None:
            raise KeyError(f"pca:{self.algorithm.name()} does not declare {name}")
        value = self.parameters.get(name)
        if isinstance(value, QgsProperty):
            value = value.value(self.context.expressionContext())[0]
        unset = (
            value is None or (isinstance(value, QVariant) and value.isNull()) or value in ("", [])
        )
        return definition.defaultValue() if unset else value

    def _destinations(self) -> dict[str, str]:
        """All but feature sinks, whose paths exist only once the algorithm has made them."""
        paths = {}
        for definition in self.algorithm.destinationParameterDefinitions():
            name = definition.name()
            if self._value(name) is not None and definition.type() != "sink":
                is_raster = isinstance(definition, QgsProcessingParameterRasterDestination)
                algorithm = self.algorithm
                read = (
                    algorithm.parameterAsOutputLayer
                    if is_raster
                    else algorithm.parameterAsFileOutput
                )
                paths[name] = read(*self._of(name))
        return {name: path for name, path in paths.items() if path}

    def command(self, shareable: bool = False) -> str:
        """The qgis_process line that repeats this call, as far as one can."""
        said: list[tuple[str, str, bool]] = []  # name, value, and whether that is a path
        unsaid = []
        for definition in self.algorithm.parameterDefinitions():
            name, kind = definition.name(), definition.type()
            value = self._value(name)
            is_path = True
            if definition.isDestination():
                if isinstance(value, QgsProcessingOutputLayerDefinition):  # as a dialog gives it
                    value = value.sink.staticValue()
                values = [p for p in [self.destinations.get(name, value)] if isinstance(p, str)]
            elif isinstance(definition, _TAKE_LAYERS):
                values = [layer_path(layer, self.context) for layer in as_list(value)]
                beyond = {beyond_the_file(layer, self.context) for layer in as_list(value)}
                unsaid += [f"{name}: {setting}" for setting in sorted(beyond - {""})]
            elif value is None or value == definition.defaultValue():
                values = []
            else:
                values = self.files(name) if kind == "multilayer" else [self.text(name)]
                is_path = kind in ("multilayer", "file")
            said += [(name, without_secrets(text), is_path) for text in values]
        short = short_names([text for _, text, is_path in said if is_path and shareable])
        settings = [f"{name}={short.get(text, text)}" for name, text, _ in said]
        return repeating(self.algorithm.name(), settings, unsaid, shareable)
