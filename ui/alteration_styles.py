"""The styles of alteration layers. A colour means the same in all of them."""

from __future__ import annotations

from ..core.methods.alteration.colours import shades
from ..jobs.alteration.alteration_map import AlterationMap
from ..raster.resources import render
from ..raster.write.sidecars import STYLE_MARK
from . import styles

# From black to full colour. Ordinary ground stays dark, so that the anomalies stand out on it.
COMPOSITE_DEVIATIONS = (-2.0, 3.5)
_ALWAYS_LABELLED_RANKS = 10


def composite(result: AlterationMap) -> str:
    low, high = COMPOSITE_DEVIATIONS
    deviations = (result.model.main.score_variance**0.5).tolist()
    return styles.stretched(
        [styles.Channel(band, low * its, high * its) for band, its in enumerate(deviations, 1)]
    )


def guided() -> str:
    """In grey: in colour, high scores off the licence or under plants would pass for anomalies."""
    return styles.stretched([styles.Channel(1, *COMPOSITE_DEVIATIONS)])


def anomalies(result: AlterationMap) -> str:
    return styles.classes([styles.Entry(n, *its) for n, its in enumerate(result.classes, 1)])


def leads(result: AlterationMap) -> str:
    """Outlines in each target's colour, labelled with the leads' names."""
    targets = [(scored.target, shades(scored.target)) for scored in result.findings]
    return render("leads.qml", targets=targets, first=_ALWAYS_LABELLED_RANKS, mark=STYLE_MARK)
