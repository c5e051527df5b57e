"""Landsat Collection 2 products, Level 1 and Level 2, from their MTL files."""

from __future__ import annotations

import math
import os
import re

from ....core.errors import PcaError
from ...gdal_calls import read_text
from ...read.formats.dates import date_in
from ..download import MAX_METADATA_BYTES, Download, Request, scene_in
from ..product import (
    RADIANCE,
    SURFACE_REFLECTANCE,
    TOP_REFLECTANCE,
    Layer,
    Mask,
    Product,
    ProductBand,
    absent_bands,
    band_of,
    lacking,
    no_cloud_mask,
)
from ..sensors import sensors

_MTL = r"^(.+)_MTL\.(?:txt|xml|json)$"
_IMAGE = r"^(L[CEOT]0\d_\w+?_(?:T1|T2|RT))_(?:SR_|ST_)?(?:B\d+|QA_\w+)\.TIF$"
_SENSORS = {"TM": "Landsat TM/ETM+", "ETM": "Landsat TM/ETM+", "OLI": "Landsat OLI"}
CLOUDS = "cloud, its dilated edge, cirrus and cloud shadow by QA_PIXEL"
_ENTRY = re.compile(r"""[<"]?\b([A-Z][A-Z0-9_]+)(?:[ \t]*=[ \t]*|>|"[ \t]*:[ \t]*)"?([^"<\r\n]*)""")


def parse_mtl(text: str) -> dict[str, str]:
    """The entries of an MTL file, in its text, XML or JSON form.

    The first of a name wins: a Level 2 file ends by repeating the names with Level 1 values.
    """
    return {name: value.strip() for name, value in reversed(_ENTRY.findall(text))}


def scene_of(path: str) -> str | None:
    return scene_in(_MTL, path) or scene_in(_IMAGE, path)


def cloud_mask(path: str) -> Mask:
    # Bits 0 to 4: fill, dilated cloud, cirrus, cloud, cloud shadow.
    return Mask.of_bits(path, 0b11111, 16, hides_fill=True)


def read(download: Download, request: Request) -> Product:
    described = download.named(_MTL)
    if not described:
        raise lacking(download.name, "MTL file")
    path = download.chosen if download.chosen in described else described[-1]
    mtl = parse_mtl(read_text(path, MAX_METADATA_BYTES))
    sensor = _SENSORS.get(re.sub(r"[_+].*", "", mtl.get("SENSOR_ID", "")))
    if not sensor:
        raise PcaError(
            f"{path} does not describe a TM, ETM+ or OLI product: give its band files "
            "to the algorithm directly."
        )
    beside = {file.lower(): file for file in download.around}

    def file_of(key: str) -> str | None:
        return beside.get(f"{os.path.dirname(path)}/{mtl.get(f'FILE_NAME_{key}')}".lower())

    calibrated = "REFLECTANCE_MULT_BAND_1" in mtl
    quantity = "REFLECTANCE" if calibrated else "RADIANCE"
    bands, absent, saturation_bits = [], [], 0
    for band in sensors()[sensor].bands.values():
        number = band.code[1:]
        file = file_of(f"BAND_{number}")
        if band.kind == "reflective" and file:
            gain, offset = (
                _factor(mtl, f"{quantity}_{part}_BAND_{number}", path) for part in ("MULT", "ADD")
            )
            most = mtl.get(f"QUANTIZE_CAL_MAX_BAND_{number}", "")
            saturated = int(most) if most.isdecimal() else None
            bands.append(
                ProductBand(band_of(band), gain, offset, layer=Layer(file), saturated=saturated)
            )
            saturation_bits |= 1 << int(number) - 1
        elif band.kind == "reflective":
            absent.append(band.code)
    level_2 = mtl.get("PROCESSING_LEVEL", "").startswith("L2")
    # Atmospheric correction gives saturated pixels ordinary values, so only this layer tells them.
    saturation = file_of("QUALITY_L1_RADIOMETRIC_SATURATION")
    masks = [Mask.of_bits(saturation, saturation_bits, 16)] if saturation and level_2 else []
    if request.mask_clouds:
        quality = file_of("QUALITY_L1_PIXEL")
        if not quality:
            raise no_cloud_mask(download.name, "QA_PIXEL or SCL file")
        masks.append(cloud_mask(quality))
    top = f"{TOP_REFLECTANCE}, not divided by the sine of the sun's elevation"
    return Product(
        name=download.name,
        date=date_in(mtl.get("DATE_ACQUIRED", "")),
        quantity=SURFACE_REFLECTANCE if level_2 else top if calibrated else RADIANCE,
        bands=bands,
        masks=masks,
        clouds=CLOUDS * request.mask_clouds,
        warnings=absent_bands(absent),
    )


def _factor(mtl: dict[str, str], key: str, path: str) -> float:
    try:
        value = float(mtl[key])
    except (KeyError, ValueError):
        value = math.nan
    if not math.isfinite(value) or ("MULT" in key and value <= 0):
        raise PcaError(f"{path} has no usable {key}: download the product again.")
    return value
