"""How the results of change detection look, on the map and in the report."""

from __future__ import annotations

from ..core.colours import VERMILION
from ..core.methods.change.magnitude import CERTAIN
from ..jobs.change.result import ChangeResult
from ..raster.write.writer import WrittenRaster
from . import styles
from .change_kinds import described
from .styles import Entry

CHANGED, UNCHANGED = VERMILION, "#e4e4e4"


def components(raster: WrittenRaster, result: ChangeResult) -> str:
    """The three leading change components in colour, or the first in grey. Zero is mid-grey."""
    ranked, channels = result.fit.ranked, []
    for index in ranked[: 3 if len(ranked) >= 3 else 1]:
        reach = max(map(abs, styles.stretch(raster.preview.values[index])))
        channels.append(styles.Channel(index + 1, -reach, reach))
    return styles.stretched(channels)


def magnitude_entries(result: ChangeResult) -> list[Entry]:
    """Dark up to the threshold, then glowing."""
    split = result.threshold or result.automatic_threshold
    top = max(CERTAIN, 2 * split)
    return [
        Entry(0, "0", "#000004"),
        Entry(split, f"{split:g}", "#51127c"),
        Entry(split + (top - split) / 4, f"{split + (top - split) / 4:.3g}", "#d3436e"),
        Entry((split + top) / 2, f"{(split + top) / 2:.3g}", "#fc8961"),
        Entry(top, f"{top:g} or more", "#fcfdbf"),
    ]


def mask() -> str:
    """Unchanged ground is clear, so that the imagery below shows through."""
    return styles.classes([Entry(0, "No change", UNCHANGED, 0), Entry(1, "Change", CHANGED)])


def kinds(result: ChangeResult) -> str:
    entries = [Entry(its.kind.number, its.label, its.colour) for its in described(result)]
    return styles.classes([Entry(0, "No change", UNCHANGED, 0), *entries])
