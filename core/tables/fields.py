"""What a field's name says about it: a wavelength, the spectral axis, or no measurement at all."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..bands.band import listing
from ..bands.wavelengths import LONGEST_NM, SHORTEST_NM, UNIT, in_nanometres, name_as_wavelength
from ..errors import PcaError

_AXIS_WORD = re.compile(rf"{UNIT}|wave(?:length)?s?|wl|wvl?|lambda|λ|wavenumbers?")
_YEARS = (1900, 2100)
_FEWEST_WAVELENGTHS = 3

_IDENTIFIER = re.compile(
    r"(?:.*[ _.-])?(?:f?id|no\.|nr|code)|id[ _.-].*|(?:object|sample|site|point|plot|class|[gou])id"
    r"|sample(?:[ _.-]?(?:no|number))?|site|plot|station|point|index|number|cat|name"
    r"|class|label|group|category|year|month|day|time|doy|#"
    r"|(?:.*[ _.-])?(?:date|datetime|timestamp)(?:[ _.-].*)?|sampled|collected|acquired"
)
_COORDINATE_WORDS = re.compile(
    r"longitude|latitude|eastings?|northings?|[xy]?(utm|coord(inate)?s?)[xyen]?"
)
# These also mean other things: a long axis, yttrium, nitrogen. Coordinates come in pairs.
_AXIS_PAIRS = [("lon", "lat"), ("long", "lat"), ("lng", "lat"), ("east", "north")]
_LETTER_PAIRS = [("x", "y"), ("e", "n"), ("row", "col"), ("row", "column")]
_MAP_WORDS = re.compile(
    r"m|ft|km|deg|dd|point|pos|gps|map|grid|local|centroid|collar|proj|zone|mga|gda|nad|wgs|epsg|\d+"
)
_EARLIER_SCORE = re.compile(r"pc\d+(?:_\d+)?")


def wavelengths_in(names: Sequence[str]) -> dict[int, float]:
    """Nanometres by position, for the largest set of names like 550, X550 or 0.55 um."""
    families: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for index, name in enumerate(names):
        found = name_as_wavelength(name)
        if found:
            families[found[0], found[2]][index] = found[1]
    for (_, unit), family in sorted(families.items(), key=lambda item: -len(item[1])):
        values = np.array(list(family.values()))
        whole = not (values % 1).any()
        counts_or_years = whole and (values.max() < SHORTEST_NM or _within(values, _YEARS))
        if len(values) >= _FEWEST_WAVELENGTHS and (unit or not counts_or_years):
            nanometres = in_nanometres(values, unit)
            if _within(nanometres, (SHORTEST_NM, LONGEST_NM)):
                return dict(zip(family, nanometres.tolist()))
    return {}


def names_an_axis(name: str) -> bool:
    """Whether this is a name like `nm`, `Wavelength (µm)` or `inferred_nm`."""
    words = re.findall(r"[^\W_]+", name.lower())
    widths = {"fwhm", "bandwidth", "width"} & set(words)
    return not widths and bool(
        words
        and all(word.isalpha() or word == "1" for word in words)
        and (words[-1] == "nm" or _AXIS_WORD.fullmatch(words[0]))
    )


def no_measurement(names: Sequence[str]) -> dict[int, str]:
    """By position, what those fields are whose numbers should not be analysed unasked."""
    keys = [name.strip().lower() for name in names]
    coordinates = _coordinates(names)
    reasons = {}
    for index, key in enumerate(keys):
        if _IDENTIFIER.fullmatch(key):
            reasons[index] = "identifiers, classes or dates"
        elif index in coordinates:
            reasons[index] = "coordinates"
        elif _EARLIER_SCORE.fullmatch(key):
            reasons[index] = "earlier scores"
        elif key.startswith(("fwhm", "bandwidth")):
            reasons[index] = "channel widths"
    return reasons if len(keys) - len(reasons) >= 2 else {}


def find_fields(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Positions of the `wanted` names; one entry may list several with commas or semicolons."""
    known = {f"field_{index + 1}": index for index in range(len(names))}  # as QGIS may show them
    known |= {name.casefold(): index for index, name in enumerate(names)}
    known |= {name: index for index, name in enumerate(names)}
    found = []
    for entry in wanted:
        parts = [entry] if entry in known else entry.split(";" if ";" in entry else ",")
        for name in filter(None, map(str.strip, parts)):
            index = known.get(name, known.get(name.casefold()))
            if index is None:
                raise PcaError(f'The table has no field "{name}": it has {listing(names, 20)}.')
            found.append(index)
    return list(dict.fromkeys(found))


def _coordinates(names: Sequence[str]) -> set[int]:
    """Names with a word that means nothing else, and pairs that differ only in their axis."""
    parted = (re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name) for name in names)
    worded = [re.findall(r"[^\W\d_]+|\d+", name.lower()) for name in parted]
    found = set()
    for index, words in enumerate(worded):
        if any(map(_COORDINATE_WORDS.fullmatch, words)) or words in (["lon"], ["lat"]):
            found.add(index)
        on_a_map = sum(not _MAP_WORDS.fullmatch(word) for word in words) == 1  # unlike wind_x
        for first, second in _AXIS_PAIRS + _LETTER_PAIRS * on_a_map:
            partner = [second if word == first else word for word in words]
            if first in words and partner in worded:
                places = (place for place, its in enumerate(worded) if its == partner)
                nearest = min(places, key=lambda place: abs(place - index))
                if first != "x" or abs(nearest - index) == 1:  # further off, Y is yttrium
                    found |= {index, nearest}
    return found


def _within(values: np.ndarray, limits: tuple[int, int]) -> bool:
    return bool(limits[0] <= values.min() and values.max() <= limits[1])
