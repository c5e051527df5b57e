"""What every fitted model has and does, whatever its kind."""

from __future__ import annotations

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np

from ..bands.band import Band, listing
from ..statistics.moments import Moments
from ..statistics.pixels import Pixels
from .document import Document, to_json
from .history import History

if TYPE_CHECKING:
    from .linear import Model

M = TypeVar("M", bound="FittedModel")


@dataclass(frozen=True)
class Transform:
    """From the pixels of a block to the bands of an output."""

    names: Sequence[str]
    # Takes the pixels row by row, and their rows and columns. Returns (names, pixels).
    compute: Callable[[Pixels, tuple[int, int]], np.ndarray]
    dtype: str = "float32"
    nodata: float = math.nan
    margin: int = 0  # how many pixels around a pixel have a say in its result
    palette: Sequence[str] = ()  # for classes: a colour for each value from 1


class FittedModel(ABC):
    """A kind of model is a frozen dataclass with these fields, and is listed in `file.KINDS`."""

    KIND: ClassVar[str]
    FORMAT_VERSION: ClassVar[int] = 2  # the first that can hold this kind

    method: str
    bands: tuple[Band, ...]
    moments: Moments  # of the prepared pixels that it was fitted to
    history: History

    @abstractmethod
    def transform(self, components: int = 0, variance: float | None = None) -> Transform:
        """What applying it writes. A kind that has no components refuses both arguments."""

    @abstractmethod
    def entries(self) -> dict[str, Any]:
        """What its file holds besides the common keys: JSON values and arrays."""

    @classmethod
    @abstractmethod
    def read(cls: type[M], document: Document) -> M:
        """The reverse of `entries`. It raises ValueError, TypeError or KeyError at any fault."""

    def prepared(self, pixels: Pixels) -> Pixels:
        """The values that the model works on, from the bands' own."""
        return pixels

    def linear_parts(self) -> tuple[Model, ...]:
        """The linear models that it consists of, the main one first. Each has its own bands."""
        return ()

    def noted(self: M, *notes: str) -> M:
        history = replace(self.history, notes=self.history.notes + notes)
        return replace(self, history=history)  # type: ignore[type-var]

    def to_json(self, packed: bool = False) -> str:
        """`packed` writes arrays as base64: unreadable, but half the size and much faster."""
        head = {"format_version": self.FORMAT_VERSION, "kind": self.KIND, "method": self.method}
        return to_json(head, self.bands, self.history, self.moments, self.entries(), packed)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, which `load_model` reads."""
        Path(path).write_text(self.to_json(), encoding="utf-8")

    def __repr__(self) -> str:
        names = listing([band.name for band in self.bands], 6)
        head = (
            f"{self.method} model of {len(self.bands)} bands and {self.moments.count:,.0f} pixels"
        )
        return "\n  ".join([head, f"bands: {names}", *self.summary()])

    def summary(self) -> list[str]:
        """A line or two for printing."""
        return []
