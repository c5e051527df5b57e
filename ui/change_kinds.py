"""Kinds of change in words, and as the rows of a table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.bands.band import Band, nearest_band
from ..core.colours import class_colours
from ..core.methods.alteration.cover import NEAR_INFRARED, RED
from ..jobs.change.kinds import Kind
from ..jobs.change.result import ChangeResult
from .wording import group_name, joined, same_sign_groups

_MOST_NAMED = 3
_LEADING_SHARE = 0.7  # of the band that moved most
_CLEAR_SHARE = 0.2
_WATER_DEVIATIONS = -1.5  # of the near infrared, from the mean of unchanged ground


class Described(NamedTuple):
    kind: Kind
    title: str  # a few words for a legend
    sentence: str
    colour: str

    @property
    def label(self) -> str:
        return f"{self.kind.number}. {self.title}"


def described(result: ChangeResult) -> list[Described]:
    unchanged, pairs = result.fit.by_band, result.pairs
    mean, deviation = (
        its[: len(pairs)] for its in (unchanged.mean, np.sqrt(np.diag(unchanged.covariance)))
    )
    colours, found = class_colours(max((kind.number for kind in result.kinds), default=0)), []
    for kind in result.kinds:
        before, after = ((its - mean) / deviation for its in (kind.before, kind.after))
        title, example = _reading(pairs, before, after)
        moves = joined(moving_bands(pairs, after - before))
        sentence = f"{moves[0].upper()}{moves[1:]}." + f" This is typical of {example}." * bool(
            example
        )
        found.append(Described(kind, title, sentence, colours[kind.number - 1]))
    return found


def moving_bands(pairs: Sequence[Band], rises: np.ndarray) -> list[str]:
    """Such as "red (B3) rose" and "near infrared (B4) fell", for the bands that moved most."""
    signs = np.sign(rises) * (np.abs(rises) >= _LEADING_SHARE * np.abs(rises).max())
    groups = same_sign_groups(pairs, signs)
    groups.sort(key=lambda group: -np.abs(rises[group]).sum())
    clauses = []
    for sign, verb in ((1, "rose"), (-1, "fell")):
        names = [group_name(pairs, group) for group in groups if signs[group[0]] == sign]
        if len(names) > _MOST_NAMED:
            clauses.append(f"many bands {verb}, most clearly {joined(names[:2])}")
        elif names:
            clauses.append(f"{joined(names)} {verb}")
    return clauses or ["no band rose or fell on average"]


def kinds_table(result: ChangeResult) -> tuple[list[str], list[list[object]]]:
    """The header and rows of a CSV file. Later values are on the earlier date's scale."""
    area = "pixels_area" if result.changed_km2 is None else "area_km2"
    spectra = [f"{date} {band.name}" for date in ("before", "after") for band in result.pairs]
    header = ["kind", "name", "pixels", area, "percent_of_change", "magnitude", "description"]
    rows: list[list[object]] = [
        [
            *(kind.number, title, kind.pixels, kind.area, 100 * kind.area / result.area.changed),
            *(kind.magnitude, sentence, *kind.before.tolist(), *kind.after.tolist()),
        ]
        for kind, title, sentence, _ in described(result)
    ]
    return [*header, *spectra], rows


def _reading(pairs: Sequence[Band], before: np.ndarray, after: np.ndarray) -> tuple[str, str]:
    """A title, and what often causes it. Both spectra are standardized."""
    rises = after - before
    clear = np.sign(rises) * (np.abs(rises) >= _CLEAR_SHARE * np.abs(rises).max())
    red, infrared = (nearest_band(pairs, *band) for band in (RED, NEAR_INFRARED))
    if red is not None and infrared is not None:
        beyond = [(band.wavelength_nm or 0) >= NEAR_INFRARED[1] for band in pairs]
        wet = [(its[beyond] < _WATER_DEVIATIONS).all() for its in (before, after)]
        if wet[1] and not wet[0] and rises[infrared] < 0:
            return "Dark in the infrared now", "new water, a flood or a shadow"
        if wet[0] and not wet[1] and rises[infrared] > 0:
            return "No longer dark in the infrared", "drained or filled water, or a shadow before"
        if clear[infrared] < 0 < rises[red] or rises[infrared] < 0 < clear[red]:
            return "Less green", "clearing, a harvest or a burn"
        if clear[infrared] > 0 > rises[red] or rises[infrared] > 0 > clear[red]:
            return "Greener", "a new crop or regrowth"
    known, where = red is not None and infrared is not None, ""
    if known:
        visible, further = (abs(rises[np.equal(beyond, side)].mean()) for side in (False, True))
        if min(visible, further) < _LEADING_SHARE * max(visible, further):
            where = ", most in the visible" if visible > further else ", most in the infrared"
    if clear.min() >= 0:
        return f"Brighter{where}", "new roofs, roads, bare soil, snow or cloud" * known
    if clear.max() <= 0:
        return f"Darker{where}", "wetter or overgrown ground, or cloud on the earlier date" * known
    return "Another colour", ""
