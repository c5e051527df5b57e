"""Adding layers to a GeoPackage, which may hold the user's other layers, styles and projects."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from osgeo import gdal, ogr

from ...core.errors import PcaError
from ..gdal_calls import close, gdal_errors


def is_geopackage(path: Path) -> bool:
    """By its first bytes, so that one that is locked or damaged is not taken for a plain file."""
    if path.is_file():
        with suppress(PcaError), gdal_errors(""):
            return gdal.IdentifyDriverEx(str(path), allowed_drivers=["GPKG"]) is not None
    return False


def tables(path: Path) -> dict[str, str]:
    """The kind of each table ("features", "tiles", ...) by its name, oldest first."""
    with _opened(path) as package:
        rows = package.ExecuteSQL("SELECT table_name, data_type FROM gpkg_contents ORDER BY rowid")
        found = {row.GetField(0): row.GetField(1) for row in rows}
        package.ReleaseResultSet(rows)
        return found


def check_can_take(path: Path, layer: str) -> None:
    for name, kind in tables(path).items():
        if name.lower() == layer.lower() and kind not in ("features", "attributes"):
            raise PcaError(f'{path} already has a raster named "{name}": choose another name.')


def add_layers(source: Path, destination: Path) -> None:
    """Copy every layer, in place of any of the same name: all of them, or none."""
    # Closing rolls back a transaction that was not committed.
    with _opened(source) as new, _opened(destination, gdal.OF_UPDATE) as package:
        with gdal_errors(_failing(destination)):
            package.StartTransaction()
            for layer in map(new.GetLayerByIndex, range(new.GetLayerCount())):
                _copy(layer, package)
        package.CommitTransaction()


def _copy(layer: ogr.Layer, package: gdal.Dataset) -> None:
    """GDAL's CopyLayer cannot be part of a transaction."""
    options = ["OVERWRITE=YES", f"FID={layer.GetFIDColumn()}"]
    copy = package.CreateLayer(layer.GetName(), layer.GetSpatialRef(), layer.GetGeomType(), options)
    copy.CreateFields(layer.schema)
    for feature in layer:
        twin = ogr.Feature(copy.GetLayerDefn())
        twin.SetFrom(feature)
        twin.SetFID(feature.GetFID())
        copy.CreateFeature(twin)


@contextmanager
def _opened(path: Path, flags: int = 0) -> Iterator[gdal.Dataset]:
    with gdal_errors(_failing(path)):
        kinds = gdal.OF_VECTOR | gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR
        package = gdal.OpenEx(str(path), kinds | flags, ["GPKG"])
        try:
            yield package
        finally:
            close(package)


def _failing(path: Path) -> str:
    return f"Cannot add to {path}: check that its disk has room and that no program is editing it"
