"""What every report says about its inputs, its settings and how to repeat it."""

from __future__ import annotations

import configparser
from collections.abc import Sequence

from ...core.bands.band import Band, listing, number_ranges
from ...core.model.history import History
from ...raster.read.formats.metadata import file_name
from ...raster.resources import RESOURCES
from ..wording import MANY_BANDS, percent
from .page import Facts, Item, Section, Text

_NO_FOLDERS = "Folders are left out, so that this page can be shared. The run's log has them."


def subtitle(history: History) -> str:
    return listing([file_name(path) for path in history.inputs], 2)


def provenance_section(
    history: History,
    pixel_count: float,
    facts: Sequence[tuple[str, str]] = (),
    unit: str = "Pixels",
) -> Section:
    """`facts` are the method's own settings."""
    history, total = history.shareable(), history.grid_pixel_count
    of_total = f" of {total:,} ({percent(100 * pixel_count / total)})" if total else ""
    pairs = [("Inputs", listing(history.inputs, 30))] if history.inputs else []
    pairs += [(f"{unit} used", f"{pixel_count:,.0f}{of_total}"), *facts, ("Made by", made_by())]
    items: list[Item] = [Facts(pairs), *map(Text, history.notes)]
    if history.command:
        items += [Text("To repeat it", "heading"), Text(history.command, "code"), Text(_NO_FOLDERS)]
    return Section("What was done", items)


def bands_used(bands: Sequence[Band]) -> str:
    if len(bands) < MANY_BANDS:
        return ", ".join(band.name for band in bands)
    return f"{len(bands)}, at positions {number_ranges([band.number for band in bands])}"


def made_by() -> str:
    metadata = configparser.ConfigParser()
    metadata.read(RESOURCES.parent / "metadata.txt", encoding="utf-8")
    return f"Raster PCA {metadata['general']['version']}"
