"""Finding a saved model's bands in a stack, and refusing inputs that do not belong there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...core.bands.band import Band, listing, name_key
from ...core.bands.matching import pair_bands
from ...core.bands.names import is_numbered
from ...core.errors import PcaError
from ...core.model.contract import FittedModel
from ..products.sensor_bands import by_names, check_sensor_is_used, sensor_code
from .formats.metadata import is_quality_layer
from .imagery import AUTO, Imagery
from .stack import Stack

_MOST_SENSOR_BANDS = 16  # beyond this, B17 is a position in a cube
_BRIGHTEST_REFLECTANCE = 2


def model_bands(model: FittedModel, offered: Stack, imagery: Imagery) -> tuple[Stack, str]:
    """The model's bands in its order, and the rule that found them."""
    listed, by_user = offered.listed(imagery.bands), bool(imagery.bands.strip())
    check_sensor_is_used(listed.bands, imagery.sensor)
    fitted_count = model.history.input_band_count
    like_the_fit = len(offered.stored) == fitted_count
    wanted = model.bands
    if not any(band.wavelength_nm for band in wanted) and fitted_count <= len(wanted):
        wanted = tuple(by_names(wanted))
    try:
        order, rule = pair_bands(wanted, listed.bands, fitted_count, by_user)
    except PcaError as error:
        if len(offered.files) < 2 or by_user:
            raise
        names = listing([file.name for file in offered.files], 4)
        raise PcaError(f"{error} The inputs ({names}) are read as one stack.") from None
    stack = listed.select(order)
    if not (by_user or like_the_fit):
        _check_all_used(stack, offered)
    in_place = like_the_fit and [b.number for b in wanted] == [b.number for b in stack.bands]
    vouched = by_user or in_place or imagery.sensor != AUTO
    if not vouched and codes_are_doubtful(wanted, offered.usable().bands):
        raise PcaError(
            f"The model has {listing([band.name for band in wanted])} and the input has "
            f"{listing([band.name for band in offered.bands])}. Such names mean other wavelengths "
            "on each sensor: set SENSOR, or list the bands in the model's order in BANDS."
        )
    return _in_units_of(model, stack), rule


def codes_are_doubtful(ours: Sequence[Band], theirs: Sequence[Band]) -> bool:
    """B5 is not B5 if the two sets of names differ and the sensor of either is unknown."""
    if all(any(band.wavelength_nm for band in bands) for bands in (ours, theirs)):
        return False
    first, second = (
        {sensor_code(band) for band in bands if band.code or not is_numbered(band)} - {""}
        for bands in (ours, theirs)
    )
    return bool(first & second) and first != second and len(first | second) <= _MOST_SENSOR_BANDS


def _check_all_used(stack: Stack, offered: Stack) -> None:
    """A product's other bands and its quality layers may come along. Nothing else may."""
    used = {band.number for band in stack.bands}
    identities = {_identity(stored.band): stored.file for stored in stack.stored}
    files, sensors = {stored.file for stored in stack.stored}, {b.sensor for b in stack.bands}
    for stored in offered.stored:
        band, twin = stored.band, identities.get(_identity(stored.band))
        if band.number in used or is_quality_layer(band):
            continue
        if twin and twin is not stored.file:
            raise PcaError(
                f"{twin.name} and {stored.file.name} hold the same band, so they are two scenes, "
                "but the inputs are read as one stack: run once for each scene, or join them "
                "with pca:mosaic first."
            )
        if stored.file not in files and not (band.sensor and band.sensor in sensors):
            raise PcaError(
                f"The model has no use for {stored.file.name}: leave it out of INPUT, or list the "
                "bands that you mean in BANDS."
            )


def _identity(band: Band) -> object:
    return band.wavelength_nm or name_key(band.code or band.name)


def _in_units_of(model: FittedModel, stack: Stack) -> Stack:
    """A model of stored counts gets counts, although an ENVI header can make them reflectance."""
    if abs(model.moments.mean).mean() <= _BRIGHTEST_REFLECTANCE:
        return stack
    stored = (replace(band, gain=band.gain * band.counts_per_unit) for band in stack.stored)
    return replace(stack, stored=tuple(stored))
