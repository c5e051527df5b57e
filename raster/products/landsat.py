"""Landsat Collection 2 products, Level 1 and Level 2, from their MTL files."""

from __future__ import annotations

import math
import os
import re

from osgeo import gdal

from ...core.bands.band import listing
from ...core.errors import PcaError
from ..gdal_calls import read_text
from ..read.dates import date_in
from .product import MAX_METADATA_BYTES, CloudLayer, Product, ProductBand
from .sensors import sensors

MTL_NAME = re.compile(r"_MTL\.(txt|xml|json)$", re.IGNORECASE)

_SENSORS = {"TM": "Landsat TM/ETM+", "ETM": "Landsat TM/ETM+", "OLI": "Landsat OLI"}
# QA_PIXEL bits 0 to 4: fill, dilated cloud, cirrus, cloud, cloud shadow.
_NOT_CLEAR_BITS = 0b11111
_ENTRY = re.compile(r"""[<"]?\b([A-Z][A-Z0-9_]+)(?:[ \t]*=[ \t]*|>|"[ \t]*:[ \t]*)"?([^"<\r\n]*)""")


def parse_mtl(text: str) -> dict[str, str]:
    """The entries of an MTL file, in its text, XML or JSON form.

    The first of a name wins: a Level 2 file ends by repeating the names with Level 1 values.
    """
    return {name: value.strip() for name, value in reversed(_ENTRY.findall(text))}


def landsat_product(mtl_path: str) -> Product:
    mtl = parse_mtl(read_text(mtl_path, MAX_METADATA_BYTES))
    folder = os.path.dirname(mtl_path)
    sensor = _SENSORS.get(re.sub(r"[_+].*", "", mtl.get("SENSOR_ID", "")))
    if not sensor:
        raise PcaError(
            f"{mtl_path} does not describe a TM, ETM+ or OLI product: give its band files "
            "to the algorithm directly."
        )
    beside = {name.lower(): f"{folder}/{name}" for name in gdal.ReadDir(folder) or []}
    calibrated = "REFLECTANCE_MULT_BAND_1" in mtl
    quantity = "REFLECTANCE" if calibrated else "RADIANCE"
    bands, absent = [], []
    for band in sensors()[sensor].bands.values():
        number = band.code[1:]
        path = beside.get(mtl.get(f"FILE_NAME_BAND_{number}", "").lower())
        if band.kind == "reflective" and path:
            gain, offset = (
                _factor(mtl, f"{quantity}_{part}_BAND_{number}", mtl_path)
                for part in ("MULT", "ADD")
            )
            bands.append(ProductBand(path, band, gain, offset))
        elif band.kind == "reflective":
            absent.append(band.code)
    quality = beside.get(mtl.get("FILE_NAME_QUALITY_L1_PIXEL", "").lower())
    clear = [not value & _NOT_CLEAR_BITS for value in range(1 << 16)]
    meaning = "cloud, its dilated edge, cirrus and cloud shadow by QA_PIXEL"
    level_2 = mtl.get("PROCESSING_LEVEL", "").startswith("L2")
    top = "top-of-atmosphere reflectance, not divided by the sine of the sun's elevation"
    return Product(
        name=MTL_NAME.sub("", os.path.basename(mtl_path)),
        date=date_in(mtl.get("DATE_ACQUIRED", "")),
        quantity="surface reflectance" if level_2 else top if calibrated else "radiance",
        bands=bands,
        clouds=CloudLayer(quality, clear, meaning) if quality else None,
        warnings=[f"The product has no file for {listing(absent)}."] if absent else [],
    )


def _factor(mtl: dict[str, str], key: str, path: str) -> float:
    try:
        value = float(mtl[key])
    except (KeyError, ValueError):
        value = math.nan
    if not math.isfinite(value) or ("MULT" in key and value <= 0):
        raise PcaError(f"{path} has no usable {key}: download the product again.")
    return value
