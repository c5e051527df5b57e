"""How the pixels behind a model were chosen."""

from __future__ import annotations

from dataclasses import dataclass

from ..bands.band import Band


@dataclass(frozen=True)
class DroppedBand:
    band: Band
    reason: str


@dataclass(frozen=True)
class History:
    """How the pixels behind a model were chosen."""

    inputs: tuple[str, ...] = ()
    input_band_count: int = 0
    grid_pixel_count: int = 0
    dropped_bands: tuple[DroppedBand, ...] = ()
    notes: tuple[str, ...] = ()  # sentences: what was masked, resampled or flipped, and why
    nodata: str = ""  # NODATA as it was given; it holds again where the model is applied
    command: str = ""  # the qgis_process line that repeats the run
