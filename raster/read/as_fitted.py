"""A scene's pixels as a model saw them when it was fitted."""

from __future__ import annotations

from dataclasses import replace

from ...core.methods.series import fill_gaps, longest_filled_gap
from ...core.model.contract import FittedModel
from ...core.model.linear import Model
from ...core.statistics.pixels import Pixels
from .scene import Scene
from .timeline import times_of


class AsFitted:
    """`scene` holds the bands of `model` in order, or those of the `whole` that it is a part of."""

    def __init__(self, scene: Scene, model: Model, whole: FittedModel | None = None) -> None:
        self._model = model
        self._longest_gap = longest_filled_gap(model) or 0
        self.gaps = self._longest_gap > 0  # whether pixels must be read with their gaps
        self._times = times_of(scene.bands)
        bands = (whole or model).bands
        self._rows = slice(None) if bands == model.bands else list(map(bands.index, model.bands))

    def __call__(self, pixels: Pixels) -> Pixels:
        """The model's x."""
        if self.gaps:
            pixels = fill_gaps(pixels, self._times, self._longest_gap)[0]
        gain, offset = pixels.gain[self._rows], pixels.offset[self._rows]
        own = replace(pixels, stored=pixels.stored[self._rows], gain=gain, offset=offset)
        return self._model.prepared(own)
