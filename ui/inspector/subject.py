"""What the inspector looks at: a layer, its model, and the source bands under it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from qgis.core import QgsProject, QgsRasterLayer

from ...core.errors import PcaError
from ...core.evidence.components import JUDGED, Evidence, gather_evidence
from ...core.model.contributions import leading
from ...core.model.linear import Model
from ...jobs.apply import scene_for_model
from ...jobs.common.models import read_any_model, read_model
from ...jobs.feature_space import Plane, sample_of
from ...raster.engine.run import Run
from ...raster.gdal_calls import gdal_errors, open_raster
from ...raster.read.formats.metadata import file_name
from ...raster.read.imagery import Imagery
from ...raster.read.scene import Scene
from ...raster.read.source import Source
from ...raster.read.stack import Stack
from ...raster.write.origin import MODEL_TAG, Origin, read_origin
from ..layers import layer_source
from ..styles import Channel
from ..translation import tr

_STRETCH_DEVIATIONS = 2
_MOST_SECONDS_FOR_EVIDENCE = 4


class Subject:
    """Finds what it can by itself. `model` and `scene` stay None until they are found or given."""

    def __init__(self, layer: QgsRasterLayer) -> None:
        self._source = layer_source(layer)
        self.model: Model | None = None
        self.scene: Scene | None = None
        self.missing = ""  # the name of a source file that could not be found
        dataset = open_raster(self._source.path)
        self._fingerprint = dataset.GetMetadataItem(MODEL_TAG)
        numbers = range(1, dataset.RasterCount + 1)
        self._band_names = [dataset.GetRasterBand(number).GetDescription() for number in numbers]
        origin = read_origin(self._source.path)
        if origin and isinstance(origin.model, Model):
            self.model = origin.model
            sources = [_located(spellings) for spellings in origin.inputs]
            if None in sources:
                self.missing = file_name(origin.inputs[sources.index(None)][-1])
            else:
                self._use_bands([source for source in sources if source], origin)

    @property
    def paths(self) -> list[str]:
        """The files that nothing may be saved over."""
        return [self._source.path, *(self.scene.paths if self.scene else ())]

    def advice(self) -> str:
        """What the user can do next."""
        if not self.model:
            return tr("This layer does not say which model made it.")
        if not self.scene:
            return tr("Cannot find the source bands. {}").format(self.missing)
        return tr("Click the map, or drag a box, to see why it is bright or dark there.")

    def use_model(self, path: str) -> None:
        whole = read_any_model(path, Run())
        parts = [read_model(whole, Run()), *whole.linear_parts()[1:]]
        fitting = [part for part in parts if self._fingerprint in (None, part.fingerprint)]
        if not fitting:
            raise PcaError("This layer was made with another model: choose the one saved with it.")
        self.model, self.scene = fitting[0], None
        folders = [os.path.dirname(its) for its in (self._source.path, path)]
        sources = [
            _located([*(os.path.join(folder, name) for folder in folders), name])
            for name in whole.history.inputs
        ]
        if sources and None not in sources:
            self.use_sources([source for source in sources if source])

    def use_sources(self, sources: Sequence[Source]) -> None:
        if self.model:
            with Run() as run:
                imagery = Imagery(sources, grid_layer=self._source)
                self.scene = scene_for_model(imagery, self.model, run)

    def evidence(self, run: Run) -> Iterator[dict[int, Evidence]]:
        if self.model and self.scene:
            preview = sample_of(self.scene, self.model, _MOST_SECONDS_FOR_EVIDENCE, run)
            yield gather_evidence(leading(self.model, JUDGED), preview.values, preview.cells)

    def plotted_components(self) -> dict[int, str]:
        """By index: those in the layer, and all others if the source bands are at hand."""
        names = self.model.component_names if self.model else []
        return {
            i: names[i] for i in (range(len(names)) if self.scene else self.bands_of_components())
        }

    def plane(self, pair: Sequence[int]) -> Plane:
        bands = self.bands_of_components()
        if self.model and self.scene and (len(set(pair)) < 2 or not set(pair) <= set(bands)):
            return Plane.of_bands(self.scene, self.model, pair)
        return Plane.of_layer(self._source, [bands[index] for index in pair])

    def bands_of_components(self) -> dict[int, int]:
        """The layer's band, from 1, for each component (by index) that it holds."""
        if not self.model:
            return {}
        index_of = {label: index for index, label in enumerate(self.model.labels)}
        pattern = rf"\b{re.escape(self.model.prefix)}\d+\b" if self.model.prefix else ".+"
        labels = [re.search(pattern, name) for name in self._band_names]
        if not any(self._band_names):
            return {index: index + 1 for index in range(min(len(labels), len(index_of)))}
        return {
            index_of[label[0]]: number
            for number, label in enumerate(labels, 1)
            if label and label[0] in index_of
        }

    def channel(self, band: int, inverted: bool) -> Channel:
        dataset = open_raster(self._source.path)
        with gdal_errors(f"Cannot read the statistics of {self._source.path}"):
            least, most, mean, deviation = dataset.GetRasterBand(band).GetStatistics(True, True)
        reach = _STRETCH_DEVIATIONS * deviation
        limits = max(mean - reach, least), min(mean + reach, most)
        return Channel(band, *(limits[::-1] if inverted else limits))

    def _use_bands(self, sources: Sequence[Source], origin: Origin) -> None:
        numbers = origin.band_numbers
        offered = Stack.open(sources)
        if max(numbers) <= len(offered.stored):
            stack = offered.select([number - 1 for number in numbers])
            imagery = Imagery(sources, nodata=origin.model.history.nodata, grid_layer=self._source)
            self.scene = Scene.of(stack, imagery, offered)


def _located(spellings: Sequence[str]) -> Source | None:
    """Where a source is now: at a recorded path, or as a layer of the same name in the project."""
    layers = [
        layer_source(layer)
        for layer in QgsProject.instance().mapLayers().values()
        if isinstance(layer, QgsRasterLayer) and layer.providerType() == "gdal" and layer.isValid()
    ]
    for path in spellings:
        if os.path.exists(path):
            same = (s for s in layers if os.path.realpath(s.path) == os.path.realpath(path))
            return next(same, Source(path))
    recorded = spellings[-1]
    namesakes = {s.path: s for s in layers if file_name(s.path) == file_name(recorded)}
    if len(namesakes) == 1:
        return next(iter(namesakes.values()))
    # A subdataset or archive member on this machine. A layer's metadata never opens a URL.
    local = re.fullmatch(r'\w+:"([^"]+)":.*|/vsi(?:zip|tar)/(.+?\.(?:zip|tar))/.*', recorded)
    return Source(recorded) if local and os.path.isfile(local[1] or local[2]) else None
