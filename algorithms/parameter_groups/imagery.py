"""The parameters that say what to read."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable
from typing import Any

from ...raster.products.sensors import sensors
from ...raster.read.formats.metadata import file_name
from ...raster.read.imagery import AUTO, COARSEST, FINEST, Imagery
from ...ui.translation import tr
from ..common import parameters as p
from ..common.call import Call


def inputs() -> p.Parameter:
    return p.rasters(
        "INPUT",
        tr("Input rasters"),
        tr(
            "One multiband raster or several rasters, stacked in the order given. They may differ "
            "in extent, resolution and CRS: their common area is used."
        ),
    )


def bands() -> p.Parameter:
    return p.text(
        "BANDS",
        tr("Bands, such as 1-4,7 or B2,B8A or 400-1340nm"),
        tr("Positions, names or wavelengths. Empty: every usable band."),
    )


def sensor(name: str = "SENSOR", label: str = "") -> p.Parameter:
    return p.choice(
        name,
        label or tr("Sensor"),
        tr(
            "auto goes by wavelengths, band names or file names. Set it for a stack without them: "
            "six TM bands are then 1-5 and 7, and six OLI bands 2-7."
        ),
        [AUTO, *sensors()],
    )


def nodata() -> p.Parameter:
    return p.text(
        "NODATA",
        tr("Extra nodata values, such as -9999, 250-255"),
        tr(
            "Empty: nodata comes from the files, and untagged fill is recognised. Numbers and "
            "ranges: these stored values are nodata too. none: only tagged nodata."
        ),
    )


def allow_unlike() -> p.Parameter:
    return p.advanced(
        p.flag(
            "ALLOW_UNLIKE",
            tr("Allow values unlike the model's"),
            tr(
                "Off: values far from those that the model was fitted to are refused, as they "
                "usually have another unit or offset. On: go on all the same."
            ),
        )
    )


def area() -> p.Parameter:
    return p.features(
        "AREA",
        tr("Area of interest"),
        tr("Polygons in any CRS. Only pixels whose centres lie inside count."),
        p.SourceType.TypeVectorPolygon,
        optional=True,
    )


def reading_options(ndvi: bool = True, with_sensor: bool = True) -> list[p.Parameter]:
    """The rarely used rest, all under Advanced."""
    options = [
        p.optional_raster(
            "MASK",
            tr("Mask raster"),
            tr("Only pixels where its first band is neither 0 nor nodata count."),
        ),
        p.flag(
            "CLIP",
            tr("Write only the area and mask"),
            tr("Off: the whole scene is written. On: only pixels inside AREA and MASK, cropped."),
        ),
        *grid_options(with_sensor),
    ]
    ndvi_help = tr(
        "Restricts the statistics. Needs red and near-infrared bands of known wavelength."
    )
    if ndvi:
        options += [
            p.number("NDVI_MIN", tr("Lowest NDVI in the statistics"), ndvi_help, -1, 1),
            p.number("NDVI_MAX", tr("Highest NDVI in the statistics"), ndvi_help, -1, 1),
        ]
    return [p.advanced(option) for option in options]


def grid_options(with_sensor: bool = True) -> list[p.Parameter]:
    """The part of `reading_options` that decides what each pixel's values are."""
    options = [
        *([sensor()] if with_sensor else []),
        nodata(),
        p.choice(
            "GRID",
            tr("Grid, where inputs differ"),
            tr(
                "coarsest averages finer bands down; Sentinel-2's 60 m bands do not decide. "
                "finest repeats coarser pixels."
            ),
            [COARSEST, FINEST],
        ),
        p.optional_raster(
            "GRID_LAYER",
            tr("Use the grid of"),
            tr("A raster whose CRS and pixels the result follows, in place of GRID."),
        ),
    ]
    return [p.advanced(option) for option in options]


def read(call: Call, name: str = "INPUT") -> Imagery:
    """An algorithm may declare any of these parameters; the others keep their defaults."""
    readers: dict[str, Callable[[str], Any]] = {
        "BANDS": call.text,
        "SENSOR": call.text,
        "NODATA": call.text,
        "AREA": call.area,
        "MASK": call.raster,
        "CLIP": call.flag,
        "GRID": call.text,
        "GRID_LAYER": call.raster,
    }
    given = {key.lower(): value(key) for key, value in readers.items() if call.declares(key)}
    if call.declares("NDVI_MIN"):
        low, high = call.number("NDVI_MIN"), call.number("NDVI_MAX")
        if low is not None or high is not None:
            given["ndvi"] = -math.inf if low is None else low, math.inf if high is None else high
    return Imagery(call.rasters(name), **given)


def title(call: Call, what: str, name: str = "INPUT") -> str:
    """A layer name such as `LC08_L2SP_098084 PCA`, from what the inputs' names share."""
    stems = [os.path.splitext(file_name(source.path))[0] for source in call.rasters(name)]
    shared = os.path.commonprefix(stems)
    if len(set(stems)) > 1:
        shared = re.sub(r"[\W_]*[^\W_]*$", "", shared)
    if shared in ("", "OUTPUT"):  # the temporary result of a step in a model
        return what[:1].upper() + what[1:]
    return f"{shared} {what}"
