"""Two dates as one scene: the first date's bands, then their partners on the second."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...core.bands.band import listing, name_key
from ...core.bands.matching import check_order_is_plain, find_bands
from ...core.errors import PcaError
from ...raster.engine.run import Run
from ...raster.engine.screening import screened
from ...raster.products.sensor_bands import check_sensor_is_used, labelled
from ...raster.products.sensors import sensor_band
from ...raster.read.imagery import Imagery
from ...raster.read.pairing import codes_are_doubtful
from ...raster.read.scene import Scene, dropped_notes
from ...raster.read.source import SourceLike
from ...raster.read.stack import Stack
from .same_sensor import check_same_sensor

_BY_HAND = "list the bands to compare, in the same order, in BANDS and AFTER_BANDS"


def open_pair(before: Imagery, after: Imagery, run: Run) -> Scene:
    """Of `after`, only the inputs, bands and sensor are read: all other options are `before`'s."""
    offered = Stack.open([*_sources(before, "BEFORE"), *_sources(after, "AFTER")])
    first, second = _dates(before, after)
    pairs, rule, left_out = _paired(first, second, before.bands, after.bands)
    # Bands keep the names that they have among all inputs, by which a saved model finds them.
    stored = [
        replace(
            own,
            band=replace(
                own.band,
                name=joint.name,
                number=joint.number,
                code=own.band.code or joint.code,
            ),
            group="before" if index < len(first.stored) else "after",
        )
        for index, (own, joint) in enumerate(zip((*first.stored, *second.stored), offered.bands))
    ]
    whole = Stack(tuple(stored), (*first.files, *second.files))
    order = [one for one, _ in pairs] + [len(first.stored) + other for _, other in pairs]
    stack = replace(whole.select(order), dropped=whole.without(left_out).dropped)

    scene = screened(stack, before, offered, run, partial(_whole_pairs, stack))
    if not after.bands.strip():
        check_same_sensor(scene, run)
    half = len(scene.bands) // 2
    names = [f"{one.name} = {other.name}" for one, other in zip(scene.bands, scene.bands[half:])]
    note = f"Bands paired by {rule} (before = after): {listing(names, 13)}."
    return replace(scene, notes=(note, *scene.notes))


def _dates(before: Imagery, after: Imagery) -> tuple[Stack, Stack]:
    """SENSOR holds for AFTER too, if that has the same names and does not tell its own sensor."""
    first = Stack.of(before)
    check_sensor_is_used(first.bands, before.sensor)
    try:
        second = Stack.of(after)
        check_sensor_is_used(second.bands, after.sensor)
    except PcaError as error:
        raise PcaError(re.sub(r"\b(SENSOR|BANDS)\b", r"AFTER_\1", str(error))) from None
    names = [sorted(name_key(band.name) for band in its.bands) for its in (first, second)]
    if names[0] == names[1] and not any(band.wavelength_nm for band in second.bands):
        second = labelled(second, before.bands, before.sensor)[0]
    return first, second


def _whole_pairs(stack: Stack, unusable: dict[int, str]) -> Stack:
    count = len(stack.stored)
    partners = {(index + count // 2) % count: "its partner is unusable" for index in unusable}
    stack = stack.without({**partners, **unusable})
    if not stack.stored:
        raise PcaError(
            "No band has valid, varying values on both dates: check that the dates overlap, and "
            f"check BANDS, NODATA, AREA and MASK. {' '.join(dropped_notes(stack))}"
        )
    return stack


def _sources(imagery: Imagery, name: str) -> Sequence[SourceLike]:
    if not imagery.sources:
        raise PcaError(f"No raster was given as {name}: choose at least one.")
    return imagery.sources


def _paired(
    first: Stack, second: Stack, bands: str, after_bands: str
) -> tuple[list[tuple[int, int]], str, dict[int, str]]:
    """Pairs of indices into the two stacks, their rule, and why other bands were left out."""
    ours, theirs = _candidates(first, bands), _candidates(second, after_bands)
    if after_bands.strip():
        pairs, rule = _in_order(_indices(first.listed(bands)), _indices(second.listed(after_bands)))
    else:
        if codes_are_doubtful(first.usable().bands, second.usable().bands):
            raise PcaError(
                f"{_contents(first, second)}. Such names mean other wavelengths on each sensor: "
                f"set SENSOR and AFTER_SENSOR, or {_BY_HAND}."
            )
        theirs = second.usable() if bands.strip() else theirs
        pairs, rule = _found(ours, theirs, (len(first.stored), len(second.stored)))
    usable = set(_indices(ours)), set(_indices(theirs))
    pairs = [(one, other) for one, other in pairs if one in usable[0] and other in usable[1]]
    if not pairs:
        raise PcaError(f"{_contents(ours, theirs)}, and no usable two of them agree: {_BY_HAND}.")
    left_out: dict[int, str] = {}
    for side, (stack, start) in enumerate(((ours, 0), (theirs, len(first.stored)))):
        if not (side and bands.strip()):
            unpaired = set(_indices(stack)) - {pair[side] for pair in pairs}
            left_out |= {start + index: "no partner on the other date" for index in unpaired}
            left_out |= {start + gone.band.number - 1: gone.reason for gone in stack.dropped}
    return pairs, rule, left_out


def _candidates(stack: Stack, bands: str) -> Stack:
    """Unless asked for, bands that follow the weather are no evidence about the ground."""
    stack = stack.usable(bands)
    kinds = [getattr(sensor_band(band), "kind", "reflective") for band in stack.bands]
    if bands.strip() or "reflective" not in kinds:
        return stack
    return stack.without(
        {
            i: f"{kind}, and not listed in BANDS"
            for i, kind in enumerate(kinds)
            if kind != "reflective"
        }
    )


def _found(
    ours: Stack, theirs: Stack, totals: tuple[int, int]
) -> tuple[list[tuple[int, int]], str]:
    if not (ours.stored and theirs.stored):
        return [], ""
    found, rule = find_bands(ours.bands, theirs.bands)
    pairs = [
        (index, theirs.bands[partner].number - 1)
        for index, partner in zip(_indices(ours), found)
        if partner is not None
    ]
    if "wavelength" in rule or len(pairs) == min(len(ours.stored), len(theirs.stored)):
        return pairs, rule
    # Names that agree only in part are of two sensors, whose B2 need not be the same colour.
    if rule == "position":
        check_order_is_plain(ours.bands, theirs.bands, _BY_HAND)
        if totals[0] == totals[1]:
            return [(index, index) for index in _indices(ours)], "position"
        if len(ours.stored) == len(theirs.stored):
            return _in_order(_indices(ours), _indices(theirs))
    raise PcaError(f"{_contents(ours, theirs)}, with no wavelengths to pair them by: {_BY_HAND}.")


def _in_order(ours: list[int], theirs: list[int]) -> tuple[list[tuple[int, int]], str]:
    if len(ours) != len(theirs):
        raise PcaError(
            f"BEFORE gives {len(ours)} bands but AFTER_BANDS lists {len(theirs)}: {_BY_HAND}."
        )
    return list(zip(ours, theirs)), "position"


def _indices(stack: Stack) -> list[int]:
    return [band.number - 1 for band in stack.bands]


def _contents(ours: Stack, theirs: Stack) -> str:
    before, after = (
        listing([band.name for band in stack.bands]) or "no usable band" for stack in (ours, theirs)
    )
    return f"BEFORE has {before}, but AFTER has {after}"
