"""Results as they are added to the project: styled, with names of their own, and in order."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any, ClassVar

from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingUtils,
    QgsProject,
)

Step = Callable[[QgsMapLayer], None]


class _Steps(QgsProcessingLayerPostProcessorInterface):
    # Processing does not keep a post-processor's Python half alive.
    _waiting: ClassVar[set[_Steps]] = set()

    def __init__(self) -> None:
        super().__init__()
        self.steps: list[Step] = []
        self._waiting.add(self)

    def postProcessLayer(self, layer: QgsMapLayer, context: Any, feedback: Any) -> None:
        for step in self.steps:
            step(layer)
        self._waiting.discard(self)


def when_loaded(details: QgsProcessingContext.LayerDetails, step: Step) -> None:
    """Do this to the layer once it is in the project, after any earlier steps."""
    if not isinstance(details.postProcessor(), _Steps):
        details.setPostProcessor(_Steps())
    details.postProcessor().steps.append(step)


def arrange(
    context: QgsProcessingContext, destinations: Mapping[str, str], order: Sequence[str]
) -> None:
    """`order` names outputs from the top of the layer list down. Any others go below them."""
    names = dict.fromkeys([*order, *destinations])
    paths = [destinations[name] for name in names if name in destinations]
    depths: dict[str, int] = {}  # of the layers that are loaded so far, by id
    for depth, path in enumerate(filter(context.willLoadLayerOnCompletion, paths)):
        details = context.layerToLoadOnCompletionDetails(path)
        details.layerSortKey = len(paths) - depth  # enough from QGIS 3.32; unread before
        project = details.project or context.project()
        if project is not None:
            earlier = set(project.mapLayers())
            when_loaded(details, partial(_name_apart, project))
            when_loaded(details, partial(_place, project, earlier, depths, depth))


def load_none(context: QgsProcessingContext, destinations: Mapping[str, str]) -> None:
    """The dialog loads results even after a failure, and would show an earlier file as the new."""
    waiting = context.layersToLoadOnCompletion()
    kept = {path: details for path, details in waiting.items() if path not in destinations.values()}
    context.setLayersToLoadOnCompletion(kept)


def _name_apart(project: QgsProject, layer: QgsMapLayer) -> None:
    """The rows of a batch often give one name. The file or its folder tells them apart."""
    taken = {other.name() for other in project.mapLayers().values() if other.id() != layer.id()}
    name, file = layer.name(), Path(layer.source().partition("|")[0])
    if name in taken:
        chosen = file.is_absolute() and Path(QgsProcessingUtils.tempFolder()) not in file.parents
        hints = [file.stem, file.parent.name] if chosen else []
        names = (f"{name} ({hint})" for hint in chain(hints, count(2)) if hint not in ("", name))
        layer.setName(next(each for each in names if each not in taken))


def _place(
    project: QgsProject, earlier: set[str], depths: dict[str, int], depth: int, layer: QgsMapLayer
) -> None:
    """Sort the new layers among the places that they hold. The user has placed any `earlier`."""
    node = project.layerTreeRoot().findLayer(layer.id())
    if node is None or layer.id() in earlier:
        return
    depths[layer.id()] = depth
    group = node.parent()
    ids = [getattr(child, "layerId", str)() for child in group.children()]
    places = [index for index, each in enumerate(ids) if each in depths]
    wanted = sorted(places, key=lambda index: depths[ids[index]])
    nodes = group.children()
    moves = [(to, nodes[source]) for to, source in zip(places, wanted) if to != source]
    # Copies go in first: a layer whose last node is removed leaves the project.
    for to, moved in reversed(moves):
        group.insertChildNode(to, moved.clone())
    for _, moved in moves:
        group.removeChildNode(moved)
