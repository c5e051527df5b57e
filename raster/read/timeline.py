"""The bands of a time series, put in the order of their dates."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

import numpy as np

from ...core.bands.band import Band, listing
from ...core.errors import PcaError
from .stack import Stack


def in_time_order(stack: Stack) -> Stack:
    """Sorted by date. A series without dates stays in the order given."""
    dates = [band.date or "" for band in stack.bands]
    if len(set(dates)) < 2:
        return stack
    undated = [band.name for band in stack.bands if not band.date]
    if undated:
        raise PcaError(
            f"No date was found for {listing(undated)}, though the other bands have one: put a "
            "date such as 2024-03-21 in the file's or band's name, or leave it out."
        )
    for file in stack.files:
        its = [stored.band.date for stored in stack.stored if stored.file is file]
        if len(its) > 1 and len(set(its)) == 1:
            raise PcaError(
                f"{file.name} has {len(its)} bands of the one date {its[0]}: a series takes one "
                "index, such as NDVI, per date, so compute that first or pick bands with BANDS."
            )
    return stack.select(sorted(range(len(dates)), key=dates.__getitem__))


def days_of(bands: Sequence[Band]) -> np.ndarray | None:
    """Each band's day number; None where the bands do not have dates of their own."""
    dates = [band.date or "" for band in bands]
    if not all(dates) or len(set(dates)) < 2:
        return None
    return np.array([date.fromisoformat(text).toordinal() for text in dates], "float64")


def times_of(bands: Sequence[Band]) -> np.ndarray:
    """Their days or, if they have none that rise, even steps."""
    days = days_of(bands)
    rising = days is not None and (np.diff(days) >= 0).all()
    return np.asarray(days if rising else range(len(bands)), "float64")
