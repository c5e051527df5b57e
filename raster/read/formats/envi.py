"""What an ENVI header says now. GDAL prefers the copy that QGIS once left in an .aux.xml file."""

from __future__ import annotations

from osgeo import gdal

from ....core.errors import PcaError
from ...gdal_calls import open_raster, thread_option


def by_header_alone(path: str, dataset: gdal.Dataset) -> gdal.Dataset | None:
    """The dataset without its .aux.xml; None unless it is an ENVI file that has one."""
    has_copy = any(name.lower().endswith(".aux.xml") for name in dataset.GetFileList() or ())
    if dataset.GetDriver().ShortName != "ENVI" or not has_copy:
        return None
    with thread_option("GDAL_PAM_ENABLED", "NO"):
        return open_raster(path)


def check_not_truncated(dataset: gdal.Dataset, path: str) -> None:
    """GDAL takes a short ENVI file for a sparse one and reads zeros from its missing end."""
    header = (by_header_alone(path, dataset) or dataset).GetMetadata("ENVI")
    value_size = gdal.GetDataTypeSize(dataset.GetRasterBand(1).DataType) // 8
    expected = dataset.RasterXSize * dataset.RasterYSize * dataset.RasterCount * value_size
    expected += int(header.get("header_offset", 0))
    size = gdal.VSIStatL(path).size
    if size < expected and header.get("file_compression", "0") == "0":
        raise PcaError(
            f"{path} has {size:,} bytes, but its header describes {expected:,}: "
            "the file is cut short, so copy or download it again."
        )
