"""How much ground a pixel covers."""

from __future__ import annotations

from ..gdal_calls import gdal_errors
from .grid import Grid, spatial_reference

_NOMINAL_WITHIN = 0.01


def pixel_area(grid: Grid) -> float | None:
    """Square metres at the grid's centre; None without a CRS on the Earth.

    Where the projection is nearly true to area, as UTM is, this is the nominal size.
    """
    if not (grid.transform and grid.crs):
        return None
    crs = spatial_reference(grid.crs)
    if not (crs.IsProjected() or crs.IsGeographic()):
        return None
    equal_area = crs.CloneGeogCS()
    equal_area.SetCEA(0, 0, 0, 0)
    equal_area.SetLinearUnits("metre", 1)
    metres = Grid(1, 1, (0, 1, 0, 0, 0, -1), equal_area.ExportToWkt())
    with gdal_errors("Cannot measure the pixels: check the CRS of the inputs"):
        true = grid.pixel_area_in(metres)
    _, a, b, _, c, d = grid.transform
    nominal = float(abs(a * d - b * c) * crs.GetLinearUnits() ** 2)
    if crs.IsProjected() and not abs(true / nominal - 1) > _NOMINAL_WITHIN:
        return nominal
    return true if true > 0 else None
