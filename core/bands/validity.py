"""Which stored values are not data."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..errors import PcaError

Span = tuple[float, float]  # stored values from one to the other, inclusive

# Only sentinels lie beyond this, and their tags are often rounded or missing.
_LARGEST_VALUE = 3e38
_ROUNDED_TAGS_FROM = 1e15
_ROUNDED_TAG_TOLERANCE = 1e-3


def parse_nodata(text: str | float | None) -> tuple[float | None, bool]:
    """The extra value that `NODATA` names, and whether untagged fill is looked for."""
    text = "" if text is None else str(text).strip().lower().replace("\u2212", "-")
    if text in ("", "none"):
        return None, not text
    try:
        return float(text), True
    except ValueError:
        raise PcaError(
            f'NODATA is "{text}": give one number such as -9999 or 0.5, "none", or nothing.'
        ) from None


def spans_of_value(value: float | None, dtype: np.dtype) -> tuple[Span, ...]:
    """What a nodata value stands for in a band of this type."""
    if value is None or not abs(value) < _LARGEST_VALUE:
        return ()
    if dtype.kind != "f":
        return ((value, value),) if float(value).is_integer() else ()
    if abs(value) >= _ROUNDED_TAGS_FROM:
        slack = abs(value) * _ROUNDED_TAG_TOLERANCE
        return ((value - slack, value + slack),)
    stored = float(dtype.type(value))
    return ((stored, stored),)


def spans_of_range(shown: Span, gain: float, offset: float, dtype: np.dtype) -> tuple[Span, ...]:
    """What a range set in a layer's properties stands for: QGIS tests it after scaling."""
    low, high = sorted((limit - offset) / gain for limit in shown)
    if dtype.kind != "f":
        slack = 1e-3  # of one count, for the rounding in the scaling
        return ((float(np.ceil(low - slack)), float(np.floor(high + slack))),)
    return spans_of_value(low, dtype) if low == high else ((low, high),)


def invalid_values(stored: np.ndarray, spans: Sequence[Span]) -> np.ndarray | None:
    """True where a value is in a span or not finite; None if none is, which is the usual case."""
    floating = stored.dtype.kind == "f"
    if not (spans or floating):
        return None
    tests = []
    with np.errstate(all="ignore"):
        least = float(stored.min())
        # Integer fill is usually the least value, and then the largest does not matter.
        needs_most = floating or any(low > least for low, _ in spans)
        most = float(stored.max()) if needs_most else least
        if not -_LARGEST_VALUE < least <= most < _LARGEST_VALUE:
            tests.append(~(np.abs(stored) < _LARGEST_VALUE))
        for low, high in spans:
            if math.isnan(least) or (low <= most and high >= least):
                tests.append(_within(stored, low, high, floating))
    for test in tests[1:]:
        tests[0] |= test
    return tests[0] if tests else None


def _within(stored: np.ndarray, low: float, high: float, floating: bool) -> np.ndarray:
    if low == high:
        return stored == (low if floating else int(low))
    return (stored >= low) & (stored <= high)
