"""Results as layers of the project: their order and names, and running again onto them."""

import os
import re
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsRasterRange,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QEventLoop, QUrl

from catalogue import IDS
from raster_pca.algorithms.reconstruct import Reconstruct
from raster_pca.raster.write import publishing, staging
from rasters import read_raster, write_raster
from support import correlated_cube

CUBE = correlated_cube(5)


@pytest.fixture
def scene(tmp_path):
    return str(write_raster(tmp_path / "scene.tif", CUBE))


@pytest.fixture
def like_windows(monkeypatch):
    """A file that this process has open is held, and cannot be replaced."""

    def is_held(path):
        return str(path) in map(os.path.realpath, Path("/dev/fd").iterdir())

    for module in publishing, staging:
        monkeypatch.setattr(module, "is_held", is_held)
    monkeypatch.setattr(publishing, "_PATIENCE_SECONDS", 0)


def opened(layer):
    assert layer.isValid()
    return QgsProject.instance().addMapLayer(layer)


def top_to_bottom():
    return [node.layer() for node in QgsProject.instance().layerTreeRoot().findLayers()]


def shown(layer, band=1):
    block = layer.dataProvider().block(band, layer.extent(), layer.width(), layer.height())
    return np.frombuffer(bytes(block.data()), "float32").reshape(layer.height(), -1)


def in_background(provider, name, parameters, log):
    """As the dialog runs it."""
    context, loop = QgsProcessingContext(), QEventLoop()
    context.setProject(QgsProject.instance())
    task = QgsProcessingAlgRunnerTask(provider.algorithm(name), parameters, context, log)
    task.executed.connect(lambda succeeded, _: loop.exit(not succeeded))
    QgsApplication.taskManager().addTask(task)
    assert loop.exec() == 0


@pytest.mark.parametrize("order", ["abc", "cba", "bca", "cab"])
def test_layers_load_in_the_stated_order(load, scene, tmp_path, monkeypatch, order):
    outputs = Reconstruct().declare()
    names = [each.name() for each in outputs if each.type() == "rasterDestination"][:3]
    monkeypatch.setattr(Reconstruct, "LAYERS", names)
    opened(QgsRasterLayer(scene))
    paths = [str(tmp_path / f"{letter}.tif") for letter in order]
    load("reconstruct", INPUT=[scene], **dict(zip(names, paths)))
    assert [layer.source() for layer in top_to_bottom()] == [*paths, scene]


def test_points_load_above_their_raster(load, scene):
    load("osp", INPUT=[scene], OUTPUT="TEMPORARY_OUTPUT", POINTS="TEMPORARY_OUTPUT")
    assert [type(layer) for layer in top_to_bottom()] == [QgsVectorLayer, QgsRasterLayer]


def test_the_results_of_a_batch_have_distinct_names(load, scene, tmp_path):
    for folder in "may", "june", "july":
        (tmp_path / folder).mkdir()
        load("standardized", INPUT=[scene], OUTPUT=str(tmp_path / folder / "pc.tif"))
        layers = load("standardized", INPUT=[scene], OUTPUT="TEMPORARY_OUTPUT")
    names = [layer.name() for layer in layers]
    assert len(set(names)) == 6 and any("(july)" in name for name in names)


@pytest.mark.parametrize("how", ["script", "dialog", "loaded again"])
@pytest.mark.parametrize("name", ["pc.tif", "pc.img", "pc.dat"])
def test_an_open_layer_shows_the_new_result(
    provider, run, load, log, scene, tmp_path, like_windows, how, name
):
    path = str(tmp_path / name)
    (layer,) = load("unstandardized", INPUT=[scene], OUTPUT=path)
    layer.dataProvider().bandStatistics(1)  # QGIS saves these beside the file as it closes it
    shown(layer)
    again = {"INPUT": [scene], "OUTPUT": path, "COMPONENTS": 2}
    if how == "dialog":
        in_background(provider, "standardized", again, log)
    else:
        (run if how == "script" else load)("standardized", **again)
    assert top_to_bottom() == [layer] and layer.isValid() and layer.bandCount() == 2
    new = read_raster(path)[0]
    np.testing.assert_array_equal(shown(layer), new)
    stretch = layer.renderer().contrastEnhancement()
    assert stretch.maximumValue() == pytest.approx(np.percentile(new, 98), rel=1e-4)
    QgsProject.instance().clear()
    band = (dataset := gdal.Open(path)).GetRasterBand(1)
    assert dataset.RasterCount == 2 and band.GetMaximum() == pytest.approx(new.max())
    assert not list(tmp_path.glob(".raster-pca*"))


def test_a_file_that_another_program_holds_is_refused_and_its_layer_is_unchanged(
    run, load, log, scene, tmp_path, like_windows
):
    path = str(tmp_path / "pc.tif")
    (layer,) = load("unstandardized", INPUT=[scene], OUTPUT=path)
    layer.renderer().setOpacity(0.5)
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:32612"))
    layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(1, 2)])
    with open(path, "rb"), pytest.raises(QgsProcessingException, match="open in a program"):
        run("standardized", INPUT=[scene], OUTPUT=path)
    assert log.progress() < 5
    assert layer.isValid() and layer.renderer().opacity() == 0.5
    assert layer.crs().authid() == "EPSG:32612"
    assert layer.dataProvider().userNoDataValues(1) == [QgsRasterRange(1, 2)]


@pytest.mark.parametrize("name", ["points.gpkg", "points.shp", "points.geojson", "points.csv"])
def test_an_open_vector_layer_shows_the_new_result_in_its_own_style(
    run, scene, tmp_path, like_windows, name
):
    path = run("osp", INPUT=[scene], COMPONENTS=2, POINTS=tmp_path / name)["POINTS"]
    layer = opened(QgsVectorLayer(path, "mine"))
    layer.setOpacity(0.5)
    colour = layer.isSpatial() and layer.renderer().symbol().color().name()
    assert len(list(layer.getFeatures())) == 2
    run("osp", INPUT=[scene], COMPONENTS=4, POINTS=path)
    assert len(list(layer.getFeatures())) == layer.featureCount() == 4 and layer.name() == "mine"
    if colour:
        assert (layer.opacity(), layer.renderer().symbol().color().name()) == (0.5, colour)
    layer.startEditing()
    with pytest.raises(QgsProcessingException, match='"mine" is being edited'):
        run("osp", INPUT=[scene], COMPONENTS=3, POINTS=path)
    layer.rollBack()


def test_a_failed_run_loads_no_earlier_file_in_place_of_its_result(provider, log, scene, tmp_path):
    earlier = write_raster(tmp_path / "pc.tif", CUBE)
    context, output = (
        QgsProcessingContext(),
        QgsProcessingOutputLayerDefinition(earlier, QgsProject.instance()),
    )
    parameters = {"INPUT": [scene], "BANDS": "1-99", "OUTPUT": output}
    assert not provider.algorithm("standardized").create().run(parameters, context, log)[1]
    assert not context.layersToLoadOnCompletion()


def test_a_users_own_style_is_kept_and_ours_is_replaced(run, scene, tmp_path):
    path, style = str(tmp_path / "pc.tif"), tmp_path / "pc.qml"
    run("unstandardized", INPUT=[scene], OUTPUT=path)
    first = style.read_bytes()
    run("standardized", INPUT=[scene], OUTPUT=path)
    assert style.read_bytes() != first
    layer = QgsRasterLayer(path)
    layer.renderer().setOpacity(0.5)
    layer.saveNamedStyle(str(style))
    own = style.read_bytes()
    run("unstandardized", INPUT=[scene], OUTPUT=path)
    assert style.read_bytes() == own


@pytest.mark.parametrize("name", IDS)
def test_help_opens_a_page_of_the_manual_on_this_computer(provider, name):
    page = Path(QUrl(provider.algorithm(name).helpUrl()).toLocalFile())
    assert page.suffix == ".html" and f"pca:{name}" in unescape(page.read_text("utf-8"))


def test_the_manuals_pages_link_to_each_other(provider):
    folder = Path(QUrl(provider.algorithm("table").helpUrl()).toLocalFile()).parent
    pages = {page.name: page.read_text("utf-8") for page in folder.glob("*.html")}
    links = re.findall(r'href="([\w-]+\.html)#?([^"]*)"', "".join(pages.values()))
    assert len(links) > 20 and "<pre>" in pages["pca.html"]
    assert [(to, at) for to, at in links if at and f'id="{at}"' not in pages[to]] == []


def test_an_example_model_opens_the_page_of_its_last_step(provider):
    assert provider.algorithm("example_change").helpUrl() == provider.algorithm("change").helpUrl()


def test_qgis_4_is_offered_the_same_formats(provider):
    formats, extensions = zip(*provider.supportedOutputRasterLayerFormatAndExtensions())
    assert list(extensions) == provider.supportedOutputRasterLayerExtensions()
    assert all(map(gdal.GetDriverByName, formats)) and provider.defaultRasterFileFormat() == "GTiff"
