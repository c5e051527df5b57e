"""Scoring how unusual each pixel is, and listing the most unusual places."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...core.errors import PcaError
from ...core.methods.detection import surroundings
from ...core.methods.detection.places import APART, Oddness, peaks
from ...core.methods.detection.whitening import Measure, whitener
from ...core.model.linear import Model
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.kept_pixels import KeptPixels
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.engine.screening import open_scene
from ...raster.geometry.grid import Grid, Window
from ...raster.read.files import OpenFiles
from ...raster.read.imagery import Imagery, ImageryLike
from ...raster.write.origin import origin_of
from ...raster.write.writer import RasterSpec, WrittenRaster
from ..common.logs import log_scene
from ..common.outputs import COUNTS, Outputs, OutputsLike
from .scene import MOST_OPEN_FILES, background, check_method

LOCAL, RX = METHODS = ("local", "rx")
DEFAULT_TOP, MOST_PLACES = 20, 10_000


@dataclass(frozen=True, eq=False)
class Place:
    column: int  # from 0
    row: int
    point: tuple[float, float] | None  # the pixel's centre on the map
    score: float
    spectrum: np.ndarray  # (bands,)
    usual: np.ndarray  # (bands,): the median of the pixels around it or, for RX, the scene's mean
    departure: np.ndarray  # (bands,): how far each band is from what is expected, in deviations


@dataclass(frozen=True, eq=False)
class AnomalyResult:
    method: str
    places: Sequence[Place]  # the highest score first
    raster: WrittenRaster  # its `preview` is there even if nothing was written
    highest: Preview  # the highest score near each pixel of that preview, so that none is lost
    model: Model  # the PCA of the scene
    preview: Preview  # of the bands
    grid: Grid


def anomaly(
    imagery: ImageryLike,
    outputs: OutputsLike = None,
    *,
    method: str = LOCAL,
    top: int = DEFAULT_TOP,
    run: Run | None = None,
) -> AnomalyResult:
    """Write one band that is high where a pixel is unusual.

    Parameters
    ----------
    method : "local" compares each pixel with its surroundings. "rx" is the squared Mahalanobis
        distance from the scene's mean.
    top : how many places to list. They lie inside the area and the mask.
    """
    check_method(method, METHODS)
    if not 0 <= top <= MOST_PLACES:
        raise PcaError(f"TOP is {top}: give a number from 0 to {MOST_PLACES:,}.")
    wanted = Outputs.of(outputs, refusing=("model", *COUNTS))
    with run or Run() as run:
        wanted.claim(run)
        scene = open_scene(Imagery.of(imagery), run)
        log_scene(scene, run)
        with Engine(scene, run, reread=True) as engine:
            stage = run.stages(survey=2, score=3, write=0.5, places=0.2)
            stage("survey")
            model, preview = background(engine, inverted=True)
            stage("score")
            source = (_local_distances if method == LOCAL else _rx_scores)(engine, model)
            stage("write")
            name = "Local anomaly" if method == LOCAL else "RX"
            origin = origin_of(model, scene)
            spec = RasterSpec(wanted.raster, [name], origin=origin, options=wanted.options)
            raster, highest, found = _write(engine, source, spec, method, top)
            stage("places")
            places = _described(engine, model, found, method)
    return AnomalyResult(method, places, raster, highest, model, preview, scene.grid)


def _rx_scores(engine: Engine, model: Model) -> KeptPixels:
    white = whitener(model.moments)
    measure = Measure.of(model.moments.mean, white[:0], white)
    return _computed(engine, engine.derived(lambda block: measure(block.pixels)[1][None]))


def _local_distances(engine: Engine, model: Model) -> KeptPixels:
    def distances(block: Block) -> np.ndarray:
        image = block.image(np.where(block.pixels.valid, block.pixels.stored, np.float32("nan")))
        result = np.full((1, *block.window.shape), np.nan, "float32")
        inner = _without_margin(block.window, engine).within(block.window)
        result[0][inner] = surroundings.ring_distance(image, inner)
        return result.reshape(1, -1)

    stage, describe = engine.run.stages(features=2, rings=1), surroundings.Features(model.moments)
    stage("features")
    features = _computed(engine, engine.derived(lambda block: describe(block.pixels)))
    stage("rings")
    return _computed(engine, engine.derived(distances, surroundings.RING_MARGIN, features))


def _computed(engine: Engine, source: KeptPixels) -> KeptPixels:
    """Make every tile now, so that the next pass finds its margins ready."""
    for _ in engine.fold(lambda _: None, engine.tiling.windows, source):
        pass
    return source


def _without_margin(window: Window, engine: Engine) -> Window:
    """No margin was added where a block ends with the scene."""
    extent, margin = engine.scene.extent, surroundings.RING_MARGIN
    return Window.between(
        window.left + margin * (window.left > extent.left),
        window.top + margin * (window.top > extent.top),
        window.right - margin * (window.right < extent.right),
        window.bottom - margin * (window.bottom < extent.bottom),
    )


def _write(
    engine: Engine, source: KeptPixels, spec: RasterSpec, method: str, top: int
) -> tuple[WrittenRaster, Preview, np.ndarray]:
    """Also returns the highest peaks, as rows of score, row and column."""
    highest, found = Preview(engine.scene.extent, 1, "float32"), [np.empty((0, 3))]

    @lru_cache(engine.run.threads)  # the rider asks again
    def scores(block: Block) -> np.ndarray:
        values = np.where(block.pixels.valid, block.pixels.stored[0], np.float32("nan"))
        image = block.image(values)
        return surroundings.against_clutter(image) if method == LOCAL else image

    def find(block: Block, window: Window, _: Sequence[np.ndarray]) -> np.ndarray:
        score = scores(block)
        counted = np.where(block.image(block.counted.valid), score, np.float32("nan"))
        inner = window.within(block.window)
        rows, columns = np.nonzero(peaks(counted)[inner])
        return np.column_stack(
            [score[inner][rows, columns], rows + window.top, columns + window.left]
        )

    def keep(part: np.ndarray) -> None:
        places = (part[:, 1:] - highest.extent[1::-1]).astype(int) // highest.step
        np.fmax.at(highest.image[0], tuple(places.T), part[:, 0])
        both = np.vstack([found[0], part])
        found[0] = both[np.lexsort((both[:, 2], both[:, 1], -both[:, 0]))[:top]]

    margin = APART + surroundings.CLUTTER_MARGIN * (method == LOCAL)
    raster = engine.write(
        lambda block: [scores(block).reshape(1, -1)], [spec], margin, (find, keep), source
    )[0]
    np.fmax(highest.image, raster.preview.image, out=highest.image)
    return raster, highest, found[0]


def _described(engine: Engine, model: Model, found: np.ndarray, method: str) -> list[Place]:
    scene, oddness = engine.scene, Oddness(model.moments)
    places: list[Place] = []
    points = scene.grid.to_map(found[:, :0:-1] + 0.5) if len(found) else ()
    offsets = surroundings.ring(1)
    reach = int(offsets.max()) if method == LOCAL else 0
    with closing(OpenFiles(MOST_OPEN_FILES)) as files:
        for (score, *position), point in zip(found, points):
            engine.run.progress(len(places) / len(found))
            row, column = map(int, position)
            window = Window(column, row, 1, 1).grown(reach).clipped(scene.extent)
            pixels = scene.reader.read(files, window)
            centre = np.array([row - window.top, column - window.left])
            around = offsets + centre
            around = around[((around >= 0) & (around < window.shape)).all(axis=1)] @ (
                window.width,
                1,
            )
            around = around[pixels.valid[around]]
            spectrum = pixels.values(centre[None] @ (window.width, 1))[:, 0]
            usual = np.median(pixels.values(around), axis=1) if around.size else model.moments.mean
            on_map = (float(point[0]), float(point[1])) if np.isfinite(point).all() else None
            departure = oddness.departure(spectrum - usual)
            places.append(Place(column, row, on_map, float(score), spectrum, usual, departure))
    return places
