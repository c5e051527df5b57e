"""A cube in a MATLAB file, as teaching and benchmark data come."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ....core.bands.band import Band, listing
from ....core.bands.wavelengths import LONGEST_NM, SHORTEST_NM, in_nanometres
from ....core.errors import PcaError
from ...geometry.grid import Grid, Window
from ..cubes import pieces
from ..download import Download, Request, name_match
from ..hdf5 import Hdf5
from ..product import Cube, Product, ProductBand, no_cloud_mask
from ..spectrometer import narrow_band

_WAVELENGTHS = re.compile(r"wav|wv|wl|lambda|cent|bands?$", re.IGNORECASE)
# Unmixing data keep a column for each pixel, and the image's size in two further variables.
_SIZES = (("nrow", "ncol"), ("h", "w"), ("lines", "columns"), ("rows", "cols"), ("nl", "nc"))


def scene_of(path: str) -> str | None:
    return path[:-4] if name_match(r"\.mat$", path) else None


def read(download: Download, request: Request) -> Product:
    if request.mask_clouds:
        raise no_cloud_mask(download.name, "cloud mask")
    variables = _variables(request.unpacked(download.files[0]))
    cube = _chosen_cube(variables, request.variable, download.name)
    axis, nm = _wavelengths(variables, cube.shape)
    cube = np.moveaxis(cube, axis, 0)
    order = np.argsort(nm, kind="stable") if nm else np.arange(len(cube))
    dtype = np.result_type(cube.dtype, "float32")  # which has a nodata value that no count is

    def read_window(window: Window, _: range) -> np.ndarray:
        part = cube[:, window.top : window.bottom, window.left : window.right]
        return np.ascontiguousarray(part[order], dtype)

    count, height, width = cube.shape
    cut = pieces((height, width, count), (0, 0, 0), dtype.itemsize)
    bands = [narrow_band(nm[index]) if nm else Band(f"Band {index + 1}", 0) for index in order]
    return Product(
        name=download.name,
        date=None,
        quantity="the file's values",
        bands=[ProductBand(band) for band in bands],
        cube=Cube(Grid(width, height), dtype, math.nan, read_window, *cut),
    )


def _variables(path: str) -> dict[str, np.ndarray]:
    """The arrays of real numbers, also those in structures."""
    from scipy.io import loadmat

    try:
        return dict(_flattened(loadmat(path, struct_as_record=True, squeeze_me=True)))
    except NotImplementedError:  # version 7.3 is HDF5, with its axes reversed
        with Hdf5(path) as file:
            return {name.replace("/", "."): its.whole().T.squeeze() for name, its in file.arrays()}
    except MemoryError:
        raise
    except Exception as error:  # scipy raises errors of many kinds on a damaged file
        raise PcaError(
            f"Cannot read {path} as a MATLAB file: it may be cut short or damaged ({error})."
        ) from None


def _flattened(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    for name, field in fields.items():
        value = np.asarray(field)
        if value.dtype.names and value.size == 1:
            inner = dict(zip(value.dtype.names, value.item()))
            yield from _flattened(inner, f"{prefix}{name}.")
        elif value.dtype.kind in "uif" and value.size:
            yield prefix + name, value


def _chosen_cube(variables: Mapping[str, np.ndarray], wanted: str, name: str) -> np.ndarray:
    sizes = {
        key.lower(): min(its.item(), 1 << 31)
        for key, its in variables.items()
        if its.size == 1 and its >= 1
    }
    shapes = [(int(sizes[a]), int(sizes[b])) for a, b in _SIZES if a in sizes and b in sizes]
    cubes = {key: its for key, its in variables.items() if its.ndim == 3}
    for key, table in variables.items():
        for shape in (its for its in shapes if table.ndim == 2 and math.prod(its) in table.shape):
            by_pixel = table if len(table) == math.prod(shape) else table.T
            cubes[key] = by_pixel.reshape((*shape, -1), order="F")
    if not cubes:
        raise PcaError(
            f"{name} holds no cube of rows, columns and bands. Its variables are: "
            f"{listing([f'{key} {its.shape}' for key, its in variables.items()]) or 'none'}."
        )
    most = max(cube.size for cube in cubes.values())
    names = [wanted] if wanted else [key for key, cube in cubes.items() if cube.size == most]
    if len(names) > 1 or names[0] not in cubes:
        fault = f'has no cube "{wanted}"' if wanted else "holds several cubes"
        raise PcaError(f"{name} {fault}: set VARIABLE to one of {listing(list(cubes))}.")
    return cubes[names[0]]


def _wavelengths(
    variables: Mapping[str, np.ndarray], shape: tuple[int, ...]
) -> tuple[int, list[float]]:
    """The axis of the bands, and their wavelengths if the file has them."""
    for axis in (2, 0):
        for name, values in variables.items():
            if values.shape == (shape[axis],) and _WAVELENGTHS.search(name):
                nm = in_nanometres(values.astype(float), name)
                counted = np.array_equal(values, values.round()) and values.min() < SHORTEST_NM
                if not counted and nm.min() >= SHORTEST_NM and nm.max() <= LONGEST_NM:
                    return axis, nm.tolist()
    return 2, []
