"""Products built to their providers' specifications, where no whole file is at hand."""

import h5py
import numpy as np
from osgeo import gdal, osr

EMIT_NAME = "EMIT_L2A_RFL_001_20220827T060753_9999999_999.nc"
PRISMA_NAME = "PRS_L2D_STD_20240402102837_20240402102842_0001.he5"


def write_neon(path, shape, nm, **storage):
    """Returns the open file and its empty (rows, columns, bands) array."""
    file = h5py.File(path, "w")
    group = file.create_group("SJER/Reflectance")
    data = group.create_dataset("Reflectance_Data", shape, "int16", **storage)
    data.attrs.update(Data_Ignore_Value=-9999.0, Scale_Factor=10000.0)
    group["Metadata/Spectral_Data/Wavelength"] = np.float32(nm)
    group["Metadata/Spectral_Data/FWHM"] = np.full(len(nm), 5.5, "float32")
    group["Metadata/Coordinate_System/EPSG Code"] = "32611"
    group["Metadata/Coordinate_System/Map_Info"] = (
        "UTM,  1.000,  1.000,  257000.00,  4112000.0,  1.0,  1.0,  11,  North,  WGS-84,  "
        "units=Meters, 0"
    )
    return file, data


def write_emit(path, shape, nm, good, glt_x, glt_y, geotransform, **storage):
    """Returns the open file and its empty (downtrack, crosstrack, bands) array."""
    file = h5py.File(path, "w")
    data = file.create_dataset("reflectance", shape, "float32", **storage)
    file["sensor_band_parameters/wavelengths"] = np.float32(nm)
    file["sensor_band_parameters/fwhm"] = np.full(len(nm), 8.5, "float32")
    if good is not None:
        file["sensor_band_parameters/good_wavelengths"] = np.uint8(good)
    file["location/glt_x"], file["location/glt_y"] = glt_x, glt_y
    file.attrs["geotransform"] = geotransform
    return file, data


def write_prisma(path, detectors, first_centre):
    """`detectors` maps Vnir and Swir to (counts as rows, bands, columns; nm; least; most)."""
    with h5py.File(path, "w") as file:
        for name, (counts, nm, least, most) in detectors.items():
            file[f"HDFEOS/SWATHS/PRS_L2D_HCO/Data Fields/{name.upper()}_Cube"] = counts
            file.attrs[f"List_Cw_{name}"] = np.float32(nm)
            file.attrs[f"List_Cw_{name}_Flags"] = np.uint8(np.greater(nm, 0))
            file.attrs[f"List_Fwhm_{name}"] = np.float32(np.sign(nm) * 11)
            file.attrs[f"L2Scale{name}Min"] = np.float32(least)
            file.attrs[f"L2Scale{name}Max"] = np.float32(most)
        (east, north), (rows, _, columns) = first_centre, counts.shape
        file.attrs["Epsg_Code"] = np.uint32(32632)
        file.attrs["Product_ULcorner_easting"] = np.float32(east)
        file.attrs["Product_ULcorner_northing"] = np.float32(north)
        file.attrs["Product_LRcorner_easting"] = np.float32(east + 30 * (columns - 1))
        file.attrs["Product_LRcorner_northing"] = np.float32(north - 30 * (rows - 1))


def write_hdf_eos(path, swaths, attributes, lattices=None):
    """An HDF-EOS 2 file. `swaths` holds images by field; `lattices` 11 x 11 degrees by swath."""
    import pyhdf.V  # noqa: F401
    from pyhdf.HDF import HC, HDF
    from pyhdf.SD import SD, SDC

    kinds = {"uint8": SDC.UINT8, "uint16": SDC.UINT16, "float64": SDC.FLOAT64}
    data, file = SD(str(path), SDC.WRITE | SDC.CREATE), HDF(str(path), HC.WRITE)
    groups, described = file.vgstart(), []
    for name, images in swaths.items():
        swath = groups.create(name)
        swath._class = "SWATH"
        places = (lattices or {}).get(name, {})
        parts = {"Geolocation Fields": places, "Data Fields": images, "Swath Attributes": {}}
        for title, fields in parts.items():
            group = groups.create(title)
            group._class = "SWATH Vgroup"
            swath.insert(group)
            for field, values in fields.items():
                array = data.create(field, kinds[values.dtype.name], values.shape)
                array[:] = values
                group.add(HC.DFTAG_NDG, array.ref())
                array.endaccess()
            group.detach()
        swath.detach()
        described.append(_swath_structure(name, images, places))
    listed = [("GROUP", f"SWATH_{n}", lines) for n, lines in enumerate(described, 1)]
    top = [("GROUP", "SwathStructure", listed)]
    top += [("GROUP", f"{kind}Structure", []) for kind in ("Grid", "Point")]
    data.attr("HDFEOSVersion").set(SDC.CHAR8, "HDFEOS_V2.17")
    data.attr("StructMetadata.0").set(SDC.CHAR8, _odl(top) + "END\n")
    objects = "".join(
        f"OBJECT = {key}\n NUM_VAL = 1\n VALUE = {value}\nEND_OBJECT = {key}\n"
        for key, value in attributes.items()
    )
    data.attr("productmetadata.0").set(SDC.CHAR8, objects + "END\n")
    groups.end()
    data.end()
    file.close()


def _swath_structure(name, images, places):
    rows, columns = next(iter(images.values())).shape
    sizes = {"GeoTrack": 11, "GeoXtrack": 11, "ImageLine": rows, "ImagePixel": columns}
    steps = [("GeoTrack", "ImageLine", rows // 10), ("GeoXtrack", "ImagePixel", columns // 10)]

    def fields(kind, arrays, axes):
        return [
            [f'{kind}Name="{key}"', f"DataType=DFNT_{its.dtype.name.upper()}", f"DimList=({axes})"]
            for key, its in arrays.items()
        ]

    groups = {
        "Dimension": [[f'DimensionName="{key}"', f"Size={size}"] for key, size in sizes.items()],
        "DimensionMap": [
            [f'GeoDimension="{geo}"', f'DataDimension="{own}"', "Offset=0", f"Increment={step}"]
            for geo, own, step in steps
            if places
        ],
        "IndexDimensionMap": [],
        "GeoField": fields("GeoField", places, '"GeoTrack","GeoXtrack"'),
        "DataField": fields("DataField", images, '"ImageLine","ImagePixel"'),
        "MergedFields": [],
    }
    return [f'SwathName="{name}"'] + [
        ("GROUP", title, [("OBJECT", f"{title}_{n}", its) for n, its in enumerate(objects, 1)])
        for title, objects in groups.items()
    ]


def _odl(entries, tabs=""):
    return "".join(
        f"{tabs}{its}\n"
        if isinstance(its, str)
        else f"{tabs}{its[0]}={its[1]}\n{_odl(its[2], tabs + chr(9))}{tabs}END_{its[0]}={its[1]}\n"
        for its in entries
    )


def place_of(path):
    """A raster's EPSG code and geotransform."""
    dataset = gdal.Open(str(path))
    code = osr.SpatialReference(dataset.GetProjection()).GetAuthorityCode(None)
    return int(code), dataset.GetGeoTransform()


def passbands_of(path):
    """A raster's wavelengths, and which bands are not flagged bad."""
    dataset = gdal.Open(str(path))
    tags = [dataset.GetRasterBand(n + 1).GetMetadata() for n in range(dataset.RasterCount)]
    nm = np.array([float(its["wavelength"]) for its in tags])
    return nm, np.array([its.get("bbl") != "0" for its in tags])
