"""A saved classifier on other scenes, and known classes as polygons."""

import numpy as np
import pytest
from labelled import box, write_features
from osgeo import gdal
from simulated_classes import simulated_mixture

from raster_pca.api import Outputs, PcaError, apply, classify, load_model
from rasters import read_raster, write_raster
from support import data


@pytest.mark.parametrize("context", [False, True])
def test_the_saved_model_gives_its_own_scene_again_in_any_order_of_bands(tmp_path, context):
    image, names = simulated_mixture(0, side=40, patch=8)[0], ["a", "b", "c", "d"]
    image[:, 3, 4] = np.nan
    outputs = Outputs(tmp_path / "classes.tif", tmp_path / "model.json")
    classify(
        write_raster(tmp_path / "in.tif", image, names=names), outputs, classes=3, context=context
    )
    turned = write_raster(tmp_path / "turned.tif", image[::-1], names=names[::-1])
    apply(turned, outputs.model, tmp_path / "again.tif")
    np.testing.assert_array_equal(*read_raster(outputs.raster, tmp_path / "again.tif"))
    assert load_model(outputs.model).context == context
    with pytest.raises(PcaError, match="gives classes"):
        apply(turned, outputs.model, Outputs(tmp_path / "again.tif", components=2))


def test_the_next_flight_line_gets_the_same_classes(tmp_path):
    cube, lines = data("jasper-ridge/jasper.bsq")[0], []
    for left in (0, 40):
        lines.append(str(tmp_path / f"line{left}.tif"))
        gdal.Translate(lines[-1], str(cube), srcWin=[left, 0, 60, 100])
    model = classify(lines[0], tmp_path / "first.tif", classes=4).model
    apply(lines[1], model, tmp_path / "second.tif")
    first, second = (read_raster(tmp_path / name)[0] for name in ("first.tif", "second.tif"))
    np.testing.assert_array_equal(first[:, 41:-1], second[:, 1:19])


def test_polygons_score_as_their_raster_does_and_contested_pixels_do_not(tmp_path):
    scene = write_raster(tmp_path / "in.tif", simulated_mixture(0, side=40, patch=8)[0])
    labelled = [
        (box(0, 10, 0, 20), "rock"),
        (box(8, 30, 0, 20), "grass"),
        (box(90, 99, 0, 9), "far"),
    ]
    truth = np.zeros((40, 40), "uint8")
    truth[:8, :20], truth[10:30, :20] = 2, 1
    polygons = write_features(tmp_path / "truth.geojson", labelled, "cover")
    drawn = classify(scene, classes=3, truth=polygons, truth_field="cover").assessment
    burnt = classify(scene, classes=3, truth=write_raster(tmp_path / "t.tif", truth)).assessment
    assert drawn.labels == ["grass", "rock"]
    np.testing.assert_array_equal(drawn.agreement.counts, burnt.agreement.counts)
    assert drawn.mapped.sum() == pytest.approx(1600 * 0.0009)
