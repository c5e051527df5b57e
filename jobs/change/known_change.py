"""Ground that the user knows to have changed or not: TRUTH and SAMPLES."""

from __future__ import annotations

import re

import numpy as np

from ...core.bands.band import listing
from ...core.errors import PcaError
from ...core.maps.agreement import Agreement
from ...raster.engine.run import Run
from ...raster.geometry.grid import Window
from ...raster.read.scene import Scene
from ..common.known_classes import Assessment, KnownClasses, LabelsLike
from .change_mask import NODATA, Tally

CLASSES = ("No change", "Change")
_WORDS = (
    ("0", "false", "no", "n", "nochange", "unchanged", "notchanged", "stable"),
    ("1", "true", "yes", "y", "change", "changed"),
)


class KnownChange(KnownClasses):
    def __init__(self, source: LabelsLike, field: str, scene: Scene, run: Run, name: str) -> None:
        super().__init__(source, field, scene, run, name, zero_is_class=True)
        values = self.layer.values
        words = [re.sub(r"[\s_]|(?<=\w)-|\.0$", "", str(value).casefold()) for value in values]
        self._members = np.array([np.isin(words, its) for its in _WORDS])  # (classes, labels)
        # Beside both classes, 255 is the nodata of a map like ours that has lost its tag.
        others = listing([self.layer.labels[i] for i in np.flatnonzero(~self._members.any(axis=0))])
        if others and values != [0, 1, NODATA]:
            raise PcaError(
                f"{name} has labels that mean neither change nor no change ({others}): use 1 and "
                '0, or "change" and "no change", and leave other ground empty or nodata. If the '
                f"labels are in another field, set {name}_FIELD."
            )

    def masks(self, window: Window) -> np.ndarray:
        """(2, pixels): those of no change, and those of change."""
        masks, shared = np.zeros((2, *window.shape), bool), window.clipped(self.layer.bounds)
        if shared.size:
            found = np.pad(self._members, ((0, 0), (1, 0)))[:, self.layer.numbers(shared)]
            masks[(..., *shared.within(window))] = found.reshape(2, *shared.shape)
        return masks.reshape(2, -1)

    def assessment(self, confusion: np.ndarray, area: Tally, unit: str) -> Assessment | None:
        """`confusion` is the sum of `counts`. None if no labelled pixel is on the map."""
        counts = self._members.astype("int64") @ confusion
        if not counts.any():
            return None
        mapped = np.array([area.valid - area.changed, area.changed])
        agreement = Agreement(counts, {0: 0, 1: 1})
        return Assessment(self.layer.name, CLASSES, CLASSES, agreement, mapped, unit)
