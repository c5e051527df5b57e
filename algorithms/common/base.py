"""The base of every algorithm: identity, help, and our errors as Processing's."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, ClassVar, NamedTuple, Union

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from ...core.errors import PcaError
from ...raster.credentials import without_secrets
from ...raster.resources import ICON
from ...ui.report.publish import load_drawing_early
from ...ui.translation import tr
from .call import Call
from .loading import arrange, load_none
from .manual import page_address

Declaration = Union[QgsProcessingParameterDefinition, QgsProcessingOutputDefinition]


class Group(NamedTuple):
    id: str
    title: str


# The toolbox sorts by title, so numbers put the groups in the order of the work.
PREPARATION = Group("preparation", tr("1 Open and join imagery"))
COMPONENTS = Group("components", tr("2 Principal components"))
GEOLOGY = Group("geology", tr("3 Map alteration"))
MATERIALS = Group("materials", tr("4 Find materials and classes"))
CHANGE = Group("change", tr("5 Change and time series"))
HYPERSPECTRAL = Group("hyperspectral", tr("6 Denoise and extract features"))
INTERPRETATION = Group("interpretation", tr("7 Explain and reuse results"))


class Algorithm(QgsProcessingAlgorithm):
    ID: ClassVar[str] = ""
    TITLE: ClassVar[str]
    GROUP: ClassVar[Group]
    HELP: ClassVar[str]  # paragraphs: what it does, when to use it, how to read the result
    TAGS: ClassVar[str]  # separated by commas
    PAGE: ClassVar[str]  # the page in docs that the Help button opens, without ".md"
    LAYERS: ClassVar[Sequence[str]] = ()  # outputs from top to bottom; by default, vectors go first

    def declare(self) -> Iterable[Declaration]:
        """Parameters in the dialog's order, and outputs that are not destinations."""
        raise NotImplementedError

    def execute(self, call: Call) -> Mapping[str, Any]:
        """Do the work. `call.destinations` are returned as outputs by themselves."""
        raise NotImplementedError

    def name(self) -> str:
        return self.ID

    def displayName(self) -> str:
        return self.TITLE

    def group(self) -> str:
        return self.GROUP.title

    def groupId(self) -> str:
        return self.GROUP.id

    def shortDescription(self) -> str:
        return self.HELP.partition(". ")[0].partition(".\n")[0] + "."

    def shortHelpString(self) -> str:
        return self.HELP

    def helpUrl(self) -> str:
        return page_address(self.PAGE)

    def createCustomParametersWidget(self, parent: Any = None) -> None:
        """Processing asks this as it opens the dialog. None means its usual one."""
        if self.parameterDefinition("REPORT"):
            load_drawing_early()

    def tags(self) -> list[str]:
        return ["pca", *(tag.strip() for tag in self.TAGS.split(","))]

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, configuration: Any = None) -> None:
        for declared in self.declare():
            if isinstance(declared, QgsProcessingOutputDefinition):
                self.addOutput(declared)
            else:
                self.addParameter(declared)

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        names = [definition.name() for definition in self.parameterDefinitions()]
        for unknown in (name for name in parameters if name not in names):
            near = get_close_matches(unknown.upper(), names, 1) or names
            refusal = tr("pca:{} has no parameter {}: use {}.")
            return False, refusal.format(self.ID, unknown, ", ".join(near))
        for definition in self.parameterDefinitions():
            value = parameters.get(definition.name())
            if not definition.checkValueIsAcceptable(value, context):
                return False, _refusal(definition, value)
        return True, ""

    def validateInputCrs(self, parameters: dict[str, Any], context: QgsProcessingContext) -> bool:
        return True  # inputs may differ in CRS, and comparing them would load each as a layer

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> dict[str, Any]:
        call = Call(self, parameters, context, feedback or QgsProcessingFeedback())
        call.run.feedback.info(tr("To repeat this run: {}").format(call.command()))
        try:
            with call.run:
                results = self.execute(call)
        except PcaError as error:
            load_none(context, call.destinations)
            raise QgsProcessingException(str(error)) from None
        vectors = [each.name() for each in self.parameterDefinitions() if each.type() == "sink"]
        arrange(context, call.destinations, self.LAYERS or vectors)
        if not call.destinations:
            names = ", ".join(each.name() for each in self.destinationParameterDefinitions())
            call.run.feedback.warn(tr("Nothing was saved: set one of {}.").format(names))
        return {**call.destinations, **results}


def _refusal(definition: QgsProcessingParameterDefinition, value: Any) -> str:
    """Unlike QGIS's own message, this says what the parameter does take."""
    name = f"{definition.name()} ({definition.description()})"
    if value in (None, "", []):
        return tr("{} is missing: it is required.").format(name)
    if definition.type() == "enum":
        takes = tr("Choose one of: {}.").format(", ".join(definition.options()))
    elif definition.type() == "number":
        takes = tr("Give a number from {:g} to {:g}.").format(
            definition.minimum(), min(definition.maximum(), 2**31 - 1)
        )
    else:
        takes = definition.help()
    return tr('{} cannot be "{}". {}').format(name, without_secrets(str(value)), takes)
