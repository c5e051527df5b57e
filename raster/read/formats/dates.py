"""Acquisition dates, as file names and metadata spell them."""

from __future__ import annotations

import calendar
import re
from contextlib import suppress
from datetime import date, datetime, timedelta

_YEAR = r"(?P<Y>(?:19[7-9]|20[0-9])\d)"
_ANY_YEAR = r"(?P<Y>(?:1[89]|20)\d\d)"
_END = r"(?!\d|k?m(?![a-z]))"  # 30m is a resolution
_SPELLINGS = (
    rf"^L[CEMOT]\d{{7}}{_YEAR}(?P<j>\d{{3}})[A-Z]{{3}}",  # Landsat before Collection 1
    rf"^AST_\w+?_\d{{3}}(?P<m>\d\d)(?P<d>\d\d){_YEAR}\d{{6}}",
    rf"(?<!\d){_ANY_YEAR}(?P<s>[-_./])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?){_END}",
    rf"(?<!\d){_YEAR}(?P<m>\d\d)(?P<d>\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)",
    rf"(?:(?<![a-z])A|doy_?|\.){_YEAR}(?P<j>\d{{3}})(?!\d)",  # MODIS, VIIRS, HLS
    rf"(?<!\d)(?P<d>\d\d?)[-_ ]?(?P<m>[a-z]{{3}})[a-z]*[-_ ]?{_YEAR}(?!\d)",
    rf"(?<![\d.])(?P<d>\d\d?)\.(?P<m>\d\d)\.{_ANY_YEAR}(?!\d)",  # with dots, the day is first
)
# 01-02-2024 has two readings, and 15-02-2024 beside it would leave a series half dated.
_EITHER_ORDER = re.compile(rf"(?<![a-z\d])\d\d([-_/])\d\d\1{_YEAR}(?=[-_ T.]\d\d[-_.:h]\d\d)")
_MONTH_ONLY = rf"(?<!\d)(?<!\d{{4}}-){_ANY_YEAR}[-_.](?P<m>0[1-9]|1[0-2]){_END}(?![-_.]\d\d?{_END})"
_FOUR_DIGITS = re.compile(r"\d{4}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Not left to strptime, whose month names follow the locale.
_MONTH_NUMBERS = {name: str(number) for number, name in enumerate(_MONTHS, 1)}

_EPOCH = re.compile(
    r"(year|month|day|hour|minute|second)s? since (\d{1,4})-(\d\d?)(?:-(\d\d?))?"
    r"(?:[ t_]+(\d\d?)(?::(\d\d?)(?::(\d\d?))?)?)?"
)
_PER_DAY = {"day": 1, "hour": 24, "minute": 1440, "second": 86400}
_COMMON_YEAR = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_LEAP_YEAR = (31, 29, *_COMMON_YEAR[2:])
_MONTH_LENGTHS = {
    "noleap": _COMMON_YEAR,
    "365_day": _COMMON_YEAR,
    "all_leap": _LEAP_YEAR,
    "366_day": _LEAP_YEAR,
    "360_day": (30,) * 12,
}
_GREGORIAN_FROM = 1583


def date_in(text: str) -> str | None:
    """The first date in `text`, as YYYY-MM-DD. A month without a day is its first day."""
    if not _FOUR_DIGITS.search(text):
        return None
    text = _EITHER_ORDER.sub("", text)
    for patterns in (_SPELLINGS, [_MONTH_ONLY]):
        matches = [m for its in patterns for m in re.finditer(its, text, re.IGNORECASE)]
        # The earliest, since a date's end and the time after it may look like another date.
        for found in sorted(matches, key=re.Match.start):
            parts = {"d": "1", **found.groupdict()}
            keys = "Yj" if "j" in parts else "Ymd"
            spelt = " ".join(_MONTH_NUMBERS.get(parts[key].lower(), parts[key]) for key in keys)
            with suppress(ValueError):
                return datetime.strptime(spelt, "%" + " %".join(keys)).date().isoformat()
    return None


def netcdf_date(value: str, units: str, its_calendar: str = "standard") -> str | None:
    """The date of a time coordinate whose units read like `days since 1950-01-01 12:00`."""
    found = _EPOCH.match(units.strip().lower())
    if not found:
        return None
    unit, (year, month, day, *clock) = found[1], (int(its or 0) for its in found.groups()[1:])
    day, lengths = day or 1, _MONTH_LENGTHS.get(its_calendar)
    with suppress(ValueError, OverflowError):
        if unit not in _PER_DAY:
            months = month - 1 + int(float(value) * (12 if unit == "year" else 1) // 1)
            return _nearest_real(year + months // 12, months % 12 + 1, day)
        seconds = float(value) * (86400 / _PER_DAY[unit]) + 3600 * clock[0] + 60 * clock[1]
        days = round(seconds + clock[2]) // 86400
        if lengths:
            years, days = divmod(sum(lengths[: month - 1]) + day - 1 + days, sum(lengths))
            month = next(n for n in range(1, 13) if days < sum(lengths[:n]))
            return _nearest_real(year + years, month, days - sum(lengths[: month - 1]) + 1)
        if year < _GREGORIAN_FROM and its_calendar != "proleptic_gregorian":
            before = year - (month < 3)  # a Julian epoch, as in "hours since 1-1-1"
            days += before // 100 - before // 400 - 2
        return (date(year, month, day) + timedelta(days)).isoformat()
    return None


def _nearest_real(year: int, month: int, day: int) -> str:
    """A model's calendar may have a 30 February."""
    return date(year, month, min(day, calendar.monthrange(year, month)[1])).isoformat()
