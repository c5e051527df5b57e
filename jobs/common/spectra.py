"""Reference spectra from a file: a table, or an ENVI spectral library.

GDAL refuses to open ENVI's libraries, so their header and values are read here.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Union

import numpy as np
from osgeo import gdal

from ...core.bands.wavelengths import in_nanometres
from ...core.errors import PcaError
from ...core.tables.sheet import Sheet, distinct_names, is_default_name, sheet_of_rows
from ...core.tables.spectra import Spectra, spectra_of
from ...raster.gdal_calls import gdal_errors
from ...raster.write.staging import PathLike
from .delimited import MAX_BYTES, SUFFIXES, read_delimited

SpectraLike = Union[Spectra, str, "os.PathLike[str]"]
FILE_FILTER = "Spectra (*.csv *.tsv *.txt *.sli *.xlsx *.ods *.gpkg)"

_LIBRARY_SUFFIXES = (".sli", ".slb", ".lib", ".spl", "")
_ENVI_TYPES = {"1": "u1", "2": "i2", "3": "i4", "4": "f4", "5": "f8", "12": "u2", "13": "u4"}
_ENTRY = re.compile(r"^\s*([\w ]+?)\s*=\s*(?:\{(.*?)\}|([^\n]*))", re.MULTILINE | re.DOTALL)
# The USGS libraries keep these among their spectra.
_NOT_A_SPECTRUM = re.compile(r"error ?bars|wavelengths\b|resolution\b|bandpass\b", re.IGNORECASE)
_LARGEST_VALUE = 1e30
_PLOT_FILE, _PLOT_COLUMN = "ENVI ASCII Plot File", re.compile(r"Column \d+: (.*?)(?:~~.*)?$")


def read_spectra(spectra: SpectraLike) -> Spectra:
    """From a text table, an ENVI library (its .sli or its .hdr), or a table that GDAL opens.

    `Spectra.on(bands)` then resamples them.
    """
    if isinstance(spectra, Spectra):
        return spectra
    path = Path(spectra)
    if not path.is_file():
        raise PcaError(f"Cannot find the spectra {path}: check the path.")
    suffix = path.suffix.lower()
    if suffix in (*_LIBRARY_SUFFIXES, ".hdr"):
        return _library(*_library_files(path))
    sheet = _text_sheet(path) if suffix in SUFFIXES else _sheet_by_gdal(path)
    return spectra_of(sheet, path.name)


def files_of(spectra: SpectraLike) -> list[str]:
    """What `read_spectra` reads, so that no output replaces it."""
    if isinstance(spectra, Spectra):
        return []
    return [os.fspath(spectra), *map(str, _beside(Path(spectra), (".hdr", *_LIBRARY_SUFFIXES)))]


def _beside(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    spelled = [its for suffix in suffixes for its in (suffix, suffix.upper())]
    names = [stem + suffix for stem in (path.name, path.stem) for suffix in spelled]
    return [file for file in map(path.with_name, names) if file != path and file.is_file()]


def _library_files(path: Path) -> tuple[Path, Path]:
    """The values and the header."""
    is_header = path.suffix.lower() == ".hdr"
    others = _beside(path, _LIBRARY_SUFFIXES if is_header else (".hdr",))
    if not others:
        raise PcaError(
            f"{path.name} has no {'.sli' if is_header else '.hdr'} file beside it: an ENVI "
            "spectral library needs both."
        )
    return (others[0], path) if is_header else (path, others[0])


def _library(path: Path, header_path: Path) -> Spectra:
    try:
        text = header_path.read_text("utf-8-sig", "replace")
        header = {key.lower(): (many or one).strip() for key, many, one in _ENTRY.findall(text)}
        if int(header.get("bands", 1)) != 1:
            raise PcaError(f"{path.name} is an image, not a spectral library: choose an .sli file.")
        count, channels = int(header["lines"]), int(header["samples"])
        kind = np.dtype("<>"[int(header.get("byte order", 0))] + _ENVI_TYPES[header["data type"]])
        stored = np.fromfile(path, kind, offset=int(header.get("header offset", 0)))
        stored = stored[: count * channels].reshape(count, channels)
        values = stored / np.float64(header.get("reflectance scale factor", 1))
        ignored = np.array(float(header.get("data ignore value", "nan")))
        values[np.isclose(stored, ignored, 1e-6, 0) | ~(np.abs(values) < _LARGEST_VALUE)] = np.nan
        if "bbl" in header:
            values[:, _numbers(header["bbl"], channels) == 0] = np.nan
        nm, unit = None, header.get("wavelength units", "")
        if "wavelength" in header and unit.lower() != "index":
            nm = in_nanometres(_numbers(header["wavelength"], channels), unit)
    except (OSError, KeyError, IndexError, ValueError) as error:
        raise PcaError(
            f"Cannot read the spectral library {path.name} ({type(error).__name__}: {error}): "
            f"check that it is whole, and that {header_path.name} belongs to it."
        ) from error
    names = [" ".join(name.split()) for name in header.get("spectra names", "").split(",")]
    if len(names) != count or not all(names):
        names = [f"Spectrum {number}" for number in range(1, count + 1)]
    library = Spectra(names, values, nm, source=path.name)
    library = library.take([at for at, name in enumerate(names) if not _NOT_A_SPECTRUM.match(name)])
    return replace(library, names=distinct_names(library.names))


def _numbers(listed: str, count: int) -> np.ndarray:
    return np.array(listed.replace(",", " ").split(), float).reshape(count)


def _text_sheet(path: Path) -> Sheet:
    """ENVI saves a plot with a line for each column's name, above the columns."""
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        if file.readline(len(_PLOT_FILE)) == _PLOT_FILE:
            lines = file.read(MAX_BYTES).splitlines()[1:]
            names = [found[1] for found in map(_PLOT_COLUMN.match, lines) if found]
            return sheet_of_rows([names, *map(str.split, lines[len(names) :])], os.fspath(path))
    return read_delimited(path)


def _sheet_by_gdal(path: PathLike) -> Sheet:
    with gdal_errors(f"Cannot read spectra from {path}: give a table or an ENVI library (.sli)"):
        dataset = gdal.OpenEx(os.fspath(path), gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR)
        layer = dataset.GetLayer(0)
        names = [field.GetName() for field in layer.schema] if layer else []
        rows = [[feature.GetField(name) for name in names] for feature in layer or ()]
    if all(map(is_default_name, names)):  # GDAL takes a header with numbers in it for data
        return sheet_of_rows(rows, os.fspath(path))
    return Sheet(names, list(zip(*rows)), os.fspath(path))
