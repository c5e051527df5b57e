"""The model as JSON. docs/model-format.md describes the keys."""

from __future__ import annotations

import base64
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..bands.band import MAX_BANDS, Band
from ..errors import PcaError
from ..statistics.moments import Moments
from .linear import DroppedBand, History, Model

FORMAT_VERSION = 1
MAX_MODEL_BYTES = 2 << 30


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    Path(path).write_text(model_to_json(model), encoding="utf-8")


def load_model(path: str | os.PathLike[str]) -> Model:
    try:
        if os.path.getsize(path) > MAX_MODEL_BYTES:
            raise PcaError(f"{path} is larger than the 2 GB a model may be: choose a model file.")
        text = Path(path).read_bytes()
    except OSError as error:
        raise PcaError(f"Cannot read the model {path}: {error.strerror}.") from error
    return model_from_json(text, str(path))


def model_to_json(model: Model, packed: bool = False) -> str:
    """`packed` writes arrays as base64, which is unreadable but half the size and much faster."""

    def write(array: np.ndarray) -> Any:
        return _packed(array) if packed else array.tolist()

    document = {
        "format_version": FORMAT_VERSION,
        "method": model.method,
        "normalize": model.normalize,
        "prefix": model.prefix,
        "captions": model.captions,
        "pixel_count": model.moments.count,
        "bands": [asdict(band) for band in model.bands],
        "history": asdict(model.history),
        "details": dict(model.details),
        "mean": write(model.moments.mean),
        "centre": write(model.centre),
        "scale": write(model.scale),
        "eigenvalues": write(model.eigenvalues),
        "eigenvectors": write(model.eigenvectors),
        "covariance": write(model.moments.covariance),
    }
    if not np.array_equal(model.inverse, model.eigenvectors.T):
        document["inverse"] = write(model.inverse)
    entries = (f' "{key}": {_one_row_per_line(value)}' for key, value in document.items())
    return "{\n" + ",\n".join(entries) + "\n}\n"


def model_from_json(text: str | bytes, origin: str) -> Model:
    """`origin` names the text in messages."""
    try:
        document = json.loads(text)
        version = _typed(document["format_version"], int, "format_version")
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise PcaError(
            f"{origin} is not a whole Raster PCA model: choose a JSON file saved as MODEL."
        ) from error
    if version != FORMAT_VERSION:
        raise PcaError(
            f"The model {origin} has format version {version}, but this release reads version "
            f"{FORMAT_VERSION}: update Raster PCA."
        )
    try:
        return _model(document)
    except (KeyError, ValueError, TypeError, OverflowError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else error
        raise PcaError(f"The model {origin} is damaged ({fault}): fit it again.") from error


def _packed(array: np.ndarray) -> str:
    return base64.b64encode(np.ascontiguousarray(array, "<f8").tobytes()).decode()


def _one_row_per_line(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], (list, dict)):
        return "[\n  " + ",\n  ".join(map(_one_row_per_line, value)) + "\n ]"
    indent = 2 if isinstance(value, dict) and "notes" in value else None
    return json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent)


def _model(document: dict[str, Any]) -> Model:
    bands = tuple(_band(entry) for entry in _typed(document["bands"], list, "bands"))
    size, count = len(bands), _numbers(document, "eigenvalues").size
    if not (1 <= size <= MAX_BANDS and count):
        raise ValueError(f"it has {size} bands and {count} components")
    pixel_count = _typed(document["pixel_count"], (int, float), "pixel_count")
    covariance = _array(document, "covariance", size, size)
    eigenvectors = _array(document, "eigenvectors", count, size)
    scale = _array(document, "scale", size)
    captions = _texts(document["captions"], "captions")
    variance, eigenvalues = np.diag(covariance), _array(document, "eigenvalues", count)
    words = [
        document[key] for key in ("method", "prefix", "captions", "bands", "history", "details")
    ]
    _one_row_per_line(words).encode()  # refuses what could not be saved again, such as NaN
    for holds, fault in (
        (2 <= pixel_count < 1e18, "pixel_count is not a count of two or more"),
        ((scale > 1e-100).all(), "scale is not positive"),
        (eigenvalues.min() >= 0, "an eigenvalue is negative"),
        (variance.min() >= 0 and variance.any(), "covariance has no positive variances"),
        (
            np.abs(covariance - covariance.T).max() <= 1e-9 * variance.max(),
            "covariance is not symmetric",
        ),
        (
            len(captions) == count or (document["prefix"] and not captions),
            "captions do not match the components",
        ),
    ):
        if not holds:
            raise ValueError(fault)
    inverse = _array(document, "inverse", size, count) if "inverse" in document else eigenvectors.T
    return Model(
        method=_typed(document["method"], str, "method"),
        bands=bands,
        moments=Moments.from_covariance(pixel_count, _array(document, "mean", size), covariance),
        centre=_array(document, "centre", size),
        scale=scale,
        eigenvectors=eigenvectors,
        inverse=inverse,
        eigenvalues=eigenvalues,
        normalize=_typed(document["normalize"], bool, "normalize"),
        prefix=_typed(document["prefix"], str, "prefix"),
        captions=captions,
        details=_typed(document["details"], dict, "details"),
        history=_history(_typed(document["history"], dict, "history")),
    )


def _history(entry: dict[str, Any]) -> History:
    return History(
        inputs=_texts(entry["inputs"], "inputs"),
        input_band_count=_typed(entry["input_band_count"], int, "input_band_count"),
        grid_pixel_count=_typed(entry["grid_pixel_count"], int, "grid_pixel_count"),
        dropped_bands=tuple(
            DroppedBand(_band(dropped["band"]), _typed(dropped["reason"], str, "reason"))
            for dropped in entry["dropped_bands"]
        ),
        notes=_texts(entry["notes"], "notes"),
        nodata=_typed(entry["nodata"], str, "nodata"),
        command=_typed(entry["command"], str, "command"),
    )


def _band(entry: Any) -> Band:
    _typed(entry, dict, "a band")
    number = _typed(entry["number"], int, "number")
    lengths = {key: entry.get(key) for key in ("wavelength_nm", "fwhm_nm")}
    if number < 1 or not all(value is None or 0 < value < 1e12 for value in lengths.values()):
        raise ValueError(f"band {number} has an impossible number or wavelength")
    labels = {
        key: _typed(entry.get(key), (str, type(None)), key)
        for key in ("sensor", "code", "date", "file")
    }
    return Band(_typed(entry["name"], str, "name"), number, **lengths, **labels)


def _numbers(document: dict[str, Any], key: str) -> np.ndarray:
    value = document[key]
    try:
        if isinstance(value, str):
            return np.frombuffer(base64.b64decode(value), "<f8")
        return np.array(value, dtype="float64")
    except (ValueError, TypeError) as error:
        raise ValueError(f"{key} is not an array of numbers") from error


def _array(document: dict[str, Any], key: str, *shape: int) -> np.ndarray:
    array = _numbers(document, key)
    if array.shape not in (shape, (np.prod(shape),)) or not (np.abs(array) < 1e100).all():
        raise ValueError(f"{key} is not {' by '.join(map(str, shape))} finite numbers")
    return array.reshape(shape)


def _texts(value: Any, key: str) -> tuple[str, ...]:
    return tuple(_typed(text, str, key) for text in _typed(value, list, key))


def _typed(value: Any, kind: type | tuple[type, ...], key: str) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{key} has the wrong type")
    return value
