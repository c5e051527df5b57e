"""Pairing bands by their names and dates."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from datetime import date
from typing import Optional

import numpy as np

from .band import Band, name_key

Found = list[Optional[int]]  # for each wanted band, its index among the offered ones

_YEAR_DAYS = 365.25


def by_name(wanted: Sequence[Band], offered: Sequence[Band]) -> Found:
    """The best pairing: by whole name, by band code, or by the words that tell the names apart."""
    attempts = [_by_key(keys_of(wanted), keys_of(offered)) for keys_of in (_whole_names, _codes)]
    if None in attempts[0]:
        attempts += [_by_telling_words(wanted, offered), _by_key(*map(_rests, (wanted, offered)))]
    if None in attempts[-1] and all(map(_serial_numbers, (wanted, offered))):
        attempts.pop()  # x_2, x_3 against y_1, y_2 is no agreement
    return min(attempts, key=lambda found: found.count(None))


def by_date(wanted: Sequence[Band], offered: Sequence[Band]) -> Found | None:
    """Two series in date order or, if their lengths differ, by season; None for other bands."""
    ours, theirs = _days(wanted), _days(offered)
    if ours is None or theirs is None:
        return None
    if len(ours) == len(theirs):
        return theirs.argsort()[ours.argsort().argsort()].tolist()
    if not set(ours) <= set(theirs):
        ours = ours + round((theirs.mean() - ours.mean()) / _YEAR_DAYS) * _YEAR_DAYS
    reach = min(np.diff(np.sort(days)).min() for days in (ours, theirs)) / 2
    distances = np.abs(ours[:, None] - theirs)
    return [int(row.argmin()) if row.min() < reach else None for row in distances]


def are_given(bands: Sequence[Band]) -> bool:
    """Whether the names were given to the bands, rather than made from numbers or file names."""
    return not any(
        is_numbered(band) or band.name == os.path.splitext(band.file or "")[0] for band in bands
    )


def is_numbered(band: Band) -> bool:
    return bool(re.fullmatch(r"(.* )?(band |layer_)\d+", band.name, re.IGNORECASE))


def are_misnumbered(bands: Sequence[Band]) -> bool:
    """Whether their names count them in another order, as bio_1, bio_10 and bio_2 do."""
    numbers, counting = _serial_numbers(bands), list(range(1, len(bands) + 1))
    return numbers != counting and sorted(numbers) == counting


def _days(bands: Sequence[Band]) -> np.ndarray | None:
    dates = {band.date for band in bands if band.date}
    if len(bands) < 2 or len(dates) < len(bands) or len({b.wavelength_nm for b in bands}) > 1:
        return None
    return np.array([date.fromisoformat(band.date or "").toordinal() for band in bands], float)


def _by_key(wanted: list[str], free: list[str]) -> Found:
    found: Found = []
    for key in wanted:
        index = free.index(key) if key and key in free else None
        found.append(index)
        if index is not None:
            free[index] = ""
    return found


def _whole_names(bands: Sequence[Band]) -> list[str]:
    """`Band 2` is only a position, but `swir band 2` names its file too."""
    return ["" if is_numbered(b) and b.name.count(" ") < 2 else name_key(b.name) for b in bands]


def _codes(bands: Sequence[Band]) -> list[str]:
    return [name_key(b.code or (b.name if are_given([b]) else "")) for b in bands]


def _rests(bands: Sequence[Band]) -> list[str]:
    """Each name without what all begin and end with: 10 of both now_bio_10 and bio10."""
    words = [[name_key(w) for w in re.findall(r"\d+|[^\W\d_]+", band.name)] for band in bands]
    for _ in range(2):
        shared = len(os.path.commonprefix(words))
        words = [its[shared:][::-1] for its in words]
    return ["" if is_numbered(band) else " ".join(its) for band, its in zip(bands, words)]


def _serial_numbers(bands: Sequence[Band]) -> list[int]:
    """Empty unless the names differ only in one number."""
    rests = _rests(bands)
    return [int(rest) for rest in rests] if all(rest.isdecimal() for rest in rests) else []


def _by_telling_words(wanted: Sequence[Band], offered: Sequence[Band]) -> Found:
    """Of east_red and east_nir, the words red and nir find west_red and west_nir."""
    ours, theirs = (
        [set(map(name_key, re.split(r"[\W_]+", band.name))) for band in bands]
        for bands in (wanted, offered)
    )
    shared = ours[0].intersection(*ours)
    found: Found = []
    for band, words in zip(wanted, ours):
        telling = words - shared
        only_a_position = is_numbered(band) and len(telling) < 2
        fitting = [
            index
            for index, its in enumerate(theirs)
            if telling <= its and is_numbered(offered[index]) == is_numbered(band)
        ]
        unique = telling and not only_a_position and len(fitting) == 1 and fitting[0] not in found
        found.append(fitting[0] if unique else None)
    return found
