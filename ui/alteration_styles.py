"""The styles of alteration layers. A colour means the same in all of them."""

from __future__ import annotations

from ..core.methods.alteration.colours import shades
from ..jobs.alteration.alteration_map import AlterationMap
from ..raster.resources import render
from ..raster.write.sidecars import STYLE_MARK
from . import styles

# From black to full colour. Ordinary ground stays dark, so that the anomalies stand out on it.
COMPOSITE_DEVIATIONS = (-2.0, 3.5)
_BLACK_DEVIATIONS = -2.0
_ALWAYS_LABELLED_RANKS = 10


def composite(result: AlterationMap) -> str:
    low, high = COMPOSITE_DEVIATIONS
    deviations = (result.model.main.score_variance**0.5).tolist()
    return styles.stretched(
        [styles.Channel(band, low * its, high * its) for band, its in enumerate(deviations, 1)]
    )


def guided(result: AlterationMap) -> str:
    """Grey, and in the target's colours from its first threshold on."""
    scored = result.findings[0]
    greys = zip((_BLACK_DEVIATIONS, 0.75 * scored.thresholds[0]), ("#000000", "#b4b4b4"))
    stops = [*greys, *zip(scored.thresholds, shades(scored.target))]
    return styles.ramp([styles.Entry(value, f"{value:g} SD", colour) for value, colour in stops])


def anomalies(result: AlterationMap) -> str:
    return styles.classes([styles.Entry(n, *its) for n, its in enumerate(result.classes, 1)])


def leads(result: AlterationMap) -> str:
    """Outlines in each target's colour, labelled with the leads' names."""
    targets = [(scored.target, shades(scored.target)) for scored in result.findings]
    return render("leads.qml", targets=targets, first=_ALWAYS_LABELLED_RANKS, mark=STYLE_MARK)
