"""What an xarray DataArray or a pandas table says of its bands. Neither library is imported."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..bands.band import Band, numbered_bands
from ..bands.wavelengths import in_nanometres

_WAVELENGTHS = ("wavelength", "wavelengths", "wl", "lambda")
_FILL_ATTRIBUTES = ("_FillValue", "missing_value", "nodata")


def is_labelled(data: object) -> bool:
    return hasattr(data, "dims") and hasattr(data, "coords")


def bands_of(data: Any, axis: int) -> tuple[Band, ...] | None:
    """None if the bands have no labels."""
    if not is_labelled(data):
        names = list(getattr(data, "columns", ())) if axis == 1 else []
        return named_bands(names) if names and all(isinstance(n, str) for n in names) else None
    dimension = data.dims[axis]
    along = {name: its for name, its in data.coords.items() if its.dims == (dimension,)}
    spectral = next((its for name, its in along.items() if str(name).lower() in _WAVELENGTHS), None)
    if dimension not in along and spectral is None:
        return None
    bands = numbered_bands(data.shape[axis])
    if dimension in along:
        bands = _from_labels(along[dimension].values, data.attrs.get("long_name"))
    if spectral is None or spectral.dtype.kind not in "iuf":
        return bands
    lengths = in_nanometres(spectral.values.astype(float), str(spectral.attrs.get("units", "")))
    return tuple(
        replace(band, wavelength_nm=nm if nm > 0 else None)
        for band, nm in zip(bands, lengths.tolist())
    )


def named_bands(names: Sequence[object]) -> tuple[Band, ...]:
    return tuple(Band(str(name), number) for number, name in enumerate(names, 1))


def packing_of(data: Any) -> tuple[list[float], float, float]:
    """The fill values, scale and offset of a DataArray that was opened without decoding them."""
    attributes = data.attrs if is_labelled(data) else {}
    stated = (attributes.get(name) for name in _FILL_ATTRIBUTES)
    fills = [float(value) for value in stated if value is not None and np.isfinite(value)]
    return fills, attributes.get("scale_factor", 1.0), attributes.get("add_offset", 0.0)


def labelled_like(data: Any, axis: int, values: np.ndarray, dimension: str, **along: Any) -> Any:
    """`values` with the other coordinates of `data`, and a new `dimension` in place of `axis`."""
    old = data.dims[axis]
    kept = {name: its.variable for name, its in data.coords.items() if old not in its.dims}
    new = {name: (dimension, labels) for name, labels in along.items()}
    dimensions = [dimension if name == old else name for name in data.dims]
    places = {name: data.attrs[name] for name in ("crs", "grid_mapping") if name in data.attrs}
    return type(data)(values, {**kept, **new}, dimensions, attrs=places)


def band_labels(bands: Sequence[Band]) -> dict[str, list[Any]]:
    """Coordinates from which `bands_of` gives these bands again."""
    numbers = [band.name.removeprefix("Band ") for band in bands]
    names = [band.name for band in bands]
    labels: dict[str, list[Any]] = {
        "band": list(map(int, numbers)) if all(map(str.isdecimal, numbers)) else list(names)
    }
    if all(band.wavelength_nm for band in bands):
        labels["wavelength"] = [band.wavelength_nm for band in bands]
    return labels


def _from_labels(labels: np.ndarray, long_names: object) -> tuple[Band, ...]:
    if labels.dtype.kind == "M":
        dates = np.datetime_as_string(labels, "D").tolist()
        return tuple(replace(band, date=band.name) for band in named_bands(dates))
    if labels.dtype.kind not in "iu":
        return named_bands(labels.tolist())
    # rioxarray numbers the bands from 1, and lists the names of all the file's bands.
    if isinstance(long_names, (tuple, list)) and all(0 < n <= len(long_names) for n in labels):
        return named_bands([long_names[n - 1] or f"Band {n}" for n in labels])
    return named_bands([f"Band {number}" for number in labels])
