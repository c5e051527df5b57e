"""Two components of a scene as a plane of points, and the pixels inside a lasso on that plane."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from ..core.maps.lasso import inside_lasso
from ..core.model.linear import Model
from ..core.statistics.pixels import Pixels
from ..raster.engine.block import Block
from ..raster.engine.engine import Engine
from ..raster.engine.preview import Preview
from ..raster.engine.run import Run
from ..raster.geometry.grid import Window
from ..raster.read.as_fitted import AsFitted
from ..raster.read.imagery import Imagery
from ..raster.read.scene import Scene
from ..raster.read.source import Source
from ..raster.read.stack import Stack
from ..raster.write.staging import PathLike
from ..raster.write.writer import RasterSpec
from .common.outputs import Outputs

MASK_NODATA = 255
_GOLDEN_TURN = 0.618034
_SECONDS_BETWEEN_LOOKS = 0.25


@dataclass(frozen=True)
class Plane:
    scene: Scene
    scores: Callable[[Pixels], Pixels]  # the two components, from the scene's pixels
    gaps: bool = False  # whether those are read with their gaps

    @classmethod
    def of_layer(cls, layer: Source, bands: Sequence[int]) -> Plane:
        """From two bands (from 1) of a component image, which is the least to read."""
        imagery = Imagery(layer, nodata="none")
        offered = Stack.of(imagery)
        stack = offered.select([band - 1 for band in bands])
        return cls(Scene.of(stack, imagery, offered), lambda pixels: pixels)

    @classmethod
    def of_bands(cls, scene: Scene, model: Model, components: Sequence[int]) -> Plane:
        forward, prepare = model.forward(components), AsFitted(scene, model)
        return cls(scene, lambda pixels: Pixels.of(prepare(pixels).project(forward)), prepare.gaps)

    def skim(self, window: Window, most: int, run: Run) -> Iterator[Preview]:
        return skim(self.scene, Preview(window, 2, "float32", most), self.scores, self.gaps, run)


def skim(
    scene: Scene, preview: Preview, prepare: Callable[[Pixels], Pixels], gaps: bool, run: Run
) -> Generator[Preview, None, None]:
    """Fill `preview`, and yield it after the first block, now and then, and when it is whole.

    Blocks come from all over the scene in turn, so the part that is read stands for the whole.
    """

    def add(block: Block) -> None:
        preview.add_pixels(block.window, prepare(block.pixels))

    with run, Engine(scene, run, gaps=gaps) as engine:
        windows = engine.tiling.touching(preview.extent)
        order = np.argsort((np.arange(len(windows)) - len(windows) // 2) * _GOLDEN_TURN % 1)
        due = 0.0
        for done, _ in enumerate(engine.fold(add, [windows[index] for index in order]), 1):
            if done < len(windows) and time.monotonic() > due:
                yield preview
                due = time.monotonic() + _SECONDS_BETWEEN_LOOKS
    yield preview


def sample_of(scene: Scene, model: Model, seconds: float, run: Run) -> Preview:
    """The model's x as a report samples it, or the part of that which is read in this time."""
    preview, prepare = Preview(scene.extent, len(model.bands)), AsFitted(scene, model)
    deadline = time.monotonic() + seconds
    with closing(skim(scene, preview, prepare, prepare.gaps, run)) as looks:
        for _ in looks:
            if time.monotonic() > deadline and preview.cells.size:
                break
    return preview


def write_mask(plane: Plane, lasso: np.ndarray, path: PathLike, run: Run) -> int:
    """Write 1 where a pixel's two scores lie inside `lasso`, else 0. Returns how many do."""
    counts: list[int] = []

    def select(block: Block) -> list[np.ndarray]:
        scores = plane.scores(block.pixels)
        inside = inside_lasso(lasso, scores.band(0), scores.band(1)) & scores.valid
        counts.append(int(inside.sum()))
        return [np.where(scores.valid, inside, MASK_NODATA).astype("uint8")[None]]

    outputs = Outputs(path, compress=str(path).lower().endswith((".tif", ".tiff")))
    with run:
        run.files.protect(plane.scene.paths)
        outputs.claim(run)
        with Engine(plane.scene, run, gaps=plane.gaps) as engine:
            run.stages(write=1)("write")
            spec = RasterSpec(path, ["Selected"], "uint8", MASK_NODATA, options=outputs.options)
            engine.write(select, [spec])
    return sum(counts)
