"""EnMAP L2A: SPECTRAL_IMAGE, METADATA.XML and the quality layers."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ....core.errors import PcaError
from ...read.formats.dates import date_in
from ...read.source import stored_bands
from ..download import Download, Request, scene_in, tagged
from ..product import (
    RADIANCE,
    SURFACE_REFLECTANCE,
    Layer,
    Mask,
    Product,
    ProductBand,
    lacking,
    no_cloud_mask,
    numbers,
)
from ..spectrometer import in_water_vapour, narrow_band, without_overlap

_FILE = r"^(ENMAP\d\d-_*L(?:1B|1C|2A)-.+?)-(?:METADATA|SPECTRAL_IMAGE|QL_)\w*\.\w+$"
_RASTER = r"(_COG)?\.(TIFF?|BSQ|BIL|BIP|JP2)$"
_FIELDS = ("wavelengthCenterOfBand", "FWHMOfBand", "GainOfBand", "OffsetOfBand")
_CLOUD_LAYERS = ("CLOUD", "CLOUDSHADOW", "CIRRUS")
_USUAL_FILL = -32768


def scene_of(path: str) -> str | None:
    return scene_in(_FILE, path)


def read(download: Download, request: Request) -> Product:
    name, text = download.name, download.text(r"METADATA\.XML$")
    if "L1B-" in name.upper():
        raise PcaError(f"{name} is Level 1B, which is not on the map: order Level 2A.")
    nm, fwhm, gains, offsets = (numbers(tagged(text, key), name, key) for key in _FIELDS)
    if not nm or not len(nm) == len(fwhm) == len(gains) == len(offsets):
        raise lacking(name, "METADATA.XML")
    try:
        image = download.named(f"SPECTRAL_IMAGE{_RASTER}")[0]
        stored = stored_bands(image)
    except (IndexError, PcaError) as error:
        raise lacking(name, "SPECTRAL_IMAGE file") from error
    if len(stored) != len(nm):
        raise lacking(name, f"SPECTRAL_IMAGE (it has {len(stored)} of {len(nm)} bands)")
    background = numbers(tagged(text, "backgroundValue"), name, "backgroundValue")
    fill = None if stored[0].nodata else next(iter(background), _USUAL_FILL)
    return Product(
        name=name,
        date=date_in(" ".join([*tagged(text, "startTime"), name])),
        quantity=SURFACE_REFLECTANCE if "L2A-" in name.upper() else RADIANCE,
        bands=[
            ProductBand(
                narrow_band(nm[index], fwhm[index]),
                gains[index],
                offsets[index],
                bad=in_water_vapour(nm[index]),
                layer=Layer(image, index + 1),
                fill=fill,
            )
            for index in without_overlap(nm, _of_swir_detector(nm, text))
        ],
        masks=[_clouds(download, layer) for layer in _CLOUD_LAYERS if request.mask_clouds],
        clouds="cloud, cirrus and cloud shadow by the quality layers" * request.mask_clouds,
    )


def _of_swir_detector(nm: Sequence[float], text: str) -> list[bool]:
    """Some products put SWIR after VNIR. Others sort all bands, and list those of SWIR."""
    steps_back = np.flatnonzero(np.diff(nm) < 0)
    if len(steps_back):
        return [index > steps_back[0] for index in range(len(nm))]
    listed = tagged(text.partition("<swirProductQuality>")[2], "expectedChannelsList")
    channels = set(re.findall(r"\d+", "".join(listed[:1])))
    return [str(index + 1) in channels for index in range(len(nm))]


def _clouds(download: Download, layer: str) -> Mask:
    for path in download.named(f"QL_QUALITY_{layer}{_RASTER}"):
        return Mask(Layer(path), [True, False])
    raise no_cloud_mask(download.name, f"QL_QUALITY_{layer} file")
