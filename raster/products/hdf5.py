"""HDF5 and netCDF-4 files, read as arrays: GDAL's raster view of them guesses their axes."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from osgeo import gdal, gdal_array

from ...core.errors import PcaError
from ..gdal_calls import gdal_errors
from .chunks import PLAIN, chunks_in, place_of, read_chunks
from .download import Request
from .product import lacking, numbers

_MOST_CHUNKS = 12_000  # beyond this, counting through them takes longer than the threads save
_library = threading.RLock()  # most builds of HDF5 allow one thread at a time


class Hdf5:
    """Used in a `with` statement: Windows cannot remove an unpacked copy while it is open."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.name = os.path.basename(path)
        self.arrays_open: list[Array] = []
        if not gdal.GetDriverByName("HDF5"):
            raise PcaError(
                f"This QGIS cannot read HDF5 files such as {self.name}: install GDAL's HDF5 "
                "driver, or use an installer from qgis.org."
            )
        with self.reading():
            flags = gdal.OF_MULTIDIM_RASTER | gdal.OF_VERBOSE_ERROR
            self._dataset = gdal.OpenEx(f"HDF5:{path}", flags, ["HDF5"])
            self._root = self._dataset.GetRootGroup()

    @classmethod
    def of(cls, path: str, request: Request) -> Hdf5:
        """A product's file, open until the stack is written."""
        return request.resources.enter_context(cls(request.unpacked(path)))

    def __enter__(self) -> Hdf5:
        return self

    def __exit__(self, *_: object) -> None:
        with _library:
            while self.arrays_open:
                self.arrays_open.pop().close()
            self._root = self._dataset = None

    @contextmanager
    def reading(self) -> Iterator[None]:
        with _library, gdal_errors(f"Cannot read {self.path}: it may be cut short or damaged"):
            yield

    def groups(self) -> list[str]:
        with self.reading():
            return list(self._root.GetGroupNames() or [])

    def arrays(self, group: gdal.Group | None = None) -> Iterator[tuple[str, Array]]:
        """All arrays of numbers, by their paths."""
        with self.reading():
            group = group or self._root
            arrays = [group.OpenMDArray(name) for name in group.GetMDArrayNames() or []]
            groups = [group.OpenGroup(name) for name in group.GetGroupNames() or []]
        for array in arrays:
            if array.GetDataType().GetClass() == gdal.GEDTC_NUMERIC and array.GetDimensionCount():
                yield array.GetFullName().lstrip("/"), Array(self, array)
        for inner in groups:
            yield from self.arrays(inner)

    def has(self, name: str) -> bool:
        return self._open(name) is not None

    def array(self, name: str, dimensions: int = 3) -> Array:
        found = self._open(name)
        if found is None or found.GetDimensionCount() != dimensions:
            raise lacking(self.name, name)
        return Array(self, found)

    def values(self, name: str) -> list[Any]:
        """All of a small array of numbers or texts."""
        found = self._open(name)
        if found is None:
            raise lacking(self.name, name)
        with self.reading():
            if found.GetDataType().GetClass() == gdal.GEDTC_STRING:
                return list(_content(found))
            doubles = gdal.ExtendedDataType.Create(gdal.GDT_Float64)
            return list(np.frombuffer(_content(found, buffer_datatype=doubles)).tolist())

    def attribute(self, name: str, of: str = "") -> list[Any]:
        """The values of an attribute of the file, or of the array `of`; empty if there is none."""
        with self.reading():
            owner: Any = self._open(of) if of else self._root
            found = [its.Read() for its in owner.GetAttributes() or [] if its.GetName() == name]
        return np.ravel(found).tolist()

    def numbers(self, name: str, count: int = 1, of: str = "") -> list[float]:
        """An attribute that must be there."""
        found = numbers(self.attribute(name, of), self.name, name)
        if len(found) != count:
            raise lacking(self.name, name)
        return found

    def _open(self, name: str) -> gdal.MDArray | None:
        *groups, last = name.split("/")
        with self.reading():
            group = self._root
            for step in groups:
                if step not in (group.GetGroupNames() or []):
                    return None
                group = group.OpenGroup(step)
            return group.OpenMDArray(last) if last in (group.GetMDArrayNames() or []) else None


class Array:
    """A large array, read box by box on any thread."""

    def __init__(self, file: Hdf5, array: gdal.MDArray) -> None:
        self._file = file
        self._array: gdal.MDArray = array
        with file.reading():
            self.shape = tuple(int(axis.GetSize()) for axis in array.GetDimensions())
            kind = array.GetDataType().GetNumericDataType()
            self.chunk = tuple(array.GetBlockSize())  # zeros if it has none, or GDAL does not say
        if kind == gdal.GDT_Unknown or not all(self.shape):
            raise lacking(file.name, array.GetName())
        self.dtype = np.dtype(gdal_array.GDALTypeCodeToNumericTypeCode(kind))
        self._direct: bool | None = None
        file.arrays_open.append(self)

    def close(self) -> None:
        self._array = None

    def read(self, start: Sequence[int], out: np.ndarray) -> np.ndarray:
        """Fill `out`, whatever its strides, with the box of its shape that begins at `start`."""
        with self._file.reading():
            if self._direct is None:
                self._direct = self._has_places()
        if not (self._direct and self._read_directly(start, out)):
            self._read_by_library(start, out)
        return out

    def whole(self) -> np.ndarray:
        return self.read([0] * len(self.shape), np.empty(self.shape, self.dtype))

    def plain_place(self) -> tuple[str, int] | None:
        """The file and offset, if GDAL can tell that the values lie there just as in memory."""
        if any(self.chunk) or not hasattr(self._array, "GetRawBlockInfo"):
            return None
        with suppress(PcaError), self._file.reading():
            place = place_of(self._array, [0] * len(self.shape))
            if place.filters == PLAIN and place.size == math.prod(self.shape) * self.dtype.itemsize:
                return self._file.path, place.offset
        return None

    def _read_directly(self, start: Sequence[int], out: np.ndarray) -> bool:
        with self._file.reading():
            wanted = chunks_in(start, out.shape, self.chunk)
            places = {index: place_of(self._array, index) for index in wanted}
        return read_chunks(self._file.path, places, self.chunk, start, out)

    def _read_by_library(self, start: Sequence[int], out: np.ndarray) -> None:
        with self._file.reading():
            content = _content(self._array, list(map(int, start)), list(out.shape))
        for index, plane in enumerate(np.frombuffer(content, self.dtype).reshape(out.shape)):
            out[index] = plane  # a plane at a time stays in the cache

    def _has_places(self) -> bool:
        """GDAL finds a chunk by counting, and finds another if one is unwritten or out of turn."""
        if not (all(self.chunk) and hasattr(self._array, "GetRawBlockInfo")):
            return False
        last = np.subtract(self.shape, 1) // self.chunk
        if math.prod(last + 1) > _MOST_CHUNKS:
            return False
        try:
            with self._file.reading():
                place_of(self._array, last)
        except PcaError:
            return False
        start = (last + 1) // 3 * self.chunk
        ours, theirs = np.empty((2, *np.minimum(self.chunk, self.shape - start)), self.dtype)
        self._read_by_library(start, theirs)
        return self._read_directly(start, ours) and ours.tobytes() == theirs.tobytes()


def _content(array: gdal.MDArray, *box: list[int], **options: Any) -> Any:
    """GDAL fails here without a message, and `ReadAsArray` would not even return None."""
    content = array.Read(*box, **options)
    if content is None:
        raise RuntimeError(f"{array.GetName()} is unreadable")
    return content
