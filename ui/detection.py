"""How anomalies and detections look and are put in words, on the map and in the report."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..core.bands.band import Band
from ..core.colours import class_colours
from ..core.methods.detection.places import odd_bands
from ..jobs.detection.anomaly import AnomalyResult, Place
from ..jobs.detection.detect import Detection
from . import styles
from .styles import Entry
from .wording import MANY_BANDS, group_name, stretches

GLOW = ("#000004", "#51127c", "#b73779", "#fc8961", "#fcfdbf")
_BRIGHTEST_PERCENTILE = 99.9
_CLEARLY = 1.3


def why_odd(place: Place, bands: Sequence[Band]) -> str:
    """Such as `brighter overall; a dip at 2190–2220 nm (SWIR 2); high at 550 nm (green)`."""
    many = len(bands) >= MANY_BANDS
    groups = stretches(bands) if many else [[index] for index in range(len(bands))]
    own, usual = np.abs(place.spectrum).sum(), np.abs(place.usual).sum()
    words = ["brighter overall"] if own > _CLEARLY * usual else []
    words += ["darker overall"] if usual > _CLEARLY * own else []
    for odd in odd_bands(place.departure, groups):
        # A bright pixel can have an absorption and still be above its surroundings there.
        above = (place.spectrum - place.usual)[list(odd.indices)].sum() > 0
        how = ("high" if above else "a peak") if odd.higher else ("a dip" if above else "low")
        words.append(f"{how} at {group_name(bands, odd.indices)}")
    return "; ".join(words)


def anomaly_range(result: AnomalyResult) -> tuple[float, float]:
    """Half of the scene is black, and only the rarest scores glow."""
    values = result.raster.preview.values[0]
    finite = values[np.isfinite(values)]
    low, high = np.percentile(finite, (50, _BRIGHTEST_PERCENTILE)) if finite.size else (0, 1)
    return float(low), float(high if high > low else low + 1)


def anomaly_style(result: AnomalyResult) -> str:
    return _glow(*anomaly_range(result))


def scores_style(result: Detection) -> str:
    """The first reference that was scored. Its threshold lies in the middle of the colours."""
    row = min(int(matcher.rows[0]) for matcher in result.matchers)
    threshold = result.threshold_of(row)
    high = max(
        float(result.found.top_scores[row]), threshold + abs(1 - threshold) / 2, threshold + 1e-6
    )
    return _glow(2 * threshold - high, high, row)


def best_style(result: Detection) -> str:
    """Ground that matches nothing is clear, so that the imagery below shows through."""
    names = result.references.names
    entries = [Entry(0, "None", "#ffffff", 0)]
    for row, (name, colour) in enumerate(zip(names, class_colours(len(names)))):
        entries.append(Entry(row + 1, name, colour))
    return styles.classes(entries)


def _glow(low: float, high: float, index: int = 0) -> str:
    values = np.linspace(low, high, len(GLOW)).tolist()
    return styles.ramp([Entry(at, f"{at:.4g}", colour) for at, colour in zip(values, GLOW)], index)
