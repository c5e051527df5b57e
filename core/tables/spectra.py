"""Named reference spectra, and how a table holds them: one per column, or one per row."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..bands.band import Band, listing, name_key
from ..bands.resampling import resampled
from ..bands.wavelengths import SHORTEST_NM, in_nanometres, wavelength_in
from ..errors import PcaError
from .cells import blank_fill, numeric_share, read_numbers, without_units
from .fields import names_an_axis, no_measurement, wavelengths_in
from .numbers import is_number, runs_one_way
from .sheet import Sheet, distinct_names, is_default_name, text_of

_NAME_FIELDS = ("name", "material", "mineral", "class", "label", "spectrum", "sample", "pick", "id")
_BAND_FIELD = re.compile(r"(?:b|band|channel)[ _]?\d+a?(?:[ _(].*)?", re.IGNORECASE)
_BAND_COUNTER = re.compile(r"(?:band|channel)s?(?:[ _]?(?:no\.?|number|name))?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Spectra:
    names: Sequence[str]
    values: np.ndarray  # (spectra, channels), NaN where missing
    wavelengths_nm: np.ndarray | None = None  # (channels,)
    channel_names: Sequence[str] = ()
    source: str = "SPECTRA"  # what messages call them: a file's name, without its folder

    def on(self, bands: Sequence[Band], input_band_count: int = 0) -> np.ndarray:
        """The values (spectra, bands) that these bands would see; NaN where a spectrum has none.

        Channels are matched by wavelength, else by name, else by position. For that they must be
        as many as the `bands`, or as the input had before any was left out.
        """
        if self.wavelengths_nm is not None and any(band.wavelength_nm for band in bands):
            return resampled(self.values, self.wavelengths_nm, bands)
        named = {name_key(name): index for index, name in enumerate(self.channel_names)}
        found = [named.get(name_key(band.code or band.name), -1) for band in bands]
        count = self.values.shape[1]
        if min(found) >= 0:
            return self.values[:, found]
        if count == len(bands):
            return self.values
        if count == input_band_count:
            return self.values[:, [band.number - 1 for band in bands]]
        lacking = self.source if self.wavelengths_nm is None else "the image"
        raise PcaError(
            f"{self.source} has {count} values per spectrum for {input_band_count or len(bands)} "
            f"bands, and {lacking} has no wavelengths to match them by: give wavelengths (for the "
            "image, SENSOR may do), or one value per band."
        )

    def chosen(self, wanted: Sequence[str]) -> Spectra:
        """Those of each `wanted` name, or else those whose names contain it; all, if none."""
        keys = [_key(name) for name in self.names]
        rows: list[int] = []
        for word in wanted:
            same = [row for row, key in enumerate(keys) if key == _key(word)]
            same = same or [row for row, key in enumerate(keys) if _key(word) in key]
            if not same:
                raise PcaError(
                    f'{self.source} has no spectrum "{word}": set NAMES to some of '
                    f"{listing(self.names, 20)}."
                )
            rows += same
        return self.take(list(dict.fromkeys(rows))) if rows else self

    def take(self, rows: Sequence[int]) -> Spectra:
        return replace(self, names=[self.names[row] for row in rows], values=self.values[rows])


def spectra_of(sheet: Sheet, source: str) -> Spectra:
    """Spectra run along the wavelengths or band names, be they a column or the header."""
    sheet = without_units(_with_first_row(sheet))
    numeric = [
        field for field, cells in enumerate(sheet.columns) if (numeric_share(cells) or 0) >= 0.5
    ]
    if not numeric:
        raise PcaError(
            f"{source} holds no spectra: give a column of wavelengths and a column per spectrum."
        )
    along_header = wavelengths_in(sheet.names) or _band_fields(sheet.names)
    # A spectrum's own name may look like a wavelength: a sample number, or a grain size.
    if along_header and not any(names_an_axis(sheet.names[field]) for field in numeric):
        spectra = _one_per_row(sheet, along_header)
    else:
        spectra = _one_per_column(sheet, numeric, source)
    blank_fill(spectra.values, (), True)
    return replace(spectra, names=distinct_names(spectra.names), source=source)


def _with_first_row(sheet: Sheet) -> Sheet:
    """A header of numbers alone is the first channel, unless they are all wavelengths."""
    if not all(map(is_number, sheet.names)) or len(wavelengths_in(sheet.names)) == len(sheet.names):
        return sheet
    columns = [[name, *cells] for name, cells in zip(sheet.names, sheet.columns)]
    return Sheet(distinct_names([""] * len(columns)), columns, sheet.source)


def _numbers(sheet: Sheet, fields: Sequence[int]) -> np.ndarray:
    try:
        return read_numbers(sheet, fields)
    except PcaError as error:  # its advice names parameters that only tables of samples have
        fault = str(error).rpartition(": ")[0]
        raise PcaError(f"{fault}: write it as a plain number such as 0.25, or empty it.") from None


def _band_fields(names: Sequence[str]) -> dict[int, float]:
    """Fields such as B8A or b12_550nm, with their wavelengths; NaN if they give none."""
    found = {}
    for field, name in enumerate(names):
        stated = wavelength_in(name)
        if stated:
            found[field] = float(in_nanometres(np.array([float(stated[0])]), stated[1])[0])
        elif _BAND_FIELD.fullmatch(name):
            found[field] = np.nan
    return found if len(found) >= 2 else {}


def _one_per_row(sheet: Sheet, channels: dict[int, float]) -> Spectra:
    others = {name.casefold(): at for at, name in enumerate(sheet.names) if at not in channels}
    labels = [others[key] for key in _NAME_FIELDS if key in others]
    labels += [at for at in others.values() if numeric_share(sheet.columns[at]) == 0]
    cells = sheet.columns[labels[0]] if labels else [None] * sheet.row_count
    names = [text_of(cell) or f"Spectrum {row}" for row, cell in enumerate(cells, 1)]
    nm = np.array(list(channels.values()))
    return Spectra(
        names,
        _numbers(sheet, list(channels)).T,
        nm if np.isfinite(nm).all() else None,
        [sheet.names[field] for field in channels],
    )


def _one_per_column(sheet: Sheet, numeric: Sequence[int], source: str) -> Spectra:
    counters = [at for at, name in enumerate(sheet.names) if _BAND_COUNTER.fullmatch(name)]
    numeric = [field for field in numeric if field not in counters] or numeric
    table = dict(zip(numeric, _numbers(sheet, numeric)))
    axes = [field for field in numeric if names_an_axis(sheet.names[field])]
    if not axes:
        first = [*counters, numeric[0]]
        table |= {at: _numbers(sheet, [at])[0] for at in first if _is_numeric(sheet, at)}
        axes = [at for at in first if at in table and _looks_like_wavelengths(table[at])][:1]
        axes = axes if set(numeric) - set(axes) else []
    # Two more names, since `no_measurement` spares everything where it would leave fewer.
    unwanted = no_measurement([*sheet.names, "", ""])
    fields = [at for at in numeric if at not in axes and unwanted.get(at) != "channel widths"]
    fields = [at for at in fields if not _counts_rows(table[at])]
    if not fields:
        raise PcaError(f"{source} has wavelengths but no spectra: add a column per spectrum.")
    nm = None
    if axes:
        along, axis = table[axes[0]], sheet.names[axes[0]]
        if not (along > 0).all():
            raise PcaError(
                f"{sheet.place(int(np.argmin(along > 0)))} of {source} has no wavelength in the "
                f'field "{axis}": fill it in, or remove the row.'
            )
        nm = in_nanometres(along, axis)
    names = [
        f"Spectrum {number}" if is_default_name(sheet.names[field]) else sheet.names[field]
        for number, field in enumerate(fields, 1)
    ]
    channels = [text_of(cell) for cell in sheet.columns[counters[0]]] if counters else []
    return Spectra(names, np.array([table[field] for field in fields]), nm, channels)


def _is_numeric(sheet: Sheet, field: int) -> bool:
    return numeric_share(sheet.columns[field]) == 1


def _looks_like_wavelengths(values: np.ndarray) -> bool:
    one_way = len(values) > 2 and runs_one_way(values)
    if not one_way or not (values > 0).all() or _counts_rows(values):
        return False
    return bool(in_nanometres(values, "").min() >= SHORTEST_NM)


def _counts_rows(values: np.ndarray) -> bool:
    return bool(len(values) > 2 and values[0] in (0, 1) and (np.diff(values) == 1).all())


def _key(name: str) -> str:
    return " ".join(name.casefold().split())
