"""PlanetScope: one GeoTIFF of 4 or 8 bands, with its XML file and its usable-data mask."""

from __future__ import annotations

import os
from dataclasses import replace

from ....core.errors import PcaError
from ...read.formats.dates import date_in
from ...read.source import stored_bands
from ..download import Download, Request, name_match, scene_in, tagged
from ..product import (
    RADIANCE,
    SURFACE_REFLECTANCE,
    TOP_REFLECTANCE,
    Layer,
    Mask,
    Product,
    ProductBand,
    band_of,
    lacking,
    no_cloud_mask,
    numbers,
)
from ..sensors import sensors

_FILE = r"^(\d\w+?|\d+_\d+_[\d-]+_\w{4})_(?:3B|BGRN)_(?:Analytic|SR|udm2|DN_udm)\w*\.(?:tif|xml)$"
_SURFACE_GAIN, _RADIANCE_GAIN = 1e-4, 0.01
# The first Doves have wider bands than the later ones that the table of sensors describes.
_PS2_NM = {"BLUE": (455, 515), "GREEN": (500, 590), "RED": (590, 670), "NIR": (780, 860)}
_UDM2_CLOUDS = (3, 5, 6)  # its bands for shadow, heavy haze and cloud
_UDM_CLOUD_BITS = 0b11  # not imaged, cloud


def scene_of(path: str) -> str | None:
    return scene_in(_FILE, path)


def read(download: Download, request: Request) -> Product:
    images = [path for path in download.named(r"\.tif$") if not name_match("udm", path)]
    if not images:
        raise lacking(download.name, "analytic GeoTIFF")
    surface_first = max(images, key=lambda path: bool(name_match("_SR", path)))
    image = download.chosen if download.chosen in images else surface_first
    count = len(stored_bands(image))
    sensor = sensors()["PlanetScope"]
    codes = next((its.split() for its in sensor.layouts if len(its.split()) == count), None)
    if not codes:
        raise PcaError(f"{image} has {count} bands, where PlanetScope's images have 4 or 8.")
    text = download.text(r"\.xml$")
    known = [sensor.bands[code] for code in codes]
    if count == len(_PS2_NM) and "PS2" in tagged(text, "shortName"):
        known = [replace(band, nm=_PS2_NM[band.code]) for band in known]
    to_reflectance = numbers(tagged(text, "reflectanceCoefficient"), download.name, "XML file")
    warnings = []
    if name_match("_SR", image):
        quantity, gains = SURFACE_REFLECTANCE, [_SURFACE_GAIN] * count
    elif name_match("_DN", image):
        quantity, gains = "counts", [1.0] * count
    elif len(to_reflectance) == count:
        quantity, gains = TOP_REFLECTANCE, to_reflectance
    else:
        quantity, gains = RADIANCE, [_RADIANCE_GAIN] * count
        warnings = ["The values are radiance. For reflectance, add the scene's metadata.xml file."]
    masks, clouds = _clouds(download) if request.mask_clouds else ([], "")
    return Product(
        name=os.path.splitext(os.path.basename(image))[0],
        date=date_in(" ".join([*tagged(text, "acquisitionDateTime"), download.name])),
        quantity=quantity,
        bands=[
            ProductBand(band_of(band), gain, layer=Layer(image, number), saturated=65535)
            for number, (band, gain) in enumerate(zip(known, gains), 1)
        ],
        masks=masks,
        clouds=clouds,
        warnings=warnings,
    )


def _clouds(download: Download) -> tuple[list[Mask], str]:
    for path in download.named("udm2"):
        masks = [Mask(Layer(path, number), [True, False]) for number in _UDM2_CLOUDS]
        return masks, "cloud, heavy haze and shadow by the usable-data mask (UDM2)"
    for path in download.named("udm"):
        return [Mask.of_bits(path, _UDM_CLOUD_BITS, 8)], "cloud by the unusable-data mask (UDM)"
    raise no_cloud_mask(download.name, "UDM2 or UDM file")
