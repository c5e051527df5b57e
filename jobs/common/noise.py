"""The statistics pass of the jobs that need to know the noise."""

from __future__ import annotations

from collections.abc import Callable

from ...core.methods.noise.estimate import AUTO
from ...core.methods.noise.neighbours import Neighbours, Summary, thinning_step
from ...core.statistics.pixels import Pixels
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.survey import Survey, survey


def survey_with_neighbours(
    engine: Engine, noise: str = AUTO, prepare: Callable[[Pixels], Pixels] | None = None
) -> tuple[Survey, Neighbours]:
    """One pass for all that the estimate named by `noise` needs."""
    scene, extent = engine.scene, engine.scene.extent
    step = thinning_step(scene.region.bounds.size) if noise == AUTO else 1
    neighbours = Neighbours(len(scene.bands), extent.shape, step, lines=noise == AUTO)

    def summarise(block: Block) -> Summary:
        pixels, window = prepare(block.counted) if prepare else block.counted, block.window
        top, left = window.top - extent.top, window.left - extent.left
        return neighbours.summarise(pixels, window.shape, top, left)

    return survey(engine, prepare, (summarise, neighbours.add)), neighbours
