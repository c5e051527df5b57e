"""Which stored values are not data."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import PcaError

Span = tuple[float, float]  # stored values from one to the other, inclusive

# Only sentinels lie beyond this, and their tags are often rounded or missing.
_LARGEST_VALUE = 3e38
_ROUNDED_TAGS_FROM = 1e15
_ROUNDED_TAG_TOLERANCE = 1e-3

_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)"
_ITEM = re.compile(
    rf"(?P<sign>[<>]=?) ?(?P<limit>{_NUMBER})|(?P<none>none)"
    rf"|(?P<first>{_NUMBER})(?:(?: ?(?:to|:) ?|-| - )(?P<last>{_NUMBER}))?"
)
_BETWEEN_ITEMS = " ,;[](){}'\""


class Nodata(NamedTuple):
    ranges: tuple[Span, ...] = ()  # one value is a range from itself to itself
    find_fill: bool = True  # whether untagged fill is looked for


def parse_nodata(given: str | float | Iterable[float] | None) -> Nodata:
    """Values and ranges as people type them: `-9999, 0`, `250-255`, `-99 to -90`, `<0`, `none`."""
    text = " ".join(nodata_text(given).lower().replace("..", " to ").split())
    text = re.sub("[\u2010-\u2015\u2212]", "-", text)
    ranges, find_fill, rest = [], True, text.lstrip(_BETWEEN_ITEMS)
    while rest:
        item = _ITEM.match(rest)
        rest = rest[item.end() :] if item else rest
        # No one lists -0: "-0,2" has a decimal comma.
        if not item or rest[:1] not in _BETWEEN_ITEMS or (item[0] == "-0" and rest):
            raise PcaError(
                f'NODATA is "{text}": give numbers or ranges, such as -9999, 0.5, 250-255 or <0, '
                'or "none", or nothing.'
            )
        rest = rest.lstrip(_BETWEEN_ITEMS)
        if item["none"]:
            find_fill = False
        elif item["sign"]:
            way, limit = math.inf if ">" in item["sign"] else -math.inf, float(item["limit"])
            limit = limit if "=" in item["sign"] else just_beyond(limit, way)
            ranges.append((min(limit, way), max(limit, way)))
        elif "nan" not in item[0]:
            ends = float(item["first"]), float(item["last"] or item["first"])
            ranges.append((min(ends), max(ends)))
    return Nodata(tuple(ranges), find_fill)


def just_beyond(limit: float, way: float) -> float:
    """The next value towards `way` that Float32 can tell from `limit`."""
    step = max(abs(limit) * 2.0**-23, float(np.finfo("float32").tiny))
    return limit + math.copysign(step, way)


def nodata_text(given: str | float | Iterable[float] | None) -> str:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return ", ".join(map(str, given))
    return "" if given is None else str(given).strip()


def spans_of(ranges: Iterable[Span], dtype: np.dtype) -> tuple[Span, ...]:
    """What these ranges stand for in a band of this type."""
    spans: list[Span] = []
    for low, high in ranges:
        if low == high:
            spans += spans_of_value(low, dtype)
        elif dtype.kind == "f":
            ends = np.clip((low, high), -_LARGEST_VALUE, _LARGEST_VALUE).astype(dtype)
            spans.append((float(ends[0]), float(ends[1])))
        else:
            limits = np.iinfo(dtype)
            first, last = max(np.ceil(low), limits.min), min(np.floor(high), limits.max)
            spans += [(float(first), float(last))] if first <= last else []
    return tuple(spans)


def spans_of_value(value: float | None, dtype: np.dtype) -> tuple[Span, ...]:
    """What a nodata value stands for in a band of this type."""
    if value is None or not abs(value) < _LARGEST_VALUE:
        return ()
    if dtype.kind != "f":
        fits = float(value).is_integer() and np.iinfo(dtype).min <= value <= np.iinfo(dtype).max
        return ((value, value),) if fits else ()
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
        if math.isnan(least) and len(spans) > 1:
            least, most = (float(end.reduce(stored, axis=None)) for end in (np.fmin, np.fmax))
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
