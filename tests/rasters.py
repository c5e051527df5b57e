"""Writing and reading small rasters with GDAL alone."""

import os

import numpy as np
import pytest
from osgeo import gdal, gdal_array, osr

TRANSFORM = (500000, 30, 0, 4000000, 0, -30)


def needs_drivers(*names):
    """Only under scripts/test-windows may one be missing."""
    present = {gdal.GetDriver(n).ShortName.lower() for n in range(gdal.GetDriverCount())}
    for name in names:
        if os.name == "nt" and name.lower() not in present:
            pytest.skip(f"this GDAL for Windows has no {name} driver")


def write_raster(
    path,
    cube,
    transform=TRANSFORM,
    epsg=32611,
    nodata=None,
    names=(),
    wavelengths=(),
    scale=None,
    offset=None,
    options=(),
    driver="GTiff",
):
    cube = np.asarray(cube)
    cube = cube[None] if cube.ndim == 2 else cube
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(cube.dtype)
    dataset = gdal.GetDriverByName(driver).Create(str(path), *cube.shape[::-1], kind, list(options))
    if transform:
        dataset.SetGeoTransform(transform)
    if transform and epsg:
        crs = osr.SpatialReference()
        crs.ImportFromEPSG(epsg)
        dataset.SetSpatialRef(crs)
    for index, values in enumerate(cube):
        band = dataset.GetRasterBand(index + 1)
        band.WriteArray(values)
        if nodata is not None:
            band.SetNoDataValue(nodata)
        if scale is not None:
            band.SetScale(scale)
        if offset is not None:
            band.SetOffset(offset)
        if len(names):
            band.SetDescription(names[index])
        if len(wavelengths):
            band.SetMetadata({"wavelength": str(wavelengths[index]), "wavelength_units": "nm"})
    dataset.FlushCache()
    return str(path)


def read_raster(*paths, fill=None):
    """Float64 (bands, rows, columns), scaled, with NaN where GDAL's mask or `fill` says so."""
    bands = []
    for path in paths:
        dataset = gdal.Open(str(path))
        for index in range(dataset.RasterCount):
            band = dataset.GetRasterBand(index + 1)
            values = band.ReadAsArray().astype(float)
            values[(band.GetMaskBand().ReadAsArray() == 0) | (values == fill)] = np.nan
            bands.append(values * (band.GetScale() or 1) + (band.GetOffset() or 0))
    return np.array(bands)


def band_names(path):
    dataset = gdal.Open(str(path))
    return [dataset.GetRasterBand(n + 1).GetDescription() for n in range(dataset.RasterCount)]
