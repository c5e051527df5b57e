import shutil

import numpy as np
import pytest
from desktop import LEFT
from qgis.core import (
    QgsProject,
)
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QFileDialog

from raster_pca.ui.wording import significant
from rasters import write_raster
from support import correlated_cube, svd_pca

CUBE = correlated_cube()
CUBE[0, 0, 0] = np.nan
SCORES = svd_pca(CUBE)[2]


@pytest.fixture
def folder(run, tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    scene = write_raster(folder / "scene.tif", CUBE)
    run("unstandardized", INPUT=scene, OUTPUT=folder / "pc.tif", MODEL=tmp_path / "model.json")
    return folder


def score(component, row, column):
    value = SCORES[component, row, column]
    return f"Score {significant(value)}: {'bright' if value > 0 else 'dark'} in PC{component + 1}"


def test_clicks_and_steps_show_the_pixels_own_numbers(desktop, folder):
    desktop.open(folder / "pc.tif")
    row, column = np.unravel_index(np.nanargmax(np.abs(SCORES[0] * SCORES[1])), CUBE.shape[1:])
    assert desktop.click(row, column).startswith(score(0, row, column))
    assert desktop.dock.spectra.plot.pixmap().width() >= 280
    QTest.mouseClick(desktop.dock.next, LEFT)
    assert desktop.dock.message.text().startswith(score(1, row, column))
    assert desktop.dock.meaning.text().startswith("PC2 (")
    assert desktop.click(0, 0) == "That point is on nodata."


def test_sending_components_to_colours_and_inverting_one(desktop, folder):
    desktop.open(folder / "pc.tif")
    display = desktop.dock.display
    for box, index in zip(display.colours, (3, 0, 1)):
        box.setCurrentIndex(index)
    QTest.mouseClick(display.composite, LEFT)
    assert desktop.layer.renderer().usesBands() == [4, 1, 2]

    def greens():
        block = desktop.layer.renderer().block(1, desktop.layer.extent(), 40, 30)
        return np.array([block.color(5, column) >> 8 & 255 for column in range(40)])

    before = greens()
    assert np.corrcoef(before, SCORES[0, 5])[0, 1] > 0.98
    display.invert.click()
    np.testing.assert_allclose(greens(), 255 - before, atol=1)
    display.grey.click()
    QTest.mouseClick(desktop.dock.previous, LEFT)
    assert desktop.layer.renderer().usesBands() == [4]


def test_a_temporary_output_needs_no_model_file(desktop, folder, run):
    results = run("unstandardized", INPUT=folder / "scene.tif", OUTPUT="TEMPORARY_OUTPUT")
    desktop.open(results["OUTPUT"])
    assert desktop.click(9, 7).startswith(f"Score {significant(SCORES[0, 9, 7])}")


def test_a_project_that_was_saved_moved_and_reopened(desktop, folder, tmp_path):
    desktop.open(folder / "pc.tif")
    project = QgsProject.instance()
    project.write(str(folder / "project.qgs"))
    project.clear()
    shutil.move(folder, tmp_path / "moved")
    project.read(str(tmp_path / "moved" / "project.qgs"))
    desktop.choose(project.mapLayersByName("components")[0])
    assert desktop.click(9, 7).startswith(f"Score {significant(SCORES[0, 9, 7])}")


def test_it_asks_for_what_it_cannot_find(desktop, folder, tmp_path, monkeypatch):
    write_raster(tmp_path / "edited.tif", SCORES)
    (folder / "scene.tif").rename(tmp_path / "renamed.tif")
    answers = {
        "getOpenFileName": str(tmp_path / "model.json"),
        "getOpenFileNames": [str(tmp_path / "renamed.tif")],
    }
    for name, answer in answers.items():
        monkeypatch.setattr(QFileDialog, name, lambda *_, answer=answer: (answer, ""))
    desktop.open(tmp_path / "edited.tif")
    for question in ("Choose the model…", "Choose the source bands…"):
        assert desktop.dock.ask.isVisible() and desktop.dock.ask.text() == question
        QTest.mouseClick(desktop.dock.ask, LEFT)
    assert not desktop.dock.ask.isVisible()
    assert desktop.click(9, 7).startswith(f"Score {significant(SCORES[0, 9, 7])}")
