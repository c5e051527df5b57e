"""The part of a scene that statistics are taken from: AREA, MASK and the NDVI range."""

from __future__ import annotations

import numpy as np

from ...core.bands.band import nearest_band
from ...core.errors import PcaError
from ...core.methods.alteration.cover import NEAR_INFRARED, RED
from ..geometry.alignment import footprint
from ..geometry.area import Area, AreaOnGrid
from ..geometry.grid import Grid, Window
from .files import OpenFiles
from .imagery import Imagery
from .reader import StackReader
from .source import stored_bands
from .stack import Stack


class Region:
    def __init__(self, imagery: Imagery, offered: Stack, grid: Grid) -> None:
        """`offered` holds all input bands: NDVI may need some that are not analysed."""
        self.bounds = grid.whole
        self.notes: list[str] = []
        self.paths: list[str] = []
        self._area: AreaOnGrid | None = None
        self._mask: StackReader | None = None
        self._ndvi: tuple[StackReader, float, float] | None = None
        if imagery.area is not None:
            area = Area.of(imagery.area)
            self._area = AreaOnGrid(area, grid)
            self.bounds = self._area.bounds
            self.paths.append(area.path)
            self.notes.append(f"Only pixels inside AREA ({len(area.polygons)} features) count.")
        if imagery.mask is not None:
            mask = stored_bands(imagery.mask)[0]
            self.bounds = self.bounds.clipped(footprint(mask.file.grid, grid, mask.file.name))
            if not self.bounds.size:
                raise PcaError(
                    f"The MASK {mask.file.name} does not overlap the input"
                    f"{' inside AREA' if self._area else ''}: check its position and its CRS."
                )
            self._mask = StackReader([mask], grid, nearest=True)
            self.paths += mask.file.parts
            self.notes.append(f"Only pixels where {mask.file.name} is not 0 count (MASK).")
        if imagery.ndvi is not None:
            self._use_ndvi(*imagery.ndvi, offered, grid)

    @property
    def is_everywhere(self) -> bool:
        return not (self._area or self._mask or self._ndvi)

    def inside(self, files: OpenFiles, window: Window) -> np.ndarray | None:
        """Which pixels lie in both AREA and MASK; None if neither is set."""
        inside = self._area.inside(window) if self._area else None
        if self._mask and (inside is None or inside.any()):
            mask = self._mask.read(files, window)
            allowed = mask.valid & (mask.band(0) != 0)
            inside = allowed if inside is None else inside & allowed
        return inside

    def in_ndvi_range(self, files: OpenFiles, window: Window) -> np.ndarray | None:
        if not self._ndvi:
            return None
        reader, low, high = self._ndvi
        pixels = reader.read(files, window)
        with np.errstate(all="ignore"):
            red, infrared = pixels.band(0), pixels.band(1)
            ndvi = (infrared - red) / (infrared + red)
        return pixels.valid & (ndvi >= low) & (ndvi <= high)

    def _use_ndvi(self, low: float, high: float, offered: Stack, grid: Grid) -> None:
        if not low < high:
            raise PcaError(f"The NDVI range {low:g} to {high:g} is empty: put the lower one first.")
        red, infrared = (nearest_band(offered.bands, *band) for band in (RED, NEAR_INFRARED))
        if red is None or infrared is None:
            raise PcaError(
                "An NDVI range needs red and near-infrared bands, but the input does not say which "
                "they are: use files with wavelengths, or give an NDVI mask as MASK."
            )
        pair = offered.select([red, infrared])
        self._ndvi = StackReader(pair.stored, grid), low, high
        self.notes.append(
            f"Only pixels with NDVI from {low:g} to {high:g} count "
            f"(red {pair.bands[0].name}, near infrared {pair.bands[1].name})."
        )
