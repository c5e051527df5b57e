"""The formats that rasters are written in, and their creation options."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from osgeo import gdal

from ...core.errors import PcaError
from ..engine.windows import Tiling
from ..gdal_calls import close, gdal_errors
from .staging import PathLike, Staging

# Formats that hold many float bands and can be written in pieces.
DRIVERS = {"tif": "GTiff", "tiff": "GTiff", "img": "HFA", "dat": "ENVI", "bsq": "ENVI"}
# GDAL refuses the first for bytes, and the others could change a class.
_FOR_FLOATS_ONLY = ("PREDICTOR=3", "NBITS", "MAX_Z_ERROR", "DISCARD_LSB", "JXL_")

# Two options of our own, which become each format's when the file is made.
_COMPRESSED, CLOUD_OPTIMIZED = "COMPRESS=LOSSLESS", "LAYOUT=COG"


def format_options(creation_options: Sequence[str], compress: bool, cog: bool = False) -> list[str]:
    """What a job's rasters are written with. A method of compression that is named wins."""
    given = creation_options.split() if isinstance(creation_options, str) else creation_options
    named = any(option.upper().startswith("COMPRESS") for option in given)
    return [*given, *[_COMPRESSED] * (compress and not named), *[CLOUD_OPTIMIZED] * cog]


def own_options(path: PathLike, options: Sequence[str]) -> list[str]:
    """`options` as the driver that makes the finished file takes them."""
    driver, cog = driver_for(path), CLOUD_OPTIMIZED in options
    own = [option for option in options if option not in (_COMPRESSED, CLOUD_OPTIMIZED)]
    if cog and driver.ShortName != "GTiff":
        raise PcaError(f"Only a GeoTIFF can be cloud optimized (COG): end {path} in .tif.")
    if _COMPRESSED not in options:
        return own
    if driver.ShortName == "ENVI":
        raise PcaError(
            f"ENVI files cannot be compressed: turn COMPRESS off, or end {path} in .tif."
        )
    if driver.ShortName == "HFA":
        return [*own, "COMPRESSED=YES"]
    # Scores are noise in their last digits, so higher levels and predictors gain 1 to 4 % only.
    has_zstd = "ZSTD" in driver.GetMetadataItem("DMD_CREATIONOPTIONLIST")
    method, level = ("ZSTD", "ZSTD_LEVEL") if has_zstd else ("DEFLATE", "ZLEVEL")
    return [*own, f"COMPRESS={method}", f"{'LEVEL' if cog else level}=1"]


def copy_cloud_optimized(source: gdal.Dataset, target: Path, options: Sequence[str]) -> None:
    """Its overviews come before its pixels in the file, so it cannot be written in pieces."""
    keys = {option.partition("=")[0].upper() for option in options}
    ours = {"RESAMPLING": "NEAREST", "BIGTIFF": "IF_SAFER", "NUM_THREADS": "ALL_CPUS"}
    chosen = [*options, *(f"{key}={value}" for key, value in ours.items() if key not in keys)]
    close(gdal.GetDriverByName("COG").CreateCopy(str(target), source, options=chosen))


def driver_for(path: PathLike) -> gdal.Driver:
    name = DRIVERS.get(Path(path).suffix.lower().lstrip("."))
    if not name:
        raise PcaError(
            f"Cannot write {path} in that format: end its name in .tif (GeoTIFF), .img (ERDAS), "
            ".dat or .bsq (ENVI)."
        )
    return gdal.GetDriverByName(name)


def claim_rasters(files: Staging, paths: Sequence[PathLike | None], options: Sequence[str]) -> None:
    """Check the place, format and creation options of those that are set, before any long work."""
    for path in (Path(path) for path in paths if path is not None):
        driver = driver_for(path)
        files.claim(path)
        files.claim(path.with_suffix(".qml"))  # two rasters of one stem would share a style
        if driver.ShortName == "ENVI":
            _claim_header(files, path)
        if options:
            _try_options(path, files.staged(path), options)


def _try_options(path: Path, staged: Path, options: Sequence[str]) -> None:
    driver, own = driver_for(path), own_options(path, options)
    failing = f"Cannot create {path} with {' '.join(own)}: check its format's options"
    with gdal_errors(failing, gdal.CE_Warning):  # GDAL would go on without a misspelt one
        if CLOUD_OPTIMIZED in options:
            small = gdal.GetDriverByName("MEM").Create("", 16, 16, 1, gdal.GDT_Float32)
            copy_cloud_optimized(small, staged, own)
        else:
            close(driver.Create(str(staged), 16, 16, 1, gdal.GDT_Float32, own))
        driver.Delete(str(staged))


def suited(options: Sequence[str], dtype: str) -> list[str]:
    """Those of the user's options that suit the type."""
    floats = np.dtype(dtype).kind == "f"
    return [its for its in options if floats or not its.upper().startswith(_FOR_FLOATS_ONLY)]


def creation_options(driver: gdal.Driver, chosen: Sequence[str], tiling: Tiling) -> list[str]:
    """The user's options, then ours for what they leave open."""
    if driver.ShortName != "GTiff":
        return list(chosen)
    keys = {option.partition("=")[0].upper() for option in chosen}
    ours: dict[str, object] = {"INTERLEAVE": "BAND", "PHOTOMETRIC": "MINISBLACK"}
    if "COMPRESS" in keys:
        ours |= {"BIGTIFF": "IF_SAFER", "NUM_THREADS": "ALL_CPUS"}
    if "SPARSE_OK" not in keys:
        # GDAL would otherwise write blocks of nodata at the very end, with all other cores idle.
        ours["@WRITE_EMPTY_TILES_SYNCHRONOUSLY"] = "YES"
    if not keys & {"TILED", "BLOCKXSIZE", "BLOCKYSIZE"}:
        ours |= _blocks_following(tiling)
    return [*chosen, *(f"{key}={value}" for key, value in ours.items() if key not in keys)]


def _blocks_following(tiling: Tiling) -> dict[str, object]:
    (columns, rows), extent = tiling.shape, tiling.extent
    if columns < extent.width:
        rows = rows if rows < extent.height else 256
        tile = math.gcd(columns, 256), math.gcd(rows, 256)
        return {"TILED": "YES", "BLOCKXSIZE": tile[0], "BLOCKYSIZE": tile[1]}
    if rows < extent.height:
        return {"BLOCKYSIZE": max(n for n in range(1, 65) if rows % n == 0)}
    return {}


def _claim_header(files: Staging, path: Path) -> None:
    files.claim(path.with_suffix(".hdr"))
    if not path.exists() and any(path.with_suffix(end).exists() for end in (".hdr", ".HDR")):
        raise PcaError(
            f"Writing {path} would replace {path.stem}.hdr, the header of another file: "
            "choose another name."
        )
