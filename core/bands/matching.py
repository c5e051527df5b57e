"""Finding a model's bands among other bands, so that another order cannot go unnoticed."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

import numpy as np

from ..errors import PcaError
from .band import Band, listing, name_key

_WAVELENGTH_TOLERANCE = 0.05  # wide enough to pair Landsat TM with OLI


def pair_bands(
    wanted: Sequence[Band],
    offered: Sequence[Band],
    chosen_from: int = 0,
    ordered_by_user: bool = False,
) -> tuple[list[int], str]:
    """The index in `offered` of each wanted band, and whether by name, wavelength or position.

    `chosen_from` is how many bands the wanted ones were picked out of. If the user listed exactly
    as many as are wanted, that order overrides positions and unlike names.
    """
    found, rule = find_bands(wanted, offered)
    if rule == "position":
        return _by_position(wanted, 0 if ordered_by_user else chosen_from, len(offered)), rule
    missing = [_label(band) for band, index in zip(wanted, found) if index is None]
    if not missing:
        return [index for index in found if index is not None], rule
    if ordered_by_user and len(offered) == len(wanted):
        return list(range(len(wanted))), "position"
    raise PcaError(
        f"The model needs {listing(missing)}, which the input does not have (it has "
        f"{listing([_label(band) for band in offered])}): add the missing bands or, if they only "
        f"have other names, list {len(wanted)} bands in the model's order in BANDS."
    )


def find_bands(wanted: Sequence[Band], offered: Sequence[Band]) -> tuple[list[int | None], str]:
    """Each wanted band's index in `offered` or None, and the rule. By position, none is found."""
    found, rule = _by_name(wanted, offered), "name"
    if any(band.wavelength_nm for band in wanted) and any(band.wavelength_nm for band in offered):
        found, rule = _by_wavelength(wanted, offered, found), "wavelength"
    elif found.count(None) == len(found) and not (_described(wanted) and _described(offered)):
        return found, "position"
    ours = [place for place, index in enumerate(found) if index is None]
    theirs = [index for index in range(len(offered)) if index not in found]
    rest = [*(wanted[place] for place in ours), *(offered[index] for index in theirs)]
    if (
        ours
        and len(ours) == len(theirs)
        and not any(b.wavelength_nm or _described([b]) for b in rest)
    ):
        # Nothing is known of the rest, such as one DEM's file against another's.
        for place, index in zip(ours, theirs):
            found[place] = index
        rule += " and position"
    return found, rule


def _label(band: Band) -> str:
    return f"{band.name} at {band.wavelength_nm:g} nm" if band.wavelength_nm else band.name


def _by_wavelength(
    wanted: Sequence[Band], offered: Sequence[Band], by_name: Sequence[int | None]
) -> list[int | None]:
    theirs = np.array([band.wavelength_nm or np.inf for band in offered], float)
    ours = np.array([band.wavelength_nm or np.inf for band in wanted], float)
    found: list[int | None] = []
    for wavelength, namesake in zip(ours, by_name):
        if np.isinf(wavelength) or (namesake is not None and not offered[namesake].wavelength_nm):
            found.append(None if namesake in found else namesake)
            continue
        neighbours = np.abs(ours[ours != wavelength] - wavelength)
        tolerance = min(_WAVELENGTH_TOLERANCE * wavelength, neighbours.min(initial=np.inf) / 2)
        distance = np.abs(theirs - wavelength)
        # Several dates repeat a wavelength: their names decide, or else their order.
        nearest = namesake if namesake is not None and distance[namesake] == 0 else None
        if nearest is None or nearest in found:
            nearest = int(distance.argmin())
        found.append(nearest if distance[nearest] <= tolerance else None)
        if found[-1] is not None:
            theirs[nearest] = np.inf
    return found


def _by_name(wanted: Sequence[Band], offered: Sequence[Band]) -> list[int | None]:
    """The best pairing: by whole name, by band code, or by the words that tell the names apart."""
    attempts = [_by_key(keys_of(wanted), keys_of(offered)) for keys_of in (_whole_names, _codes)]
    if None in attempts[0]:
        attempts.append(_by_telling_words(wanted, offered))
    return min(attempts, key=lambda found: found.count(None))


def _by_key(wanted: list[str], free: list[str]) -> list[int | None]:
    found: list[int | None] = []
    for key in wanted:
        index = free.index(key) if key and key in free else None
        found.append(index)
        if index is not None:
            free[index] = ""
    return found


def _whole_names(bands: Sequence[Band]) -> list[str]:
    """`Band 2` is only a position, but `swir band 2` names its file too."""
    return ["" if _is_numbered(b) and b.name.count(" ") < 2 else name_key(b.name) for b in bands]


def _codes(bands: Sequence[Band]) -> list[str]:
    return [name_key(band.code or "") for band in bands]


def _by_telling_words(wanted: Sequence[Band], offered: Sequence[Band]) -> list[int | None]:
    """Of east_red and east_nir, the words red and nir find west_red and west_nir."""
    ours, theirs = (
        [set(map(name_key, re.split(r"[\W_]+", band.name))) for band in bands]
        for bands in (wanted, offered)
    )
    shared = ours[0].intersection(*ours)
    found: list[int | None] = []
    for band, words in zip(wanted, ours):
        telling = words - shared
        only_a_position = _is_numbered(band) and len(telling) < 2
        fitting = [
            index
            for index, its in enumerate(theirs)
            if telling <= its and _is_numbered(offered[index]) == _is_numbered(band)
        ]
        unique = telling and not only_a_position and len(fitting) == 1 and fitting[0] not in found
        found.append(fitting[0] if unique else None)
    return found


def _is_numbered(band: Band) -> bool:
    return bool(re.fullmatch(r"(.* )?(band |layer_)\d+", band.name, re.IGNORECASE))


def _described(bands: Sequence[Band]) -> bool:
    """Whether the names were given to the bands, rather than made from numbers or file names."""
    return not any(
        _is_numbered(band) or band.name == os.path.splitext(band.file or "")[0] for band in bands
    )


def _by_position(wanted: Sequence[Band], chosen_from: int, offered: int) -> list[int]:
    positions = [band.number - 1 for band in wanted]
    if offered == chosen_from and max(positions) < offered:
        return positions
    if offered == len(positions):
        return list(range(offered))
    raise PcaError(
        f"The model has {len(positions)} bands and the input has {offered}, with no names or "
        f"wavelengths to pair them by: list {len(positions)} bands in the model's order in BANDS."
    )
