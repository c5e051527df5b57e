"""The fastest matrix product at hand, and how many threads it may take.

Some builds of QGIS have a numpy with no BLAS, or with Netlib's unoptimised one. No public setting
tells them apart in every version, so a small product is timed once.
"""

from __future__ import annotations

import ctypes
import os
import sys
import threading
import timeit
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from typing import Any

import numpy as np

from .products import LoopProducts, NumpyProducts, Products, ScipyProducts

_SPELLINGS = ("openblas_{}", "openblas_{}64_", "scipy_openblas_{}", "scipy_openblas_{}64_")
_LINKED_TO_BLAS = ("numpy.linalg.", "scipy.linalg.cython_blas")
_TRIAL_SIZE = 48  # too small for any BLAS to start threads
_lock = threading.Lock()
_saved: list[list[tuple[Any, int]]] = []  # per run in progress; the first has the user's settings


@cache
def fastest_products() -> Products:
    if _beats_loops(NumpyProducts()):
        return NumpyProducts()
    with suppress(ImportError):
        if _beats_loops(ScipyProducts()):
            return ScipyProducts()
    return LoopProducts()


def _beats_loops(products: Products) -> bool:
    """An optimised BLAS is several times as fast as numpy's loops, and any other is slower."""
    left, right, out = np.ones((3, _TRIAL_SIZE, _TRIAL_SIZE))

    def seconds(each: Products) -> float:
        return min(timeit.repeat(lambda: each.multiply(left, right, out), number=1, repeat=9))

    return seconds(products) < seconds(LoopProducts())


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Holds OpenBLAS to one thread while our own threads share the cores.

    Threads that each call a threaded BLAS queue for it and then compete with its workers. QGIS
    does not carry threadpoolctl, so this calls the one setting it would change. With another BLAS
    nothing is changed, which costs speed only.
    """
    with _lock:
        fastest_products()  # it may load scipy's OpenBLAS
        _saved.append([(put, get()) for get, put in _thread_settings()])
        for put, _ in _saved[-1]:
            put(1)
    try:
        yield
    finally:
        with _lock:
            for put, count in _saved.pop():
                put(count)


def _thread_settings() -> Iterator[tuple[Any, Any]]:
    """The getter and the setter of each OpenBLAS in this process."""
    for library in _libraries():
        for spelling in _SPELLINGS:
            get, put = spelling.format("get_num_threads"), spelling.format("set_num_threads")
            if hasattr(library, get):
                yield getattr(library, get), getattr(library, put)


def _libraries() -> list[ctypes.CDLL]:
    if os.name == "nt":
        return _loaded_dlls()
    # Elsewhere, looking a symbol up in an extension also searches the libraries that it links to.
    modules = [
        each for name, each in sys.modules.copy().items() if name.startswith(_LINKED_TO_BLAS)
    ]
    paths = [getattr(module, "__file__", None) or "" for module in modules]
    return [ctypes.CDLL(path) for path in paths if path.endswith(tuple(EXTENSION_SUFFIXES))]


def _loaded_dlls() -> list[ctypes.CDLL]:
    handles, size = (ctypes.c_void_p * 4096)(), ctypes.c_ulong()
    this_process = ctypes.c_void_p(-1)
    ctypes.CDLL("kernel32").K32EnumProcessModules(
        this_process, handles, ctypes.sizeof(handles), ctypes.byref(size)
    )
    return [ctypes.CDLL("", handle=handle) for handle in handles if handle]
