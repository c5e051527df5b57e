"""The recipe for a named target, from the preset that suits the input's bands."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.bands.band import Band, listing
from ...core.errors import PcaError
from ...core.methods.alteration.crosta import Pattern
from ...core.methods.alteration.depths import HYDROXYL, IRON_OXIDE, MINERALS
from ...raster.products.sensor_bands import in_order, labelled, unlabelled_error
from ...raster.products.sensors import SensorBand, sensors
from ...raster.read.imagery import AUTO
from ...raster.read.stack import Stack
from ...raster.resources import read_table
from .custom_target import CUSTOM
from .recipe import Passband, Recipe, Target, reading

_CUBE_BANDS = 30  # with this many, bands are averaged over each passband
# A cube's guided score also takes the far side of the iron absorption, and all of the minerals'.
_CUBE_SPANS_NM = ((1000, 1080), (2080, 2400))
_ASTER_SHORTWAVE_FAILED = "2008-04-01"


def target_names() -> list[str]:
    return [HYDROXYL, IRON_OXIDE, *MINERALS, CUSTOM]


def _presets() -> dict[str, Any]:
    """By sensor. Some sensors have the bands of another, and share its preset."""
    table = read_table("alteration_presets.json")
    shared = {name: entry for entry in table.values() for name in entry.get("also_for", ())}
    return {**table, **shared}


def preset_recipe(offered: Stack, listed: str, sensor: str, targets: Sequence[str]) -> Recipe:
    presets = _presets()
    for target in set(targets) - set(target_names()):
        raise PcaError(f'TARGET is "{target}": choose {", ".join(target_names())}.')
    offered, how = labelled(offered, listed, sensor)
    if not how:
        bands = offered.usable(listed).bands
        own = (
            presets.get(sensor, {}).get("targets", {}).get(targets[0], {}).get("bands", "").split()
        )
        if not (listed.strip() and len(targets) == 1 and len(own) == len(bands)):
            raise unlabelled_error(bands, sensor)
        offered, how = in_order(offered, bands, sensor, own), f"the order {', '.join(own)}"
    stack = offered.usable(listed)
    known = list(dict.fromkeys(band.sensor for band in stack.bands if band.sensor))
    if len(known) > 1:
        raise PcaError(f"The input mixes bands of {' and '.join(known)}: give one scene.")
    _check_shortwave(stack.bands)
    names = known or ([sensor] if sensor != AUTO else list(presets))
    if names[0] not in presets:  # then the wavelengths decide
        names = list(presets)
    able = [name for name in names if set(targets) <= set(presets[name]["targets"])]
    if not able:
        raise _unresolved(targets[0], names[0], presets)
    found = {name: _passbands(stack.bands, name, presets[name]) for name in able}
    needed = {name: _needed(presets[name], targets) for name in able}
    is_cube = len(stack.bands) >= _CUBE_BANDS
    # Only wavelengths can leave several presets open, and then they decide.
    name = min(
        able,
        key=lambda name: (
            sum(code not in found[name] for code in needed[name]),
            0 if is_cube else _misfit(found[name], name),
        ),
    )
    missing = [sensors()[name].bands[code] for code in needed[name] if code not in found[name]]
    if missing:
        spans = listing([f"{its.code} ({its.nm[0]:g}-{its.nm[1]:g} nm)" for its in missing])
        raise PcaError(
            f"Mapping {' and '.join(targets)} needs {name} {spans}, where the input has no usable "
            "band: add what is missing, check BANDS, or choose another TARGET. With only visible "
            "and near-infrared bands, use TARGET custom in pca:crosta, such as red against blue."
        )
    note = f"Used the {name} preset, with the bands known by {how}."
    if is_cube:
        note += " Bands are averaged over its passbands."
    chosen = [_target(target, presets[name]["targets"][target]) for target in targets]
    more = _CUBE_SPANS_NM if is_cube else ()
    return Recipe(reading(stack, found[name], more), found[name], chosen, name, note)


def _check_shortwave(bands: Sequence[Band]) -> None:
    for band in bands:
        if band.sensor == "ASTER" and (band.date or "") >= _ASTER_SHORTWAVE_FAILED:
            raise PcaError(
                f"This ASTER scene is of {band.date}, and ASTER's shortwave bands (B4 to B9) have "
                "been dead since April 2008: use an earlier scene, or map iron from B1 to B3N with "
                "TARGET custom in pca:crosta (REFLECTS B2, ABSORBS B1)."
            )


def _passbands(
    bands: Sequence[Band], sensor: str, preset: Mapping[str, Any]
) -> dict[str, Passband]:
    found = {}
    for code in preset["guide"].split():
        wanted = sensors()[sensor].bands[code]
        members = _members(bands, wanted)
        if not members and code in preset.get("stand_ins", ()):
            members = _members(bands, sensors()[sensor].bands[preset["stand_ins"][code]])
        if len(members) > 1:
            band = wanted.describing(
                Band(f"{wanted.nm[0]:g}-{wanted.nm[1]:g} nm", members[0].number)
            )
            found[code] = Passband(band, tuple(member.number for member in members))
        elif members:
            found[code] = Passband(members[0], (members[0].number,))
    return found


def _members(bands: Sequence[Band], wanted: SensorBand) -> list[Band]:
    low, high = wanted.nm
    inside = [
        band
        for band in bands
        if (
            band.code == wanted.code or sensors()[wanted.sensor].band(band.code or "") == wanted
            if band.sensor == wanted.sensor
            else low <= (band.wavelength_nm or 0) <= high
            and (band.fwhm_nm or 0) <= 3 * (high - low)
        )
    ]
    if len({band.wavelength_nm for band in inside}) < len(inside) and len(bands) < _CUBE_BANDS:
        raise PcaError(
            f"The input has {wanted.code} more than once ({listing([b.name for b in inside])}): "
            "give one scene, or choose its bands with BANDS."
        )
    if len(bands) >= _CUBE_BANDS:
        return inside
    return sorted(inside, key=lambda band: abs((band.wavelength_nm or 0) - wanted.centre_nm))[:1]


def _misfit(found: Mapping[str, Passband], sensor: str) -> float:
    centres = {code: sensors()[sensor].bands[code].centre_nm for code in found}
    gaps = [abs((its.band.wavelength_nm or 0) - centres[code]) for code, its in found.items()]
    return sum(gaps) / len(gaps) if gaps else np.inf


def _needed(preset: Mapping[str, Any], targets: Sequence[str]) -> list[str]:
    codes = (code for target in targets for code in preset["targets"][target]["bands"].split())
    return list(dict.fromkeys(codes))


def _target(name: str, entry: Mapping[str, str]) -> Target:
    subset = entry["bands"].split()
    sides = ([subset.index(code) for code in entry[key].split()] for key in ("reflects", "absorbs"))
    return Target(name, subset, Pattern(*sides))


def _unresolved(target: str, sensor: str, presets: Mapping[str, Any]) -> PcaError:
    entry = presets["ASTER"]["targets"][target]
    codes = [code for code in entry["bands"].split() if sensors()["ASTER"].bands[code].nm[0] > 2000]
    centres = ", ".join(f"{sensors()['ASTER'].bands[code].centre_nm:g}" for code in codes)
    return PcaError(
        f"{sensor} cannot resolve {target}, which takes separate narrow bands at {centres} nm: "
        f"choose {' or '.join(presets[sensor]['targets'])}, or use ASTER or hyperspectral data."
    )
