"""Lists of bands and components as people type them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Union

from ..errors import PcaError
from .band import Band, listing, name_key
from .wavelengths import UNIT, nm_per_unit

_NUMBER = r"(\d{1,9}(?:\.\d*)?|\.\d+)"
_UNIT = f"({UNIT})"
_SPAN = re.compile(rf"{_NUMBER}\s*{_UNIT}?(?:-{_NUMBER}\s*{_UNIT}?)?")
# No band lies at 0 or at tens of micrometres, so "0,45-0,9 um" can only hold decimal commas.
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(\d),(\d+)(?=(?:-[\d,]+)?\s*(?:[uμ]m|micro))")
_NEAREST_WITHIN = 0.05
_SHORTEST_NM = 300


# Text as typed in a dialog, or Python values: 3, [1, 2, 3], ["B2", "B8A"], range(1, 5).
Listed = Union[str, int, Iterable[Union[str, int]]]


def as_text(listed: Listed) -> str:
    if isinstance(listed, str) or not isinstance(listed, Iterable):
        return "" if listed is None else str(listed)
    return ",".join(map(str, listed))


def select_bands(text: str, bands: Sequence[Band], parameter: str = "BANDS") -> list[int]:
    """Indices of the bands that `text` lists by position, name or wavelength; all if empty."""
    groups = select_band_groups(text, bands, parameter) or [list(range(len(bands)))]
    return list(dict.fromkeys(index for group in groups for index in group))


def select_band_groups(text: str, bands: Sequence[Band], parameter: str) -> list[list[int]]:
    """The indices that each item of the list stands for."""
    items = _items(_DECIMAL_COMMA.sub(r"\1.\2", _plain(text)))
    spans = [_SPAN.fullmatch(item) for item in items]
    last_unit = next((span[4] or span[2] for span in spans[::-1] if span), None)
    try:
        return [_band_item(item, bands, last_unit) for item in items]
    except LookupError as fault:
        raise PcaError(f"{parameter} {fault}") from None


def select_components(listed: Listed, count: int, parameter: str) -> list[int]:
    """Indices of the components that `listed` names, such as `1-3, PC5`; none if it is empty."""
    chosen: list[int] = []
    for item in " ".join(_items(re.sub(r"pc\s*", "", _plain(as_text(listed))))).split():
        span = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", item)
        if not span:
            raise PcaError(f'{parameter} cannot be read at "{item}": write numbers like 1-3,5.')
        first, last = int(span[1]), int(span[2] or span[1])
        for number in (first, last):
            if not 1 <= number <= count:
                raise PcaError(
                    f"{parameter} names component {number}, but the components are 1 to {count}."
                )
        chosen += _inclusive(first - 1, last - 1)
    return list(dict.fromkeys(chosen))


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r" ?[-\u2010-\u2015\u2212] ?", "-", " ".join(text.split()))


def _items(text: str) -> list[str]:
    items = (item.strip(" \"'[]") for item in re.split(r"[,;]", text))
    return [item for item in items if item]


def _inclusive(first: int, last: int) -> list[int]:
    step = 1 if first <= last else -1
    return list(range(first, last + step, step))


def _band_item(item: str, bands: Sequence[Band], last_unit: str | None) -> list[int]:
    span = _SPAN.fullmatch(item)
    if span:
        return _numeric_item(item, span, bands, last_unit)
    named = _named(item, bands)
    if named:
        return named
    first, _, last = item.partition("-")
    starts = _named(first, bands)
    ends = _named(last, bands) or _named(re.sub(r"\d.*", "", first) + last, bands)
    if last and starts and len(starts) == len(ends):
        return [index for pair in zip(starts, ends) for index in _inclusive(*pair)]
    words = re.sub(rf" {_UNIT}\b", r"\1", re.sub(r"\bband ", "b", item)).split()
    if len(words) > 1:
        return [index for word in words for index in _band_item(word, bands, last_unit)]
    raise LookupError(
        f'names "{item}", but the input has no such band: use positions 1 to {len(bands)} '
        f"or the names {listing([band.name for band in bands], 13)}."
    )


def _named(name: str, bands: Sequence[Band]) -> list[int]:
    key = name_key(name)
    return [
        index
        for index, band in enumerate(bands)
        if key and key in (name_key(_plain(band.name)), name_key(band.code or ""))
    ]


def _numeric_item(
    item: str, span: re.Match[str], bands: Sequence[Band], last_unit: str | None
) -> list[int]:
    first, last = float(span[1]), float(span[3] or span[1])
    unit = span[4] or span[2]
    if not unit:
        in_nanometres = (last_unit or "").startswith("n") and first >= _SHORTEST_NM
        positions = all(value.is_integer() and 1 <= value <= len(bands) for value in (first, last))
        if positions and not in_nanometres:
            return _inclusive(int(first) - 1, int(last) - 1)
        if not last_unit:
            named = _named(item, bands)
            if named:
                return named
            raise LookupError(
                f"asks for band {item}, but the input has bands 1 to {len(bands)}: "
                "correct it, or add nm if it is a wavelength."
            )
        unit = last_unit  # "400-1340, 1445-1790 nm" gives its unit once
    low, high = sorted(
        round(value * nm_per_unit(its_unit, value), 6)
        for value, its_unit in ((first, span[2] or unit), (last, unit))
    )
    return _by_wavelength(item, low, high, bands)


def _by_wavelength(item: str, low: float, high: float, bands: Sequence[Band]) -> list[int]:
    known = {index: band.wavelength_nm for index, band in enumerate(bands) if band.wavelength_nm}
    if not known:
        raise LookupError(
            f'asks for "{item}", but the input has no wavelengths: use positions 1 to {len(bands)}.'
        )
    if low == high:
        nearest = min(known.values(), key=lambda wavelength: abs(wavelength - low))
        if abs(nearest - low) <= _NEAREST_WITHIN * low:
            low = high = nearest
    inside = [index for index, wavelength in known.items() if low <= wavelength <= high]
    if not inside:
        raise LookupError(
            f'asks for "{item}", but no band lies there: the input has bands from '
            f"{min(known.values()):g} to {max(known.values()):g} nm."
        )
    return inside
