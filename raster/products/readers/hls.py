"""Harmonized Landsat and Sentinel-2, L30 and S30: a GeoTIFF for each band, and Fmask."""

from __future__ import annotations

from ...read.formats.dates import date_in
from ..download import Download, Request, scene_in
from ..product import (
    SURFACE_REFLECTANCE,
    Layer,
    Mask,
    Product,
    ProductBand,
    absent_bands,
    band_of,
    no_cloud_mask,
)
from ..sensors import sensors

_FILE = r"^(HLS\.[LS]30\.T\w{5}\.\w+\.v\d\.\d)[._](?:\w+\.tif|cmr\.xml)$"
_GAIN = 1e-4
CLOUDS = "cloud, its surroundings and cloud shadow by Fmask"


def scene_of(path: str) -> str | None:
    return scene_in(_FILE, path)


def cloud_mask(path: str) -> Mask:
    # Bits 0 to 3: cirrus, cloud, next to cloud or shadow, cloud shadow.
    return Mask.of_bits(path, 0b1111, 8, hides_fill=True)


def read(download: Download, request: Request) -> Product:
    sensor = sensors()[f"HLS {download.name[4:7].upper()}"]
    wanted = [code for code, band in sensor.bands.items() if band.kind == "reflective"]
    files = {code: download.named(rf"\.B{code[1:]:0>2}\.tif$") for code in wanted}
    fmask = download.named(r"\.Fmask\.tif$") if request.mask_clouds else []
    if request.mask_clouds and not fmask:
        raise no_cloud_mask(download.name, "Fmask file")
    return Product(
        name=download.name,
        date=date_in(download.name),
        quantity=SURFACE_REFLECTANCE,
        bands=[
            ProductBand(band_of(sensor.bands[code]), _GAIN, layer=Layer(paths[0]), fill=sensor.fill)
            for code, paths in files.items()
            if paths
        ],
        masks=[cloud_mask(path) for path in fmask],
        clouds=CLOUDS * request.mask_clouds,
        warnings=absent_bands([code for code, paths in files.items() if not paths]),
    )
