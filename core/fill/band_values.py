"""Fill that one band shows by itself: a value far beyond its others, such as -9999."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .evidence import MANY, is_code, spread

_MOST_AT_ONE_END = 8
_NEIGHBOURS = 8  # the distinct values next to a suspect, which show how the data thin out
_STANDS_OUT = 3  # times their count
_FAR = 10  # widths of the data, beyond which it need not stand out


class _Suspect(NamedTuple):
    values: list[float]  # it, and those beyond it
    certain: bool  # else only if it recurs in another band


def fill_values(bands: Sequence[np.ndarray], known: Collection[float] = ()) -> list[set[float]]:
    """Per band, given as its valid values. `known` values have been seen as fill elsewhere.

    0 is never among them: in one band alone it may be a measurement.
    """
    suspects = [list(_suspects(values, known)) for values in bands]
    recurring = Counter(value for its in suspects for value in {s.values[-1] for s in its})
    return [
        {
            value
            for suspect in its
            if suspect.certain or recurring[suspect.values[-1]] > 1
            for value in suspect.values
        }
        for its in suspects
    ]


def _suspects(values: np.ndarray, known: Collection[float]) -> Iterator[_Suspect]:
    def may_be_fill(value: float, count: int) -> bool:
        return value != 0 and (count >= MANY or is_code(value) or value in known)

    ends = (values.min(), values.max()) if len(values) else ()
    if not any(may_be_fill(float(end), int(np.count_nonzero(values == end))) for end in ends):
        return
    distinct, counts = np.unique(values, return_counts=True)
    for levels, its_counts in ((distinct, counts), (distinct[::-1], counts[::-1])):
        outer = levels[: _MOST_AT_ONE_END + _NEIGHBOURS + 1].astype("float64").tolist()
        for index, value in enumerate(outer[: min(_MOST_AT_ONE_END, len(outer) - 2)]):
            if not may_be_fill(value, its_counts[index]):
                break
            inner = outer[index + 1 : index + 2 + _NEIGHBOURS]
            distance = abs(inner[0] - value)
            coded = is_code(value) or value in known
            # Classes, or a tail that thins out, have such gaps all along.
            if not coded and (len(inner) <= _NEIGHBOURS or distance <= abs(inner[-1] - inner[0])):
                continue
            rest = _without_crowded_end(values, levels[index + 1 :], its_counts[index + 1 :])
            if distance > spread(rest) * (0.25 if coded else 1):
                usual = np.median(its_counts[index + 1 : index + 1 + _NEIGHBOURS])
                widths = 1 if its_counts[index] >= _STANDS_OUT * usual else _FAR
                rare = its_counts[index] < len(values) / 2
                alone = rare and distance > widths * spread(rest, 0.01)
                yield _Suspect(outer[: index + 1], bool(coded or alone))


def _without_crowded_end(values: np.ndarray, levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The `values` among `levels`, less the last few if they may be another fill."""
    last = len(levels) - 1
    while last > max(len(levels) - _MOST_AT_ONE_END, _NEIGHBOURS) and counts[last] >= MANY:
        last -= 1
    low, high = sorted((levels[0], levels[last]))
    return values[(values >= low) & (values <= high)]
