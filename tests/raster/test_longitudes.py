"""Grids from 0 to 360 degrees, across the date line and around a pole."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from osgeo import ogr, osr

from raster_pca.api import Area, Imagery, pca
from raster_pca.raster.geometry.grid import Grid, spatial_reference
from rasters import write_raster
from support import assert_eigenvalues, correlated_cube

WORLD = correlated_cube(4, 36, 72)  # from 180 W, in cells of 5 degrees
POLAR = (-3e6, 1e5, 0, 3e6, 0, -1e5)


def world(path, west, cube=WORLD, epsg=4326):
    rolled = np.roll(cube, -(west + 180) // 5, axis=-1)
    return write_raster(path, rolled, (west, 5, 0, 90, 0, -5), epsg)


def box(west, south, east, north, crs="EPSG:4326"):
    ring = f"{west} {south},{east} {south},{east} {north},{west} {north},{west} {south}"
    return Area([bytes(ogr.CreateGeometryFromWkt(f"POLYGON(({ring}))").ExportToWkb())], crs)


def centres(transform, shape, epsg, to):
    rows, columns = np.indices(shape).reshape(2, -1) + 0.5
    points = np.c_[transform[0] + columns * transform[1], transform[3] + rows * transform[5]]
    between = osr.CoordinateTransformation(*(spatial_reference(f"EPSG:{n}") for n in (epsg, to)))
    return np.array(between.TransformPoints(points.tolist())).T[:2].reshape(2, *shape)


@settings(max_examples=20)
@given(st.sampled_from([-180, 0, 20]), st.integers(-36, 50), st.sampled_from([4326, 4269]))
def test_an_area_meets_the_same_ground_wherever_the_grid_starts(tmp_path_factory, west, left, epsg):
    path = world(tmp_path_factory.mktemp("in") / "in.tif", west)
    model = pca(Imagery(path, area=box(5 * left, 0, 5 * left + 60, 35, f"EPSG:{epsg}"))).model
    assert_eigenvalues(model, WORLD[:, 11:18].take(range(left + 36, left + 48), 2, mode="wrap"))


@pytest.mark.parametrize("epsg", [4326, 4269])
@pytest.mark.parametrize(("first", "second"), [(0, -180), (-180, 0), (0, 0), (20, 0)])
def test_other_inputs_and_masks_meet_the_same_ground(tmp_path, first, second, epsg):
    one = world(tmp_path / "a.tif", first, WORLD[:2])
    assert_eigenvalues(pca([one, world(tmp_path / "b.tif", second, WORLD[2:], epsg)]).model, WORLD)
    mask = world(tmp_path / "mask.tif", second, (WORLD[3] > 2000).astype("uint8"), epsg)
    masked = np.where(WORLD[3] > 2000, WORLD[:2], np.nan)
    assert_eigenvalues(pca(Imagery(one, mask=mask)).model, masked)


@pytest.mark.parametrize("west", [-100, -20, 160])
def test_a_regional_mask_on_a_grid_from_0_to_360(tmp_path, west):
    mask = write_raster(
        tmp_path / "m.tif", np.ones((7, 12), "uint8"), (west, 5, 0, 35, 0, -5), 4326
    )
    model = pca(Imagery(world(tmp_path / "a.tif", 0), mask=mask)).model
    columns = np.arange(12) + (west + 180) // 5
    assert_eigenvalues(model, WORLD[:, 11:18].take(columns, 2, mode="wrap"))


@pytest.mark.parametrize("west", [0, -180])
@pytest.mark.parametrize(("epsg", "x"), [(32611, 3e5), (32630, 5e5), (32660, 6e5)])
def test_a_projected_scene_meets_a_world_grid(tmp_path, west, epsg, x):
    scene = write_raster(tmp_path / "a.tif", correlated_cube(2), (x, 1e4, 0, 5.6e6, 0, -1e4), epsg)
    climate = write_raster(
        tmp_path / "b.tif", correlated_cube(2, 180, 360), (west, 1, 0, 90, 0, -1), 4326
    )
    assert pca(Imagery([scene, climate], grid="finest")).model.moments.count == 1200


@pytest.mark.parametrize("west", [0, -180])
def test_a_polar_grid_keeps_its_pixels(tmp_path, west):
    cube = correlated_cube(2, 61, 59)
    path = write_raster(tmp_path / "a.tif", cube, POLAR, 3413)
    north = centres(POLAR, (61, 59), 3413, 4326)[1] > 75
    area = box(west, 75, west + 360, 90)
    assert_eigenvalues(pca(Imagery(path, area=area)).model, np.where(north, cube, np.nan))
    cap = write_raster(
        tmp_path / "m.tif", np.ones((60, 720), "u1"), (west, 0.5, 0, 90, 0, -0.25), 4326
    )
    assert pca(Imagery(path, mask=cap)).model.moments.count == pytest.approx(north.sum(), abs=4)


@pytest.mark.parametrize("west", [0, -180])
def test_a_polar_mask_on_a_world_grid(tmp_path, west):
    transform = (west, 1, 0, 90, 0, -1)
    path = write_raster(tmp_path / "a.tif", correlated_cube(2, 60, 360), transform, 4326)
    mask = write_raster(tmp_path / "m.tif", np.ones((61, 59), "uint8"), POLAR, 3413)
    x, y = centres(transform, (60, 360), 4326, 3413)
    inside = (x > -3e6) & (x < 2.9e6) & (y < 3e6) & (y > -3.1e6)
    assert pca(Imagery(path, mask=mask)).model.moments.count == pytest.approx(inside.sum(), abs=10)


def test_a_point_is_found_by_either_longitude():
    grid = Grid(72, 36, (0, 5, 0, 90, 0, -5), spatial_reference("EPSG:4326").ExportToWkt())
    assert grid.from_map(np.array([[-10.0, 0], [350, 0]])).tolist() == [[70, 18], [70, 18]]
