"""Putting results in place on the disks and systems that users have."""

import errno
import os
from pathlib import Path

import pytest
from osgeo import gdal

from raster_pca import api
from raster_pca.core.errors import PcaError
from raster_pca.raster.write.staging import Staging
from rasters import read_raster, write_raster
from support import assert_images, correlated_cube, svd_pca

CUBE = correlated_cube()


@pytest.fixture
def scene(tmp_path):
    return write_raster(tmp_path / "in.tif", CUBE)


@pytest.fixture
def exfat_on_macos(monkeypatch):
    """No links, and each file has a ._ twin that is listed and that moves with it."""
    listed, replace = Path.iterdir, os.replace

    def twin(path):
        return Path(path).with_name(f"._{Path(path).name}")

    def iterdir(folder):
        for file in [file for file in listed(folder) if not file.name.startswith("._")]:
            twin(file).touch()
        return listed(folder)

    def move(source, target):
        replace(source, target)
        if twin(source).exists():
            replace(twin(source), twin(target))

    def link(*_):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    monkeypatch.setattr(Path, "iterdir", iterdir)
    monkeypatch.setattr(os, "replace", move)
    monkeypatch.setattr(os, "link", link)


@pytest.mark.parametrize("name", ["pc.tif", "pc.dat"])
def test_writing_and_overwriting_on_exfat(scene, tmp_path, exfat_on_macos, name):
    for standardize in False, True:
        api.pca(scene, api.Outputs(tmp_path / name, tmp_path / "m.json"), standardize=standardize)
        assert_images(read_raster(tmp_path / name), svd_pca(CUBE, standardize)[2])
    assert not list(tmp_path.glob(".raster-pca*"))


def test_names_that_differ_only_in_case_are_one_destination(tmp_path):
    files = Staging()
    files.claim(tmp_path / "pc.tif")
    with pytest.raises(PcaError, match="two outputs"):
        files.claim(tmp_path / "PC.tif")


@pytest.mark.skipif(os.name != "nt", reason="only Windows cannot replace an open file")
class TestHeldFiles:
    def test_one_is_refused_before_the_work(self, scene, tmp_path):
        api.pca(scene, tmp_path / "pc.tif")
        held, run, progress = gdal.Open(str(tmp_path / "pc.tif")), api.Run(), []
        run.feedback.progress = progress.append
        with pytest.raises(PcaError, match=r"pc\.tif, which is open in a program"):
            api.pca(scene, tmp_path / "pc.tif", standardize=True, run=run)
        assert not progress and not list(tmp_path.glob(".raster-pca*"))
        assert_images(held.ReadAsArray(), svd_pca(CUBE)[2])

    def test_one_that_is_opened_during_the_work_changes_nothing(self, scene, tmp_path):
        outputs = api.Outputs(tmp_path / "pc.tif", tmp_path / "m.json")
        api.pca(scene, outputs)
        before = {file: file.read_bytes() for file in tmp_path.iterdir()}
        with pytest.raises(PcaError, match="open in a program"), api.Run() as run:  # noqa: PT012
            api.pca(scene, outputs, standardize=True, run=run)
            held = (tmp_path / "pc.tif").open("rb")
        held.close()
        assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
