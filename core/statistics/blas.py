"""Which BLAS numpy uses, and how many threads it may take."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

_SPELLINGS = ("openblas_{}", "openblas_{}64_", "scipy_openblas_{}64_")
# Symbols of the optimised libraries that carry Netlib's C interface along.
_OTHERS = ("bli_info_get_version_str", "flexiblas_get_num_threads", "MKL_Get_Max_Threads")
_lock = threading.Lock()
_saved_counts: list[int] = []  # one per run in progress; the first is the user's own setting


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Holds OpenBLAS to one thread while our own threads share the cores.

    Threads that each call a threaded BLAS queue for it and then compete with its workers. QGIS
    does not carry threadpoolctl, so this calls the one setting it would change. With another BLAS
    nothing is changed, which costs speed only.
    """
    with _lock:
        _saved_counts.append(_call("get_num_threads"))
        _call("set_num_threads", 1)
    try:
        yield
    finally:
        with _lock:
            _call("set_num_threads", _saved_counts.pop())


@cache
def is_reference_blas() -> bool:
    """Whether it is Netlib's unoptimised one, which Debian installs by default."""
    optimised = _function("get_num_threads") or any(hasattr(_library(), name) for name in _OTHERS)
    return hasattr(_library(), "CBLAS_CallFromC") and not optimised


def _call(name: str, *arguments: int) -> int:
    function = _function(name)
    return int(function(*arguments)) if function else 1


@cache
def _function(name: str) -> Any:
    found = (getattr(_library(), spelling.format(name), None) for spelling in _SPELLINGS)
    return next(filter(None, found), None)


def _library() -> ctypes.CDLL:
    # Looking a symbol up in numpy's own extension also searches the BLAS that it links to.
    return ctypes.CDLL(np.linalg._umath_linalg.__file__)
