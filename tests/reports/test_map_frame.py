import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle
from matplotlib.text import Text

from raster_pca.raster.engine.preview import Preview
from raster_pca.raster.geometry.degrees import longitude_latitude
from raster_pca.raster.geometry.grid import Grid, Window, spatial_reference
from raster_pca.ui.report.figures.canvas import show_image
from raster_pca.ui.report.figures.map_frame import MapFrame

UTM, DEGREES = (spatial_reference(f"EPSG:{code}").ExportToWkt() for code in (32611, 4326))
NORTH_UP = (500000, 30, 0, 4000000, 0, -30)


def drawn(grid, extent=None):
    frame = MapFrame(grid, Preview(extent or grid.whole, 1))
    axes = Figure().subplots()
    show_image(axes, np.zeros(frame.preview.image.shape[1:]))
    frame.draw(axes)
    axes.figure.savefig(io.BytesIO(), format="svg")
    return frame, axes


def words(axes):
    return [text.get_text() for box in axes.artists for text in box.findobj(Text)]


def test_the_bar_and_the_ticks_are_true_on_a_thinned_part_of_a_grid():
    frame, axes = drawn(Grid(2000, 2000, NORTH_UP, UTM), Window(100, 200, 1000, 800))
    assert words(axes) == ["5 km", "N"]
    bar = sum(half.get_width() for half in axes.artists[0].findobj(Rectangle))
    assert bar * frame.preview.step * 30 == pytest.approx(5000, rel=1e-3)
    eastings = [float(label.get_text().replace(" ", "")) for label in axes.get_xticklabels()]
    assert eastings == [510000, 520000, 530000]
    places = frame.place(np.array([[x, 3990000] for x in eastings]))
    np.testing.assert_allclose(places[:, 0], axes.get_xticks())
    assert places[0, 0] == pytest.approx((10000 / 30 - 100) / 2 - 0.5)


def test_degrees_are_drawn_true_to_shape():
    _, axes = drawn(Grid(100, 100, (10, 0.001, 0, 60.05, 0, -0.001), DEGREES))
    assert axes.get_aspect() == pytest.approx(2, rel=0.01)
    assert axes.get_xticklabels()[0].get_text() == "10°"


def test_the_arrow_follows_a_turned_grid():
    _, axes = drawn(Grid(100, 100, (500000, 0, 30, 4000000, 30, 0), UTM))  # north is to the right
    tip, _, notch = axes.artists[1].findobj(Polygon)[0].get_xy()[:3]
    assert np.degrees(np.arctan2(*(tip - notch))) == pytest.approx(90, abs=0.1)


@pytest.mark.parametrize("crs", ["", 'LOCAL_CS["mine",UNIT["metre",1]]'])
def test_off_the_earth_the_bar_counts_pixels(crs):
    grid = Grid(100, 100, NORTH_UP if crs else None, crs)
    assert words(drawn(grid)[1]) == ["20 pixels"]
    assert np.isnan(longitude_latitude(grid, np.zeros((1, 2)))).all()


def test_the_central_meridian_of_zone_11_is_117_west():
    place = longitude_latitude(Grid(1, 1, NORTH_UP, UTM), np.array([[500000.0, 0.0]]))
    np.testing.assert_allclose(place, [[-117, 0]], atol=1e-9)
