"""The spectra to look for, on the bands of a scene: from a file, or from labelled ground."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import PcaError
from ...raster.engine.run import Run
from ...raster.engine.windows import Tiling, window_shape
from ...raster.geometry.area import Area, AreaLike
from ...raster.read.files import OpenFiles
from ...raster.read.labels import LabelledFeatures, LabelledRaster
from ...raster.read.scene import Scene
from ...raster.read.source import SourceLike
from ..common.spectra import SpectraLike, files_of, read_spectra
from .scene import MOST_OPEN_FILES

MOST_SPECTRA = 5000
_MOST_EXAMPLES = 200


@dataclass(frozen=True, eq=False)
class References:
    names: Sequence[str]
    values: np.ndarray  # (references, bands), NaN where one has no value
    source: str  # in words
    examples: Sequence[np.ndarray] = ()  # if they are means: some (bands, pixels) behind each


def from_spectra(spectra: SpectraLike, names: Sequence[str], scene: Scene, run: Run) -> References:
    run.files.protect(files_of(spectra))
    chosen = read_spectra(spectra).chosen(names)
    if not 0 < len(chosen.names) <= MOST_SPECTRA:
        raise PcaError(
            f"{chosen.source} has {len(chosen.names):,} spectra, but 1 to {MOST_SPECTRA:,} can be "
            "searched for: choose some with NAMES."
        )
    values = chosen.on(scene.bands, scene.history().input_band_count)
    return References(chosen.names, values, chosen.source)


def from_features(regions: AreaLike, field: str, scene: Scene, run: Run) -> References:
    area = Area.of(regions, "REGIONS")
    # Features that were just drawn have no attributes, or only an id: they show one material.
    filled = {
        name.casefold() for its in area.attributes for name in its if its[name] not in (None, "")
    }
    if not field and filled <= {"fid", "id"}:
        area = replace(area, attributes=[{"label": "Regions"}] * len(area.polygons))
    return _means(LabelledFeatures(area, field, replace(scene, clip=False)), "REGIONS", scene, run)


def from_mask(mask: SourceLike, scene: Scene, run: Run) -> References:
    whole = replace(scene, clip=False)
    labels = LabelledRaster(mask, "REGION_MASK", whole, False, run.check_cancelled)
    return _means(labels, "REGION_MASK", scene, run)


def _means(
    layer: LabelledFeatures | LabelledRaster, parameter: str, scene: Scene, run: Run
) -> References:
    """Examples count wherever they lie, also outside AREA and MASK."""
    run.files.protect(layer.paths)
    shape = len(layer.labels), len(scene.bands)
    sums, counts = np.zeros(shape), np.zeros(len(layer.labels), int)
    examples = [np.empty((len(scene.bands), 0))] * len(layer.labels)
    windows = Tiling(layer.bounds, window_shape(scene.reader.parts, layer.bounds)).windows
    with closing(layer), closing(OpenFiles(MOST_OPEN_FILES)) as files:
        for done, window in enumerate(windows):
            run.progress(done / len(windows))
            numbers = layer.numbers(window)
            if not numbers.any():
                continue
            pixels = scene.reader.read(files, window)
            for row in np.unique(numbers[(numbers > 0) & pixels.valid]) - 1:
                values = pixels.where(numbers == row + 1).values()
                sums[row] += values.sum(axis=1)
                counts[row] += values.shape[1]
                kept = round(_MOST_EXAMPLES * values.shape[1] / counts[row])
                both = _thinned(examples[row], _MOST_EXAMPLES - kept), _thinned(values, kept)
                examples[row] = np.hstack(both)
    if not counts.any():
        raise PcaError(
            f"{parameter} holds the centre of no valid pixel: check its position and its size."
        )
    means = sums / np.where(counts, counts, np.nan)[:, None]
    return References(layer.labels, means, f"the mean spectra of {parameter}", examples)


def _thinned(values: np.ndarray, most: int) -> np.ndarray:
    count = values.shape[1]
    return values[:, np.linspace(0, count - 1, min(most, count), dtype=int)]
