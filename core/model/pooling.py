"""One PCA from the moments of several, as if their pixels had been one image."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..bands.band import listing
from ..bands.matching import pair_bands
from ..errors import PcaError
from ..methods.pca import STANDARDIZED, UNSTANDARDIZED, principal_components
from ..statistics.moments import Moments, pooled
from .linear import Model
from .same_quantity import check_same_quantity


def merge_models(models: Sequence[Model], names: Sequence[str] = ()) -> Model:
    """Pool PCA models of the same kind and bands. `names` identify them in messages."""
    if not models:
        raise PcaError("There are no models to merge: give at least one.")
    names = names or [f"model {number}" for number in range(1, len(models) + 1)]
    first = models[0]
    moments = pooled(_aligned(model, name, first, names[0]) for model, name in zip(models, names))
    merged = principal_components(
        moments,
        first.bands,
        standardize=first.method == STANDARDIZED,
        centred=_is_centred(first),
        normalize=first.normalize,
    )
    history = replace(
        first.history,
        inputs=tuple(path for model in models for path in model.history.inputs),
        grid_pixel_count=sum(model.history.grid_pixel_count for model in models),
        notes=(f"Pooled from {len(models)} models: {listing(names)}.",),
        command="",
    )
    return replace(merged, history=history)


def _is_centred(model: Model) -> bool:
    return bool((model.centre == model.moments.mean).all())


def _aligned(model: Model, name: str, first: Model, first_name: str) -> Moments:
    if model.method not in (STANDARDIZED, UNSTANDARDIZED):
        raise PcaError(f"{name} was made by {model.method}, but only PCA models can be merged.")
    if len({(m.method, m.normalize, _is_centred(m)) for m in (model, first)}) > 1:
        raise PcaError(
            f"{name} and {first_name} differ in standardizing, NORMALIZE or UNCENTRED: "
            "fit them with the same settings."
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
    check_same_quantity(first.moments, model.moments, name)
    return model.moments.select(order)
