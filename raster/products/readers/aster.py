"""ASTER L1T and L1B radiance, and AST_07 surface reflectance, as HDF-EOS or as GeoTIFFs."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np
from osgeo import gdal, osr

from ....core.errors import PcaError
from ...gdal_calls import open_raster
from ...geometry.grid import Grid, projected, spatial_reference
from ...read.formats.dates import date_in
from ..download import Download, Request, name_match, scene_in
from ..product import (
    RADIANCE,
    SURFACE_REFLECTANCE,
    Layer,
    Product,
    ProductBand,
    band_of,
    epsg_crs,
    grid_of_centres,
    lacking,
    no_cloud_mask,
    numbers,
)
from ..sensors import sensors

# The telescopes of one scene may come in files that differ in the time of their making.
_FILE = r"^(AST_(?:L1T|L1B|07XT|07)_\d{17}).*\.(?:hdf|tiff?|xml|met)$"
_BAND_FILE = r"[_.-](?:B|Band|ImageData)0?(3N|[1-9])\.tiff?$"
_TELESCOPES = {"VNIR": ("B1", "B2", "B3N"), "SWIR": ("B4", "B5", "B6", "B7", "B8", "B9")}
_SWIR_FAILED = "2008-04-01"
_REFLECTANCE_GAIN, _SATURATED = 0.001, 255
# W / (m2 sr um) per count at high, normal and the two low gains, from the ASTER User Handbook.
_GAIN_SETTINGS = ("HGH", "NOR", "LO1", "LO2")
_RADIANCE_PER_COUNT = {
    "B1": (0.676, 1.688, 2.25),
    "B2": (0.708, 1.415, 1.89),
    "B3N": (0.423, 0.862, 1.15),
    "B4": (0.1087, 0.2174, 0.290, 0.290),
    "B5": (0.0348, 0.0696, 0.0925, 0.409),
    "B6": (0.0313, 0.0625, 0.0830, 0.390),
    "B7": (0.0299, 0.0597, 0.0795, 0.332),
    "B8": (0.0209, 0.0417, 0.0556, 0.245),
    "B9": (0.0159, 0.0318, 0.0424, 0.265),
}


def scene_of(path: str) -> str | None:
    return scene_in(_FILE, path)


def read(download: Download, request: Request) -> Product:
    name, date = download.name, date_in(download.name)
    if request.mask_clouds:
        raise no_cloud_mask(name, "cloud mask")
    layers = _geotiff_layers(download)
    for path in download.named(r"\.hdf$") if len(layers) < len(_RADIANCE_PER_COUNT) else ():
        layers = {**_hdf_layers(request.unpacked(path), name), **layers}
    tags = {code: open_raster(layer.path).GetMetadata() for code, layer in layers.items()}
    text = download.text(r"\.(xml|met)$") + " ".join(
        value for its in tags.values() for key, value in its.items() if "GAIN" in key.upper()
    )
    found = re.findall(r'\b0?(3N|[1-9])"?,? *"?(HGH|NOR|LO1|LO2|LOW|OFF)\b', text)
    settings = {f"B{band}": setting.replace("LOW", "LO1") for band, setting in found}
    dead = _TELESCOPES["SWIR"] if (date or "") >= _SWIR_FAILED else ()
    usable = [code for code in layers if code not in dead and settings.get(code) != "OFF"]
    if not usable:
        raise PcaError(
            f"{name} has no visible or shortwave-infrared band, as scenes taken at night do not: "
            "check that all its files are there, or choose another scene."
        )
    radiance = "_L1" in name.upper()
    bands = []
    for code in (code for code in _RADIANCE_PER_COUNT if code in usable):
        band, layer = band_of(sensors()["ASTER"].bands[code]), layers[code]
        if radiance:
            gain = _radiance_per_count(code, tags[code], settings.get(code, ""), name)
            bands.append(ProductBand(band, gain, -gain, layer=layer, saturated=_SATURATED))
        else:
            bands.append(ProductBand(band, _REFLECTANCE_GAIN, layer=layer))
    quantity = RADIANCE if radiance else SURFACE_REFLECTANCE
    return Product(name, date, quantity, bands, warnings=_warnings(usable, bool(dead)))


def _warnings(usable: list[str], dead: bool) -> list[str]:
    absent = [code for code in _RADIANCE_PER_COUNT if code not in usable]
    why = "ASTER's SWIR detectors failed in April 2008" if dead else "the download has none"
    minerals = " Minerals cannot be mapped without B4 to B9." * (absent[-1:] == ["B9"])
    return [f"The stack lacks {', '.join(absent)}: {why}.{minerals}"] if absent else []


def _radiance_per_count(code: str, tags: Mapping[str, str], setting: str, name: str) -> float:
    stated = tags.get(f"INCL{code[1:]}")
    if stated:
        return numbers([stated], name, f"gain for {code}")[0]
    gain = dict(zip(_GAIN_SETTINGS, _RADIANCE_PER_COUNT[code])).get(setting)
    if not gain:
        raise PcaError(
            f"No file of {name} gives the gain setting of {code}: download the scene's XML "
            "metadata file too, and put it beside the bands."
        )
    return gain


def _geotiff_layers(download: Download) -> dict[str, Layer]:
    layers = {
        code: Layer(path, number)
        for telescope, codes in _TELESCOPES.items()
        for path in download.named(rf"[_.-]{telescope}\.tiff?$")
        for number, code in enumerate(codes, 1)
    }
    for path in download.files:
        if found := name_match(_BAND_FILE, path):
            layers["B3N" if found[1][0] == "3" else f"B{found[1]}"] = Layer(path)
    return layers


def _hdf_layers(path: str, name: str) -> dict[str, Layer]:
    if not gdal.GetDriverByName("HDF4"):
        raise PcaError(
            f"This QGIS cannot read HDF4 files such as {name}: download the scene from NASA "
            "Earthdata Search as GeoTIFFs (version 004) instead."
        )
    layers = {}
    for source, description in open_raster(path).GetSubDatasets():
        if found := re.search(r"\] (?:ImageData|Band)(3N|[1-9]) ", description):
            layers[f"B{found[1]}"] = Layer(source, 1, _hdf_grid(open_raster(source), name))
    return layers


def _hdf_grid(dataset: gdal.Dataset, name: str) -> Grid:
    tags, grid = dataset.GetMetadata(), Grid.of(dataset)
    if "UPPERLEFTM" not in tags:
        return _fitted_grid(grid, tags, name)
    stated = ",".join(tags.get(key, "") for key in ("UPPERLEFTM", "LOWERRIGHTM", "UTMZONENUMBER"))
    values = numbers(stated.split(","), name, "corners and UTM zone")
    if len(values) != 5:
        raise lacking(name, "corners and UTM zone")
    north, west, south, east, zone = values
    # Southern scenes have negative northings in the northern zone, which few other maps do.
    shift = 10_000_000 * (north < 0 or (zone < 0 and south < 0))
    crs = _utm(-abs(zone) if shift else zone, name)
    return grid_of_centres(
        grid.width, grid.height, (west, north + shift), (east, south + shift), crs
    )


def _fitted_grid(grid: Grid, tags: Mapping[str, str], name: str) -> Grid:
    """AST_07 and L1B are UTM grids turned along the orbit, told only by a lattice of points."""
    if len(grid.gcps) < 4:
        raise lacking(name, "geolocation")
    points = np.array(grid.gcps)
    stated = [value for key, value in tags.items() if key.startswith("UTMZONECODE")]
    zones = numbers(stated, name, "UTM zone")  # negative in the south
    # GDAL projects the points into that zone, but some builds then do not say so.
    in_metres = zones and abs(points[:, 0]).max() > 360
    own = spatial_reference(grid.crs or (_utm(zones[0], name) if in_metres else "EPSG:4326"))
    to_degrees = osr.CoordinateTransformation(own, spatial_reference("EPSG:4326"))
    longitude, latitude = projected(points[[len(points) // 2], :2], to_degrees)[0]
    zone = zones[0] if zones else (longitude + 180) % 360 // 6 + 1
    crs = _utm(np.copysign(zone, latitude), name)
    on_map = projected(points[:, :2], osr.CoordinateTransformation(own, spatial_reference(crs)))
    pixels = np.column_stack([np.ones(len(points)), points[:, 3:]])
    fitted = np.linalg.lstsq(pixels, on_map, rcond=None)[0]
    return Grid(grid.width, grid.height, tuple(fitted.T.ravel().tolist()), crs)


def _utm(zone: float, name: str) -> str:
    return epsg_crs((32700 if zone < 0 else 32600) + abs(int(zone)), name)
