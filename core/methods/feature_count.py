"""How many features OSP, pursuit and ICA extract when the user does not say, and from what."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import PcaError
from ..model.details import Details
from ..model.linear import Model, check_keep
from ..model.rank import FEWEST_BANDS_FOR_HYSIME, hysime, hysime_applies

_FALLBACK_PERCENT = 99.9
_SAMPLE_VALUES = 1 << 23
_SAMPLE_PIXELS = (2_000, 100_000)


@dataclass(frozen=True)
class CountDetails(Details):
    count_rule: str = ""  # how the number of features came about


class FeatureCount(NamedTuple):
    number: int
    rule: str  # completes "The number of features is N: ..."

    def added_to(self, model: Model) -> Model:
        """Keeps the rule for the log and the report."""
        return CountDetails(self.rule).added_to(model)


def feature_count(
    sphere: Model, components: int = 0, variance: float | None = None, *, centred: bool = True
) -> FeatureCount:
    """What COMPONENTS or VARIANCE asks of the sphered components, or else an estimate.

    Pixels that are not `centred` may span one dimension more: that of their mean.
    """
    bands = len(sphere.bands)
    available = min(sphere.component_count + (not centred), bands)
    check_keep(components, variance, max(components, available))
    if components > available:
        raise PcaError(
            f"COMPONENTS is {components}, but the {bands} bands vary in only {available} "
            f"independent ways: give 1 to {available}, or 0 for an estimate."
        )
    if components:
        return FeatureCount(components, "as COMPONENTS asks")
    if variance is not None:
        return FeatureCount(sphere.count_to_keep(variance=variance), variance_rule(variance))
    if bands < FEWEST_BANDS_FOR_HYSIME:
        return FeatureCount(
            available, f"all that {bands} bands allow, which are too few to tell signal from noise"
        )
    if not hysime_applies(sphere.moments):
        return FeatureCount(
            sphere.count_to_keep(variance=_FALLBACK_PERCENT),
            f"the principal components that hold {_FALLBACK_PERCENT} % of the variance, since "
            "the pixels are too few for HySime",
        )
    return FeatureCount(
        int(np.clip(hysime(sphere.moments), 1, available)),
        "the directions with more signal than noise, as estimated by HySime",
    )


def sample_size(bands: int) -> int:
    """How many pixels a search looks at."""
    return int(np.clip(_SAMPLE_VALUES // bands, *_SAMPLE_PIXELS))


def variance_rule(variance: float) -> str:
    return f"the fewest that hold {variance:g} % of the variance, as VARIANCE asks"
