"""The example models in resources/models, as toolbox entries."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingModelAlgorithm

from ...raster.resources import RESOURCES
from ...ui.translation import tr


class ExampleModel(QgsProcessingModelAlgorithm):
    """A model's id is normally its title. These take their file's name, which scripts can type."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self.fromFile(str(path))

    def name(self) -> str:
        return f"example_{self._path.stem}"

    def group(self) -> str:
        return tr("Example models")

    def groupId(self) -> str:
        return "examples"

    def tags(self) -> list[str]:
        return ["pca", "example", "workflow"]

    def helpUrl(self) -> str:
        """The page of its last step."""
        last = max(self.childAlgorithms(), key=lambda at: len(self.dependsOnChildAlgorithms(at)))
        return str(self.childAlgorithm(last).algorithm().helpUrl())

    def processAlgorithm(self, parameters: dict[str, Any], context: Any, feedback: Any) -> Any:
        # For an input left out by a script, QGIS would use the step's default, not the model's.
        inputs = [each for each in self.parameterDefinitions() if not each.isDestination()]
        defaults = {each.name(): each.defaultValue() for each in inputs}
        return super().processAlgorithm({**defaults, **parameters}, context, feedback)

    def createInstance(self) -> ExampleModel:
        return ExampleModel(self._path)


def example_models() -> list[ExampleModel]:
    return [ExampleModel(path) for path in sorted((RESOURCES / "models").glob("*.model3"))]
