"""The passes over the magnitude of change: smoothing, its histogram, and the mask."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.maps import patches
from ...core.methods.change import magnitude
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.kept_pixels import KeptPixels
from ...raster.geometry.grid import Window
from ...raster.write.writer import RasterSpec, WrittenRaster

NODATA = 255


@dataclass(frozen=True)
class Tally:
    """Pixels inside AREA and MASK."""

    valid: int
    above: int  # the threshold
    changed: int  # of those, in patches that are large enough

    @property
    def percent(self) -> float:
        return 100 * self.changed / self.valid


def smoothed(engine: Engine, source: KeptPixels) -> KeptPixels:
    return engine.derived(lambda block: magnitude.smoothed(_image(block)).reshape(1, -1), 1, source)


def write_magnitude(
    engine: Engine, source: KeptPixels, spec: RasterSpec
) -> tuple[WrittenRaster, np.ndarray]:
    """The raster, and the histogram of its counted pixels."""
    counts = np.zeros(magnitude.BINS, "int64")

    def count(block: Block, _window: Window, _images: Sequence[np.ndarray]) -> np.ndarray:
        return magnitude.histogram(block.pixels.stored[0][block.counted.valid])

    def compute(block: Block) -> list[np.ndarray]:
        return [_image(block).reshape(1, -1)]

    rider = count, counts.__iadd__
    return engine.write(compute, [spec], rider=rider, source=source)[0], counts


def write_mask(
    engine: Engine,
    source: KeptPixels,
    spec: RasterSpec,
    threshold: float,
    min_patch: int,
) -> tuple[WrittenRaster, Tally]:
    stage = engine.run.stages(patches=min_patch > 1, write=1)
    stage("patches")
    rims = _rims(engine, source, threshold) if min_patch > 1 else {}
    stage("write")
    counts: dict[Window, list[int]] = {}

    def compute(block: Block) -> list[np.ndarray]:
        above = _image(block) > threshold
        changed = patches.sieve(above, min_patch, *rims[block.window]) if rims else above
        counted = block.image(block.counted.valid)
        counts[block.window] = [
            int(np.count_nonzero(mask)) for mask in (counted, counted & above, counted & changed)
        ]
        mask = changed.astype("uint8").reshape(1, -1)
        np.copyto(mask, NODATA, where=~block.pixels.valid)
        return [mask]

    written = engine.write(compute, [spec], source=source)[0]
    return written, Tally(*map(sum, zip(*counts.values())))


def _rims(
    engine: Engine, source: KeptPixels, threshold: float
) -> dict[Window, tuple[np.ndarray, np.ndarray]]:
    def rim(block: Block) -> tuple[Window, patches.Rim]:
        window = block.window
        return window, patches.rim(
            *patches.labelled(_image(block) > threshold), window.top, window.left
        )

    # Patches run on beyond AREA and MASK, as the written mask does.
    rims = dict(engine.fold(rim, engine.tiling.windows, source))
    sizes = patches.whole_sizes(list(rims.values()))
    return {window: (its.labels, size) for (window, its), size in zip(rims.items(), sizes)}


def _image(block: Block) -> np.ndarray:
    values, valid = block.pixels.stored[0], block.pixels.valid
    return block.image(values if valid.all() else np.where(valid, values, np.float32("nan")))
