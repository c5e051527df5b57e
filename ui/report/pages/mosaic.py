"""The report of a mosaic: its map, its seams, and what each scene's values were changed by."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ....core.bands.band import listing
from ....jobs.mosaic import Mosaic
from ...styles import true_colour
from ...wording import significant
from ..figures.canvas import show_image
from ..figures.map_frame import MapFrame
from ..page import Item, Page, Picture, Section, Table, Text
from ..provenance import bands_used, provenance_section, subtitle

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_BANDS_LISTED = 12


def mosaic_page(result: Mosaic) -> Page:
    preview, grid = result.raster.preview, result.grid
    lead = (
        f"{len(result.names)} scenes with {len(result.bands)} bands were joined on the pixels of "
        f"{result.names[0]}, which keeps its values."
    )
    summary: list[Item] = [Text(lead, "lead"), *(Text(its, "warning") for its in result.warnings)]
    covered = np.isfinite(preview.values[0]).mean() * result.history.grid_pixel_count
    facts = [
        ("Bands", bands_used(result.bands)),
        ("Size", f"{preview.extent.width:,} x {preview.extent.height:,} pixels"),
    ]
    sections = [
        Section("Summary", [*summary, _map(result, MapFrame(grid, preview))]),
        *([Section("Seams", [_seams(result), _factors(result)])] if result.overlaps else []),
        provenance_section(
            result.history, covered, facts, "Pixels" if preview.step == 1 else "Estimated pixels"
        ),
    ]
    return Page("Mosaic", subtitle(result.history), sections)


def _map(result: Mosaic, frame: MapFrame) -> Picture:
    preview = frame.preview

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        show_image(axes, preview.image[true_colour(result.bands) if len(result.bands) > 2 else 0])
        for number, window in enumerate(result.windows, 1):
            outline = frame.place(result.grid.to_map(window.lattice(1)))[[0, 1, 3, 2, 0]]
            axes.plot(*outline.T, color="white", linewidth=0.6, linestyle=":")
            box = {"facecolor": "white", "edgecolor": "none", "pad": 2}
            x, y = outline[:4].mean(axis=0)
            axes.text(x, y, str(number), bbox=box, ha="center", clip_on=True)
        frame.draw(axes)

    scenes = listing([f"{number} is {name}" for number, name in enumerate(result.names, 1)], 20)
    return Picture(
        "mosaic", f"Dotted lines bound the scenes: {scenes}. {frame.description}", draw, 6
    )


def _seams(result: Mosaic) -> Table:
    as_given = np.ones_like(result.gains), np.zeros_like(result.offsets)
    rows = [
        [
            f"{overlap.first + 1} and {overlap.second + 1}",
            f"{overlap.seam(*as_given):.1f}",
            f"{overlap.seam(result.gains, result.offsets):.1f}",
        ]
        for overlap in result.overlaps
    ]
    definition = (
        "The median difference between two scenes where they overlap, in percent of the values and "
        "averaged over the bands. A step that remains is ground that changed between the dates."
    )
    return Table(
        "Steps at the seams", definition, ["Scenes", "As given (%)", "In the mosaic (%)"], rows
    )


def _factors(result: Mosaic) -> Table:
    rows = [
        [f"{number}, {band.name}", f"{gain:.4f}", significant(offset, 4)]
        for number, (gains, offsets) in enumerate(zip(result.gains, result.offsets), 1)
        for band, gain, offset in zip(result.bands, gains, offsets)
        if number > 1
    ]
    definition = "The mosaic holds each value times the gain, plus the offset."
    header = ["Scene and band", "Gain", "Offset"]
    return Table(
        "Gains and offsets", definition, header, rows, folded=len(rows) > _MOST_BANDS_LISTED
    )
