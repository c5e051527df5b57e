"""Anything with one value per band: bars for a few bands, a curve over wavelength for many."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ....core.bands.band import Band
from ....core.colours import BLUE, GREY, VERMILION
from ...wording import (
    MANY_BANDS,
    band_names,
    fixed,
    has_spectrum,
    is_series,
    spectral_order,
    stretches,
)
from .canvas import label_bars, label_ticks, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROOM_FOR_LABELS = 52  # characters that fit side by side under one plot
_MOST_TICKS = 16


class BandAxis:
    def __init__(self, bands: Sequence[Band]) -> None:
        self.bands = bands
        self.many = len(bands) >= MANY_BANDS
        self.order = spectral_order(bands) if self.many else list(range(len(bands)))
        self.stretches = stretches(bands) if self.many else [self.order]
        self._spectral, self._names = has_spectrum(bands), band_names(bands)
        self._what = "Date" if is_series(bands) else "Band"
        along = [(band.wavelength_nm or 0) if self._spectral else band.number for band in bands]
        # Sentences say "bands 40-92" only of bands that have no other name.
        self._numeric = self.many and (
            self._spectral
            or all(name.lower() == f"band {b.number}" for name, b in zip(self._names, bands))
        )
        self._numeric &= self._what == "Band"
        if self.many and not self._numeric and np.any(np.diff(along) < 0):
            along, self.stretches = list(range(len(bands))), [self.order]  # sorted by date
        self.x = np.array(along if self.many else self.order, float)

    @property
    def is_compact(self) -> bool:
        """Whether its labels are sure to fit in half an inch, so that they need no measuring."""
        return self._numeric or (
            sum(len(name) + 1 for name in self._names) <= _ROOM_FOR_LABELS
            and max(map(len, self._names)) <= 7
        )

    def label(self, axes: Axes, room: int = _ROOM_FOR_LABELS) -> None:
        """Name the horizontal axis of a plot drawn by the methods below."""
        if self.many:
            axes.set_xlabel("Wavelength (nm)" if self._spectral else self._what)
            axes.margins(x=0.01)
            if not self._numeric:
                count = max(room // (len(short(self._names[-1])) + 3), 2)
                shown = ((np.arange(count) + 0.5) * len(self.bands) / count).astype(int)
                label_ticks(axes.xaxis, self.x[shown], [short(self._names[i]) for i in shown])
            return
        names = [short(name) for name in self._names]
        if sum(len(name) + 1 for name in names) > room:
            label_ticks(axes.xaxis, self.x, names, rotation=35, ha="right", rotation_mode="anchor")
            axes.set_xlabel(self._what)
        elif self._spectral and 5 * len(names) <= room:
            below = (f"{name}\n{band.wavelength_nm:.0f}" for name, band in zip(names, self.bands))
            label_ticks(axes.xaxis, self.x, below)
            axes.set_xlabel("Band and wavelength (nm)")
        else:
            label_ticks(axes.xaxis, self.x, names)
            axes.set_xlabel(self._what)

    def label_cells(self, axis: Any) -> None:
        """Name one axis of an image that has a cell per band, in `order`."""
        step = 1 if not self.many else int(np.ceil(len(self.bands) / _MOST_TICKS * 2))
        shown = self.order[::step]
        names = [f"{self.x[i]:.0f}" if self._numeric else short(self._names[i]) for i in shown]
        crowded = axis.axis_name == "x" and sum(len(name) + 1 for name in names) > 30
        label_ticks(axis, range(0, len(self.bands), step), names, rotation=90 if crowded else 0)
        axis.set_label_text("Wavelength (nm)" if self.many and self._spectral else self._what)

    def line(self, axes: Axes, values: np.ndarray, **style: Any) -> None:
        """A spectrum. The line breaks where bands are missing."""
        marks: dict[str, Any] = (
            {"linewidth": 1.2} if self.many else {"marker": "o", "markersize": 3.5}
        )
        axes.plot(self._broken(self.x), self._broken(values), **{**marks, **style})

    def spread(self, axes: Axes, low: np.ndarray, high: np.ndarray, **style: Any) -> None:
        x, low, high = map(self._broken, (self.x, low, high))
        axes.fill_between(x, low, high, **{"alpha": 0.2, "linewidth": 0, **style})

    def signed(
        self, axes: Axes, values: np.ndarray, numbers: bool = False, faint: bool = False
    ) -> None:
        """Weights or terms: warm above zero, cool below. `numbers` writes the bars' values."""
        axes.axhline(0, color=GREY, linewidth=0.7)
        if self.many:
            x, y = self._broken(self.x), self._broken(values)
            style: dict[str, Any] = {"alpha": 0.25 if faint else 0.55, "linewidth": 0}
            for side, colour in ((np.maximum, VERMILION), (np.minimum, BLUE)):
                axes.fill_between(x, side(y, 0), color=colour, **style)
            if not faint:
                axes.plot(x, y, color="#222222", linewidth=0.7)
            return
        axes.bar(self.x, values, 0.68, color=np.where(values > 0, VERMILION, BLUE))
        if numbers:
            label_bars(axes, self.x, values, [fixed(value, 2) for value in values])
            axes.margins(y=0.16)
            axes.use_sticky_edges = False

    def _broken(self, values: np.ndarray) -> np.ndarray:
        return np.concatenate([np.append(values[stretch], np.nan) for stretch in self.stretches])
