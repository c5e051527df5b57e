"""The statistics pass: exact moments, and a preview for reports at no further reading."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...core.statistics.moments import Moments
from ...core.statistics.pixels import Pixels
from .block import Block
from .engine import Engine
from .preview import Preview


@dataclass(frozen=True)
class Survey:
    moments: Moments
    preview: Preview  # band values of counted pixels, as `prepare` made them


def survey(
    engine: Engine,
    prepare: Callable[[Pixels], Pixels] | None = None,
    rider: tuple[Callable[[Block], Any], Callable[[Any], None]] | None = None,
) -> Survey:
    """Take the moments of the counted pixels, which `prepare` may first change or thin out.

    A `rider` shares the pass: its first function summarises a block on a worker thread, and its
    second receives those summaries in window order.
    """

    def summarise(block: Block) -> tuple[Moments, Any]:
        pixels = prepare(block.counted) if prepare else block.counted
        preview.add_pixels(block.window, pixels)
        return pixels.moments(), rider[0](block) if rider else None

    bands = len(engine.scene.bands)
    preview, moments = Preview(engine.scene.region.bounds, bands), Moments.empty(bands)
    for part, summary in engine.fold(summarise):
        moments = moments.merge(part)
        if rider:
            rider[1](summary)
    return Survey(moments, preview)
