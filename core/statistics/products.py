"""Three ways to multiply matrices of one floating type. All free the GIL while they work."""

from __future__ import annotations

import ctypes
from functools import cache
from typing import Any, Protocol

import numpy as np

_GRAM_ROWS = 16


class Products(Protocol):
    def multiply(self, left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
        """Fill `out`, which may be of another type, with `left @ right`."""

    def gram(self, rows: np.ndarray) -> np.ndarray:
        """`rows @ rows.T`, exactly symmetric."""


class NumpyProducts:
    def multiply(self, left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
        if out.dtype == left.dtype and min(out.strides) > 0:  # numpy 1.20 overruns any other
            np.matmul(left, right, out=out)
        else:
            out[:] = np.dot(left, right)

    def gram(self, rows: np.ndarray) -> np.ndarray:
        return np.dot(rows, rows.T)  # unlike matmul, dot always frees the GIL


class LoopProducts:
    """numpy's vectorised loops: two to three times as fast as the reference BLAS."""

    def multiply(self, left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
        out[:] = np.einsum("cb,bp->cp", left, right)

    def gram(self, rows: np.ndarray) -> np.ndarray:
        gram = np.empty((len(rows), len(rows)), rows.dtype)
        for start in range(0, len(rows), _GRAM_ROWS):
            these, before = slice(start, start + _GRAM_ROWS), slice(start + _GRAM_ROWS)
            gram[these, before] = np.einsum("bp,cp->bc", rows[these], rows[before])
            gram[:start, these] = gram[these, :start].T
        return gram


class ScipyProducts:
    """The BLAS that scipy carries, called directly: scipy.linalg.blas would keep the GIL.

    BLAS stores matrices by columns, so it sees the transpose of each, and multiplies in reverse.
    """

    def multiply(self, left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
        in_place = out.dtype == left.dtype and _row_step(out)
        result = out if in_place else np.empty(out.shape, left.dtype)
        (turn_left, *of_left), (turn_right, *of_right) = _operand(left), _operand(right)
        sizes = right.shape[1], *left.shape
        into = 0.0, result, _row_step(result)
        _call("gemm", left.dtype, turn_right, turn_left, *sizes, 1.0, *of_right, *of_left, *into)
        if not in_place:
            out[:] = result

    def gram(self, rows: np.ndarray) -> np.ndarray:
        lower = np.zeros((len(rows), len(rows)), rows.dtype)
        turned, *of_rows = _operand(rows)
        turn = b"N" if turned == b"T" else b"T"
        _call("syrk", rows.dtype, b"U", turn, *rows.shape, 1.0, *of_rows, 0.0, lower, len(rows))
        gram = lower + lower.T
        np.fill_diagonal(gram, lower.diagonal())
        return gram


def _operand(matrix: np.ndarray) -> tuple[bytes, np.ndarray, int]:
    """Whether it is stored transposed, its values, and the distance between its stored rows."""
    for turn, stored in (b"N", matrix), (b"T", matrix.T):
        if step := _row_step(stored):
            return turn, stored, step
    return b"N", matrix.copy(order="C"), matrix.shape[1]


def _row_step(matrix: np.ndarray) -> int:
    """0 unless each row is contiguous."""
    if matrix.flags.c_contiguous:
        return matrix.shape[1]
    step, along = (stride / matrix.itemsize for stride in matrix.strides)
    return int(step) if along == 1 and step.is_integer() and step >= matrix.shape[1] else 0


def _call(name: str, dtype: np.dtype, *arguments: Any) -> None:
    letter, real = {"d": ("d", ctypes.c_double), "f": ("s", ctypes.c_float)}[dtype.char]

    def pointer(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return ctypes.c_void_p(value.ctypes.data)
        if isinstance(value, bytes):
            return value
        # A BLAS with 32-bit integers reads the low half, which comes first on x86 and Arm.
        return ctypes.byref(real(value) if isinstance(value, float) else ctypes.c_int64(value))

    _routine(letter + name)(*map(pointer, arguments))


@cache
def _routine(name: str) -> Any:
    from scipy import LowLevelCallable
    from scipy.linalg import cython_blas

    found = LowLevelCallable.from_cython(cython_blas, name)
    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address_of = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))
    return ctypes.CFUNCTYPE(None)(address_of(found.function, found.signature.encode()))
