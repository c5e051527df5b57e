"""Scratch space: costly input is decoded once, and lack of room only costs time."""

import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from osgeo import gdal

from raster_pca.api import Feedback, Run, classify, pca
from raster_pca.core.statistics.pixels import Pixels
from raster_pca.raster.engine import spool
from raster_pca.raster.engine.kept_pixels import KeptPixels
from raster_pca.raster.engine.windows import Tiling
from raster_pca.raster.geometry.grid import Window
from raster_pca.raster.read import source
from raster_pca.raster.read.files import OpenFiles
from rasters import read_raster, write_raster
from support import assert_images, correlated_cube, disk_full_at, svd_pca

CUBE = correlated_cube(4, 96, 128).astype("int16")
TILES = ["COMPRESS=LZW", "TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]
pytestmark = pytest.mark.usefixtures("small_windows")


@pytest.fixture
def decoded(monkeypatch):
    """How many values have been read through GDAL."""
    counts, fill = Counter(), OpenFiles._fill

    def counting(self, file, indices, window, out):
        counts["values"] += out.size
        fill(self, file, indices, window, out)

    monkeypatch.setattr(OpenFiles, "_fill", counting)
    return counts


def test_compressed_input_is_decoded_once_even_with_a_margin(tmp_path, decoded):
    scene = write_raster(tmp_path / "z.tif", CUBE, options=TILES)
    classify(scene, tmp_path / "classes.tif", classes=2, run=Run(threads=1))
    assert CUBE.size <= decoded["values"] <= 1.2 * CUBE.size  # one window is screened first


@pytest.mark.parametrize("interleave", ["BAND", "PIXEL"])
@pytest.mark.parametrize("room", [1 << 30, 0])
def test_a_file_in_one_piece(tmp_path, monkeypatch, decoded, interleave, room):
    monkeypatch.setattr(source, "_LARGE_VALUES", 1000)
    monkeypatch.setattr(spool, "_MOST_BYTES", room)
    options = ["COMPRESS=LZW", "BLOCKYSIZE=96", f"INTERLEAVE={interleave}"]
    pca(write_raster(tmp_path / "z.tif", CUBE, options=options), tmp_path / "pc.tif")
    assert_images(read_raster(tmp_path / "pc.tif"), svd_pca(CUBE)[2])
    assert (decoded["values"] == CUBE.size) == bool(room)


def test_a_scratch_disk_that_fills_costs_only_time(tmp_path):
    scene = write_raster(tmp_path / "z.tif", CUBE, options=TILES)
    with disk_full_at(CUBE.nbytes // 2):
        found = classify(scene, classes=2)
    np.testing.assert_array_equal(found.map.images, classify(scene, classes=2).map.images)


def test_scratch_space_gives_way_to_the_output(tmp_path, monkeypatch):
    run = Run()

    def usage(_):
        return SimpleNamespace(free=2.2 * CUBE.nbytes - run.spool._used)

    monkeypatch.setattr(shutil, "disk_usage", usage)
    pca(write_raster(tmp_path / "z.tif", CUBE, options=TILES), tmp_path / "pc.tif", run=run)
    assert_images(read_raster(tmp_path / "pc.tif"), svd_pca(CUBE)[2])


def test_scratch_files_have_no_name_and_go_while_the_output_is_written(tmp_path, monkeypatch):
    class Watcher(Feedback):
        def progress(self, fraction):
            assert os.name == "nt" or not list(folder.iterdir())  # Windows deletes on closing
            used.append(run.spool._used)

    folder, used = Path(tempfile.mkdtemp(dir=tmp_path)), []
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr(spool, "_LEAST_FILE_BYTES", 10_000)
    run = Run(Watcher())
    pca(write_raster(tmp_path / "z.tif", CUBE, options=TILES), tmp_path / "pc.tif", run=run)
    assert max(used) >= CUBE.nbytes and used[-2] == 0 and not list(folder.iterdir())


@given(st.integers(0, 10**6), st.integers(1, 9), st.integers(1, 9), st.integers(1, 3))
def test_any_window_can_be_joined_from_kept_tiles(seed, width, height, margin):
    random, extent = np.random.default_rng(seed), Window(3, 2, 14, 11)
    values = random.integers(1, 99, (2, *extent.shape)).astype("int16")
    valid = random.random(extent.shape) < random.choice([0.02, 0.9])

    def make(window):
        made.append(window)
        part = window.within(extent)
        return Pixels.of(values[(..., *part)].reshape(2, -1), valid[part].ravel())

    made, tiling = [], Tiling(extent, (width, height))
    with Run() as run:
        kept = KeptPixels(make, tiling, run.spool)
        for tile in tiling.windows:
            kept.get(tile)
        window = tiling.windows[seed % len(tiling.windows)].grown(margin).clipped(extent)
        joined = kept.get(window)
    assert made == tiling.windows
    np.testing.assert_array_equal(joined.valid, make(window).valid)
    np.testing.assert_array_equal(joined.values(), make(window).values())


def test_a_job_leaves_no_scratch_to_the_next_in_its_run(tmp_path):
    with Run() as run:
        classify(write_raster(tmp_path / "z.tif", CUBE, options=TILES), classes=2, run=run)
        assert run.spool._used == 0 and run.spool.has_room(CUBE.nbytes)


def test_interleaved_bands_are_parted_a_few_rows_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr("raster_pca.raster.read.reader._MOST_VALUES_AT_ONCE", 3 * CUBE[:, 0].size)
    pca(write_raster(tmp_path / "p.tif", CUBE, options=["INTERLEAVE=PIXEL"]), tmp_path / "pc.tif")
    assert_images(read_raster(tmp_path / "pc.tif"), svd_pca(CUBE)[2])


def test_a_vrt_of_a_multiband_file_does_not_fill_gdals_cache(tmp_path, small_windows, monkeypatch):
    monkeypatch.setattr("raster_pca.raster.read.files._MOST_CACHED_BYTES", 1 << 18)
    tiles = ["TILED=YES", "BLOCKXSIZE=64", "BLOCKYSIZE=64"]
    scene = write_raster(tmp_path / "a.tif", correlated_cube(4, 640, 640), options=tiles)
    gdal.Translate(str(tmp_path / "a.vrt"), scene).FlushCache()
    used = [gdal.GetCacheUsed()]

    class Watching(Feedback):
        def progress(self, fraction):
            used.append(gdal.GetCacheUsed())

    pca(tmp_path / "a.vrt", run=Run(Watching(), threads=1))
    assert len(used) > 10 and max(used) - used[0] < 3 << 20  # of the scene's 13 MB
