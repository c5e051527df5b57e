"""Acquisition dates, as file names and metadata spell them."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime

_YEAR = r"(?:19[7-9]|20[0-9])\d"
# Only spellings with one reading: 01-02-2024 is not taken for a date.
_SPELLINGS = (
    (rf"^L[CEMOT]\d{{7}}({_YEAR})(\d{{3}})[A-Z]{{3}}", "%Y %j"),  # Landsat before Collection 1
    (rf"^AST_\w+?_\d{{3}}(\d\d)(\d\d)({_YEAR})\d{{6}}", "%m %d %Y"),
    (rf"(?<!\d)({_YEAR})[-_./](\d\d?)[-_./](\d\d?)(?!\d)", "%Y %m %d"),
    (rf"(?<!\d)({_YEAR})(\d\d)(\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)", "%Y %m %d"),
    (rf"(?:(?<![a-z])A|doy_?|\.)({_YEAR})(\d{{3}})(?!\d)", "%Y %j"),  # MODIS, VIIRS, HLS
    (rf"(?<!\d)(\d\d?)[-_ ]?([a-z]{{3}})[a-z]*[-_ ]?({_YEAR})(?!\d)", "%d %m %Y"),
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Not left to strptime, whose month names follow the locale.
_MONTH_NUMBERS = {name: str(number) for number, name in enumerate(_MONTHS, 1)}


def date_in(text: str) -> str | None:
    """The first date in `text`, as YYYY-MM-DD."""
    for pattern, layout in _SPELLINGS:
        for found in re.finditer(pattern, text, re.IGNORECASE):
            parts = (_MONTH_NUMBERS.get(part.lower(), part) for part in found.groups())
            with suppress(ValueError):
                return datetime.strptime(" ".join(parts), layout).date().isoformat()
    return None


def netcdf_date(value: str, units: str) -> str | None:
    """The date of a time coordinate whose units read like `days since 1950-01-01`."""
    found = re.match(r"(day|hour|minute|second)s? since (\d{4})-(\d\d?)-(\d\d?)", units)
    if not found:
        return None
    per_day = {"day": 1, "hour": 24, "minute": 1440, "second": 86400}[found[1]]
    with suppress(ValueError, OverflowError):
        start = datetime(int(found[2]), int(found[3]), int(found[4])).toordinal()
        return datetime.fromordinal(int(start + float(value) // per_day)).date().isoformat()
    return None
