"""Writing a mixture's classes, and counting them as they pass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.colours import class_colours
from ...core.methods.classify.classifier import Classifier
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.preview import Preview
from ...raster.geometry.grid import Grid, Window
from ...raster.write.origin import Origin
from ...raster.write.staging import PathLike
from ...raster.write.writer import RasterSpec
from ..common.ground import Ground
from ..common.known_classes import KnownClasses

_Part = tuple[Window, np.ndarray, np.ndarray]  # a window, its classes, and their `_sums`


@dataclass(frozen=True, eq=False)
class ClassMap:
    """What was counted over every classified pixel."""

    sizes: np.ndarray  # (classes,)
    areas: np.ndarray  # (classes,), in `area_unit`
    area_unit: str  # km² or, without a CRS, pixels
    spectra: np.ndarray  # (classes, bands): means of the input's bands; NaN without pixels
    confidence: np.ndarray  # (classes,): its mean
    confusion: np.ndarray | None  # (labels, classes)
    images: np.ndarray  # (2, rows, columns): thinned-out copies of class and confidence
    grid: Grid
    preview: Preview  # of the classes; it says where `images` lie


def write_class_map(
    engine: Engine,
    model: Classifier,
    paths: tuple[PathLike | None, PathLike | None],
    *,
    truth: KnownClasses | None,
    options: Sequence[str],
    origin: Origin,
) -> ClassMap:
    """`paths` are for the classes and their confidence. Either or both may be None."""
    count = model.mixture.class_count
    specs = [
        RasterSpec(paths[0], ["Class"], "uint8", 0, origin, options, class_colours(count)),
        RasterSpec(paths[1], ["Confidence"], origin=origin, options=options),
    ]

    def compute(block: Block) -> list[np.ndarray]:
        return model.classify(block.pixels, block.window.shape)

    def summarise(block: Block, window: Window, images: Sequence[np.ndarray]) -> _Part:
        classes, confidence = (image[0] for image in images)
        return window, classes, _sums(block, window, classes, confidence, count, ground)

    def add(part: _Part) -> None:
        window, classes, its_sums = part
        sums[:] += its_sums
        if truth:
            confusion[:] += truth.counts(window, classes, count)

    ground = Ground(engine.scene.grid)
    sums = np.zeros((count, 3 + len(engine.scene.bands)))
    confusion = np.zeros((len(truth.layer.values) if truth else 0, count), "int64")
    written = engine.write(compute, specs, margin=int(model.context), rider=(summarise, add))
    areas, sizes = sums[:, :2].T
    means = sums[:, 2:] / np.where(sizes > 0, sizes, np.nan)[:, None]
    images = np.vstack([raster.preview.image for raster in written])
    counted = sizes.astype("int64"), areas, ground.unit, means[:, 1:], means[:, 0]
    return ClassMap(
        *counted, confusion if truth else None, images, engine.scene.grid, written[0].preview
    )


def _sums(
    block: Block,
    window: Window,
    classes: np.ndarray,
    confidence: np.ndarray,
    count: int,
    ground: Ground,
) -> np.ndarray:
    """Per class: its area, its number of pixels, and their sums of confidence and of each band."""
    pixels = block.pixels
    columns = block.cropped(np.arange(block.window.size), window)
    sums = np.empty((count, 3 + len(pixels.gain)))
    for index, row in enumerate(sums):
        members = classes == index + 1
        stored = pixels.stored[:, columns[members]]
        size = stored.shape[1]
        row[:3] = ground.under(window, members), size, confidence[members].sum(dtype="float64")
        row[3:] = stored.sum(axis=1, dtype="float64") * pixels.gain + size * pixels.offset
    return sums
