"""A seeded sample spread over the counted pixels, for methods that iterate."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ...core.errors import PcaError
from .block import Block
from .engine import Engine


def check_seed(seed: int) -> None:
    if seed < 0:
        raise PcaError(f"SEED is {seed}: give 0 or a larger whole number.")


def sample(
    engine: Engine,
    counted: float,
    size: int,
    seed: int,
    take: Callable[[Block, np.ndarray], np.ndarray] = lambda block, drawn: block.pixels.values(
        drawn
    ),
) -> np.ndarray:
    """Values (bands, about `size`) drawn evenly from the `counted` pixels; all, if fewer.

    `take` may return something else about a block's drawn pixels, with them along its last axis.
    """
    share = min(size / counted, 1)

    def draw(block: Block) -> np.ndarray:
        generator = np.random.default_rng([seed, block.window.left, block.window.top])
        columns = np.flatnonzero(block.counted.valid)
        wanted = min(math.floor(share * columns.size + generator.random()), columns.size)
        return take(block, np.sort(generator.choice(columns, wanted, replace=False)))

    return np.concatenate(list(engine.fold(draw)), axis=-1)
