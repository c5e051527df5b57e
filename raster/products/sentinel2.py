"""Sentinel-2 products, L1C and L2A: a SAFE folder or zip, or just a folder of bands."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from ...core.bands.band import listing
from ...core.errors import PcaError
from ..gdal_calls import read_text
from ..read.dates import date_in
from .product import MAX_METADATA_BYTES, CloudLayer, Product, ProductBand
from .sensors import sensors

_IMAGE = re.compile(
    r"(?P<scene>.*_|)(?P<band>B0[1-9]|B1[0-2]|B8A|SCL)(?:_(?P<metres>\d0)m)?\.(?:jp2|tiff?)",
    re.IGNORECASE,
)
_METADATA = re.compile(r"(MTD_MSIL(1C|2A)|MTD_TL|(\w+_)?metadata)\.xml", re.IGNORECASE)
# SCL: 0 no data, 1 saturated or defective, 3 cloud shadow, 8 and 9 cloud, 10 thin cirrus.
_NOT_CLEAR = (0, 1, 3, 8, 9, 10)
_FIRST_OFFSET_BASELINE = 4
_USUAL_OFFSET, _USUAL_QUANTIFICATION = -1000, 10000
_NO_METADATA = (
    "No metadata says whether the counts carry the offset of 1000 used since processing baseline "
    "04.00, so they are left unscaled. PCA is not affected; for reflectance, put the product's "
    "MTD_MSIL1C.xml or MTD_MSIL2A.xml in the folder."
)


def sentinel2_images(files: Sequence[str]) -> dict[str, str]:
    """The finest file of each band; empty if these are not Sentinel-2 files."""
    found = [(_IMAGE.fullmatch(os.path.basename(path)), path) for path in files]
    images = [(name, path) for name, path in found if name and not name[0].startswith("MSK_")]
    scenes = {
        (name["scene"], re.sub(r"/R\d0m$", "", os.path.dirname(path))) for name, path in images
    }
    if len(scenes) > 1:
        names = sorted(f"{folder}/{scene}" for scene, folder in scenes)
        raise PcaError(f"There are several Sentinel-2 scenes ({listing(names, 4)}): choose one.")
    images.sort(key=lambda image: -int(image[0]["metres"] or 0))
    return {name["band"].upper().replace("B0", "B"): path for name, path in images}


def sentinel2_product(name: str, images: dict[str, str], files: Sequence[str]) -> Product:
    described = [path for path in files if _METADATA.fullmatch(os.path.basename(path))]
    text = "".join(read_text(path, MAX_METADATA_BYTES) for path in described)
    sensor = sensors()["Sentinel-2"]
    offsets = _offsets(text, name, len(sensor.bands))
    stated = re.search(r"<(?:BOA_)?QUANTIFICATION_VALUE[^>]*>\s*([1-9]\d*)", text)
    quantification = int(stated[1]) if stated else _USUAL_QUANTIFICATION
    gain = 1 / quantification if offsets else 1
    bands = [
        ProductBand(images[band.code], band, gain, offsets[index] * gain if offsets else 0)
        for index, band in enumerate(sensor.bands.values())
        if band.kind == "reflective" and band.code in images
    ]
    clear = [value not in _NOT_CLEAR for value in range(256)]
    meaning = "cloud, cirrus, cloud shadow and defective pixels by SCL"
    time = re.search(r"<(?:PRODUCT_START|SENSING)_TIME[^>]*>([^<]*)", text)
    level = "surface" if "SCL" in images or "Level-2A" in text else "top-of-atmosphere"
    return Product(
        name=name,
        date=date_in(time[1] if time else os.path.basename(next(iter(images.values())))),
        quantity=f"{level} reflectance" if offsets else "counts",
        bands=bands,
        clouds=CloudLayer(images["SCL"], clear, meaning) if "SCL" in images else None,
        warnings=[] if offsets else [_NO_METADATA],
    )


def _offsets(text: str, name: str, bands: int) -> list[int] | None:
    """In counts, in the order of the metadata's band_id, which is that of wavelength."""
    stated = dict(re.findall(r'<(?:RADIO|BOA)_ADD_OFFSET band_id="(\d+)">\s*(-?\d+)', text))
    if stated:
        return [int(stated.get(str(index), _USUAL_OFFSET)) for index in range(bands)]
    baseline = re.search(r"(?:<PROCESSING_BASELINE>|_N)(\d\d)\.?\d\d(?!\d)", text + name)
    if baseline:
        return [_USUAL_OFFSET * (int(baseline[1]) >= _FIRST_OFFSET_BASELINE)] * bands
    return None
