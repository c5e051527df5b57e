"""A table as samples and bands, whether it holds a sample per row or a spectrum per column."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from ..bands.band import MAX_BANDS, Band, listing
from ..bands.matching import pair_bands
from ..bands.selection import select_bands
from ..bands.wavelengths import in_nanometres
from ..errors import PcaError
from .cells import blank_fill, numeric_share, read_numbers
from .fields import find_fields, names_an_axis, no_measurement, wavelengths_in
from .numbers import runs_one_way
from .sheet import Sheet, is_default_name, text_of

AUTO, ROWS, COLUMNS = "auto", "sample per row", "spectrum per column"
# A library spectrum that lacks more than this share is left out, rather than those channels.
_MOST_MISSING_CHANNELS = 0.2
_SUMMARY_WORDS = (
    "total",
    "totals",
    "grand total",
    "sum",
    "mean",
    "average",
    "median",
    "min",
    "max",
)


@dataclass(frozen=True)
class Reading:
    """The fields mean what the Processing parameters of the same names do."""

    fields: Sequence[str] = ()
    layout: str = AUTO
    bands: str = ""
    decimal: str = ""  # "." or ","; empty: decided from the cells
    nodata: Sequence[tuple[float, float]] = ()  # ranges
    find_fill: bool = True


@dataclass(frozen=True, eq=False)
class Samples:
    bands: tuple[Band, ...]
    values: np.ndarray  # (bands, samples), NaN where missing
    fields: Sequence[int]  # the columns of the sheet that were read as numbers
    spectra: Sequence[str] | None  # the samples' names, if they were columns
    notes: Sequence[str]

    @property
    def doubts(self) -> list[str]:
        return [note for note in self.notes if isinstance(note, _Doubt)]


class _Doubt(str):
    """A reason or a note for leaving out numbers that may have been meant."""


_MIXED, _SPARSE = _Doubt("mostly text, with some numbers"), _Doubt("empty in most rows")


def samples_of(
    sheet: Sheet,
    reading: Reading,
    advance: Callable[[float], None] = lambda _: None,
    needed: Sequence[Band] = (),
) -> Samples:
    """With the bands that a saved model `needed`, those are found and none is left out."""
    if not sheet.row_count:
        raise PcaError(f"{sheet.source or 'The table'} has no rows.")
    axis = _axis_field(sheet, reading.layout)
    fields, notes = find_fields(reading.fields, sheet.names), list(sheet.notes)
    if needed and axis is None and not fields and not all(band.wavelength_nm for band in needed):
        fields = find_fields([band.name for band in needed], sheet.names)
    if not fields:
        fields, left_out = _measurements(sheet, axis)
        notes += left_out
    fields = [field for field in fields if field != axis]
    _check_two(sheet, fields, notes)
    values = read_numbers(
        sheet, fields if axis is None else [*fields, axis], reading.decimal, advance
    )
    notes += blank_fill(values, reading.nodata, reading.find_fill)
    names = [sheet.names[field] for field in fields]
    if axis is None:
        summaries = _summary_rows(sheet, fields)
        values[:, summaries] = np.nan
        notes += [
            _Doubt(
                f"Left out {sheet.place(row).lower()}: a summary of the rows above, not a sample."
            )
            for row in summaries
        ]
        known = wavelengths_in(names)
        bands = [Band(name, index + 1, known.get(index)) for index, name in enumerate(names)]
    else:
        bands, values = _channels(sheet, axis, values[-1]), values[:-1].T
        notes.append(
            f'Each column is one spectrum, along the field "{sheet.names[axis]}" (LAYOUT).'
        )
    chosen = select_bands(reading.bands, bands)
    bands, values = [bands[index] for index in chosen], values[chosen]
    spectra = None if axis is None else names
    if needed:
        order, _ = pair_bands(needed, bands, ordered_by_user=bool(reading.fields or reading.bands))
        return Samples(tuple(needed), values[order], fields, spectra, notes)
    reasons = _unusable(values, library=axis is not None, asked_for=bool(reading.fields))
    notes += _left_out([band.name for band in bands], reasons)
    kept = [index for index in range(len(bands)) if index not in reasons]
    _check_two(sheet, kept, notes)
    if len(kept) > MAX_BANDS:
        raise PcaError(f"There are {len(kept)} channels, but {MAX_BANDS} can be used: set BANDS.")
    return Samples(tuple(bands[index] for index in kept), values[kept], fields, spectra, notes)


def _axis_field(sheet: Sheet, layout: str) -> int | None:
    """The column of wavelengths, if each other column is a spectrum."""
    if layout not in (AUTO, ROWS, COLUMNS):
        raise PcaError(f'LAYOUT is "{layout}": choose {AUTO}, {ROWS} or {COLUMNS}.')
    named = [field for field, name in enumerate(sheet.names) if names_an_axis(name)]
    if layout != AUTO:
        return None if layout == ROWS else (named or [0])[0]
    if wavelengths_in(sheet.names):
        return None
    return next((field for field in named if _runs_one_way(sheet, field)), None)


def _runs_one_way(sheet: Sheet, field: int) -> bool:
    """A measured wavelength, such as a peak's, does not."""
    if sheet.row_count < 3 or (numeric_share(sheet.columns[field]) or 0) < 0.5:
        return False
    comma = any("," in text_of(cell) and "." not in text_of(cell) for cell in sheet.columns[field])
    return runs_one_way(read_numbers(sheet, [field], "," if comma else ".")[0])


def _measurements(sheet: Sheet, axis: int | None) -> tuple[list[int], list[str]]:
    """The fields to analyse when none are named, and a note on every other field."""
    reasons = {field: "identifiers" for field, name in enumerate(sheet.names) if name in sheet.keys}
    spectral = wavelengths_in(sheet.names) if axis is None else {}
    for field, cells in enumerate(sheet.columns):
        share = numeric_share(cells)
        if share is None:
            reasons[field] = "empty"
        elif share < 0.5 and field not in spectral:
            reasons[field] = _MIXED if share else "text"
        elif spectral and field not in spectral:
            reasons[field] = "not wavelengths"
        elif is_default_name(sheet.names[field]) and _counts_rows(sheet, field):
            reasons[field] = "row numbers"
    reasons.pop(-1 if axis is None else axis, None)
    rest = [field for field in range(len(sheet.names)) if field not in reasons]
    for index, reason in no_measurement([sheet.names[field] for field in rest]).items():
        reasons[rest[index]] = reason
    return [field for field in rest if field not in reasons], _left_out(sheet.names, reasons)


def _summary_rows(sheet: Sheet, fields: Sequence[int]) -> list[int]:
    """The rows at the foot of a spreadsheet that are labelled Total, Mean and the like."""
    labels = [sheet.columns[field] for field in set(range(len(sheet.names))) - set(fields)]

    def is_summary(row: int) -> bool:
        return any(text_of(cells[row]).rstrip(":").lower() in _SUMMARY_WORDS for cells in labels)

    rows = sorted(takewhile(is_summary, reversed(range(sheet.row_count))))
    return rows if len(rows) < sheet.row_count / 2 else []  # else the word is a kind of sample


def _counts_rows(sheet: Sheet, field: int) -> bool:
    texts = list(map(text_of, sheet.columns[field]))
    return any(texts == list(map(str, range(first, first + len(texts)))) for first in (0, 1))


def _channels(sheet: Sheet, axis: int, along: np.ndarray) -> list[Band]:
    name = sheet.names[axis]
    if not names_an_axis(name) and not along.min() >= 200 and not (along % 1).any():
        return [Band(f"{name} {value:g}", row) for row, value in enumerate(along, 1)]
    if not (along > 0).all():
        raise PcaError(
            f'{sheet.place(int(np.argmin(along > 0)))} has no wavelength in the field "{name}": '
            "fill it in, or remove the row."
        )
    nanometres = in_nanometres(along, name).tolist()
    return [Band(f"{nm:g} nm", row, nm) for row, nm in enumerate(nanometres, 1)]


def _unusable(values: np.ndarray, library: bool, asked_for: bool) -> dict[int, str]:
    """By index, why bands are left out before they can decide which samples are complete."""
    missing = np.isnan(values)
    empty = missing.all(axis=1)
    tests = {"the same value everywhere": np.fmin.reduce(values, 1) == np.fmax.reduce(values, 1)}
    if library and not empty.all():
        whole_enough = missing[~empty].mean(axis=0) <= _MOST_MISSING_CHANNELS
        tests["missing in some spectra"] = missing[:, whole_enough].any(axis=1)
    elif not asked_for:
        tests[_SPARSE] = missing.mean(axis=1) > 0.5
    tests["empty"] = empty
    return {int(index): why for why, holds in tests.items() for index in np.flatnonzero(holds)}


def _left_out(names: Sequence[str], reasons: dict[int, str]) -> list[str]:
    notes = []
    for why in dict.fromkeys(reasons.values()):
        which = listing([names[index] for index in sorted(reasons) if reasons[index] == why], 20)
        notes.append(type(why)(f"Left out {which}: {why}."))
    return notes


def _check_two(sheet: Sheet, usable: Sequence[int], notes: Sequence[str]) -> None:
    if len(usable) < 2:
        raise PcaError(
            f"At least two numeric fields that vary are needed, but {sheet.source or 'the table'} "
            f"gives {len(usable)}: check FIELDS and LAYOUT. {' '.join(notes)}".strip()
        )
