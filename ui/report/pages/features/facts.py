"""What the reports of the feature extractors share."""

from __future__ import annotations

from .....core.methods.feature_count import CountDetails
from .....core.model.linear import Model

MOST_OPEN_ROWS = 15  # a longer table is folded
LONG_TAIL_FACT = (
    "Signs",
    "The long tail is bright. Where there is none (skewness within ±0.1), the largest weight is "
    "positive.",
)


def count_fact(model: Model) -> tuple[str, str]:
    rule = CountDetails.of(model).count_rule
    return "Features", f"{model.component_count}{f': {rule}' if rule else ''}."


def sample_fact(model: Model, size: int, seed: int) -> tuple[str, str]:
    count = model.moments.count
    pixels = f"All {size:,} pixels" if size == count else f"{size:,} of {count:,.0f} pixels"
    return "Fitted on", f"{pixels}, with seed {seed}."
