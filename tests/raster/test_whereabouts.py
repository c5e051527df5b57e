"""Outputs find their sources without naming their folders."""

import shutil
from pathlib import Path

import pytest

from raster_pca.core.model.history import History, short_names, without_folders
from raster_pca.raster.write.whereabouts import follow, routes_to


@pytest.fixture
def project(tmp_path):
    for folder in ("work/Client X", "work/out", *(f"work/other {n}" for n in range(300))):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "work/Client X/a.nc").touch()
    return tmp_path / "work"


@pytest.mark.parametrize("form", ["{}", 'NETCDF:"{}":red'])
def test_a_source_is_found_when_the_output_or_the_whole_project_has_moved(project, form):
    source = form.format(project / "Client X" / "a.nc")
    routes = routes_to(source, str(project / "out"))
    assert not any(name in "".join(routes) for name in ("Client", "work", project.parent.name))
    assert follow(routes, str(project.parent)) == [source]
    moved = Path(shutil.move(project, project.with_name("moved")))
    assert follow(routes, str(moved / "out")) == [form.format(moved / "Client X" / "a.nc")]
    (moved / "Client X" / "a.nc").unlink()
    assert follow(routes, str(moved / "out")) == [form.format("a.nc")]


def test_the_plain_paths_of_release_0_1_are_followed(project):
    source = str(project / "Client X" / "a.nc")
    assert follow(["/gone/a.nc", "../Client X/a.nc"], str(project / "out")) == [source]


@pytest.mark.parametrize(
    ("source", "short"),
    [
        ("/home/someone/Client X/a.tif", "a.tif"),
        ("C:\\Users\\someone\\a.tif", "a.tif"),
        ("/home/someone/product/", "product"),
        ('HDF5:"/home/someone/a.h5"://site/cube', 'HDF5:"a.h5"://site/cube'),
        ("/vsizip//home/someone/a.zip/IMG/b.jp2", "/vsizip/a.zip/IMG/b.jp2"),
        ("/home/someone/a.gpkg|subset=kind='a/b'", "a.gpkg|subset=kind='a/b'"),
    ],
)
def test_a_source_without_its_folders(source, short):
    assert without_folders(source) == short


def test_namesakes_stay_apart():
    names = short_names(["/a/2019/B4.tif", "/a/2020/B4.tif", "/a/out.tif"])
    assert list(names.values()) == ["folder1/B4.tif", "folder2/B4.tif", "out.tif"]


def test_the_history_of_an_old_model_is_passed_on_without_folders():
    old = History(("/home/someone/a.tif",), command="qgis_process -- 'INPUT=/home/someone/a.tif'")
    assert old.shareable() == History(("a.tif",))
