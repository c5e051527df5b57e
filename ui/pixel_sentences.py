"""Why one spectrum, of a pixel or a region, is bright or dark in a component."""

from __future__ import annotations

import numpy as np

from ..core.evidence.units import is_reflected
from ..core.model.contributions import has_variance
from ..core.model.linear import Model
from .wording import group_name, is_plural, same_sign_groups, without_faint_ends

# In deviations from the scene's mean.
_ORDINARY, _CLEAR = 0.25, 1.0
_WORTH_NAMING = 0.5  # of the leading term


def pixel_sentence(model: Model, index: int, spectrum: np.ndarray) -> str:
    """Such as "bright in PC2 mainly because of ...". `spectrum` is the model's x."""
    label, weights = model.labels[index], model.eigenvectors[index]
    departure = spectrum - model.moments.mean
    terms = model.weights[index] * departure
    if not has_variance(model)[index]:
        return f"neither bright nor dark in {label}, which is empty"
    deviations = terms.sum() / np.sqrt(model.score_variance[index])
    if abs(deviations) < _ORDINARY:
        return f"near the scene's average in {label}: its terms are small or cancel"
    groups = same_sign_groups(model.bands, 2 * np.sign(weights) + np.sign(departure))
    groups.sort(key=lambda group: -terms[group].sum() * deviations)

    def cause(group: list[int]) -> str:
        core = without_faint_ends(group, terms**2)
        peak = max(group, key=lambda band: abs(weights[band]))
        size = "large " if abs(weights[peak]) >= np.abs(weights).max() / 2 else ""
        sign = "positive" if weights[peak] > 0 else "negative"
        name = group_name(model.bands, core)
        has = "have" if is_plural([name]) else "has"
        return f"{_kind(model, departure, core)} in {name}, which {has} a {size}{sign} weight"

    def size(group: list[int]) -> float:
        return float(terms[group].sum() / terms[groups[0]].sum())

    tone = "slightly " * bool(abs(deviations) < _CLEAR) + ("bright" if deviations > 0 else "dark")
    named = groups[: 2 if len(groups) > 1 and size(groups[1]) > _WORTH_NAMING else 1]
    if sum(map(size, named)) < sum(max(size(group), 0) for group in groups) / 2:
        sentence = f"{tone} in {label} because of many bands, most of all {cause(groups[0])}"
    else:
        causes = ", and also because of ".join(map(cause, named))
        sentence = f"{tone} in {label} mainly because of {causes}"
    if size(groups[-1]) < -_WORTH_NAMING:
        sentence += f". This is partly cancelled by {cause(groups[-1])}"
    return sentence


def _kind(model: Model, departure: np.ndarray, group: list[int]) -> str:
    """What the values of these bands are like, in words no stronger than their departure."""
    standard = departure / model.moments.divisor
    own = standard[group].mean()
    if abs(own) < _CLEAR:
        return f"a value a little {'above' if own > 0 else 'below'} the mean"
    if not all(is_reflected(model.bands[band]) for band in group):
        return "a high value" if own > 0 else "a low value"
    if own > 0:
        return "strong reflection"
    # A shadow is low in every band. Only a dip below the other bands is absorption.
    return "absorption" if own < np.median(standard) - _CLEAR else "weak reflection"
