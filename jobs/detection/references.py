"""The spectra to look for, on the bands of a scene: from a file, or from labelled ground."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from ...core.errors import PcaError
from ...raster.engine.run import Run
from ...raster.engine.windows import Tiling, window_shape
from ...raster.geometry.area import Area, AreaLike, AreaOnGrid, OutsideRaster
from ...raster.geometry.grid import Window
from ...raster.read.files import OpenFiles
from ...raster.read.labels import LabelledRaster
from ...raster.read.scene import Scene
from ...raster.read.source import SourceLike
from ..common.spectra import SpectraLike, files_of, read_spectra
from .scene import MOST_OPEN_FILES

MOST_SPECTRA = 5000


@dataclass(frozen=True, eq=False)
class References:
    names: Sequence[str]
    values: np.ndarray  # (references, bands), NaN where one has no value
    source: str  # in words
    pixel_counts: np.ndarray | None = None  # behind each, if they come from the scene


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


def from_polygons(regions: AreaLike, field: str, scene: Scene, run: Run) -> References:
    area = Area.of(regions, "REGIONS")
    run.files.protect([area.path])
    # Polygons that were just drawn have no fields, or only an id: they show one material.
    fields = {name.casefold() for name in next(iter(area.attributes), ())} - {"fid", "id"}
    labelled = area.by_label(field, "REGIONS_FIELD") if field or fields else {}
    labelled = labelled or {"Regions": area}
    numbered = not any(isinstance(label, str) for label in labelled)
    labels = sorted(labelled) if numbered else list(labelled)
    drawn = {}
    for index, label in enumerate(labels):
        try:
            drawn[index] = AreaOnGrid(labelled[label], scene.grid)
        except OutsideRaster:
            continue  # it keeps its number, and is reported as having no spectrum
    if not drawn:
        raise OutsideRaster(area)
    corners = [(its.bounds[:2], (its.bounds.right, its.bounds.bottom)) for its in drawn.values()]
    bounds = Window.around(np.reshape(corners, (-1, 2)))
    names = [f"{label:g}" if numbered else str(label) for label in labels]

    def members(window: Window) -> dict[int, np.ndarray]:
        return {index: its.inside(window) for index, its in drawn.items()}

    return _means(names, members, bounds, "REGIONS", scene, run)


def from_mask(mask: SourceLike, scene: Scene, run: Run) -> References:
    with closing(LabelledRaster(mask, "REGION_MASK", scene, False, run.check_cancelled)) as known:
        run.files.protect(known.paths)

        def members(window: Window) -> dict[int, np.ndarray]:
            numbers = known.numbers(window)
            return {index: numbers == index + 1 for index in range(len(known.values))}

        return _means(known.labels, members, known.bounds, "REGION_MASK", scene, run)


def _means(
    names: Sequence[str],
    members: Callable[[Window], dict[int, np.ndarray]],
    bounds: Window,
    parameter: str,
    scene: Scene,
    run: Run,
) -> References:
    """`members` tells which pixels of a window each reference has. AREA and MASK do not count."""
    if len(names) > MOST_SPECTRA:
        raise PcaError(
            f"{parameter} has {len(names):,} labels, but {MOST_SPECTRA:,} can be searched for: "
            "check REGIONS_FIELD."
        )
    sums, counts = np.zeros((len(names), len(scene.bands))), np.zeros(len(names), int)
    windows = Tiling(bounds, window_shape(scene.reader.parts, bounds)).windows
    with closing(OpenFiles(MOST_OPEN_FILES)) as files:
        for done, window in enumerate(windows):
            run.progress(done / len(windows))
            inside = {index: its for index, its in members(window).items() if its.any()}
            if not inside:
                continue
            pixels = scene.reader.read(files, window)
            for index, its in inside.items():
                values = pixels.where(its).values()
                sums[index] += values.sum(axis=1)
                counts[index] += values.shape[1]
    if not counts.any():
        raise PcaError(
            f"{parameter} holds the centre of no valid pixel: check its position and its size."
        )
    means = sums / np.where(counts, counts, np.nan)[:, None]
    return References(names, means, f"the mean spectra of {parameter}", counts)
