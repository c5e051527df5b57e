"""What a look at the inputs shows that their files do not say: fill, and bands of mere noise."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from ...core.bands.band import listing
from ...core.bands.validity import Span, just_beyond, spans_of, spans_of_value
from ...core.bands.water_vapour import is_absorbed, noisy_bands
from ...core.fill.evidence import MANY
from ...core.fill.patterns import spread_over
from ...core.fill.search import Fill, find_fill, varies
from ..engine.spool import Spool
from ..products.sensors import sensors
from .files import OpenFiles
from .patches import Patches, read_patches
from .source import WITNESSES, FillPattern, Place, RasterFile, StoredBand
from .stack import Stack

_MOST_OPEN_FILES = 64


@dataclass
class Findings:
    spans: dict[Place, tuple[Span, ...]] = field(default_factory=dict)
    patterns: dict[Place, tuple[FillPattern, ...]] = field(default_factory=dict)
    varying: set[Place] = field(default_factory=set)  # seen to have two values that are data
    noisy: set[Place] = field(default_factory=set)  # water-vapour bands
    notes: list[str] = field(default_factory=list)
    zero_filled: set[str | None] = field(default_factory=set)  # sensors seen to keep 0 for fill

    def marked(self, stack: Stack) -> Stack:
        return replace(stack, stored=tuple(map(self._marked, stack.stored)))

    def _marked(self, band: StoredBand) -> StoredBand:
        if band.place not in self.spans:
            return band
        nodata = band.nodata + self.spans[band.place]
        if band.band.sensor in self.zero_filled and _reserves_zero(band) and band.dtype.kind == "u":
            nodata = tuple(dict.fromkeys((*nodata, (0.0, 0.0))))
        return replace(band, nodata=nodata, patterns=self.patterns[band.place])


def with_nodata(stack: Stack, ranges: Sequence[Span]) -> Stack:
    """`ranges` are the stored values that NODATA names."""
    if not ranges:
        return stack
    stored = (replace(b, nodata=b.nodata + spans_of(ranges, b.dtype)) for b in stack.stored)
    return replace(stack, stored=tuple(stored))


def examine(stack: Stack, offered: Stack, fill: bool, spool: Spool | None = None) -> Findings:
    """Look at the bands of `stack`, which were chosen from `offered`; for `fill` only if asked."""
    findings = Findings()
    with closing(OpenFiles(_MOST_OPEN_FILES, spool)) as files:
        for bands in _rasters(stack):
            search = fill and not all(_states_its_fill(band.file) for band in bands)
            wet = any(is_absorbed(band.band.wavelength_nm) for band in bands)
            bands = [*bands, *_witnesses(bands, offered)] if search else bands
            patches = read_patches(bands, files, glance=not (search or wet))
            valid = _note_fill(bands, patches, findings) if search else patches.valid
            stored, valid = (its.reshape(len(bands), -1) for its in (patches.stored, valid))
            alive = [varies(values[its]) for values, its in zip(stored, valid)]
            findings.varying |= {band.place for band, its in zip(bands, alive) if its}
            gains = np.array([band.gain for band in bands])
            wavelengths = [b.band.wavelength_nm if its else None for b, its in zip(bands, alive)]
            findings.noisy |= {
                bands[i].place for i in noisy_bands(stored, valid, gains, wavelengths)
            }
    return findings


def _rasters(stack: Stack) -> list[list[StoredBand]]:
    """Bands that would share their fill: those of one file, or single-band files on one grid."""
    rasters: dict[Hashable, list[StoredBand]] = defaultdict(list)
    for band in stack.stored:
        file = band.file
        rasters[band.group, file.grid, file.path if file.band_count > 1 else None].append(band)
    return list(rasters.values())


def _witnesses(bands: Sequence[StoredBand], offered: Stack) -> list[StoredBand]:
    """Other bands of the same file, which tell true zeros in a few chosen bands from fill."""
    used, path = {band.place for band in bands}, bands[0].file.path
    own = (band for band in offered.stored if band.file.path == path and not band.unfit)
    unused = [band for band in own if band.place not in used]
    return spread_over(unused, WITNESSES)


def _states_its_fill(file: RasterFile) -> bool:
    """pca:stack knows the fill of a product whose values it can convert."""
    return "product" in file.tags and file.tags.get("quantity") != "the file's values"


def _reserves_zero(band: StoredBand) -> bool:
    """Landsat, Sentinel-2 and ASTER keep the count 0 for fill, unless the file names another."""
    sensor = sensors().get(band.band.sensor or "")
    return bool(sensor and sensor.fill == 0 and band.dtype.kind in "ui" and not band.nodata)


def _note_fill(bands: list[StoredBand], patches: Patches, findings: Findings) -> np.ndarray:
    """Returns which values of the patches are data."""
    valid = patches.valid
    outside = [_outside_valid_range(*its) for its in zip(bands, patches.stored, valid)]
    reserved = [index for index, band in enumerate(bands) if _reserves_zero(band)]
    fill = find_fill(patches.stored, valid, patches.whole, reserved)
    if 0 in fill.seen:
        findings.zero_filled |= {bands[i].band.sensor for i in reserved if 0 in fill.values[i]}
    patterns = [
        FillPattern({bands[i].place: value for i, value in its.items()}, [bands[i] for i in its])
        for its in fill.patterns
    ]
    for band, beyond, values in zip(bands, outside, fill.values):
        if band.dtype.kind == "u":  # the largest Int16 lies in the midst of UInt16's counts
            values = values - ({2**15 - 1} - set(fill.seen))
        spans = (its for its in _spans(frozenset(values), band.dtype) if its not in band.nodata)
        findings.spans[band.place] = (*beyond, *spans)
        findings.patterns[band.place] = tuple(its for its in patterns if band.place in its.values)
    findings.notes += _notes(bands, fill, any(outside))
    return fill.valid


@lru_cache
def _spans(values: frozenset[float], dtype: np.dtype) -> tuple[Span, ...]:
    return tuple(span for value in sorted(values) for span in spans_of_value(value, dtype))


def _outside_valid_range(
    band: StoredBand, image: np.ndarray, valid: np.ndarray
) -> tuple[Span, ...]:
    """Also hides those values in `valid`."""
    if not band.valid_range:
        return ()
    low, high = band.valid_range
    outside = valid & ((image < np.float64(low)) | (image > np.float64(high)))
    # Programs copy the tag to rasters in other units. Codes are few; measurements are not.
    if 2 * outside.sum() > valid.sum() and len(np.unique(image[outside])) > MANY:
        return ()
    valid &= ~outside
    below, above = just_beyond(low, -math.inf), just_beyond(high, math.inf)
    return spans_of([(-math.inf, below), (above, math.inf)], band.dtype)


def _notes(bands: Sequence[StoredBand], fill: Fill, has_range: bool) -> Iterator[str]:
    files = listing(list(dict.fromkeys(band.file.name for band in bands)), 3)
    if has_range:
        yield f"Values outside the valid range that {files} states are nodata."
    if fill.seen:
        values = listing([f"{value:g}" for value in fill.seen], 4)
        yield (
            f"Found untagged fill ({values}) in {files}: "
            "pixels exactly alike, apart from the data. NODATA=none keeps them."
        )
