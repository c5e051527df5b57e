"""Whatever goes wrong: one sentence, no partial file, and the earlier result intact."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from osgeo import gdal

from raster_pca.api import Cancelled, Feedback, Imagery, Outputs, PcaError, Run, pca
from raster_pca.raster.gdal_calls import gdal_errors, thread_option
from raster_pca.raster.write.sidecars import STYLE_MARK
from rasters import needs_drivers, read_raster, write_raster
from support import assert_images, correlated_cube, disk_full_at, svd_pca

CUBE = correlated_cube(4, 300, 200).astype("int16")
pytestmark = pytest.mark.usefixtures("small_windows")


class Watcher(Feedback):
    def __init__(self, cancel_at=2.0):
        self.cancel_at, self.fractions = cancel_at, [0]

    def progress(self, fraction):
        self.fractions.append(fraction)

    def cancelled(self):
        return self.fractions[-1] >= self.cancel_at


@pytest.fixture
def scene(tmp_path):
    return write_raster(tmp_path / "in.tif", CUBE)


@pytest.fixture
def outputs(tmp_path):
    """Destinations that already hold files, which must be all that is there afterwards."""
    folder = tmp_path / "out"
    folder.mkdir()
    for name in ("pc.tif", "model.json"):
        (folder / name).write_text("earlier")
    yield Outputs(folder / "pc.tif", folder / "model.json")
    assert [file.read_text() for file in folder.iterdir()] == ["earlier"] * 2


def test_progress_rises_in_small_steps(scene, tmp_path):
    watcher = Watcher()
    pca(scene, tmp_path / "pc.tif", run=Run(watcher))
    steps = np.diff(watcher.fractions)
    assert watcher.fractions[-1] == 1 and steps.min() > 0 and steps.max() < 0.1


@pytest.mark.parametrize("cancel_at", [0, 0.2, 0.7, 0.95])
def test_cancelling(scene, outputs, cancel_at):
    watcher = Watcher(cancel_at)
    with pytest.raises(Cancelled):
        pca(scene, outputs, run=Run(watcher))
    assert watcher.fractions[-1] < cancel_at + 0.05


@pytest.mark.parametrize(
    ("name", "driver", "options"),
    [
        ("a.tif", "GTiff", []),
        ("a.tif", "GTiff", ["TILED=YES"]),
        ("a.tif", "GTiff", ["INTERLEAVE=BAND"]),
        ("a.tif", "GTiff", ["COMPRESS=DEFLATE"]),
        ("a.dat", "ENVI", []),
        ("a.bil", "EHdr", []),
        ("a.img", "HFA", []),
    ],
)
def test_a_truncated_input(tmp_path, scene, outputs, either_error_mode, name, driver, options):
    path = str(tmp_path / name)
    gdal.Translate(path, scene, format=driver, creationOptions=options)
    gdal.BuildVRT(path + ".vrt", [path]).FlushCache()
    os.truncate(path, os.path.getsize(path) // 3)
    for given in (path, path + ".vrt"):
        with pytest.raises(PcaError, match=name):
            pca(given, outputs)


def test_a_full_disk(tmp_path, outputs, either_error_mode):
    scene = write_raster(tmp_path / "in.tif", CUBE * (np.arange(300) < 200)[:, None], nodata=0)
    for room, name in (
        (500, "model.json"),
        (200_000, "pc.tif"),
        (CUBE.size * 3, "pc.tif"),
        (CUBE.size * 4, "pc.tif"),
    ):
        with disk_full_at(room), pytest.raises(PcaError, match=f"Cannot write .*{name}"):
            pca(scene, outputs)


def test_a_killed_process_leaves_nothing_that_looks_finished(scene, tmp_path):
    script = (
        "import os, sys; from raster_pca.api import *\n"
        "class Killer(Feedback):\n"
        "    def progress(self, fraction): fraction > 0.9 and os.kill(os.getpid(), 9)\n"
        "pca(sys.argv[1], sys.argv[2], run=Run(Killer()))"
    )
    (tmp_path / "pc.tif").write_text("earlier")
    killed = subprocess.run([sys.executable, "-c", script, scene, tmp_path / "pc.tif"], check=False)
    assert abs(killed.returncode) == 9 and (tmp_path / "pc.tif").read_text() == "earlier"
    (left,) = {file.name for file in tmp_path.iterdir()} - {"in.tif", "pc.tif"}
    assert left.startswith(".raster-pca-partial-")


def test_bad_requests_are_refused_before_the_statistics(scene, tmp_path, outputs, monkeypatch):
    monkeypatch.setattr("raster_pca.raster.engine.engine.Engine.fold", None)
    (tmp_path / "text.tif").write_text("not an image")
    for imagery, wanted, message in (
        (tmp_path / "text.tif", outputs, r"Cannot open .*text\.tif"),
        (tmp_path / "absent.tif", outputs, r"Cannot open .*absent\.tif"),
        (Imagery(scene, bands="5"), outputs, "band 5"),
        (Imagery(scene, bands="2"), outputs, "two usable bands"),
        (Imagery(scene, nodata="many"), outputs, "nodata"),
        (scene, Outputs(components=5), "components is 5"),
        (scene, Outputs(components=2, variance=90), "only one"),
        (scene, tmp_path / "absent" / "pc.tif", "Cannot write"),
        (scene, tmp_path / "pc.png", r"\.tif"),
        (scene, Outputs(outputs.raster, creation_options=["COMPRES=LZW"]), "COMPRES=LZW"),
        (scene, Outputs(outputs.raster, creation_options=["COMPRESS=LZX"]), "COMPRESS=LZX"),
        (scene, Outputs(outputs.raster, outputs.raster), "two outputs"),
    ):
        with pytest.raises(PcaError, match=message) as error:
            pca(imagery, wanted)
        assert "\n" not in str(error.value)


def test_an_input_is_never_a_destination(scene, tmp_path):
    # Symbolic links need a privilege on Windows.
    (os.link if os.name == "nt" else os.symlink)(scene, tmp_path / "link.tif")
    os.link(scene, tmp_path / "hard.tif")
    gdal.BuildVRT(str(tmp_path / "inner.vrt"), [scene]).FlushCache()
    gdal.BuildVRT(str(tmp_path / "outer.vrt"), [str(tmp_path / "inner.vrt")]).FlushCache()
    other = write_raster(tmp_path / "other.tif", CUBE)
    for given, destination in (
        (scene, scene),
        (scene, tmp_path / "link.tif"),
        (scene, tmp_path / "hard.tif"),
        (tmp_path / "outer.vrt", scene),
        (Imagery(other, mask=scene), scene),
    ):
        with pytest.raises(PcaError, match="would destroy the input"):
            pca(given, destination)
    np.testing.assert_array_equal(read_raster(scene), CUBE)


def test_overwriting_leaves_no_stale_overviews_or_statistics(scene, tmp_path):
    for suffix in ("", ".ovr", ".aux.xml", ".msk"):
        (tmp_path / f"pc.tif{suffix}").write_text("earlier")
    pca(scene, tmp_path / "pc.tif")
    assert {file.name for file in tmp_path.iterdir()} == {"in.tif", "pc.tif"}


def test_if_one_output_cannot_be_published_none_is(scene, outputs, monkeypatch):
    def replace(source, target):
        if str(target) == str(outputs.raster) and not str(source).endswith(".old"):
            raise PermissionError(13, "In use")
        really(source, target)

    really = os.replace
    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(PcaError, match=r"Cannot write .*pc\.tif \(In use\)"):
        pca(scene, outputs)


def test_another_files_envi_header_is_kept(scene, tmp_path):
    other = write_raster(tmp_path / "keep.bil", CUBE, driver="ENVI")
    with pytest.raises(PcaError, match="the header of another file"):
        pca(scene, tmp_path / "keep.dat")
    np.testing.assert_array_equal(read_raster(other), CUBE)
    for components in (4, 2):
        pca(scene, Outputs(tmp_path / "own.dat", components=components))
    assert len(read_raster(tmp_path / "own.dat")) == 2


def test_a_product_given_as_input_points_to_the_stack(tmp_path):
    with pytest.raises(PcaError, match="pca:stack"):
        pca(tmp_path)


def test_work_folders_of_killed_runs_are_removed_once_they_are_old(scene, tmp_path):
    for name, age in (("0123abcd", 3 * 24 * 3600), ("4567abcd", 3600)):
        work = tmp_path / f".raster-pca-partial-{name}"
        work.mkdir()
        (work / "pc.tif").write_text("half")
        for path in (work / "pc.tif", work):
            os.utime(path, (time.time() - age,) * 2)
    pca(scene, tmp_path / "pc.tif")
    assert [path.name[-8:] for path in tmp_path.glob(".raster-pca-*")] == ["4567abcd"]


@pytest.mark.parametrize("name", ["pc.tif", "pc.img"])
def test_overwriting_removes_erdas_overviews_and_our_own_style(scene, tmp_path, name):
    pca(scene, tmp_path / name)
    needs_drivers("HFA")
    with thread_option("USE_RRD", "YES"), thread_option("HFA_USE_RRD", "YES"):
        gdal.Open(str(tmp_path / name), int(name == "pc.img")).BuildOverviews("NEAREST", [2])
    (tmp_path / "pc.qml").write_text(STYLE_MARK)
    assert len(list(tmp_path.glob("pc.*"))) >= 3
    pca(scene, tmp_path / name, standardize=True)
    dataset = gdal.Open(str(tmp_path / name))
    assert dataset.GetRasterBand(1).GetOverviewCount() == 0 and not (tmp_path / "pc.qml").exists()


def test_overwriting_works_on_a_file_system_without_links(scene, tmp_path, monkeypatch):
    def link(*_):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setattr(os, "link", link)
    (tmp_path / "pc.tif").write_text("earlier")
    pca(scene, tmp_path / "pc.tif")
    assert_images(read_raster(tmp_path / "pc.tif"), svd_pca(CUBE)[2])


def test_the_overviews_of_a_namesake_are_kept(scene, tmp_path):
    shutil.copy(scene, tmp_path / "pc.tif")
    needs_drivers("HFA")
    with thread_option("USE_RRD", "YES"):
        gdal.Open(str(tmp_path / "pc.tif")).BuildOverviews("NEAREST", [2])
    for _ in range(2):
        pca(scene, tmp_path / "pc.img")
    assert (tmp_path / "pc.aux").exists()


@pytest.mark.parametrize(
    ("causes", "said"),
    [
        ([f"Write error at scanline {row}" for row in range(900)], "Write error at scanline 0"),
        (["a.tif: bad block.", "Read error at 12"], "a.tif: bad block; Read error at 12"),
    ],
)
def test_each_of_gdals_causes_is_told_once(causes, said):
    with pytest.raises(PcaError) as raised, gdal_errors("Cannot go on"):
        raise RuntimeError("\nMay be caused by: ".join(causes))
    assert str(raised.value) == f"Cannot go on ({said})."
