"""What the engine hands to a method: the pixels of one window, row by row."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.statistics.pixels import Pixels
from ..geometry.grid import Window


@dataclass(frozen=True, eq=False)
class Block:
    window: Window
    pixels: Pixels  # valid where a result is to be written
    in_region: Callable[[], np.ndarray | None]  # None: everywhere. Few writing passes ask.

    @property
    def counted(self) -> Pixels:
        """Valid where statistics are to be taken."""
        return self.pixels.where(self.in_region())

    def image(self, per_pixel: np.ndarray) -> np.ndarray:
        """Give the last axis its rows and columns back."""
        return per_pixel.reshape(*per_pixel.shape[:-1], *self.window.shape)

    def cropped(self, per_pixel: np.ndarray, window: Window) -> np.ndarray:
        """The same, for only a window within the block."""
        return self.image(per_pixel)[(..., *window.within(self.window))]
