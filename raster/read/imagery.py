"""What a job is asked to read, in plain values."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Union

from ...core.bands.selection import as_text
from ...core.errors import PcaError
from ..geometry.area import Area
from .source import Source, SourceLike

AUTO = "auto"
COARSEST, FINEST = "coarsest", "finest"


@dataclass(frozen=True)
class Imagery:
    """The fields mean what the Processing parameters of the same names do."""

    inputs: SourceLike | Sequence[SourceLike]
    bands: str = ""
    nodata: str | float | Sequence[float] | None = None
    area: Area | str | os.PathLike[str] | None = None
    mask: SourceLike | None = None
    clip: bool = False
    ndvi: tuple[float, float] | None = None
    grid: str = COARSEST
    grid_layer: SourceLike | None = None
    sensor: str = AUTO

    def __post_init__(self) -> None:
        object.__setattr__(self, "bands", as_text(self.bands))  # it may be given as [1, 2, 3]

    @classmethod
    def of(cls, imagery: ImageryLike) -> Imagery:
        return imagery if isinstance(imagery, Imagery) else cls(imagery)

    @property
    def sources(self) -> Sequence[SourceLike]:
        single = isinstance(self.inputs, (Source, str, os.PathLike))
        if not (single or isinstance(self.inputs, Sequence)):
            raise PcaError(
                f"INPUT must be a path or a list of paths, not {type(self.inputs).__name__}: for "
                "arrays, use raster_pca.core.arrays."
            )
        return [self.inputs] if single else self.inputs  # type: ignore[list-item, return-value]


ImageryLike = Union[Imagery, SourceLike, Sequence[SourceLike]]
