"""The passes over the magnitude of change: smoothing, its histogram, and the mask."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.maps import patches
from ...core.methods.change import magnitude
from ...core.statistics.pixels import Pixels
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.kept_pixels import KeptPixels
from ...raster.engine.preview import Preview
from ...raster.geometry.grid import Window
from ...raster.write.writer import RasterSpec, WrittenRaster
from ..common.ground import Ground
from ..common.known_classes import KnownClasses

NODATA = 255


@dataclass(frozen=True)
class Tally:
    """Of the map, in pixels or in area."""

    valid: float
    above: float  # the threshold
    changed: float  # of those, in patches that are large enough

    @property
    def percent(self) -> float:
        return 100 * self.changed / self.valid


def smoothed(engine: Engine, source: KeptPixels) -> KeptPixels:
    return engine.derived(lambda block: magnitude.smoothed(_image(block)).reshape(1, -1), 1, source)


def write_image(
    engine: Engine,
    compute: Callable[[Block], np.ndarray],
    spec: RasterSpec,
    add: Callable[[Window, np.ndarray], object],
    source: KeptPixels | None = None,
) -> WrittenRaster:
    """One band, whose preview shows only what is compared, however small a part that is.

    `compute` makes a block's image on a worker thread, and `add` is given them in window order.
    """
    view = Preview(engine.scene.region.bounds, 1, spec.float_type)

    def viewed(_block: Block, window: Window, images: Sequence[np.ndarray]) -> tuple:
        if window.clipped(view.extent).size:
            view.add(window, images[0], spec.nodata)
        return window, images[0][0]

    rider = viewed, lambda its: add(*its)
    written = engine.write(lambda block: [compute(block).reshape(1, -1)], [spec], 0, rider, source)
    return replace(written[0], preview=view)


def write_magnitude(
    engine: Engine, source: KeptPixels, spec: RasterSpec
) -> tuple[WrittenRaster, np.ndarray]:
    """The raster, and its histogram."""
    counts, parts = np.zeros(magnitude.BINS, "int64"), {}

    def compute(block: Block) -> np.ndarray:
        image = _image(block)
        parts[block.window] = magnitude.histogram(image)
        return image

    def add(window: Window, _image: np.ndarray) -> None:
        counts[:] += parts.pop(window)

    return write_image(engine, compute, spec, add, source), counts


def histograms(
    engine: Engine, source: KeptPixels, bounds: Window, masks: Callable[[Window], np.ndarray]
) -> np.ndarray:
    """Of the magnitudes under each of a window's `masks` (masks, pixels), within `bounds`."""
    blocks = engine.fold(lambda block: block, engine.tiling.touching(bounds), source)
    counts = np.zeros((1, magnitude.BINS), "int64")
    for block in blocks:
        values = _image(block).ravel()
        counts = counts + [magnitude.histogram(values[its]) for its in masks(block.window)]
    return counts


class ChangeMask:
    """Which pixels are above the threshold, in patches of at least `min_patch`."""

    def __init__(
        self, engine: Engine, magnitudes: KeptPixels, threshold: float, min_patch: int
    ) -> None:
        self._engine, self._magnitudes = engine, magnitudes
        self._threshold, self._min_patch = threshold, min_patch
        self._rims = self._whole_rims() if min_patch > 1 else {}

    def at(self, window: Window) -> tuple[Pixels, np.ndarray]:
        """The magnitudes of one of the engine's windows, and its image of what has changed."""
        pixels = self._magnitudes.get(window)
        return pixels, self._sieved(window, self._above(window, pixels))

    def write(
        self, spec: RasterSpec, truth: KnownClasses | None
    ) -> tuple[WrittenRaster, Tally, Tally, np.ndarray]:
        """The map, its pixels, their area, and the pixels (labels, 2) of each label of `truth`."""
        ground, parts = Ground(self._engine.scene.grid), {}
        confusion = np.zeros((len(truth.layer.values) if truth else 0, 2), "int64")

        def compute(block: Block) -> np.ndarray:
            window, valid = block.window, block.image(block.pixels.valid)
            above = self._above(window, block.pixels)
            masks = valid, above, self._sieved(window, above)
            parts[window] = [(np.count_nonzero(its), ground.under(window, its)) for its in masks]
            return masks[-1].view("uint8") | (~valid).view("uint8") * np.uint8(NODATA)

        def assess(window: Window, image: np.ndarray) -> None:
            if truth:  # adding 1 wraps nodata round to 0
                confusion[:] += truth.counts(window, image + np.uint8(1), 2)

        raster = write_image(self._engine, compute, spec, assess, self._magnitudes)
        pixels, areas = np.array([parts[its] for its in self._engine.tiling.windows]).sum(axis=0).T
        return raster, Tally(*map(int, pixels)), Tally(*areas.tolist()), confusion

    def _above(self, window: Window, magnitudes: Pixels) -> np.ndarray:
        return (magnitudes.valid & (magnitudes.stored[0] > self._threshold)).reshape(window.shape)

    def _sieved(self, window: Window, above: np.ndarray) -> np.ndarray:
        return patches.sieve(above, self._min_patch, *self._rims[window]) if self._rims else above

    def _whole_rims(self) -> dict[Window, tuple[np.ndarray, np.ndarray]]:
        def rim(block: Block) -> tuple[Window, patches.Rim]:
            window = block.window
            found = patches.labelled(self._above(window, block.pixels))
            return window, patches.rim(*found, window.top, window.left)

        rims = dict(self._engine.fold(rim, self._engine.tiling.windows, self._magnitudes))
        sizes = patches.whole_sizes(list(rims.values()))
        return {window: (its.labels, size) for (window, its), size in zip(rims.items(), sizes)}


def _image(block: Block) -> np.ndarray:
    values, valid = block.pixels.stored[0], block.pixels.valid
    return block.image(values if valid.all() else np.where(valid, values, np.float32("nan")))
