"""Any list of rasters as one list of described bands."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.bands.band import Band
from ...core.bands.selection import select_bands
from ...core.errors import PcaError
from ...core.model.history import DroppedBand
from ..products.sensor_bands import labelled
from .formats.metadata import ALPHA, is_quality_layer
from .imagery import Imagery
from .source import RasterFile, SourceLike, StoredBand, stored_bands


@dataclass(frozen=True)
class Stack:
    stored: tuple[StoredBand, ...]
    files: tuple[RasterFile, ...]  # all inputs, also those whose bands were left out
    dropped: tuple[DroppedBand, ...] = ()
    known_by: str = ""  # how the wavelengths were inferred, if the files do not state them

    @classmethod
    def open(cls, sources: Sequence[SourceLike]) -> Stack:
        """Every band of every source, in the order given."""
        if not sources:
            raise PcaError("No raster was given: choose at least one as INPUT.")
        stored: list[StoredBand] = []
        for source in sources:
            stored += stored_bands(source, len(stored) + 1)
        stack = cls(tuple(stored), tuple(dict.fromkeys(band.file for band in stored)))
        return stack.described(_distinctly_named(_named(stack)))

    @classmethod
    def of(cls, imagery: Imagery) -> Stack:
        """Every band of `imagery`, described as its `sensor` says."""
        return labelled(cls.open(imagery.sources), imagery.bands, imagery.sensor)[0]

    @property
    def bands(self) -> tuple[Band, ...]:
        return tuple(stored.band for stored in self.stored)

    def described(self, bands: Sequence[Band]) -> Stack:
        return replace(
            self, stored=tuple(replace(old, band=band) for old, band in zip(self.stored, bands))
        )

    def select(self, indices: Sequence[int]) -> Stack:
        return replace(self, stored=tuple(self.stored[index] for index in indices))

    def without(self, reasons: Mapping[int, str | None]) -> Stack:
        """Drop the bands, by index, for which there is a reason."""
        dropped = tuple(
            DroppedBand(self.stored[index].band, reason)
            for index, reason in sorted(reasons.items())
            if reason
        )
        kept = [index for index in range(len(self.stored)) if not reasons.get(index)]
        return replace(self.select(kept), dropped=self.dropped + dropped)

    def with_alpha_as_data(self) -> Stack:
        """An alpha band that is among these bands masks nothing."""
        data = {(band.file, (band.index, False)) for band in self.stored if band.unfit == ALPHA}
        stored = (replace(b, mask=None) if (b.file, b.mask) in data else b for b in self.stored)
        return replace(self, stored=tuple(stored)) if data else self

    def listed(self, bands: str) -> Stack:
        """The bands that `BANDS` names, fit or not."""
        return self.select(select_bands(bands, self.bands))

    def usable(self, bands: str = "") -> Stack:
        """The bands that `BANDS` names, less those that their metadata rules out."""
        stack = self.listed(bands)
        reasons = {index: stored.unfit for index, stored in enumerate(stack.stored)}
        if bands.strip():
            reasons = {index: None if why == ALPHA else why for index, why in reasons.items()}
        else:
            for index, band in enumerate(stack.bands):
                if is_quality_layer(band):
                    reasons[index] = "a quality or auxiliary layer, not a spectral band"
        return stack.without(reasons)


def _named(stack: Stack) -> list[Band]:
    """A band without a name takes its sensor's code, its file's name or its number."""
    bands = []
    for stored in stack.stored:
        stem = (
            stored.file.name if ":" in stored.file.name else os.path.splitext(stored.file.name)[0]
        )
        if stored.file.band_count == 1:
            own = "" if stored.band.name in ("Band 1", "Layer_1") else stored.band.name
            name = stored.band.code or own or stem
        elif stored.band.file != stored.file.name:  # a VRT's band, made from that file
            name = (
                stored.band.name or stored.band.code or os.path.splitext(stored.band.file or "")[0]
            )
        elif len(stack.files) == 1:
            name = stored.band.name or f"Band {stored.index}"
        else:
            name = stored.band.name or f"{stem} band {stored.index}"
        bands.append(replace(stored.band, name=name))
    return bands


def _distinctly_named(bands: list[Band]) -> list[Band]:
    """Tell repeated names apart by date, or else by file, or else by position."""
    for detail in ("date", "file", "number"):
        names = Counter(band.name for band in bands)
        pairs = Counter((band.name, getattr(band, detail)) for band in bands)
        bands = [
            replace(
                band, name=f"{band.name} ({getattr(band, detail)})", code=band.code or band.name
            )
            if getattr(band, detail) and pairs[band.name, getattr(band, detail)] < names[band.name]
            else band
            for band in bands
        ]
    return bands
