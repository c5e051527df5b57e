"""What makes a component, or one pixel of it, bright or dark: in a sentence, from the numbers."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..core.bands.band import Band
from ..core.model.contributions import has_variance
from ..core.model.linear import Model
from .wording import group_name, joined, percent, region_of, same_sign_groups

_SMALLEST_SHARE = 0.08  # of the squared weights, for a band or run to be named
_MOST_NAMED = 3
_ORDINARY_DEVIATIONS = 0.25
_REFLECTED_BELOW_NM = 3000

# A surface, where it reflects, where it absorbs, and the least contrast (of 1) that names it.
_SURFACES = (
    ("green vegetation", "near infrared", "red", 0.5),
    ("clay or carbonate minerals, or vegetation", "SWIR 1", "SWIR 2", 0.75),
    ("iron oxides or reddish soil", "red", "blue", 0.7),
    ("dry bare ground or built-up land", "SWIR 1", "near infrared", 0.65),
)


def component_sentence(model: Model, index: int) -> str:
    """Such as "PC3 (4.6 %) is bright where near infrared (B4) is high and SWIR 1 (B5) is low"."""
    subject = f"{model.labels[index]} ({percent(model.percent[index])})"
    if not has_variance(model)[index]:
        return f"{subject} is empty: some bands repeat others, or there are too few pixels."
    # A column of the inverse is how the bands move with the score; for PCA it equals the weights.
    return pattern_sentence(subject, model.bands, model.inverse[:, index])


def pattern_sentence(subject: str, bands: Sequence[Band], pattern: np.ndarray) -> str:
    shares = pattern**2 / max(np.sum(pattern**2), np.finfo(float).tiny)
    level = pattern.sum() / np.sqrt(len(pattern) * np.sum(pattern**2) or 1)
    if abs(level) > 0.85 and shares[np.sign(pattern) != np.sign(level)].sum() < 0.01:
        side = "high" if level > 0 else "low"
        what = "brightness" if all(band.wavelength_nm for band in bands) else "level"
        return f"{subject} is bright where nearly all bands are {side}: it shows overall {what}."
    groups = same_sign_groups(bands, np.sign(pattern))
    groups.sort(key=lambda group: -shares[group].sum())
    named = [group for group in groups if shares[group].sum() >= _SMALLEST_SHARE]
    if sum(shares[group].sum() for group in named) < 0.4 and len(groups) > len(bands) / 6 > 2:
        return f"{subject} changes sign from band to band, which usually means noise."
    clauses = []
    for sign, side in ((1, "high"), (-1, "low")):
        its = [group for group in named or groups[:2] if pattern[group[0]] * sign > 0]
        names = [group_name(bands, _core(group, shares)) for group in its[:_MOST_NAMED]]
        if names:
            plural = len(names) > 1 or names[0].startswith("bands")
            clauses.append(f"{joined(names)} {'are' if plural else 'is'} {side}")
    separator = ", and " if any(" and " in clause for clause in clauses) else " and "
    return f"{subject} is bright where {separator.join(clauses)}.{_surface_hint(bands, pattern)}"


def pixel_sentence(model: Model, index: int, spectrum: np.ndarray) -> str:
    """Why the pixel with this spectrum (the model's x) is bright or dark in one component."""
    label, weights = model.labels[index], model.eigenvectors[index]
    departure = spectrum - model.moments.mean
    terms = model.weights[index] * departure
    if not has_variance(model)[index]:
        return f"neither bright nor dark in {label}, which is empty"
    deviations = terms.sum() / np.sqrt(model.score_variance[index])
    if abs(deviations) < _ORDINARY_DEVIATIONS:
        return f"near the scene's average in {label}: its terms are small or cancel"
    groups = same_sign_groups(model.bands, 2 * np.sign(weights) + np.sign(departure))
    groups.sort(key=lambda group: -terms[group].sum() * deviations)

    def cause(group: list[int]) -> str:
        peak = max(group, key=lambda band: abs(terms[band]))
        band = model.bands[peak]
        emitted = (band.wavelength_nm or 0) > _REFLECTED_BELOW_NM
        other_quantity = emitted or (band.date and not band.wavelength_nm)
        kinds = (
            ("a low value", "a high value")
            if other_quantity
            else ("absorption", "strong reflection")
        )
        size = "large " if abs(weights[peak]) >= np.abs(weights).max() / 2 else ""
        sign = "positive" if weights[peak] > 0 else "negative"
        name = group_name(model.bands, _core(group, terms**2))
        has = "have" if name.startswith("bands") else "has"
        return f"{kinds[int(departure[peak] > 0)]} in {name}, which {has} a {size}{sign} weight"

    sentence = (
        f"{'bright' if deviations > 0 else 'dark'} in {label} mainly because of {cause(groups[0])}"
    )
    if len(groups) > 1 and terms[groups[1]].sum() / terms[groups[0]].sum() > 0.5:
        sentence += f", and also because of {cause(groups[1])}"
    return sentence


def _core(group: list[int], shares: np.ndarray) -> list[int]:
    """A run without its faint ends."""
    strong = np.flatnonzero(shares[group] >= 0.15 * shares[group].max())
    return group[strong[0] : strong[-1] + 1]


def _surface_hint(bands: Sequence[Band], pattern: np.ndarray) -> str:
    regions = np.array([region_of(band.wavelength_nm) for band in bands])
    if not all(regions) or len({band.date for band in bands}) > 1:
        return ""
    # Surfaces are known by the near infrared that broadband sensors see, not by its far end.
    regions[[1000 < (band.wavelength_nm or 0) < 1400 for band in bands]] = "beyond"
    profile = {name: pattern[regions == name].mean() for name in set(regions)}
    # Measured against the weights' whole size, so that detail within a region is no contrast.
    size = np.sqrt(sum(np.mean(pattern[regions == name] ** 2) for name in profile))
    for surface, reflects, absorbs, least in _SURFACES:
        high, low = profile.get(reflects, 0) / size, profile.get(absorbs, 0) / size
        opposed = high * low < 0 or (surface == "green vegetation" and 0 < abs(low) < abs(high) / 8)
        if opposed and abs(high - low) / np.sqrt(2) >= least:
            return f" {'Bright' if high > low else 'Dark'} areas may be {surface}."
    return ""
