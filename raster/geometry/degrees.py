"""Places as a GPS receiver takes them."""

from __future__ import annotations

import numpy as np
from osgeo import osr

from ...core.errors import PcaError
from ..gdal_calls import gdal_errors
from .grid import Grid, projected, spatial_reference


def longitude_latitude(grid: Grid, points: np.ndarray) -> np.ndarray:
    """WGS 84 degrees of (x, y) points in the grid's map coordinates; NaN where not known."""
    unknown = np.full(points.shape, np.nan)
    if not (grid.map_crs and (grid.transform or grid.gcps or grid.rpc)):
        return unknown
    own, wgs84 = spatial_reference(grid.map_crs), spatial_reference(osr.SRS_WKT_WGS84_LAT_LONG)
    try:
        with gdal_errors("This CRS is not on the Earth"):
            transformation = osr.CreateCoordinateTransformation(own, wgs84)
    except PcaError:
        return unknown
    return projected(points, transformation) if transformation else unknown
