"""Numbers that arrive as text, with a decimal point or a decimal comma."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np

_MINUSES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"))
_EXPONENT = r"(?:[eE][+-]?[0-9]{1,3})?"


def _spelling(mark: str, grouping: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{grouping}'’\u00a0\u202f ][0-9]{{3}})+"
    return re.compile(
        rf"[+-]?(?:(?:{grouped}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}"
    )


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def parse_number(text: str, mark: str = ".") -> float | None:
    """The value of `text` with this decimal mark; None if it is not a number."""
    text = text.strip().translate(_MINUSES)
    if not _SPELLINGS[mark].fullmatch(text):
        return None
    return float(re.sub(rf"[^0-9eE+\-{mark}]", "", text).replace(",", "."))


def is_number(text: str) -> bool:
    return any(parse_number(text, mark) is not None for mark in _SPELLINGS)


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The one mark that a table's cells are read with: the mark that more of them need.

    None if the table has values like 1,234 and nothing to tell thousands from decimals.
    """
    votes, undecided_comma = 0, False
    for text in texts:
        if "." in text or "," in text:
            point, comma = (parse_number(text, mark) is not None for mark in ".,")
            if point != comma:
                votes += 1 if point else -1
            undecided_comma |= point and comma and "," in text
    if votes == 0 and undecided_comma:
        return None
    return "," if votes < 0 else "."


def runs_one_way(values: np.ndarray) -> bool:
    """Whether they rise or fall as wavelengths do: nearly always, since detectors overlap."""
    steps = np.diff(values)
    return bool(len(steps) and max(np.mean(steps > 0), np.mean(steps < 0)) >= 0.9)
