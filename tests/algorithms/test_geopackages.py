"""A vector output goes into a GeoPackage without harm to what else it holds."""

import sqlite3
from contextlib import closing

import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException, QgsProject, QgsVectorLayer

from raster_pca.core.errors import PcaError
from raster_pca.raster.write.staging import Staging
from rasters import write_raster
from support import correlated_cube

FORMS = {
    "{}": "work",
    "{}|layername=my points": "my points",
    "ogr:dbname='{}' table=\"my points\" (geom)": "my points",
}


@pytest.fixture
def osp(run, tmp_path):
    scene = write_raster(tmp_path / "scene.tif", correlated_cube(5))
    return lambda to, count: run("osp", INPUT=[scene], COMPONENTS=count, POINTS=to)["POINTS"]


@pytest.fixture
def package(osp, tmp_path):
    """It holds a raster and the vector layer "mine"."""
    path = str(tmp_path / "work.gpkg")
    options = {
        "bandList": [1],
        "outputType": gdal.GDT_Byte,
        "creationOptions": ["RASTER_TABLE=dem"],
    }
    gdal.Translate(path, str(tmp_path / "scene.tif"), **options)
    gdal.VectorTranslate(path, osp(tmp_path / "a.shp", 3), layerName="mine", accessMode="update")
    return path


def rows(path):
    with closing(sqlite3.connect(path)) as database:
        names = [name for (name,) in database.execute("SELECT table_name FROM gpkg_contents")]
        return {n: database.execute(f'SELECT count(*) FROM "{n}"').fetchone()[0] for n in names}


@pytest.mark.parametrize("form", FORMS)
def test_other_layers_are_kept_even_while_they_are_edited(osp, package, form):
    mine = QgsProject.instance().addMapLayer(QgsVectorLayer(f"{package}|layername=mine"))
    assert mine.startEditing() and mine.deleteFeature(1)
    for count in 2, 4:
        assert QgsVectorLayer(osp(form.format(package), count)).featureCount() == count
    assert mine.commitChanges()
    QgsProject.instance().clear()
    assert rows(package) == {"dem": 1, "mine": 2, FORMS[form]: 4}


@pytest.mark.parametrize("form", FORMS)
def test_a_new_package_has_only_the_layer(osp, tmp_path, form):
    path = tmp_path / "work.gpkg"
    assert QgsVectorLayer(osp(form.format(path), 2)).featureCount() == 2
    assert rows(path) == {FORMS[form]: 2}


def test_an_input_may_share_the_package_but_not_the_layer(run, package):
    mine = f"{package}|layername=mine"
    run("table", INPUT=mine, OUTPUT=package)
    with pytest.raises(QgsProcessingException, match="would destroy the input"):
        run("table", INPUT=mine, OUTPUT=mine)
    assert rows(package) == {"dem": 1, "mine": 3, "work": 3}


def test_a_rasters_name_is_refused(osp, package):
    with pytest.raises(QgsProcessingException, match='already has a raster named "dem"'):
        osp(f"{package}|layername=DEM", 2)


def test_a_locked_package_is_left_as_it_was(osp, package, monkeypatch):
    monkeypatch.setenv("SQLITE_BUSY_TIMEOUT", "10")
    with closing(sqlite3.connect(package)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(QgsProcessingException, match="no program is editing it"):
            osp(f"{package}|layername=mine", 2)
    assert rows(package) == {"dem": 1, "mine": 3}


def test_two_outputs_may_share_a_package_but_not_a_layer(tmp_path):
    files = Staging()
    for layer in "a", "b":
        files.claim(tmp_path / "work.gpkg", layer)
    with pytest.raises(PcaError, match="two outputs"):
        files.claim(tmp_path / "work.gpkg", "A")
