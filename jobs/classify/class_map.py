"""Writing a mixture's classes, and counting them as they pass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.colours import class_colours
from ...core.methods.classify.classifier import Classifier
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.geometry.grid import Window
from ...raster.write.origin import Origin
from ...raster.write.staging import PathLike
from ...raster.write.writer import RasterSpec
from ..common.known_classes import KnownClasses

_Part = tuple[Window, np.ndarray, np.ndarray]  # a window, its classes, and their `_sums`


@dataclass(frozen=True, eq=False)
class ClassMap:
    """What was counted over every classified pixel."""

    sizes: np.ndarray  # (classes,)
    spectra: np.ndarray  # (classes, bands): means of the input's bands; NaN without pixels
    confidence: np.ndarray  # (classes,): its mean
    confusion: np.ndarray | None  # (labels, classes)
    images: np.ndarray  # (2, rows, columns): thinned-out copies of class and confidence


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
        return window, classes, _sums(block, window, classes, confidence, count)

    def add(part: _Part) -> None:
        window, classes, its_sums = part
        sums[:] += its_sums
        if truth:
            confusion[:] += truth.counts(window, classes, count)

    sums = np.zeros((count, 2 + len(engine.scene.bands)))
    confusion = np.zeros((len(truth.codes) if truth else 0, count), "int64")
    written = engine.write(compute, specs, margin=int(model.context), rider=(summarise, add))
    sizes = sums[:, 0]
    means = sums[:, 1:] / np.where(sizes > 0, sizes, np.nan)[:, None]
    images = np.vstack([raster.preview.image for raster in written])
    return ClassMap(
        sizes.astype("int64"), means[:, 1:], means[:, 0], confusion if truth else None, images
    )


def _sums(
    block: Block, window: Window, classes: np.ndarray, confidence: np.ndarray, count: int
) -> np.ndarray:
    """Per class: the number of pixels, and their sums of confidence and of each band."""
    pixels = block.pixels
    columns = block.cropped(np.arange(block.window.size), window)
    sums = np.empty((count, 2 + len(pixels.gain)))
    for index, row in enumerate(sums):
        members = classes == index + 1
        stored = pixels.stored[:, columns[members]]
        row[:2] = stored.shape[1], confidence[members].sum(dtype="float64")
        row[2:] = stored.sum(axis=1, dtype="float64") * pixels.gain + row[0] * pixels.offset
    return sums
