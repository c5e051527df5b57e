import pytest

from raster_pca.raster.geometry.grid import Grid, spatial_reference
from raster_pca.raster.geometry.pixel_area import PixelAreas


@pytest.mark.parametrize(
    ("epsg", "transform", "expected"),
    [
        (32611, (400000, 30, 0, 4e6, 0, -30), 900),
        (2264, (2e6, 100, 0, 7e5, 0, -100), 30.48**2),  # in feet
        (4326, (10, 0.001, 0, 60, 0, -0.001), 55.80 * 111.41),  # a degree's lengths at 60 N
        (3857, (0, 30, 0, 8399738, 0, -30), 900 / 4 * 1.0034),  # 60 N, on the ellipsoid
    ],
)
def test_pixels_are_measured_on_the_ground(epsg, transform, expected):
    grid = Grid(2, 2, transform, spatial_reference(f"EPSG:{epsg}").ExportToWkt())
    assert PixelAreas.of(grid).within(grid.whole)[1, 1] == pytest.approx(expected, rel=1e-3)


def test_without_a_crs_the_area_is_unknown():
    assert PixelAreas.of(Grid(2, 2, (0, 30, 0, 0, 0, -30))) is None
