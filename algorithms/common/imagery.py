"""The parameters that say what to read."""

from __future__ import annotations

import math
import os
import re

from ...raster.read.imagery import COARSEST, FINEST, Imagery
from ...raster.read.metadata import file_name
from ...ui.translation import tr
from . import parameters as p
from .call import Call
from .layers import area_of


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


def area() -> p.Parameter:
    return p.features(
        "AREA",
        tr("Area of interest"),
        tr("Polygons in any CRS. Only pixels whose centres lie inside count."),
        p.SourceType.TypeVectorPolygon,
        optional=True,
    )


def reading_options(ndvi: bool = True) -> list[p.Parameter]:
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
        *grid_options(),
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


def grid_options() -> list[p.Parameter]:
    """The part of `reading_options` that decides what each pixel's values are."""
    options = [
        p.text(
            "NODATA",
            tr("Extra nodata value"),
            tr(
                "Empty: nodata comes from the files, and untagged zero fill is recognised. A "
                "number: that stored value is nodata too. none: only tagged nodata."
            ),
        ),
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
    low, high = call.number("NDVI_MIN"), call.number("NDVI_MAX")
    polygons = call.features("AREA")
    return Imagery(
        call.rasters(name),
        bands=call.text("BANDS"),
        nodata=call.text("NODATA"),
        area=None if polygons is None else area_of(polygons),
        mask=call.raster("MASK"),
        clip=call.flag("CLIP"),
        ndvi=None
        if low is None and high is None
        else (-math.inf if low is None else low, math.inf if high is None else high),
        grid=call.text("GRID") or COARSEST,
        grid_layer=call.raster("GRID_LAYER"),
    )


def title(call: Call, what: str, name: str = "INPUT") -> str:
    """A layer name such as `LC08_L2SP_098084 PCA`, from what the inputs' names share."""
    stems = [os.path.splitext(file_name(source.path))[0] for source in call.rasters(name)]
    shared = os.path.commonprefix(stems)
    if len(set(stems)) > 1:
        shared = re.sub(r"[\W_]*[^\W_]*$", "", shared)
    return f"{shared} {what}".strip()
