"""A stack laid on one grid, with its fill and its region: everything the engine reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.bands.band import Band, listing, number_ranges
from ...core.bands.validity import nodata_text, parse_nodata
from ...core.errors import PcaError
from ...core.model.history import History
from ..credentials import without_secrets
from ..engine.spool import Spool
from ..geometry.alignment import common_grid, lattice_by_size
from ..geometry.grid import Grid, Window
from ..products.sensors import sensor_band
from .fill import Findings, examine, with_nodata
from .imagery import COARSEST, FINEST, Imagery
from .reader import Part, StackReader
from .region import Region
from .source import StoredBand, stored_bands
from .stack import Stack


@dataclass(frozen=True)
class Scene:
    stack: Stack
    grid: Grid
    reader: StackReader
    region: Region
    clip: bool
    nodata: str  # NODATA as it was given
    notes: tuple[str, ...]
    paths: tuple[str, ...]  # every file that it reads
    findings: Findings

    @classmethod
    def of(
        cls,
        stack: Stack,
        imagery: Imagery,
        offered: Stack,
        find_fill: bool = True,
        draft: Scene | None = None,
        spool: Spool | None = None,
    ) -> Scene:
        """Lay out the bands of `stack`, which were chosen from `offered`, as `imagery` asks.

        A `draft` with these bands and more saves examining them and reading the region again.
        """
        nodata, given = parse_nodata(imagery.nodata), nodata_text(imagery.nodata)
        notes = [f"These stored values are nodata (NODATA): {given}."] if nodata.ranges else []
        stack = with_nodata(stack.with_alpha_as_data(), nodata.ranges)
        offered = with_nodata(offered, nodata.ranges)
        grid, grid_paths = _grid(stack, imagery)
        find_fill = find_fill and nodata.find_fill
        findings = draft.findings if draft else examine(stack, offered, find_fill, spool)
        stack, offered = findings.marked(stack), findings.marked(offered)
        reader = StackReader(stack.stored, grid)
        if draft and draft.grid == grid:
            region = draft.region
        else:
            region = Region(imagery, offered.usable(), grid)
        notes += [
            *_sensor_notes(stack),
            *findings.notes,
            *_grid_notes(reader.parts, grid),
            *region.notes,
        ]
        paths = [path for file in stack.files for path in file.parts]
        paths += [*region.paths, *grid_paths]
        return cls(
            stack, grid, reader, region, imagery.clip, given, tuple(notes), tuple(paths), findings
        )

    @property
    def bands(self) -> tuple[Band, ...]:
        return self.stack.bands

    @property
    def extent(self) -> Window:
        """The part of the grid that outputs cover."""
        return self.region.bounds if self.clip else self.grid.whole

    def history(self, command: str = "") -> History:
        return History(
            inputs=tuple(without_secrets(file.path) for file in self.stack.files),
            input_band_count=sum(file.band_count for file in self.stack.files),
            grid_pixel_count=self.grid.whole.size,
            dropped_bands=self.stack.dropped,
            notes=(*dropped_notes(self.stack), *self.notes),
            nodata=self.nodata,
            command=command,
        )


def dropped_notes(stack: Stack) -> list[str]:
    notes = []
    for reason in dict.fromkeys(dropped.reason for dropped in stack.dropped):
        bands = [dropped.band for dropped in stack.dropped if dropped.reason == reason]
        names = f" ({listing([band.name for band in bands])})" if len(bands) <= 4 else ""
        numbers = number_ranges([band.number for band in bands])
        notes.append(f"Left out band{'s' * (len(bands) > 1)} {numbers}{names}: {reason}.")
    return notes


def _sensor_notes(stack: Stack) -> list[str]:
    sensors = dict.fromkeys(band.sensor for band in stack.bands if band.sensor and stack.known_by)
    return [f"The bands are taken for those of {name}, by {stack.known_by}." for name in sensors]


def deciding_grid(bands: Sequence[StoredBand], finest: bool = False) -> Grid:
    """The coarsest or finest grid, leaving aside bands such as Sentinel-2's 60 m ones."""
    deciding = [band for band in bands if not getattr(sensor_band(band.band), "coarse", False)]
    return lattice_by_size({band.file.grid: band.file.name for band in deciding or bands}, finest)


def _grid(stack: Stack, imagery: Imagery) -> tuple[Grid, tuple[str, ...]]:
    grids = {band.file.grid: band.file.name for band in stack.stored}
    if imagery.grid_layer is not None:
        reference = stored_bands(imagery.grid_layer)[0].file
        return common_grid(reference.grid, reference.name, grids), reference.parts
    if imagery.grid not in (COARSEST, FINEST):
        raise PcaError(f'GRID is "{imagery.grid}": choose {COARSEST} or {FINEST}.')
    lattice = deciding_grid(stack.stored, imagery.grid == FINEST)
    return common_grid(lattice, grids[lattice], grids), ()


def _grid_notes(parts: list[Part], grid: Grid) -> list[str]:
    notes = []
    if any(part.placement.source != grid for part in parts):
        notes.append(
            f"The inputs are read on a common grid of {grid.width} x {grid.height} pixels."
        )
    for part in parts:
        names, source = listing([band.band.name for band in part.bands]), part.placement.source
        if not part.placement.lines_up:
            how = "nearest neighbour" if part.nearest else "area-weighted average"
            notes.append(
                f"Resampled {names} from {source.width} x {source.height} pixels by {how}."
            )
        if (grid.transform and not source.transform) or (grid.crs and not source.crs):
            notes.append(f"Took {names}, which lack georeferencing, to lie like the other inputs.")
    return notes
