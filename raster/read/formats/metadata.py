"""A band's name, wavelength, date and fitness, read from wherever its format keeps them."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator, Mapping

import numpy as np
from osgeo import gdal

from ....core.bands.band import Band
from ....core.bands.wavelengths import UNIT, nm_per_unit, unit_in, wavelength_in
from ...credentials import without_secrets
from ...products.sensors import band_of_file, sensors
from .dates import date_in, netcdf_date
from .vrt import band_sources

ALPHA = "an alpha band, used as a mask (list it in BANDS if it is data)"

_ALPHA_ROWS = 5
_DATE_KEYS = ("date", "start_time", "acquisitiondatetime", "product_start_time", "acquisition_time")
_RANGE_KEYS = ("valid_range", "valid_min", "valid_max", "VALID_RANGE", "VALID_MIN", "VALID_MAX")
_QUALITY_LAYER = re.compile(
    r"(?:^|_)(QA_PIXEL|QA_RADSAT|QA_AEROSOL|(?:SR_CLOUD|ST)_QA|BQA|SR_ATMOS_OPACITY|[SV][AZ]A"
    r"|ST_(?:[TUD]RAD|ATRAN|EMIS|EMSD|CDIST)|SCL|TCI|AOT|WVP|CLD|SNW)(?:_\d0m)?(?:\.\w+)?$"
)
_PRODUCT_FILE = re.compile(r"^(L[CEOT]0?\d|T\d\d[A-Z]{3}_|S2[A-D]_|(SCL|TCI|AOT|WVP)[._])")


def file_name(path: str) -> str:
    """A short name for messages; for a subdataset, its file and variable."""
    path = without_secrets(path)
    subdataset = re.fullmatch(r'\w+:(?:\w+:)?"(.+)":/*(.+)', path)
    if subdataset:
        return f"{os.path.basename(subdataset[1])}:{subdataset[2]}"
    return os.path.basename(path.rstrip("/"))


def described_bands(dataset: gdal.Dataset, name: str, first: int) -> Iterator[Band]:
    """The dataset's bands, numbered from `first`. Bands without a name of their own get none."""
    shared = _items(dataset, "ENVI", "IMAGERY", "")
    shared_date = _date(shared) or date_in(name)
    product_band = band_of_file(name) if dataset.RasterCount == 1 else None
    widths = _envi_list(shared, "fwhm", dataset.RasterCount)
    sources = _stacked_files(dataset)
    for index in range(dataset.RasterCount):
        stored = dataset.GetRasterBand(index + 1)
        items = _items(stored, "IMAGERY", "")
        description = items.get("bandname") or _text(stored.GetDescription()).strip()
        centre, width = _passband({"fwhm": widths[index], **items}, shared, description)
        date = _date(items) or _netcdf_time(items, shared) or date_in(description)
        source = sources[index] if sources else ""
        band = Band(
            _short_name(description) or (date if dataset.RasterCount > 1 else None) or "",
            first + index,
            wavelength_nm=centre,
            fwhm_nm=width,
            date=date or date_in(source) or shared_date,
            file=source or name,
        )
        sensor = sensors().get(items.get("sensor", ""))
        if dataset.GetDriver().ShortName == "SENTINEL2":
            sensor = sensors()["Sentinel-2"]
        known = (sensor and sensor.band(items.get("band_code", description))) or product_band
        known = known or (band_of_file(source) if source else None)
        yield known.describing(band) if known else band


def unfit_reasons(dataset: gdal.Dataset) -> Iterator[str | None]:
    """Per band, why its own file says that it is not data."""
    flags = _envi_list(_items(dataset, "ENVI"), "bbl", dataset.RasterCount)
    for index, flag in enumerate(flags):
        band = dataset.GetRasterBand(index + 1)
        if band.GetColorInterpretation() == gdal.GCI_AlphaBand and _is_opacity(band):
            yield ALPHA
        elif _number(_items(band, "").get("bbl", flag)) == 0:
            yield "flagged bad (bbl)"
        else:
            yield None


def is_quality_layer(band: Band) -> bool:
    """Whether this is one of the layers that products ship beside their spectral bands."""
    in_product = _PRODUCT_FILE.match(band.file or "") and _QUALITY_LAYER.search(band.file or "")
    return bool(in_product or _QUALITY_LAYER.fullmatch(band.name))


def holds_classes(band: gdal.Band) -> bool:
    thematic = "thematic" in (value.lower() for value in _items(band, "").values())
    return bool(thematic or band.GetColorTable() or band.GetCategoryNames())


def valid_range(band: gdal.Band, shared: Mapping[str, str]) -> tuple[float, float] | None:
    """In stored values, as MODIS, VIIRS and netCDF files state it."""
    items = {key.lower(): shared[key] for key in _RANGE_KEYS if key in shared} | _items(band, "")
    ends = re.split(r"[\s,;]+", items.get("valid_range", "").strip("{}[]() "))
    if len(ends) != 2:
        ends = [items.get("valid_min", ""), items.get("valid_max", "")]
    low, high = (
        default if number is None else number
        for number, default in zip(map(_number, ends), (-math.inf, math.inf))
    )
    return (low, high) if low < high and (low, high) != (-math.inf, math.inf) else None


def band_tags(band: Band) -> dict[str, str]:
    """The metadata from which `described_bands` reads this band back."""
    tags = {
        "wavelength": band.wavelength_nm,
        "wavelength_units": band.wavelength_nm and "Nanometers",
        "fwhm": band.fwhm_nm,
        "sensor": band.sensor,
        "band_code": band.code,
        "date": band.date,
    }
    return {key: str(value) for key, value in tags.items() if value}


def counts_per_unit(dataset: gdal.Dataset) -> float:
    """What an ENVI header divides the stored values by to give reflectance."""
    factor = _number(_items(dataset, "ENVI").get("reflectance_scale_factor"))
    return factor if factor and factor > 0 else 1.0


def _is_opacity(band: gdal.Band) -> bool:
    """GDAL calls any fourth Byte band alpha, near infrared too. True alpha is mostly full."""
    rows = np.unique(np.linspace(0, band.YSize - 1, _ALPHA_ROWS + 2).astype(int)[1:-1])
    values = np.concatenate([band.ReadAsArray(0, int(row), band.XSize, 1)[0] for row in rows])
    counts = np.unique(values[values != 0], return_counts=True)[1]
    return len(counts) <= _ALPHA_ROWS or 2 * counts[-1] > counts.sum()


def _stacked_files(dataset: gdal.Dataset) -> list[str]:
    """The name of each band's file, if this is a VRT that stacks one file per band."""
    files = [list(map(file_name, paths)) for paths in band_sources(dataset)]
    if len(files) < 2 or any(len(set(map(_code_of, its))) != 1 for its in files):
        return []
    names = [its[0] for its in files]
    return names if len(set(names)) == len(names) else []


def _code_of(name: str) -> str:
    """Tiles of one band have one code; other files stand for themselves."""
    known = band_of_file(name)
    return f"{known.sensor} {known.code}" if known else name


def _items(owner: gdal.MajorObject, *domains: str) -> dict[str, str]:
    return {
        _text(key).lower(): _text(value)
        for domain in domains
        for key, value in (owner.GetMetadata(domain) or {}).items()
    }


def _text(value: str | bytes) -> str:
    """GDAL hands back bytes, or lone surrogates, where a header is not UTF-8."""
    raw = value if isinstance(value, bytes) else value.encode("utf-8", "surrogateescape")
    return raw.decode("utf-8", "replace")


def _number(text: str | None) -> float | None:
    try:
        value = float(text or "")
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _envi_list(items: Mapping[str, str], key: str, count: int) -> list[str]:
    values = items.get(key, "").strip("{} ").split(",")
    return values if len(values) == count else [""] * count


def _passband(
    items: Mapping[str, str], shared: Mapping[str, str], description: str
) -> tuple[float | None, float | None]:
    is_component = description.endswith("%)")  # "SPC1 (400-700 nm, 5.2%)" has no wavelength
    in_name = None if is_component else wavelength_in(description)
    unit = items.get("wavelength_units") or items.get("wavelength_unit")
    for centre_text, width_text, its_unit in (
        (
            items.get("wavelength"),
            items.get("bandwidth", items["fwhm"]),
            unit or shared.get("wavelength_units", ""),
        ),
        (items.get("central_wavelength_um"), items.get("fwhm_um"), "um"),
        (in_name[0], None, in_name[1]) if in_name else (None, None, ""),
    ):
        centre, width = _number(centre_text), _number(width_text)
        # Other units, such as Index or GHz, are not lengths.
        if centre and centre > 0 and (unit_in(its_unit) or its_unit.lower() in ("", "unknown")):
            factor = nm_per_unit(unit_in(its_unit), centre)
            return round(centre * factor, 6), round(abs(width or 0) * factor, 6) or None
    return None, None


def _short_name(description: str) -> str:
    """Without the wavelength that GDAL appends or the history that ENVI wraps around it."""
    name = re.sub(rf" \([\d.]+ ?(?:{UNIT})\)$", "", description, flags=re.IGNORECASE)
    wrapped = re.search(r"\((Band \d+\w?)\):.*\)$", name)
    return wrapped[1] if wrapped else re.sub(r"(?<=\d) Nanometers$", " nm", name)


def _date(items: Mapping[str, str]) -> str | None:
    return next(filter(None, (date_in(items.get(key, "")) for key in _DATE_KEYS)), None)


def _netcdf_time(items: Mapping[str, str], shared: Mapping[str, str]) -> str | None:
    for key, value in items.items():
        axis = key.removeprefix("netcdf_dim_")
        if axis != key:
            calendar = shared.get(f"{axis}#calendar", "standard").lower()
            date = netcdf_date(value, shared.get(f"{axis}#units", ""), calendar)
            if date:
                return date
    return None
