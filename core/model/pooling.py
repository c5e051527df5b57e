"""One PCA or MNF from the moments of several, as if their pixels had been one image."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from ..bands.band import listing
from ..bands.matching import pair_bands
from ..errors import PcaError
from ..methods.mnf import MNF, MnfDetails, minimum_noise_fraction, noise_of
from ..methods.noise.estimate import Noise
from ..methods.options.details import PcaDetails
from ..methods.options.varimax import VARIMAX
from ..methods.options.weights import Weighted
from ..methods.pca import STANDARDIZED, UNSTANDARDIZED, principal_components
from ..statistics.moments import Moments, pooled
from .linear import Model
from .same_quantity import check_same_quantity


def merge_models(
    models: Sequence[Model], names: Sequence[str] = (), allow_unlike: bool = False
) -> Model:
    """Pool PCA or MNF models of the same kind and bands. `names` identify them in messages."""
    if not models:
        raise PcaError("There are no models to merge: give at least one.")
    names = names or [f"model {number}" for number in range(1, len(models) + 1)]
    first = models[0]
    orders = [_band_order(model, name, first, names[0]) for model, name in zip(models, names)]
    parts = [model.moments.select(order) for model, order in zip(models, orders)]
    if not allow_unlike:
        for part, name in zip(parts[1:], names[1:]):
            check_same_quantity(first.moments, part, name)
    moments, options = _pooled_moments(parts, [PcaDetails.of(model) for model in models])
    if first.method == MNF:
        given = all(MnfDetails.of(model).noise_given for model in models)
        noise = _pooled_noise([noise_of(model) for model in models], orders)
        merged = minimum_noise_fraction(moments, noise, first.bands, given=given)
    else:
        merged = principal_components(
            moments,
            first.bands,
            standardize=first.method == STANDARDIZED,
            centred=_is_centred(first),
            normalize=first.normalize,
        )
        merged = options.added_to(merged)
    history = replace(
        first.history,
        inputs=tuple(path for model in models for path in model.history.inputs),
        grid_pixel_count=sum(model.history.grid_pixel_count for model in models),
        notes=(f"Pooled from {len(models)} models: {listing(names)}.",),
        command="",
    )
    return replace(merged, history=history)


def _pooled_moments(
    parts: Sequence[Moments], options: Sequence[PcaDetails]
) -> tuple[Moments, PcaDetails]:
    counts = [its.outlier_count for its in options if its.outlier_count is not None]
    outliers = sum(counts) if counts else None
    if not options[0].area:
        return pooled(parts), PcaDetails(outliers)
    each = (Weighted.from_moments(p, its.area, its.squared_areas) for p, its in zip(parts, options))
    whole = reduce(Weighted.merge, each)
    return whole.moments, PcaDetails(outliers, whole.sums.count, whole.squares)


def _pooled_noise(noises: Sequence[Noise], orders: Sequence[list[int]]) -> Noise:
    return Noise(
        noises[0].method,
        pooled(noise.moments.select(order) for noise, order in zip(noises, orders)),
        max(noise.row_stripes for noise in noises),
        max(noise.column_stripes for noise in noises),
    )


def _settings(model: Model) -> dict[str, object]:
    """What must be alike, by its name in a message."""
    return {
        "method": model.method,
        "NORMALIZE": model.normalize,
        "UNCENTRED": _is_centred(model),
        "AREA_WEIGHTED": bool(PcaDetails.of(model).area),
        "NOISE or NOISE_RASTER": model.method == MNF and MnfDetails.of(model).noise_method,
    }


def _is_centred(model: Model) -> bool:
    return bool((model.centre == model.moments.mean).all())


def _band_order(model: Model, name: str, first: Model, first_name: str) -> list[int]:
    if model.method == VARIMAX:
        raise PcaError(f"{name} is rotated, so it cannot be merged: fit it without ROTATION.")
    if model.method not in (STANDARDIZED, UNSTANDARDIZED, MNF):
        raise PcaError(
            f"{name} was made by {model.method}, but only PCA and MNF models can be merged."
        )
    for (setting, ours), theirs in zip(_settings(model).items(), _settings(first).values()):
        if ours != theirs:
            raise PcaError(
                f"{name} and {first_name} differ in {setting}: fit them with the same settings."
            )
    mismatch = PcaError(
        f"{name} has the bands {listing([band.name for band in model.bands])}, but {first_name} "
        f"has {listing([band.name for band in first.bands])}: fit both on the same BANDS."
    )
    if len(model.bands) != len(first.bands):
        raise mismatch
    try:
        order, rule = pair_bands(first.bands, model.bands)
    except PcaError as error:
        raise mismatch from error
    if rule == "position" and model.history.input_band_count == first.history.input_band_count:
        numbers = [band.number for band in model.bands]
        if sorted(numbers) != sorted(band.number for band in first.bands):
            raise mismatch
        order = [numbers.index(band.number) for band in first.bands]
    return order
