"""What a component shows, in sentences. What needs pixels is said only on their evidence."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

import numpy as np

from ..core.bands.band import Band
from ..core.evidence.components import Evidence
from ..core.evidence.courses import YEAR_DAYS, Cycle, Spike, Trend, course_of
from ..core.evidence.surfaces import Surface
from ..core.evidence.units import is_reflected, overbearing_bands
from ..core.methods.series import longest_filled_gap
from ..core.model.contributions import has_variance, one_signed
from ..core.model.linear import Model
from ..raster.read.timeline import days_of
from .wording import (
    MANY_BANDS,
    fixed,
    group_name,
    is_plural,
    is_series,
    joined,
    percent,
    same_sign_groups,
    without_faint_ends,
)

_SMALLEST_SHARE = 0.08  # of the squared weights, for a band or run to be named
_MOST_NAMED = 3
_MONTHS = "January February March April May June July August September October November December"

_ABSORB = "absorb near {} nm more than other bare ground, as {} do"
_SURFACES = {
    Surface.VEGETATION: "have the spectrum of green vegetation",
    Surface.WATER: "have the spectrum of water or deep shadow",
    Surface.HYDROXYL: _ABSORB.format(2200, "clay, mica and alunite"),
    Surface.CARBONATE: _ABSORB.format(2330, "carbonates and chlorite"),
    Surface.IRON: "are redder than other bare ground, as iron oxides are",
}


def component_sentence(model: Model, index: int, evidence: Evidence | None = None) -> str:
    """Such as "PC3 (4.6 %) is bright where near infrared (B4) is high and SWIR 1 (B5) is low"."""
    # A score that has a name of its own was not chosen for its share of the variance.
    subject = model.labels[index] + f" ({percent(model.percent[index])})" * bool(model.prefix)
    if not has_variance(model)[index]:
        return f"{subject} is empty: some bands repeat others, or there are too few pixels."
    pattern = drawn_pattern(model, index)
    weights = model.eigenvectors[index] if pattern is None else pattern
    course = _course_sentence(subject, model, weights)
    if course:
        return course
    said = [pattern_sentence(subject, model.bands, weights)]
    if pattern is not None:
        said.append("This is how the bands vary with the score: the line over its weights.")
    return " ".join(said + (_evidence_sentences(evidence) if evidence else []))


def drawn_pattern(model: Model, index: int) -> np.ndarray | None:
    """How the bands vary with the score, where that says more than the weights.

    The weights of MNF or ICA on many bands are jagged, since they also cancel noise.
    """
    pattern, weights = model.inverse[:, index], model.eigenvectors[index]
    if len(model.bands) < MANY_BANDS or not pattern.any():
        return None
    cosine = pattern @ weights / np.linalg.norm(pattern) / np.linalg.norm(weights)
    return None if cosine > 0.999 else pattern * np.abs(weights).max() / np.abs(pattern).max()


def pattern_sentence(subject: str, bands: Sequence[Band], weights: np.ndarray) -> str:
    """What the weights alone say. The largest is always named, unless all have one sign."""
    level = one_signed(weights)
    if level:
        every = "dates" if is_series(bands) else "bands"
        what = "brightness" if all(map(is_reflected, bands)) else "level"
        side = "high" if level > 0 else "low"
        return f"{subject} is bright where nearly all {every} are {side}: it shows overall {what}."
    shares = weights**2 / max(np.sum(weights**2), np.finfo(float).tiny)
    largest = int(shares.argmax())
    groups = same_sign_groups(bands, np.sign(weights))
    groups.sort(key=lambda group: (largest not in group, -shares[group].sum()))
    named = [g for g in groups if largest in g or shares[g].sum() >= _SMALLEST_SHARE]
    if sum(shares[group].sum() for group in named) < 0.4 and len(groups) > len(bands) / 6 > 2:
        sign, name = (
            "positive" if weights[largest] > 0 else "negative",
            group_name(bands, [largest]),
        )
        return f"{subject} has weights that often change sign. The largest is {sign}, at {name}."
    clauses = []
    for direction, side in ((1, "high"), (-1, "low")):
        its = [group for group in groups if weights[group[0]] * direction > 0]
        # A contrast has two sides, even if many small weights make up one of them.
        enough = sum(shares[group].sum() for group in its) >= _SMALLEST_SHARE
        its = [group for group in its if group in named] or its[: 2 * int(enough)]
        names = [group_name(bands, without_faint_ends(g, shares)) for g in its[:_MOST_NAMED]]
        if names:
            clauses.append(f"{joined(names)} {'are' if is_plural(names) else 'is'} {side}")
    separator = ", and " if any(" and " in clause for clause in clauses) else " and "
    return f"{subject} is bright where {separator.join(clauses)}."


def unit_warning(model: Model) -> str:
    """Empty unless a few bands seem to take the analysis over through their unit alone."""
    indices, share = overbearing_bands(model)
    if not indices:
        return ""
    names = joined([group_name(model.bands, [index]) for index in indices[:_MOST_NAMED]])
    names += " and others" * (len(indices) > _MOST_NAMED)
    one = len(indices) == 1
    return (
        f"{percent(100 * share)} of the variance is in {names}, so {model.labels[0]} shows little "
        "else. This happens when a band is in another unit, such as temperature or elevation. In "
        f"that case, leave {'it' if one else 'them'} out with BANDS, or run Standardized PCA "
        "(pca:standardized), which gives every band the same variance."
    )


def _evidence_sentences(evidence: Evidence) -> list[str]:
    structure = evidence.structure
    if structure and structure.stripes:
        return [f"Its image is stripes along the {structure.stripes}, as a sensor leaves them."]
    if structure and evidence.grainy:
        likeness = f"neighbouring pixels have a correlation of only {fixed(structure.likeness, 2)}"
        if not evidence.noise:
            return [f"Its image is grainy: {likeness}."]
        but = " A few pixels stand far out, so look at them before you drop it."
        return [f"It is mostly noise: {likeness}.{but * evidence.outliers}"]
    return [
        f"Its {tone} pixels {', and '.join(_SURFACES[its] for its in end.surfaces)}."
        for tone, end in (("brightest", evidence.bright), ("darkest", evidence.dark))
        if end.surfaces
    ]


def _course_sentence(subject: str, model: Model, weights: np.ndarray) -> str:
    """Empty unless the bands are a series and the weights have a shape through time."""
    days = days_of(model.bands) if is_series(model.bands) else None
    dated = days is not None
    if not (dated or longest_filled_gap(model) is not None):
        return ""
    times = days if days is not None else np.arange(1.0, len(weights) + 1)
    course = course_of(times, weights, dated)
    level = pattern_sentence(subject, model.bands, weights) if one_signed(weights) else ""
    if isinstance(course, Cycle):
        cycle = _cycle_words(course, dated, float(np.ptp(times)))
        return f"{level} Its weights also follow {cycle}." if level else f"{subject} is {cycle}."
    if isinstance(course, Trend) and not level:
        rise, fall = ("rise", "fall") if course.rising else ("fall", "rise")
        return (
            f"{subject} is a trend: it is bright where values {rise} through the series against "
            f"the scene's mean, and dark where they {fall}."
        )
    if isinstance(course, Spike):
        side = "high" if weights[course.position] > 0 else "low"
        name = group_name(model.bands, [course.position])
        return f"{subject} is mostly one date: it is bright where {name} is {side}."
    return ""


def _cycle_words(cycle: Cycle, dated: bool, span: float) -> str:
    if not dated:
        period, peak = fixed(cycle.period, 1), f"{cycle.peak:.0f}"
        return f"a cycle with a period of {period} dates, first highest near position {peak}"
    peak_day = date.fromordinal(round(cycle.peak))
    # A period counts as a year if it drifts from the calendar by under a month each way.
    if abs(cycle.period / YEAR_DAYS - 1) * span / 2 < 30:
        middle = date.fromordinal(round(cycle.peak + span / 2 // cycle.period * cycle.period))
        month = _MONTHS.split()[middle.month - 1]  # not in the language of the computer
        return f"a yearly cycle (a period of 12 months), with its highest weights in {month}"
    years, months = cycle.period / YEAR_DAYS, 12 * cycle.period / YEAR_DAYS
    length = f"{years:.1f} years" if years >= 2 else f"{cycle.period:.0f} days"
    length += f" ({months:.1f} months)" * (2 <= months < 24)
    return f"a cycle with a period of {length}, first highest near {peak_day}"
