"""Sentinel-2 L1C and L2A: a SAFE, an AWS tile, loose bands, or a Copernicus Browser export."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

import numpy as np

from ....core.bands.band import listing
from ....core.errors import PcaError
from ...gdal_calls import gdal_errors, open_raster, read_text
from ...read.formats.dates import date_in
from ...read.source import stored_bands
from ..download import MAX_METADATA_BYTES, Download, Request, name_match, tagged
from ..product import (
    SURFACE_REFLECTANCE,
    TOP_REFLECTANCE,
    Layer,
    Mask,
    Product,
    ProductBand,
    absent_bands,
    band_of,
    no_cloud_mask,
)
from ..sensors import sensors

_IMAGE = (
    r"^(?!MSK_|L[CEOT]\d|.*(?:Sentinel-[35]|Landsat|MODIS))(?P<scene>.*_|)"  # others have a B11 too
    r"(?P<band>B0[1-9]|B1[0-2]|B8A|SCL)(?:_(?P<metres>\d0)m)?(?P<browser>[_ ]\(?Raw\)?)?"
    r"\.(?:jp2|tiff?)$"
)
_PRODUCT_METADATA = r"^MTD_MSIL(1C|2A)\.xml$"
_OTHER_METADATA = r"^(MTD_TL\.xml|(\w+_)?metadata\.xml|(tile|product)Info\.json|manifest\.safe)$"
_NOT_IMAGES = re.compile(r"/(qi|QI_DATA|preview|auxiliary)$")
_WITHIN_PRODUCT = re.compile(r"(/GRANULE/[^/]+)?(/IMG_DATA)?(/R\d0m)?$")
_EARTH_SEARCH = re.compile(r"S2[A-D]_\d\d?[A-Z]{3}_\d{8}_\d+_L2A")
# SCL: 0 no data, 1 saturated or defective, 3 cloud shadow, 8 and 9 cloud, 10 thin cirrus.
_NOT_CLEAR = (0, 1, 3, 8, 9, 10)
CLOUDS = "cloud, cirrus, cloud shadow and defective pixels by SCL"
_FIRST_OFFSET_BASELINE = 4
_USUAL_OFFSET, _USUAL_QUANTIFICATION = -1000, 10000
_IMPOSSIBLE_WITH_OFFSET = 800  # a reflectance of -0.02
_NO_METADATA = (
    "No metadata says whether the counts carry the offset of 1000 used since processing baseline "
    "04.00, so they are left unscaled. PCA is not affected; for reflectance, put the product's "
    "MTD_MSIL1C.xml or MTD_MSIL2A.xml, or its STAC item, in the folder."
)
_OFFSET_GONE = (
    "These GeoTIFFs were taken to have lost the offset of 1000 already, as Earth Search's "
    "usually have. To be sure, put the scene's STAC item (its .json file) in the folder."
)


def scene_of(path: str) -> str | None:
    image = name_match(_IMAGE, path) and not _NOT_IMAGES.search(os.path.dirname(path))
    return _folder(path) if image or name_match(_PRODUCT_METADATA, path) else None


def folder_of(path: str) -> str | None:
    """The product's folder, for a file whose name other products use too."""
    return _folder(path) if name_match(_OTHER_METADATA, path) else None


def depth_of(folder: str) -> int:
    """How far below a product's folder its bands may lie."""
    return 5 if any(os.path.isdir(f"{folder}/{own}") for own in ("GRANULE", "IMG_DATA")) else 2


def cloud_mask(path: str) -> Mask:
    return Mask(Layer(path), [value not in _NOT_CLEAR for value in range(256)], hides_fill=True)


def read(download: Download, request: Request) -> Product:
    images = _images(download)
    folder = _folder(download.files[-1])
    described = download.named(rf"{_PRODUCT_METADATA}|\.json$")
    described += [path for path in download.around if folder_of(path) == folder]
    text = "".join(read_text(path, MAX_METADATA_BYTES) for path in described)
    if request.mask_clouds and "SCL" not in images:
        raise no_cloud_mask(download.name, "QA_PIXEL or SCL file (Level 2A has SCL)")
    first = next(iter(images.values()), "")
    sensor = sensors()["Sentinel-2"]
    wanted = {code: band for code, band in sensor.bands.items() if band.kind == "reflective"}
    files = {code: images[code] for code in wanted if code in images}
    saturated, warnings = sensor.saturated, []
    if name_match(r"Raw\)?\.", first):
        # The browser spreads reflectances of 0 to 1 over the whole range of an integer type.
        dtype = stored_bands(first)[0].dtype
        saturated = int(np.iinfo(dtype).max) if dtype.kind in "ui" else None
        gain, offsets = 1 / (saturated or 1), dict.fromkeys(sensor.bands, 0)
    else:
        offsets = _offsets(text, download.name)
        if any(offsets.values()) and _has_lost_offset(files, download.name):
            offsets, warnings = dict.fromkeys(offsets, 0), [_OFFSET_GONE]
        stated = re.search(r"<(?:\w*BOA_)?QUANTIFICATION_VALUE[^>]*>\s*([1-9]\d*)", text)
        gain = 1 / (int(stated[1]) if stated else _USUAL_QUANTIFICATION) if offsets else 1
        warnings += [] if offsets else [_NO_METADATA]
    if download.named(_PRODUCT_METADATA):  # people choose bands from the other sources
        warnings += absent_bands([code for code in wanted if code not in files])
    time = tagged(text, "(?:PRODUCT_START|SENSING)_TIME")
    surface = "SCL" in images or "Level-2A" in text or "L2A" in download.name + first[-40:]
    return Product(
        name=download.name,
        date=date_in(time[0] if time else f"{os.path.basename(first)} {download.name}"),
        quantity=(SURFACE_REFLECTANCE if surface else TOP_REFLECTANCE) if offsets else "counts",
        bands=[
            ProductBand(
                band_of(wanted[code]),
                gain,
                offsets.get(code, 0) * gain,
                layer=Layer(path),
                saturated=saturated,
            )
            for code, path in files.items()
        ],
        masks=[cloud_mask(images["SCL"])] if request.mask_clouds else [],
        clouds=CLOUDS * request.mask_clouds,
        warnings=warnings,
    )


def _folder(path: str) -> str:
    return _WITHIN_PRODUCT.sub("", os.path.dirname(path), count=1)


def _images(download: Download) -> dict[str, str]:
    """The finest file of each band."""
    chosen = name_match(_IMAGE, download.chosen)
    images = [
        (name, path)
        for path in download.files
        if (name := name_match(_IMAGE, path)) and (not chosen or name["scene"] == chosen["scene"])
    ]
    scenes = sorted({name["scene"] for name, _ in images})
    if len(scenes) > 1:
        raise PcaError(
            f"There are several Sentinel-2 scenes ({listing(scenes, 4)}): choose a band of one."
        )
    images.sort(key=lambda image: -int(image[0]["metres"] or 0))
    return {name["band"].upper().replace("B0", "B"): path for name, path in images}


def _offsets(text: str, name: str) -> dict[str, int]:
    """In counts; empty if unknown. The metadata's band_id counts bands in wavelength order."""
    codes = sensors()["Sentinel-2"].bands
    stated = dict(re.findall(r'<(?:RADIO|BOA)_ADD_OFFSET band_id="(\d+)">\s*(-?\d+)', text))
    if stated:
        return {code: int(stated.get(str(n), _USUAL_OFFSET)) for n, code in enumerate(codes)}
    baseline = re.search(r"(?:<PROCESSING_BASELINE>|_N)(\d\d)\.?\d\d(?!\d)", text + name)
    if baseline:
        return dict.fromkeys(codes, _USUAL_OFFSET * (int(baseline[1]) >= _FIRST_OFFSET_BASELINE))
    return {}


def _has_lost_offset(files: Mapping[str, str], name: str) -> bool:
    """Earth Search names its GeoTIFFs B04.tif, and keeps ESA's metadata though it alters counts."""
    paths = list(files.values())
    if not paths or not name_match(r"^B..\.tif$", paths[0]):
        return False
    return bool(_EARTH_SEARCH.fullmatch(name)) or any(map(_is_too_dark, {paths[0], paths[-1]}))


def _is_too_dark(path: str) -> bool:
    dataset = open_raster(path)
    with gdal_errors(f"Cannot read {path}: it may be cut short or damaged"):
        counts = dataset.ReadAsArray(buf_xsize=256, buf_ysize=256)
    counts = counts[counts > 0]
    return bool((counts < _IMPOSSIBLE_WITH_OFFSET).sum() > counts.size / 100)
