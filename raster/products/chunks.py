"""Compressed HDF5 chunks, unpacked on many threads where the HDF5 library would use one."""

from __future__ import annotations

import ctypes
import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from osgeo import gdal

PLAIN = {"ENDIANNESS=LITTLE"}
_DEFLATED = {"COMPRESSION=DEFLATE", *PLAIN}
_SHUFFLED = "FILTER=SHUFFLE"


class Place(NamedTuple):
    offset: int
    size: int
    filters: frozenset[str]


def place_of(array: gdal.MDArray, index: Sequence[int]) -> Place:
    """Where a chunk lies in its file. GDAL tells this from version 3.12 on."""
    found = array.GetRawBlockInfo([int(number) for number in index])
    return Place(found.GetOffset(), found.GetSize(), frozenset(found.GetInfo() or ()))


def chunks_in(
    start: Sequence[int], size: Sequence[int], chunk: Sequence[int]
) -> list[tuple[int, ...]]:
    """The chunks that a box meets."""
    spans = (
        range(first // side, (first + count - 1) // side + 1)
        for first, count, side in zip(start, size, chunk)
    )
    return list(product(*spans))


def read_chunks(
    path: str,
    places: Mapping[tuple[int, ...], Place],
    chunk: Sequence[int],
    start: Sequence[int],
    out: np.ndarray,
) -> bool:
    """Fill `out` with the box at `start`. False if the library must do it instead."""
    raw = np.empty(math.prod(chunk) * out.itemsize, "uint8")
    unshuffled = np.empty_like(raw)
    with open(path, "rb", buffering=0) as file:
        for index, place in places.items():
            file.seek(place.offset)
            deflated = place.filters - {_SHUFFLED} == _DEFLATED
            if not (deflated and _inflater()(file.read(place.size), raw)):
                return False
            shuffled = _SHUFFLED in place.filters  # all first bytes, then all second, and so on
            for byte, plane in enumerate(raw.reshape(out.itemsize, -1) if shuffled else ()):
                unshuffled[byte :: out.itemsize] = plane
            values = (unshuffled if shuffled else raw).view(out.dtype).reshape(chunk)
            corner = np.multiply(index, chunk) - start
            low, high = np.maximum(corner, 0), np.minimum(corner + chunk, out.shape)
            part = values[tuple(map(slice, low - corner, high - corner))]
            out[tuple(map(slice, low, high))] = part
    return True


@cache
def _inflater() -> Callable[[bytes, np.ndarray], bool]:
    """GDAL's own is twice as fast as zlib, but it is in C only, where Windows cannot find it."""
    with suppress(AttributeError, OSError):
        inflate = ctypes.CDLL(gdal._gdal.__file__).CPLZLibInflate
        pointer, size = ctypes.c_void_p, ctypes.c_size_t
        inflate.argtypes = ctypes.c_char_p, size, pointer, size, ctypes.POINTER(size)
        inflate.restype = pointer

        def with_gdal(packed: bytes, out: np.ndarray) -> bool:
            made = size()
            done = inflate(packed, len(packed), out.ctypes.data, out.size, made)
            return bool(done) and made.value == out.size

        return with_gdal
    return _with_zlib


def _with_zlib(packed: bytes, out: np.ndarray) -> bool:
    stream = zlib.decompressobj()
    try:
        out[:] = np.frombuffer(stream.decompress(packed, out.size + 1), "uint8")
    except (zlib.error, ValueError):
        return False
    return stream.eof  # the checksum is at the end
