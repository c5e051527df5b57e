"""A single mineral must fit the shape from 2100 to 2400 nm better than every rival does."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..absorption import Features
from .calibration import typical_ground
from .depths import HYDROXYL, MINERALS, RIVALS, Library, estimator
from .exposed import Exposed

_CONTESTANTS = (*RIVALS, "dry plants")
_FEWEST_SPECTROMETER_BANDS = 10  # within the span
# These all absorb near 2330 nm. In ASTER's bands their shapes correlate by more than 0.99.
_TWINS = ("carbonate", "chlorite-epidote")
_FLATTEST_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Contest:
    features: Features
    own: np.ndarray  # which references are the target's
    shift: np.ndarray  # (bands,): from x to the logarithm of reflectance, but for a constant
    ordinary: np.ndarray  # per reference, its depth in this scene's ground
    merged: bool  # whether carbonates, chlorite and epidote count as one

    @classmethod
    def of(cls, target: str, library: Library, spans: np.ndarray, ground: Exposed) -> Contest:
        """`spans` (bands, 2) holds the bands' edges in nm."""
        references, nm = library.spectra(_CONTESTANTS) @ library.averaging(spans).T, spans.mean(1)
        features, shift = Features.of(references, nm), ground.shift
        broad = len(features.rows) < _FEWEST_SPECTROMETER_BANDS
        if broad or not ground.has_true_shapes:
            # The air, and errors of a few per cent in a band, would decide among so few bands. So
            # the ground with the least clay serves as a flat field.
            clay = estimator(HYDROXYL, library, spans) @ ground.sample
            flattest = ground.sample[:, clay <= np.quantile(clay, _FLATTEST_SHARE)]
            shift = np.log(typical_ground(nm)) - np.median(flattest, axis=1)
        median = np.median(ground.sample, axis=1)
        ordinary = features.fit(np.exp(median + shift)[:, None])[1][:, 0].clip(0)
        merged = broad and MINERALS[target][0] in _TWINS
        own = library.among(_CONTESTANTS, _TWINS if merged else MINERALS[target])
        return cls(features, own, shift, ordinary, merged)

    def held(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the target wins, and the winner's depth beyond that of ordinary ground."""
        fit, depth = self.features.fit(np.exp(x + self.shift[:, None].astype(x.dtype)))
        best = fit.argmax(axis=0)
        return self.own[best], depth[best, np.arange(best.size)] - self.ordinary[best]
