"""Several scenes with the same bands, joined into one map."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..core.bands.band import Band, listing
from ..core.bands.matching import pair_bands
from ..core.errors import PcaError
from ..core.methods.balance import CloudTest, Overlap, anchors, balanced
from ..core.model.history import History
from ..raster.engine.block import Block
from ..raster.engine.engine import Engine
from ..raster.engine.run import Run
from ..raster.geometry.grid import Grid, Window
from ..raster.read.files import OpenFiles
from ..raster.read.imagery import Imagery, ImageryLike
from ..raster.read.mosaic_reader import MosaicReader, Tile, lay_out
from ..raster.read.region import Region
from ..raster.read.scene import Scene
from ..raster.read.stack import Stack
from ..raster.write.writer import RasterSpec, WrittenRaster
from .common.outputs import COUNTS, Outputs, OutputsLike

_FEWEST_SHARED = 200  # pixels, below which noise would decide a gain
_SAMPLE_VALUES = 1 << 19  # of one scene in one overlap
_LEAST_LIKENESS = 0.7  # below it, one scene explains less than half of the other's variance
_STRIPS, _STRIP_ROWS = 24, 16


@dataclass(frozen=True, eq=False)
class Mosaic:
    bands: tuple[Band, ...]
    names: Sequence[str]  # of the scenes
    windows: Sequence[Window]  # where each lies on the grid
    grid: Grid
    gains: np.ndarray  # (scenes, bands): the mosaic holds gain * value + offset
    offsets: np.ndarray
    overlaps: Sequence[Overlap]
    raster: WrittenRaster
    history: History
    warnings: Sequence[str]


def mosaic(
    imagery: ImageryLike, outputs: OutputsLike, *, balance: bool = True, run: Run | None = None
) -> Mosaic:
    """Join scenes on the first one's pixels. Earlier ones lie on top, but their clouds give way.

    Parameters
    ----------
    imagery : one raster for each scene, all with the same bands in any order.
    outputs : the Float32 raster to write.
    balance : fit a gain and an offset to each band of each later scene, so that unchanged ground
        agrees where scenes overlap.
    """
    outputs, imagery = Outputs.of(outputs, ["model", *COUNTS]), Imagery.of(imagery)
    if outputs.raster is None:
        raise PcaError("A mosaic needs a destination: set OUTPUT.")
    if imagery.mask or imagery.ndvi or imagery.grid_layer:
        raise PcaError("A mosaic has no use for MASK, NDVI_MIN or GRID_LAYER: leave them unset.")
    if len(imagery.sources) < 2:
        raise PcaError("A mosaic needs at least two scenes: add another to INPUT.")
    with run or Run() as run:
        outputs.claim(run)
        stage = run.stages(compare=1, write=4)
        scenes = _same_bands(imagery, run)
        names = [scene.stack.files[0].name for scene in scenes]
        bands = _shared_description(scenes)
        grid, tiles = lay_out(scenes)
        region = Region(imagery, scenes[0].stack, grid)
        run.files.protect(region.paths)
        stage("compare")
        overlaps = list(_overlaps(tiles, run))
        gains, offsets = balanced(len(tiles), len(bands), overlaps if balance else [])
        warnings = _unbalanced(names, overlaps) if balance else []
        for warning in warnings:
            run.feedback.warn(warning)
        clouds = CloudTest.of(bands, [its.balanced(gains, offsets) for its in overlaps])
        reader = MosaicReader(tiles, gains, offsets, clouds.hides if clouds else None)
        clip = imagery.area is not None
        whole = replace(scenes[0], grid=grid, reader=reader, region=region, clip=clip)
        stage("write")
        with Engine(whole, run) as engine:
            spec = RasterSpec(outputs.raster, bands, options=outputs.options)
            raster = engine.write(_values, [spec])[0]
        notes = (f"{name}: {note}" for name, scene in zip(names, scenes) for note in scene.notes)
        history = History(
            tuple(path for scene in scenes for path in scene.history().inputs),
            grid_pixel_count=whole.extent.size,
            notes=(*notes, *region.notes),
            command=run.command,
        )
        windows = [tile.window for tile in tiles]
        return Mosaic(
            bands, names, windows, grid, gains, offsets, overlaps, raster, history, warnings
        )


def _values(block: Block) -> list[np.ndarray]:
    values, valid = block.pixels.stored, block.pixels.valid
    blank_already = np.isnan(values[0, ~valid]).all()  # unless AREA has taken pixels out
    return [values if blank_already else np.where(valid, values, np.float32("nan"))]


def _same_bands(imagery: Imagery, run: Run) -> list[Scene]:
    """Each input as a scene of its own, with its bands in the order of the first one's."""
    scenes: list[Scene] = []
    for source in imagery.sources:
        run.check_cancelled()
        own = replace(imagery, inputs=[source], area=None, clip=False)
        offered = Stack.of(own)
        stack = offered.usable(imagery.bands)
        if scenes:
            try:
                stack = stack.select(pair_bands(scenes[0].bands, stack.bands)[0])
            except PcaError:
                first = scenes[0].stack.files[0].name
                raise PcaError(
                    f"{stack.files[0].name} has the bands {_listed(stack.bands)}, but {first} has "
                    f"{_listed(scenes[0].bands)}: give one raster for each scene, and name the "
                    "bands that they share in BANDS."
                ) from None
        scenes.append(Scene.of(stack, own, offered))
        run.files.protect(scenes[-1].paths)
    return scenes


def _listed(bands: Sequence[Band]) -> str:
    return listing([band.name for band in bands])


def _shared_description(scenes: Sequence[Scene]) -> tuple[Band, ...]:
    """The first scene's bands, with their date only if all scenes have that date."""
    return tuple(
        first if all(other.date == first.date for other in others) else replace(first, date=None)
        for first, *others in zip(*(scene.bands for scene in scenes))
    )


def _overlaps(tiles: Sequence[Tile], run: Run) -> Iterator[Overlap]:
    pairs = [
        (first, second, shared)
        for first, second in combinations(range(len(tiles)), 2)
        if (shared := tiles[first].window.clipped(tiles[second].window)).size >= _FEWEST_SHARED
    ]
    for done, (first, second, shared) in enumerate(pairs):
        run.progress(done / len(pairs))
        with closing(OpenFiles(32, run.spool)) as files:
            sample = _sample((tiles[first], tiles[second]), shared, files, run)
        if sample.shape[2] >= _FEWEST_SHARED:
            yield Overlap.of(first, second, sample)


def _sample(pair: Sequence[Tile], shared: Window, files: OpenFiles, run: Run) -> np.ndarray:
    """Values (2, bands, pixels) that both scenes have, from strips spread over `shared`."""
    tops = range(shared.top, shared.bottom, max(shared.height // _STRIPS, _STRIP_ROWS))
    most = max(_SAMPLE_VALUES // len(pair[0].reader.gain) // len(tops), _FEWEST_SHARED)
    pieces = []
    for top in tops:
        run.check_cancelled()
        strip = Window(shared.left, top, shared.width, _STRIP_ROWS).clipped(shared)
        both = [tile.read(files, strip) for tile in pair]
        valid = np.flatnonzero(both[0].valid & both[1].valid)
        pieces.append([pixels.values(valid[:: len(valid) // most + 1]) for pixels in both])
    return np.concatenate(pieces, axis=2)


def _unbalanced(names: Sequence[str], overlaps: Sequence[Overlap]) -> list[str]:
    apart = [name for name, anchor in zip(names, anchors(len(names), overlaps)) if anchor]
    message = (
        f"No chain of overlaps joins {listing(apart)} to {names[0]}, so nothing could balance "
        "them to it."
    )
    return [message] * bool(apart) + [
        f"{names[its.first]} and {names[its.second]} look unlike where they overlap (correlation "
        f"{its.likeness:.2f}), so no gain can hide their seam: choose scenes of the same season."
        for its in overlaps
        if its.likeness < _LEAST_LIKENESS
    ]
