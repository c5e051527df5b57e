"""A raster of known classes, read on the grid of a scene."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.errors import PcaError
from ...core.maps.agreement import cross_counts
from ...raster.engine.run import Run
from ...raster.engine.windows import Tiling, window_shape
from ...raster.gdal_calls import open_raster
from ...raster.geometry.alignment import footprint
from ...raster.geometry.grid import Window
from ...raster.read.files import OpenFiles
from ...raster.read.reader import StackReader
from ...raster.read.scene import Scene
from ...raster.read.source import SourceLike, stored_bands

MOST_LABELS = 255


class KnownClasses:
    """Whole numbers in the first band; 0 and nodata are unlabelled. For one thread at a time.

    All labels are read and checked at once, so that a wrong file is refused before any fitting.
    """

    def __init__(self, source: SourceLike, scene: Scene, run: Run) -> None:
        band = stored_bands(source)[0]
        self.name = band.file.name
        run.files.protect(band.file.parts)
        self._bounds = footprint(band.file.grid, scene.grid, self.name).clipped(scene.extent)
        if not self._bounds.size:
            raise PcaError(
                f"The TRUTH {self.name} does not overlap the pixels to classify: check its "
                "position and its CRS."
            )
        self._reader = StackReader([band], scene.grid, nearest=True)
        self._files = OpenFiles(1)
        try:
            self.codes = self._codes(run)
        finally:
            self.close()
        dataset = open_raster(band.file.path)
        dataset.GetMetadata()  # a GeoTIFF's .aux.xml is read for this, but not for category names
        self.labels = _labels(self.codes, dataset.GetRasterBand(1).GetCategoryNames() or ())

    def counts(self, window: Window, classes: np.ndarray, class_count: int) -> np.ndarray:
        """Pixels (labels, classes) in a window's image of classes, in which 0 is nodata."""
        shape = len(self.codes), class_count
        shared = window.clipped(self._bounds)
        if not shared.size:
            return np.zeros(shape, "int64")
        codes, found = self._read(shared), classes[shared.within(window)].ravel()
        both = (codes != 0) & (found != 0)
        return cross_counts(np.searchsorted(self.codes, codes[both]), found[both] - 1, shape)

    def close(self) -> None:
        self._files.close()

    def _read(self, window: Window) -> np.ndarray:
        pixels = self._reader.read(self._files, window)
        return np.where(pixels.valid, pixels.band(0), 0)

    def _codes(self, run: Run) -> np.ndarray:
        codes = np.empty(0)
        for window in Tiling(self._bounds, window_shape(self._reader.parts, self._bounds)).windows:
            run.check_cancelled()
            values = self._read(window)
            codes = np.union1d(codes, values[values != 0])
            if len(codes) > MOST_LABELS or (codes % 1).any():
                raise PcaError(
                    f"The TRUTH {self.name} does not hold classes: give a raster of up to "
                    f"{MOST_LABELS} different whole numbers, with 0 or nodata where unlabelled."
                )
        if not codes.size:
            raise PcaError(
                f"The TRUTH {self.name} is 0 or nodata at every pixel to classify: number its "
                "classes from 1, and check its position."
            )
        return codes


def _labels(codes: np.ndarray, categories: Sequence[str]) -> list[str]:
    names = dict(enumerate(categories))
    return [f"{code} {names.get(code, '')}".strip() for code in map(int, codes)]
