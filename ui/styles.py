"""Layer styles as QML text, stretched from previews so that QGIS need not scan the file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.bands.band import Band, nearest_band
from ..raster.resources import render
from ..raster.write.sidecars import STYLE_MARK
from ..raster.write.staging import Staging
from ..raster.write.writer import WrittenRaster

_STRETCH_PERCENTILES = (2, 98)
_TRUE_COLOUR = ((660, 620, 700), (555, 520, 600), (480, 440, 515))


class Channel(NamedTuple):
    band: int  # from 1
    low: float  # shown darkest
    high: float


class Entry(NamedTuple):
    value: float
    label: str
    colour: str  # #rrggbb
    alpha: int = 255


def stretch(values: np.ndarray) -> tuple[float, float]:
    """The values to show as darkest and brightest."""
    finite = values[np.isfinite(values)]
    if not finite.size:
        return 0.0, 1.0
    low, high = np.percentile(finite, _STRETCH_PERCENTILES)
    if low == high:
        low, high = finite.min(), finite.max()
    return (float(low), float(high)) if low < high else (float(low) - 1, float(low) + 1)


def composite(raster: WrittenRaster, indices: Sequence[int] = (0, 1, 2)) -> str:
    """Three bands in red, green and blue; the first in grey if there are fewer than three."""
    if len(raster.names) < 3:
        return grey(raster)
    return stretched([_channel(raster, index) for index in indices])


def grey(raster: WrittenRaster, index: int = 0) -> str:
    return stretched([_channel(raster, index)])


def stretched(channels: Sequence[Channel]) -> str:
    """One channel in grey, or three in red, green and blue."""
    return _style("composite" if len(channels) == 3 else "grey", channels=channels)


def ramp(entries: Sequence[Entry], index: int = 0) -> str:
    return _style("ramp", entries=entries, band=index + 1)


def classes(entries: Sequence[Entry], index: int = 0) -> str:
    return _style("classes", entries=entries, band=index + 1)


def true_colour(bands: Sequence[Band]) -> list[int]:
    """The red, green and blue bands where wavelengths tell them, else the first three."""
    found = [nearest_band(bands, *colour) for colour in _TRUE_COLOUR]
    return [0, 1, 2] if None in found else [index or 0 for index in found]


def save_style(files: Staging, raster_path: str, style: str) -> None:
    """Put the style beside the raster, where QGIS finds it, unless the user has one there."""
    with files.writing(raster_path) as staged:
        staged.with_suffix(".qml").write_text(style, encoding="utf-8")


def _channel(raster: WrittenRaster, index: int) -> Channel:
    return Channel(index + 1, *stretch(raster.preview.values[index]))


def _style(kind: str, **values: object) -> str:
    return render("style.qml", kind=kind, mark=STYLE_MARK, **values)
