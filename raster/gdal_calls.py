"""Calling GDAL without changing, or depending on, its process-wide settings."""

from __future__ import annotations

import ctypes
import os
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from osgeo import gdal, ogr

from ..core.errors import PcaError
from .credentials import without_secrets

_MOST_CAUSES = 3


@contextmanager
def gdal_errors(failing: str, least: int = gdal.CE_Failure) -> Iterator[None]:
    """Turn any GDAL failure into a `PcaError` that starts with `failing`.

    GDAL raises or merely reports, as the host application chose; a reported read error would
    otherwise leave zeros in the buffer. Messages below the level `least` are dropped.
    """
    failures: list[str] = []

    def collect(level: int, _code: int, message: str) -> None:
        if level >= least:
            failures.append(message)

    gdal.PushErrorHandler(collect)
    try:
        yield
    except PcaError:
        raise
    except RuntimeError as error:
        failures.append(str(error))
        traceback.clear_frames(error.__traceback__)  # they would keep the dataset open
    except Exception:
        if not failures:  # else it is only the consequence of using what GDAL could not make
            raise
    finally:
        gdal.PopErrorHandler()
    if failures:
        raise PcaError(without_secrets(f"{failing} ({_in_short(str(failures[0]))})") + ".")


def _in_short(message: str) -> str:
    """GDAL's exceptions chain their causes, and may repeat one for every block that failed."""
    kinds: dict[str, str] = {}
    for cause in " ".join(message.split()).split("May be caused by:")[:_MOST_CAUSES]:
        kinds.setdefault(re.sub(r"[\d .]", "", cause), cause.strip().rstrip("."))
    return "; ".join(kinds.values())


@contextmanager
def thread_option(key: str, value: str) -> Iterator[None]:
    """Sets one of GDAL's options for this thread alone."""
    get, put = _thread_options()
    before = get(key, None)
    put(key, value)
    try:
        yield
    finally:
        put(key, before)


@cache
def _thread_options() -> tuple[Callable, Callable]:
    if hasattr(gdal, "SetThreadLocalConfigOption"):
        return gdal.GetThreadLocalConfigOption, gdal.SetThreadLocalConfigOption
    # GDAL 3.3 has the two calls in C only. Windows finds a symbol only in the library that has it.
    library = ctypes.CDLL("gdal303" if os.name == "nt" else gdal._gdal.__file__)
    get, put = library.CPLGetThreadLocalConfigOption, library.CPLSetThreadLocalConfigOption
    get.restype = ctypes.c_char_p
    return (
        lambda key, _: (value := get(key.encode(), None)) and value.decode(),
        lambda key, value: put(key.encode(), None if value is None else value.encode()),
    )


def open_raster(path: str) -> gdal.Dataset:
    # Direct I/O reads uncompressed GeoTIFF past GDAL's block cache.
    with (
        gdal_errors(f"Cannot open {path} as a raster: check that it is a whole image file"),
        thread_option("GTIFF_DIRECT_IO", "YES"),
    ):
        return gdal.OpenEx(path, gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR)


def close(dataset: gdal.Dataset) -> None:
    """Closing writes too, and an error raised while an object is merely dropped is lost."""
    if hasattr(dataset, "Close"):
        dataset.Close()
    else:  # before GDAL 3.8
        dataset.__swig_destroy__(dataset)


def read_text(path: str, limit: int) -> str:
    """A small text file, which may lie inside an archive."""
    with gdal_errors(f"Cannot read {path}"):
        status = gdal.VSIStatL(path)
        if status is None or status.size > limit:
            raise PcaError(f"{path} is missing or larger than {limit >> 20} MB: check the file.")
        handle = gdal.VSIFOpenL(path, "rb")
        content = gdal.VSIFReadL(1, status.size, handle) or b""
        gdal.VSIFCloseL(handle)
    return bytes(content).decode("utf-8-sig", "replace")


def vectors_in_memory() -> ogr.DataSource:
    # From GDAL 3.11 the raster driver also holds vectors, and the older one is deprecated.
    driver = ogr.GetDriverByName("MEM")
    if not (driver and driver.TestCapability(ogr.ODrCCreateDataSource)):
        driver = ogr.GetDriverByName("Memory")
    return driver.CreateDataSource("")
