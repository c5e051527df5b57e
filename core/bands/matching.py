"""Finding a model's bands among other bands, so that another order cannot go unnoticed."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..errors import PcaError
from .band import Band, listing
from .names import are_given, are_misnumbered, by_date, by_name

_WAVELENGTH_TOLERANCE = 0.05  # wide enough to pair Landsat TM with OLI


def pair_bands(
    wanted: Sequence[Band],
    offered: Sequence[Band],
    chosen_from: int = 0,
    ordered_by_user: bool = False,
) -> tuple[list[int], str]:
    """The index in `offered` of each wanted band, and the rule that found it.

    `chosen_from` is how many bands the wanted ones were picked out of. If the user listed exactly
    as many as are wanted, that order overrides positions and unlike names.
    """
    found, rule = find_bands(wanted, offered)
    if rule == "position":
        if not ordered_by_user:
            check_order_is_plain(wanted, offered, "list the bands in the model's order in BANDS")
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
    dated = by_date(wanted, offered)
    if dated and (None not in dated or len(wanted) <= len(offered)):
        return dated, "date"
    found, rule = by_name(wanted, offered), "name"
    if any(band.wavelength_nm for band in wanted) and any(band.wavelength_nm for band in offered):
        found, rule = _by_wavelength(wanted, offered, found), "wavelength"
    elif found.count(None) == len(found) and not (are_given(wanted) and are_given(offered)):
        return found, "position"
    ours = [place for place, index in enumerate(found) if index is None]
    theirs = [index for index in range(len(offered)) if index not in found]
    rest = [*(wanted[place] for place in ours), *(offered[index] for index in theirs)]
    unknown = not any(band.wavelength_nm or are_given([band]) for band in rest)
    # Several can only be told apart by their order, which the names must then bear out.
    in_order = all(index in (None, place) for place, index in enumerate(found))
    if ours and len(ours) == len(theirs) and unknown and (len(ours) == 1 or in_order):
        # Nothing is known of the rest, such as one DEM's file against another's.
        for place, index in zip(ours, theirs):
            found[place] = index
        rule += " and position"
    return found, rule


def check_order_is_plain(ours: Sequence[Band], theirs: Sequence[Band], remedy: str) -> None:
    """Before pairing by position: names that count the bands in another order speak against it."""
    for bands in filter(are_misnumbered, (ours, theirs)):
        raise PcaError(
            f"The bands {listing([band.name for band in bands])} are not in the order of their "
            f"numbers, and the other names do not tell which order is meant: {remedy}."
        )


def _label(band: Band) -> str:
    return f"{band.name} at {band.wavelength_nm:g} nm" if band.wavelength_nm else band.name


def _by_wavelength(
    wanted: Sequence[Band], offered: Sequence[Band], namesakes: Sequence[int | None]
) -> list[int | None]:
    theirs = np.array([band.wavelength_nm or np.inf for band in offered], float)
    ours = np.array([band.wavelength_nm or np.inf for band in wanted], float)
    found: list[int | None] = []
    for wavelength, namesake in zip(ours, namesakes):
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
