"""Known classes, from a raster or from labelled features, and how a map agrees with them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar, Union

import numpy as np
from osgeo import gdal

from ...core.errors import PcaError
from ...core.maps.agreement import Agreement, cross_counts
from ...core.maps.area_estimates import AreaEstimates
from ...raster.engine.run import Run
from ...raster.gdal_calls import gdal_errors
from ...raster.geometry.area import Area
from ...raster.geometry.grid import Window
from ...raster.read.labels import LabelledFeatures, LabelledRaster
from ...raster.read.scene import Scene
from ...raster.read.source import Source, SourceLike

LabelsLike = Union[SourceLike, Area]
K = TypeVar("K", bound="KnownClasses")


class KnownClasses:
    """Used in a `with` statement, by one thread at a time.

    All labels are read and checked at once, so that a wrong file is refused before any fitting.
    In a raster, nodata is unlabelled, and so is 0 unless it is a class.
    """

    def __init__(
        self,
        source: LabelsLike,
        field: str,
        scene: Scene,
        run: Run,
        parameter: str = "TRUTH",
        zero_is_class: bool = False,
    ) -> None:
        self.parameter = parameter
        self.layer: LabelledFeatures | LabelledRaster
        if isinstance(source, Area) or (not isinstance(source, Source) and has_features(source)):
            self.layer = LabelledFeatures(Area.of(source, parameter), field, scene)
        elif field:
            raise PcaError(
                f"{parameter} is a raster, which has no fields: unset {parameter}_FIELD."
            )
        else:
            self.layer = LabelledRaster(
                source, parameter, scene, zero_is_class, run.check_cancelled
            )
        run.files.protect(self.layer.paths)

    def __enter__(self: K) -> K:
        return self

    def __exit__(self, *_: object) -> None:
        self.layer.close()

    def counts(self, window: Window, classes: np.ndarray, class_count: int) -> np.ndarray:
        """Pixels (labels, classes) in a window's image of classes from 1, in which 0 is nodata."""
        shape = len(self.layer.values), class_count
        shared = window.clipped(self.layer.bounds)
        if not shared.size:
            return np.zeros(shape, "int64")
        labels, found = self.layer.numbers(shared), classes[shared.within(window)].ravel()
        both = (labels != 0) & (found != 0)
        return cross_counts(labels[both] - 1, found[both] - 1, shape)


@dataclass(frozen=True, eq=False)
class Assessment:
    """A map against known classes."""

    name: str  # of the file that holds them
    labels: Sequence[str]  # one per row of `agreement.counts`
    classes: Sequence[str]  # one per column
    agreement: Agreement
    mapped: np.ndarray  # each class's area on the map
    unit: str  # km² or, without a CRS, pixels

    @property
    def estimates(self) -> AreaEstimates | None:
        return AreaEstimates.of(self.agreement, self.mapped)

    def log(self, run: Run) -> None:
        agreement = self.agreement
        kappa = "undefined" if np.isnan(agreement.kappa) else f"{agreement.kappa:.3f}"
        run.feedback.info(
            f"Overall accuracy {100 * agreement.accuracy:.1f} %, kappa {kappa}, on "
            f"{agreement.total:,} labelled pixels."
        )


def check_field(source: LabelsLike | None, field: str, parameter: str) -> None:
    if field and source is None:
        raise PcaError(f"{parameter}_FIELD is set, but {parameter} is not: give both or neither.")


def unscored(name: str) -> str:
    return f"No labelled pixel of {name} is on the map, so there is no accuracy."


def has_features(path: Any) -> bool:
    with suppress(PcaError), gdal_errors(""):
        dataset = gdal.OpenEx(os.fspath(path), gdal.OF_VECTOR)
        return bool(dataset and dataset.GetLayerCount())
    return False
