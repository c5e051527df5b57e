"""Output rasters, written window by window."""

from __future__ import annotations

import math
import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array

from ...core.bands.band import Band
from ...core.errors import PcaError
from ..engine.preview import Preview
from ..engine.windows import Tiling
from ..gdal_calls import close, gdal_errors, open_raster
from ..geometry.grid import Grid, Window
from ..read.formats.metadata import band_tags
from .formats import (
    CLOUD_OPTIMIZED,
    copy_cloud_optimized,
    creation_options,
    driver_for,
    own_options,
    suited,
)
from .origin import Origin, record_origin
from .overviews import Overviews
from .staging import PathLike, Staging

_MOST_UNFLUSHED_BYTES = 64 << 20


@dataclass(frozen=True)
class RasterSpec:
    path: PathLike | None  # None: only a preview is made
    bands: Sequence[Band | str]  # a Band brings its wavelength and date along
    dtype: str = "float32"
    nodata: float = math.nan
    origin: Origin | None = None  # kept in the file for the inspector
    options: Sequence[str] = ()  # GDAL creation options
    palette: Sequence[str] = ()  # #rrggbb for the values from 1 of a single Byte band
    describe: Callable[[gdal.Dataset], None] | None = None  # adds to what the file says of itself

    @property
    def names(self) -> list[str]:
        return [band if isinstance(band, str) else band.name for band in self.bands]

    @property
    def float_type(self) -> str:
        return np.result_type("float32", self.dtype).name

    @property
    def is_compressed(self) -> bool:
        return any("COMPRESS" in option.upper() for option in self.options)

    def size_in_bytes(self, extent: Window) -> int:
        return extent.size * len(self.bands) * np.dtype(self.dtype).itemsize


@dataclass(frozen=True)
class WrittenRaster:
    path: PathLike | None
    names: list[str]
    preview: Preview


def is_short_of_room(specs: Sequence[RasterSpec], files: Staging, extent: Window) -> bool:
    """Whether these outputs may need the space that scratch files take."""
    folders = [files.staged(spec.path).parent for spec in specs if spec.path is not None]
    needed = sum(spec.size_in_bytes(extent) for spec in specs if spec.path is not None)
    return any(2 * needed > shutil.disk_usage(folder).free for folder in folders)


class RasterWriter:
    """Takes windows in row order. Its output blocks follow them, so each is written once."""

    def __init__(
        self, spec: RasterSpec, path: PathLike, staged: Path, grid: Grid, tiling: Tiling
    ) -> None:
        self.spec = spec
        self._staged = staged
        self._extent = extent = tiling.extent
        self._unflushed = 0
        self._overviews: Overviews | None = None
        self._check_room(staged.parent)
        driver = driver_for(path)
        self._options = suited(own_options(path, spec.options), spec.dtype)
        cog = CLOUD_OPTIMIZED in spec.options
        self._draft = staged.with_name(f"{staged.name}.draft.tif") if cog else None
        options = creation_options(driver, [] if cog else self._options, tiling)
        kind = gdal_array.NumericTypeCodeToGDALTypeCode(np.dtype(spec.dtype))
        with self._errors():
            place = str(self._draft or staged)
            self._dataset = driver.Create(place, *extent[2:], len(spec.bands), kind, options)
            grid.cropped(extent).georeference(self._dataset)
            self._describe()
            if spec.describe:
                spec.describe(self._dataset)
            if spec.origin:
                record_origin(self._dataset, path, spec.origin, copied=cog)
            self._bands = [self._dataset.GetRasterBand(n + 1) for n in range(len(spec.bands))]
            self._block = self._bands[0].GetBlockSize()
            if driver.ShortName == "GTiff" and not cog:
                self._overviews = Overviews(self._dataset, extent, self.spec.is_compressed)

    def write(self, window: Window, values: np.ndarray, first: int = 0) -> None:
        """`values` is (bands, rows, columns), from the band with the index `first` on."""
        numbers = list(range(first + 1, first + len(values) + 1))
        rows, columns = window.within(self._extent)
        self._unflushed += values.nbytes
        row_ends = window.right == self._extent.right
        rows_complete = rows.stop % self._block[1] == 0 or window.bottom == self._extent.bottom
        blocks_complete = rows_complete and (
            row_ends or (rows.start % self._block[1] == 0 and columns.stop % self._block[0] == 0)
        )
        with self._errors():
            self._dataset.WriteArray(
                values if len(values) > 1 else values[0], columns.start, rows.start, numbers
            )
            if self._overviews:
                self._overviews.write(window, values, first)
            if blocks_complete or (row_ends and self._unflushed > _MOST_UNFLUSHED_BYTES):
                self._unflushed = 0
                for band in self._bands[first : first + len(values)]:
                    band.FlushCache()

    def finish(self, preview: Preview) -> None:
        with self._errors():
            self._store_statistics(preview)
            if self._dataset.GetDriver().ShortName == "ENVI":
                self._describe_in_header()
            self._close()
            if self._draft:
                self._dataset = open_raster(str(self._draft))  # read past GDAL's cache
                copy_cloud_optimized(self._dataset, self._staged, self._options)
                self._close()
                gdal.GetDriverByName("GTiff").Delete(str(self._draft))

    def abandon(self) -> None:
        if self._dataset is not None:
            with suppress(PcaError), self._errors():
                # Closing fills the unwritten rest with nodata, which takes no time only if it is 0.
                self._dataset.GetRasterBand(1).SetNoDataValue(0)
            with suppress(PcaError), self._errors():
                self._close()

    def _check_room(self, folder: Path) -> None:
        needed, free = self.spec.size_in_bytes(self._extent), shutil.disk_usage(folder).free
        if needed > free and not self.spec.is_compressed:
            raise PcaError(
                f"Cannot write {self.spec.path}, which needs {needed / 1e6:,.0f} MB where its disk "
                f"has {free / 1e6:,.0f} MB free: make room, or write fewer bands."
            )

    def _close(self) -> None:
        dataset, self._dataset, self._overviews = self._dataset, None, None
        self._bands = []
        close(dataset)

    def _errors(self) -> AbstractContextManager[None]:
        return gdal_errors(f"Cannot write {self.spec.path}: check that the disk has room")

    def _describe(self) -> None:
        for index, (band, name) in enumerate(zip(self.spec.bands, self.spec.names), 1):
            stored = self._dataset.GetRasterBand(index)
            stored.SetDescription(name)
            stored.SetNoDataValue(self.spec.nodata)
            if isinstance(band, Band):
                stored.SetMetadata(band_tags(band))
        if self.spec.palette:
            table = gdal.ColorTable()
            table.SetColorEntry(0, (0, 0, 0, 0))
            for entry, colour in enumerate(self.spec.palette, 1):
                table.SetColorEntry(entry, (*bytes.fromhex(colour[1:]), 255))
            self._dataset.GetRasterBand(1).SetColorTable(table)

    def _describe_in_header(self) -> None:
        """ENVI reads nothing else."""
        self._dataset.SetDescription(self._staged.name)  # in place of the full path
        for key, field in (("wavelength", "wavelength_nm"), ("fwhm", "fwhm_nm")):
            values = [getattr(band, field, None) for band in self.spec.bands]
            if all(values):
                self._dataset.SetMetadataItem(key, f"{{{', '.join(map(str, values))}}}", "ENVI")
                self._dataset.SetMetadataItem("wavelength_units", "Nanometers", "ENVI")

    def _store_statistics(self, preview: Preview) -> None:
        """With these in the file, QGIS has no need to scan it when it is loaded."""
        for index, values in enumerate(preview.values, 1):
            values = values[np.isfinite(values)].astype("float64")
            if values.size:
                band = self._dataset.GetRasterBand(index)
                band.SetStatistics(values.min(), values.max(), values.mean(), values.std())
                share = 100 * values.size / preview.values.shape[1]
                band.SetMetadataItem("STATISTICS_VALID_PERCENT", f"{share:.4g}")
                if preview.step > 1:
                    band.SetMetadataItem("STATISTICS_APPROXIMATE", "YES")
