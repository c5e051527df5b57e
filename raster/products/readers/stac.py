"""A STAC item whose assets lie on the local disk. Its URLs are never fetched."""

from __future__ import annotations

import json
import math
import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any, NamedTuple
from urllib.parse import unquote

from osgeo import gdal

from ....core.bands.band import Band
from ....core.bands.wavelengths import nm_per_unit
from ....core.errors import PcaError
from ...gdal_calls import read_text
from ...read.formats.dates import date_in
from ...read.source import stored_bands
from ..download import MAX_METADATA_BYTES, Download, Request, name_match
from ..product import (
    SURFACE_REFLECTANCE,
    Layer,
    Product,
    ProductBand,
    absent_bands,
    band_of,
    no_cloud_mask,
    numbers,
)
from ..sensors import Sensor, SensorBand, band_of_file, sensors
from . import hls, landsat, sentinel2

_CLOUD_ASSETS = {"scl": sentinel2, "qa_pixel": landsat, "fmask": hls}
_PLATFORMS = {"sentinel-?2": "Sentinel-2", "landsat.?[89]": "Landsat OLI"}
_PLATFORMS |= {"landsat.?[457]": "Landsat TM/ETM+", "aster": "ASTER"}
_PICTURES = {"visual", "thumbnail", "overview"}
_NOT_REFLECTIVE = ("pan", "cirrus", "lwir", "lwir11", "lwir12")


class _Entry(NamedTuple):
    key: str  # of its asset
    path: str | None  # None if the file is not here
    number: int
    fields: Mapping[str, Any]  # without prefixes such as eo: and raster:


def scene_of(path: str) -> str | None:
    return path if name_match(r"\.(geo)?json$", path) and _item(path) else None


def summary(path: str) -> tuple[set[str], bool]:
    """The item's files that are here, and whether it gives the scale of its bands."""
    item = _item(path)
    files = {_local_file(path, key, asset) for key, asset in item["assets"].items()}
    scaled = any("scale" in entry.fields for entry in _entries(path, item))
    return {file for file in files if file}, scaled


def read(download: Download, request: Request) -> Product:
    path = download.files[0]
    item = _item(path)
    name, properties = str(item.get("id", download.name)), item["properties"]
    sensor = _sensor(item)
    bands: dict[str, ProductBand] = {}
    absent = []
    for entry in _entries(path, item):
        band = _band(entry, sensor, name)
        if band and entry.path and band.name not in bands:
            bands[band.name] = _calibrated(band, entry, entry.path, properties, name)
        elif band:
            absent.append(band.name)
    if not bands:
        raise PcaError(
            f"None of the bands of the STAC item {name} is on this disk, and pca:stack downloads "
            "nothing: save its band files in the item's folder, under the names in their URLs."
        )
    masks, clouds = [], ""
    for key, asset in item["assets"].items() if request.mask_clouds else ():
        reader, file = _CLOUD_ASSETS.get(key.lower()), _local_file(path, key, asset)
        if reader and file:
            masks, clouds = [reader.cloud_mask(file)], reader.CLOUDS
    if request.mask_clouds and not masks:
        raise no_cloud_mask(name, "SCL, QA_PIXEL or Fmask file here")
    return Product(
        name=name,
        date=date_in(str(properties.get("datetime") or properties.get("start_datetime"))),
        quantity=_quantity(item, name) if summary(path)[1] else "counts",
        bands=sorted(bands.values(), key=lambda its: its.band.wavelength_nm or math.inf),
        masks=masks,
        clouds=clouds,
        warnings=absent_bands([code for code in dict.fromkeys(absent) if code not in bands]),
    )


def _item(path: str) -> dict[str, Any]:
    """Empty unless the file is a STAC item."""
    try:
        item = json.loads(read_text(path, MAX_METADATA_BYTES))
        assets = {key: dict(asset) for key, asset in item["assets"].items()}
        whole = {**item, "assets": assets, "properties": dict(item["properties"])}
        list(_entries(path, whole))
    except (PcaError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}
    return whole if "stac_version" in item else {}


def _entries(path: str, item: Mapping[str, Any]) -> Iterator[_Entry]:
    """STAC 1.0 has two lists of bands. STAC 1.1 has one, and lets the asset hold common fields."""
    for key, asset in item["assets"].items():
        if _PICTURES.intersection([key, *asset.get("roles", ())]):
            continue
        lists = [asset.get(name, ()) for name in ("bands", "eo:bands", "raster:bands")]
        for number, parts in enumerate([*zip_longest(*lists, fillvalue={})] or [()], 1):
            fields = {name: value for part in (asset, *parts) for name, value in part.items()}
            if any(name.startswith("eo:") for name in fields):
                plain = {name.partition(":")[2] or name: value for name, value in fields.items()}
                yield _Entry(key, _local_file(path, key, asset), number, plain)


def _local_file(item_path: str, key: str, asset: Mapping[str, Any]) -> str | None:
    """Where the asset's path leads, or else the file of its name or key beside the item."""
    folder = posixpath.dirname(item_path)
    href = unquote(str(asset.get("href", "")).partition("?")[0]).replace("\\", "/")
    href = re.sub(r"^file://(/(?=\w:))?", "", href)
    places = [posixpath.basename(href), posixpath.basename(key) + posixpath.splitext(href)[1]]
    places = [f"{folder}/{name}" for name in places]
    if not re.match(r"\w\w+:|//", href):
        joined = posixpath.join(folder, posixpath.normpath(href))
        places.insert(0, href if os.path.isabs(href) else joined)
    for place in places:
        # Only the archive that holds the item is looked into: other /vsi paths may be servers.
        packed = folder.startswith("/vsi") and place.startswith(f"{folder}/")
        if gdal.VSIStatL(place) if packed else os.path.isfile(place):
            return place
    return None


def _quantity(item: Mapping[str, Any], name: str) -> str:
    if "reflectance" not in json.dumps(item["assets"]).lower():
        return "the item's values"
    return SURFACE_REFLECTANCE if re.search("L2(A|SP|SR)", name) else "reflectance"


def _sensor(item: Mapping[str, Any]) -> Sensor | None:
    keys = ("platform", "constellation", "instruments")
    text = " ".join(str(item["properties"].get(key, "")) for key in keys).lower()
    return next((sensors()[name] for its, name in _PLATFORMS.items() if re.search(its, text)), None)


def _band(entry: _Entry, sensor: Sensor | None, name: str) -> Band | None:
    """None for bands that stacks leave out."""
    stated = [entry.fields.get(key) or 0 for key in ("center_wavelength", "full_width_half_max")]
    centre, width = numbers(stated, name, f"wavelength for {entry.key}")
    nm, fwhm = (round(value * nm_per_unit("", centre), 6) for value in (centre, width))
    known: SensorBand | None = band_of_file(os.path.basename(entry.path or ""))
    if sensor and not known:
        near = [band for band in sensor.bands.values() if band.nm[0] <= nm <= band.nm[1]]
        known = min(near, key=lambda band: abs(band.centre_nm - nm), default=None)
    if known:
        return band_of(known) if known.kind == "reflective" else None
    if entry.fields.get("common_name") in _NOT_REFLECTIVE:
        return None
    numbered = f"{entry.key} {entry.number}" if entry.number > 1 else entry.key
    label = entry.fields.get("name") or entry.fields.get("common_name") or numbered
    return Band(str(label), 0, nm or None, fwhm or None)


def _calibrated(
    band: Band, entry: _Entry, path: str, properties: Mapping[str, Any], name: str
) -> ProductBand:
    own, fields = stored_bands(path)[0], entry.fields
    stated = [fields.get("scale", own.gain), fields.get("offset", own.offset)]
    gain, offset = numbers(stated, name, f"scale for {entry.key}")
    # Earth Search declares the offset even where it has taken it out of its GeoTIFFs.
    if properties.get("earthsearch:boa_offset_applied") is True and not name_match("jp2$", path):
        offset = 0
    fill = fields.get("nodata")  # text for NaN and the infinities, which are never data anyway
    sensor = sensors().get(band.sensor or "")
    usual_fill = sensor.fill if sensor and own.dtype.kind in "ui" and not own.nodata else None
    return ProductBand(
        band,
        gain,
        offset,
        layer=Layer(path, entry.number),
        fill=fill if isinstance(fill, (int, float)) else usual_fill,
        saturated=sensor.saturated if sensor else None,
    )
