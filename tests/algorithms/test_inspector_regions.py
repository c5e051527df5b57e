import csv
import io
import threading

import numpy as np
import pytest
from desktop import RIGHT
from matplotlib.path import Path as Outline
from qgis.core import QgsProject
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QFileDialog
from scipy.ndimage import gaussian_filter

from raster_pca import api
from raster_pca.raster.read.files import OpenFiles
from raster_pca.ui.wording import significant
from rasters import read_raster, write_raster
from support import correlated_cube, data, svd_pca

CUBE = correlated_cube(5, 40, 50)
CUBE = 2000 + 5 * gaussian_filter(CUBE - 2000, (0, 1.5, 1.5))
CUBE[0, 0, 0] = np.nan
_, VECTORS, SCORES = svd_pca(CUBE)
NAMES = ["B1", "B2", "B3", "B4", "=B5"]
TRIANGLE = np.array([(0, -0.2), (2.2, 0), (0.3, 1.9)]) * np.nanstd(SCORES[:2], axis=(1, 2))


@pytest.fixture
def dock(desktop, tmp_path):
    api.pca(write_raster(tmp_path / "scene.tif", CUBE, names=NAMES), tmp_path / "pc.tif")
    desktop.open(tmp_path / "pc.tif")
    return desktop.dock


@pytest.fixture
def answer(monkeypatch):
    def answer(path):
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))

    return answer


def copied(desktop):
    desktop.press(desktop.dock.spectra.copy)
    header, *rows = csv.reader(io.StringIO(QApplication.clipboard().text()), delimiter="\t")
    return dict(zip(header, zip(*rows)))


def test_a_box_a_polygon_and_a_pixel_side_by_side(desktop, dock):
    desktop.canvas.setDestinationCrs(desktop.layer.crs())
    desktop.canvas.zoomToFullExtent()
    box = slice(0, 12), slice(0, 20)
    mean, spread = np.nanmean(SCORES[0][box]), np.nanstd(SCORES[0][box], ddof=1)
    expected = f"Score {significant(mean)} ± {significant(spread, 3)} over 239 pixels: "
    assert desktop.box(*box).startswith(expected)
    desktop.press(dock.keep)
    desktop.press(dock.polygon)
    for corner in ((20, 10), (20, 30), (25, 30), (25, 15), (35, 15), (35, 10)):
        desktop.click(*np.subtract(corner, 0.5))
    desktop.click(1, 1, RIGHT)
    desktop.press(dock.keep)
    desktop.press(dock.pick)
    desktop.click(3, 3)
    desktop.click(30, 40)  # takes the place of the one that was not kept
    bent = np.hstack([CUBE[:, 20:25, 10:30].reshape(5, -1), CUBE[:, 25:35, 10:15].reshape(5, -1)])
    columns = copied(desktop)
    assert columns["band"] == ("B1", "B2", "B3", "B4", "'=B5")
    for name, values in {
        "Region 1": CUBE[(..., *box)].reshape(5, -1)[:, 1:].mean(axis=1),
        "Region 2": bent.mean(axis=1),
        "Region 2 deviation": bent.std(axis=1, ddof=1),
        "Pixel 3": CUBE[:, 30, 40],
        "weight in PC1": VECTORS[0],
    }.items():
        np.testing.assert_allclose(np.array(columns[name], float), values, 1e-6)
    assert sum(map(float, columns["Region 1 term"])) == pytest.approx(mean)
    assert dock.picks.topLevelItem(1).text(1) == "150"
    desktop.press(dock.remove)
    assert [pick.curve.name for pick in dock.picks.picks] == ["Region 1", "Region 2"]


def test_a_library_spectrum_is_scaled_to_the_pick_and_the_figure_is_saved(
    desktop, dock, answer, tmp_path
):
    rows = [
        f"{name},{value / 1e4},{n}" for n, (name, value) in enumerate(zip(NAMES, CUBE[:, 9, 7]))
    ]
    (tmp_path / "library.csv").write_text("\n".join(["band,$x^$ rock,other", *rows]))
    desktop.click(9, 7)
    answer(tmp_path / "library.csv")
    dock.spectra.only.click()
    desktop.press(dock.spectra.open_library)
    assert "scaled to Pixel 1. Spectral angle: 0.0°" in dock.spectra.likeness.text()
    overlay = np.array(copied(desktop)["$x^$ rock (scaled)"], float)
    np.testing.assert_allclose(overlay, CUBE[:, 9, 7])
    for name, start in (("figure", b"\x89PNG"), ("figure.pdf", b"%PDF"), ("figure.svg", b"<?xml")):
        answer(tmp_path / name)
        desktop.press(dock.spectra.save)
        saved = tmp_path / (name if "." in name else "figure.png")
        assert saved.read_bytes().startswith(start)
    assert "Pixel 1" in saved.read_text("utf-8")
    answer(tmp_path / "absent.csv")
    desktop.press(dock.spectra.open_library)
    assert "Cannot find the spectra" in dock.message.text()


def lit(desktop):
    """Which of the raster's pixels are yellow on the screen."""
    QTest.qWait(80)
    desktop.settle()
    image = desktop.dock.space.highlight.item.pixmap().toImage()
    places = [desktop.on_screen(*pixel) for pixel in np.ndindex(CUBE.shape[1:])]
    colours = [image.pixelColor(at).red() if image.valid(at) else np.nan for at in places]
    return np.reshape(colours, CUBE.shape[1:]) / 255


@pytest.mark.parametrize(("rotation", "most_points"), [(0, 1 << 20), (30, 100)])
def test_a_lasso_lights_its_pixels_and_is_saved_as_a_mask(
    desktop, dock, answer, tmp_path, monkeypatch, rotation, most_points
):
    monkeypatch.setattr("raster_pca.ui.inspector.space_panel._MOST_POINTS", most_points)
    desktop.canvas.setRotation(rotation)
    desktop.show_feature_space()
    desktop.click(9, 7)
    np.testing.assert_allclose(dock.space.plot.marks[0][:2], SCORES[:2, 9, 7])
    desktop.lasso(TRIANGLE)
    outline = Outline(dock.space.plot.lasso)
    expected = outline.contains_points(SCORES[:2].reshape(2, -1).T).reshape(CUBE.shape[1:])
    assert 100 < expected.sum() < 1000
    for _ in range(2):
        seen = lit(desktop)
        np.testing.assert_array_equal(seen[np.isfinite(seen)], expected[np.isfinite(seen)])
        desktop.canvas.zoomByFactor(0.4)
    assert most_points == 100 or f"holds {expected.sum()} pixels" in dock.space.status.text()

    answer(tmp_path / "pc.tif")
    desktop.press(dock.space.save)
    np.testing.assert_allclose(read_raster(tmp_path / "pc.tif"), SCORES, atol=1e-3)
    answer(tmp_path / "mask.tif")
    desktop.press(dock.space.save)
    assert dock.space.status.text() == f"Saved {expected.sum()} pixels in mask.tif."
    assert QgsProject.instance().mapLayersByName("mask") and dock.space.highlight.item is None
    masked = api.pca(api.Imagery(tmp_path / "scene.tif", mask=tmp_path / "mask.tif")).model.moments
    assert masked.count == expected.sum()
    np.testing.assert_allclose(masked.mean, CUBE[:, expected].mean(axis=1))
    api.detect(
        tmp_path / "scene.tif", outputs=tmp_path / "found.tif", region_mask=tmp_path / "mask.tif"
    )
    found = read_raster(tmp_path / "found.tif")[0]
    assert found[expected].mean() > np.nanmean(found[~expected])


def test_components_that_were_not_written_are_plotted_from_the_bands(desktop, tmp_path):
    scene = write_raster(tmp_path / "scene.tif", CUBE)
    api.pca(scene, api.Outputs(tmp_path / "pc.tif", components=2))
    desktop.open(tmp_path / "pc.tif")
    desktop.show_feature_space()
    desktop.dock.space.up.setCurrentIndex(4)
    desktop.settle()
    expected = SCORES[[0, 4]].reshape(2, -1)[:, 1:]
    np.testing.assert_allclose(desktop.dock.space.plot.points, expected, atol=1e-3)


def test_slow_reading_leaves_qgis_running_and_can_be_abandoned(desktop, dock, monkeypatch):
    gate, read = threading.Event(), OpenFiles.read
    monkeypatch.setattr(OpenFiles, "read", lambda *given: (gate.wait(20), read(*given)))
    desktop.show_feature_space()
    seen = []
    QTimer.singleShot(300, lambda: (seen.append(dock.message.text()), gate.set()))
    assert desktop.click(9, 7).startswith(f"Score {significant(SCORES[0, 9, 7])}")
    assert seen == ["Reading…"] and dock.space.plot.points.shape == (2, 1999)
    desktop.lasso(TRIANGLE)
    dock.close()
    desktop.settle()
    assert dock.space.highlight.item is None and not dock.picks.picks


def test_one_click_shows_suggested_colours_and_sentences_match_the_report(desktop, dock, tmp_path):
    result = api.pca(tmp_path / "scene.tif")
    sections = {
        its.title: its.items for its in api.model_page(result.model, result.preview).sections
    }
    assert "Colours to try" in sections and dock.meaning.text() == sections["Summary"][1].text
    suggestion = dock.display.suggestions[1]
    desktop.press(suggestion)
    numbers = [int(word) for word in suggestion.text().removeprefix("PC").split(",")]
    assert desktop.layer.renderer().usesBands() == numbers != [1, 2, 3]


def test_a_run_onto_the_open_layer_brings_its_new_model(desktop, dock, run, tmp_path):
    desktop.click(9, 7)
    run("standardized", INPUT=tmp_path / "scene.tif", OUTPUT=tmp_path / "pc.tif")
    desktop.settle()
    assert desktop.click(9, 7).startswith(f"Score {significant(svd_pca(CUBE, True)[2][0, 9, 7])}")


def test_an_alteration_composite_is_described_by_its_largest_weight(desktop, run, tmp_path):
    scene = data("oli-sistan/*Landsat8.tif")
    run("alteration", INPUT=scene, SENSOR="Landsat OLI", OUTPUT=tmp_path / "composite.tif")
    desktop.open(tmp_path / "composite.tif")
    model, index = desktop.dock.spectra.plot.content[:2]
    assert model.labels[index] == "H" and model.eigenvectors[index].argmin() == 5
    assert "SWIR 1 (B6) is high and SWIR 2 (B7) is low" in desktop.dock.meaning.text()
