"""Arrays kept in nameless scratch files, so that costly work is not done again in a later pass."""

from __future__ import annotations

import shutil
import tempfile
import threading
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import numpy as np

_MOST_BYTES = 16 << 30
_SHARE_OF_FREE_SPACE = 0.25
# Space comes back one file at a time. Files grow with the total, so that there are at most 40.
_LEAST_FILE_BYTES, _FILE_GROWTH = 32 << 20, 1 / 6
_ALIGNMENT = 64


@dataclass(eq=False)
class _Segment:
    file: IO[bytes]
    room: float
    used: int = 0
    entries: int = 0


@dataclass(frozen=True)
class _Entry:
    segment: _Segment
    start: int
    size: int
    arrays: Sequence[tuple[tuple[int, ...], np.dtype, int]]  # shape, type and offset from `start`


class Spool:
    """A cache for all threads. It never fails: what it has no room for, it does not keep."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._entries: dict[Hashable, _Entry] = {}
        self._segments: list[_Segment] = []
        self._used, self._room = 0, 0
        self.reset()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def has_room(self, size: int) -> bool:
        return self._used + size <= self._room

    def keep(self, key: Hashable, *arrays: np.ndarray) -> None:
        contiguous = [np.ascontiguousarray(array) for array in arrays]
        size = sum(array.nbytes for array in arrays)
        with self._lock:
            if key in self or not self.has_room(size):
                return
            try:
                self._entries[key] = self._written(contiguous, size)
            except OSError:
                self.close()

    def get(self, key: Hashable) -> list[np.ndarray] | None:
        """Read-only arrays. They are mapped, so only the parts that are used are read."""
        with self._lock, suppress(OSError):
            entry = self._entries.get(key)
            if entry:
                mapped = np.memmap(entry.segment.file, "uint8", "r", entry.start, entry.size)
                return [np.ndarray(shape, kind, mapped, at) for shape, kind, at in entry.arrays]
        return None

    def drop(self, key: Hashable) -> None:
        """Arrays that were handed out stay valid."""
        with self._lock:
            entry = self._entries.pop(key, None)
            if entry:
                entry.segment.entries -= 1
                if not entry.segment.entries:
                    self._segments.remove(entry.segment)
                    self._used -= entry.segment.used
                    entry.segment.file.close()

    def reset(self) -> None:
        """Start again with nothing kept."""
        self.close()
        with suppress(OSError):
            free = shutil.disk_usage(tempfile.gettempdir()).free
            self._room = min(int(free * _SHARE_OF_FREE_SPACE), _MOST_BYTES)

    def close(self) -> None:
        """Give all space back, and keep nothing until `reset`."""
        with self._lock:
            self._used, self._room = 0, 0
            self._entries.clear()
            while self._segments:
                with suppress(OSError):
                    self._segments.pop().file.close()

    def _written(self, arrays: Sequence[np.ndarray], size: int) -> _Entry:
        if not self._segments or self._segments[-1].used >= self._segments[-1].room:
            room = max(_LEAST_FILE_BYTES, self._used * _FILE_GROWTH)
            self._segments.append(_Segment(tempfile.TemporaryFile(), room))  # noqa: SIM115
        segment, places = self._segments[-1], []
        start, position = segment.file.seek(0, 2), 0
        for array in arrays:
            places.append((array.shape, array.dtype, position))
            position += segment.file.write(array.data)
            position += segment.file.write(bytes(-position % _ALIGNMENT))
        segment.file.flush()
        segment.entries += 1
        segment.used += size
        self._used += size
        return _Entry(segment, start, position, places)
