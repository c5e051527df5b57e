"""What was found of each reference, gathered while the scores are written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...raster.engine.block import Block
from ...raster.geometry.grid import Window

_SAMPLED = 200  # pixels of a block, for one reference's mean


@dataclass(frozen=True, eq=False)
class Found:
    """Of the pixels inside the area and the mask. Each array has a row per reference."""

    counts: np.ndarray  # of the pixels that it matches best
    sums: np.ndarray  # (references, bands): of their spectra, estimated from an even sample
    top_scores: np.ndarray  # -inf if it was not scored
    top_places: np.ndarray  # (references, 2): column and row, from 0
    top_spectra: np.ndarray  # (references, bands)

    @classmethod
    def of(cls, block: Block, window: Window, images: Sequence[np.ndarray]) -> Found:
        """`images` are the scores and the best matches within `window`."""
        scores, best = (image.reshape(len(image), -1) for image in images)
        columns = block.cropped(np.arange(block.window.size), window).ravel()
        counted = block.counted.valid[columns]
        best = np.where(counted, best[0], 0)
        counts = np.bincount(best, minlength=len(scores) + 1)[1:]
        sums = np.zeros((len(scores), len(block.pixels.stored)))
        for row in np.flatnonzero(counts):
            some = columns[np.flatnonzero(best == row + 1)[:: counts[row] // _SAMPLED + 1]]
            sums[row] = counts[row] * block.pixels.values(some).mean(axis=1)
        scores = np.where(counted & ~np.isnan(scores), scores, -np.inf)
        top = scores.argmax(axis=1)
        places = np.column_stack([top % window.width, top // window.width]) + window[:2]
        with np.errstate(all="ignore"):  # a block may have no valid pixel
            return cls(
                counts, sums, scores.max(axis=1), places, block.pixels.values(columns[top]).T
            )

    def merge(self, other: Found) -> Found:
        higher = (other.top_scores > self.top_scores)[:, None]
        return Found(
            self.counts + other.counts,
            self.sums + other.sums,
            np.maximum(self.top_scores, other.top_scores),
            np.where(higher, other.top_places, self.top_places),
            np.where(higher, other.top_spectra, self.top_spectra),
        )

    @property
    def means(self) -> np.ndarray:
        """(references, bands); NaN where nothing was found."""
        return self.sums / np.where(self.counts, self.counts, np.nan)[:, None]
