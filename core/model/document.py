"""The JSON that all kinds of model share. docs/model-format.md describes the keys."""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from ..bands.band import MAX_BANDS, Band
from ..statistics.moments import Moments
from .history import DroppedBand, History


def to_json(
    head: Mapping[str, Any],
    bands: Sequence[Band],
    history: History,
    moments: Moments,
    own: Mapping[str, Any],
    packed: bool,
) -> str:
    arrays = {key: value for key, value in own.items() if isinstance(value, np.ndarray)}
    arrays = {"mean": moments.mean, **arrays, "covariance": moments.covariance}
    document = {
        **head,
        "pixel_count": moments.count,
        "bands": [asdict(band) for band in bands],
        "history": asdict(history.shareable()),
        **{key: value for key, value in own.items() if key not in arrays},
        **{key: _packed(array) if packed else array.tolist() for key, array in arrays.items()},
    }
    entries = (f' "{key}": {_one_row_per_line(value)}' for key, value in document.items())
    return "{\n" + ",\n".join(entries) + "\n}\n"


class Document:
    """A model file's entries, each checked as it is read."""

    def __init__(self, entries: Mapping[str, Any]) -> None:
        self._entries = entries

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def value(self, key: str, kind: type | tuple[type, ...]) -> Any:
        value = _typed(self._entries[key], kind, key)
        _one_row_per_line(value).encode()  # refuses what could not be saved again, such as NaN
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        return _texts(self.value(key, list), key)

    def array(self, key: str, *shape: int) -> np.ndarray:
        """Finite numbers of this shape; without one, as many as there are, in one row."""
        value = self._entries[key]
        try:
            if isinstance(value, str):
                array = np.frombuffer(base64.b64decode(value), "<f8")
            else:
                array = np.array(value, dtype="float64")
        except (ValueError, TypeError) as error:
            raise ValueError(f"{key} is not an array of numbers") from error
        shape = shape or (array.size or 1,)
        if array.shape not in (shape, (np.prod(shape),)) or not (np.abs(array) < 1e100).all():
            raise ValueError(f"{key} is not {' by '.join(map(str, shape))} finite numbers")
        return array.reshape(shape)

    @cached_property
    def bands(self) -> tuple[Band, ...]:
        bands = tuple(map(_band, self.value("bands", list)))
        require(1 <= len(bands) <= MAX_BANDS, f"it has {len(bands)} bands")
        return bands

    def common(self) -> dict[str, Any]:
        """The fields that every kind has."""
        size, count = len(self.bands), self.value("pixel_count", (int, float))
        covariance = self.array("covariance", size, size)
        variance = np.diag(covariance)
        require(2 <= count < 1e18, "pixel_count is not a count of two or more")
        require(variance.min() >= 0 and variance.any(), "covariance has no positive variances")
        skew = np.abs(covariance - covariance.T).max()
        require(skew <= 1e-9 * variance.max(), "covariance is not symmetric")
        return {
            "method": self.value("method", str),
            "bands": self.bands,
            "moments": Moments.from_covariance(count, self.array("mean", size), covariance),
            "history": _history(self.value("history", dict)),
        }


def require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _packed(array: np.ndarray) -> str:
    return base64.b64encode(np.ascontiguousarray(array, "<f8").tobytes()).decode()


def _one_row_per_line(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], (list, dict)):
        return "[\n  " + ",\n  ".join(map(_one_row_per_line, value)) + "\n ]"
    indent = 2 if isinstance(value, dict) and "notes" in value else None
    return json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent)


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


def _texts(value: Any, key: str) -> tuple[str, ...]:
    return tuple(_typed(text, str, key) for text in _typed(value, list, key))


def _typed(value: Any, kind: type | tuple[type, ...], key: str) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{key} has the wrong type")
    return value
