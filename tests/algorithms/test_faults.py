"""Whatever goes wrong in any algorithm: a message, nothing half-written, earlier files intact."""

import gc
import itertools
import json
import os
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingContext, QgsProcessingException, QgsProcessingFeedback

from catalogue import IDS, READ_RASTERS, WRITE_RASTERS, first_raster
from rasters import read_raster
from support import blas_threads, disk_full_at

TILES = ["COMPRESS=DEFLATE", "TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]


def rewrite(path, options=()):
    """Also puts the header first."""
    gdal.Translate(f"{path}.new.tif", path, creationOptions=list(options))
    os.replace(f"{path}.new.tif", path)


def files_among(destinations):
    return {key: Path(path) for key, path in destinations.items() if Path(path).suffix}


def without_report(destinations):
    """Drawing takes far longer than the rest, and a report is written like any text file."""
    return {key: path for key, path in destinations.items() if key != "REPORT"}


def contents(destinations):
    """What can be compared between runs: other formats record their time or their path."""
    return {
        key: read_raster(path).tobytes() if path.suffix == ".tif" else path.read_bytes()
        for key, path in files_among(destinations).items()
        if path.suffix in (".tif", ".csv")
    }


def elsewhere(destinations, folder):
    folder.mkdir()
    return {key: str(folder / Path(path).name) for key, path in destinations.items()}


@pytest.mark.parametrize("name", IDS)
@pytest.mark.parametrize("percent", [0, 60])
def test_cancelling(provider, name, inputs, earlier, percent):
    import processing

    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(lambda done: done >= percent and feedback.cancel())
    if not percent:
        feedback.cancel()
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        processing.run(f"pca:{name}", {**inputs, **earlier}, feedback=feedback)


@pytest.mark.parametrize("name", READ_RASTERS)
def test_a_truncated_input(run, name, inputs, earlier, either_error_mode):
    path = Path(first_raster(inputs))
    rewrite(str(path))
    os.truncate(path, path.stat().st_size - 20_000)
    with pytest.raises(QgsProcessingException, match=rf"^Cannot read .*{path.name}"):
        run(name, **inputs, **earlier)


@pytest.mark.parametrize("name", READ_RASTERS)
def test_an_input_that_is_corrupt_part_way(
    run, name, inputs, earlier, either_error_mode, small_windows
):
    path = first_raster(inputs)
    rewrite(path, TILES)
    dataset = gdal.Open(path)
    tile = int(dataset.GetRasterBand(1).GetMetadataItem("BLOCK_OFFSET_0_2", "TIFF"))
    with open(path, "r+b") as file:
        file.seek(tile)
        file.write(bytes(300))
    with pytest.raises(QgsProcessingException, match=rf"^Cannot read .*{Path(path).name}"):
        run(name, **inputs, **earlier)


@pytest.mark.parametrize("name", IDS)
def test_a_disk_that_fills_at_any_output(provider, run, name, inputs, earlier, either_error_mode):
    required = {
        output.name(): earlier[output.name()]
        for output in provider.algorithm(name).destinationParameterDefinitions()
        if not output.flags() & output.Flag.FlagOptional
    }
    for key, path in (required or without_report(earlier)).items():
        with (
            disk_full_at(200),
            pytest.raises(QgsProcessingException, match=f"^Cannot write {path}"),
        ):
            run(name, **inputs, **{key: path})


@pytest.mark.parametrize(
    ("name", "key", "suffix"),
    [
        *(("table", "OUTPUT", suffix) for suffix in (".gpkg", ".csv", ".geojson", ".xlsx")),
        *(("crosta", "POLYGONS", suffix) for suffix in (".gpkg", ".shp", ".fgb")),
        *(("standardized", "OUTPUT", suffix) for suffix in (".tif", ".img", ".dat")),
        ("contributions", "REPORT", ".html"),
    ],
)
def test_a_disk_that_fills_just_before_the_end(
    run, name, key, suffix, inputs, tmp_path, either_error_mode
):
    path = tmp_path / f"result{suffix}"
    run(name, **inputs, **{key: path})
    largest = max(file.stat().st_size for file in tmp_path.glob("result.*"))
    whole = path.read_bytes()
    for room in (largest // 2, largest - 100):
        with (
            disk_full_at(room),
            pytest.raises(QgsProcessingException, match=f"^Cannot write {path}"),
        ):
            run(name, **inputs, **{key: path})
    assert path.read_bytes() == whole


@pytest.mark.parametrize("name", IDS)
def test_a_kill_at_any_moment_would_leave_each_file_old_or_complete(
    provider, name, inputs, destinations, monkeypatch
):
    """A killed process leaves the disk as it is, so it is looked at around every step."""
    import processing

    destinations = without_report(destinations)
    files, seen = list(files_among(destinations).values()), []
    for file in files:
        file.write_text("earlier")

    def look(*_):
        seen.append([file.read_bytes() for file in files])

    replace = os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: (look(), replace(*paths), look()))
    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(look)
    processing.run(f"pca:{name}", {**inputs, **destinations}, feedback=feedback)
    for file, states in zip(files, zip(*seen)):
        assert set(states) == {b"earlier", file.read_bytes()}


@pytest.mark.parametrize("name", IDS)
def test_no_output_can_replace_an_input_or_another_output(run, name, inputs, earlier, tmp_path):
    given = [path for value in inputs.values() for path in np.ravel(value).tolist()]
    given = [*Path(given[0]).glob("*_B[17].TIF")] if name == "stack" else given
    before = [Path(path).read_bytes() for path in given]
    numbers = itertools.count()

    def link_to(target, like):
        link = tmp_path / f"link{next(numbers)}{like.suffix}"
        link.symlink_to(target)
        return link

    files = files_among(earlier)
    for (key, file), path in itertools.product(files.items(), given):
        with pytest.raises(QgsProcessingException, match="would destroy the input"):
            run(name, **inputs, **{**earlier, key: link_to(path, file)})
    for (_, first), (key, file) in itertools.combinations(files.items(), 2):
        with pytest.raises(QgsProcessingException, match="two outputs"):
            run(name, **inputs, **{**earlier, key: link_to(first, file)})
    assert given and [Path(path).read_bytes() for path in given] == before


@pytest.mark.parametrize("name", WRITE_RASTERS)
def test_the_source_of_a_vrt_is_no_destination(run, name, inputs, earlier):
    path = first_raster(inputs)
    gdal.Translate(f"{path}.vrt", path).FlushCache()
    inputs["BEFORE" if name == "change" else "INPUT"][0] = f"{path}.vrt"
    with pytest.raises(QgsProcessingException, match="would destroy the input"):
        run(name, **inputs, **{**earlier, "OUTPUT": path})


@pytest.mark.parametrize("name", IDS)
def test_overwriting_leaves_nothing_stale(run, name, inputs, destinations, tmp_path):
    destinations = without_report(destinations)
    for file in files_among(destinations).values():
        endings = ("-wal",) if file.suffix == ".gpkg" else (".aux.xml", ".ovr", ".msk")
        for stale in (file, *(Path(f"{file}{ending}") for ending in endings)):
            stale.write_text("stale")
    run(name, **inputs, **destinations)
    left = [file for file in (tmp_path / "out").rglob("*") if file.is_file()]
    assert left and all(file.read_bytes() != b"stale" for file in left)


@pytest.mark.parametrize("name", IDS)
def test_runs_at_once_agree_and_leave_the_process_as_it_was(
    provider, name, inputs, destinations, tmp_path, small_windows
):
    def run_into(paths):
        context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
        assert provider.algorithm(name).create().run({**inputs, **paths}, context, feedback)[1]
        return contents(paths)

    def state():
        options = "GTIFF_DIRECT_IO", "GDAL_ERROR_ON_LIBJPEG_WARNING", "GDAL_NUM_THREADS"
        return (
            (gdal.GetUseExceptions(), gdal.GetCacheMax(), *map(gdal.GetConfigOption, options)),
            (np.geterr(), blas_threads(), list(warnings.filters)),
        )

    if name in READ_RASTERS:
        rewrite(first_raster(inputs), TILES)
    destinations = without_report(destinations)
    alone, before = run_into(destinations), state()
    with ThreadPoolExecutor(2) as pool:
        folders = [elsewhere(destinations, tmp_path / folder) for folder in "ab"]
        assert list(pool.map(run_into, folders)) == [alone] * 2
    assert state() == before


@pytest.mark.parametrize("name", IDS)
def test_no_file_stays_open(run, name, inputs, destinations, tmp_path, monkeypatch, small_windows):
    if name in READ_RASTERS:
        rewrite(first_raster(inputs), TILES)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))  # so that scratch files count too
    gc.disable()
    try:
        run(name, **inputs, **without_report(destinations))
        open_files = [os.path.realpath(entry) for entry in Path("/dev/fd").iterdir()]
    finally:
        gc.enable()
    assert not [path for path in open_files if path.startswith(str(tmp_path))]


@pytest.mark.parametrize("name", WRITE_RASTERS)
def test_lack_of_scratch_space_changes_no_result(
    run, name, inputs, destinations, tmp_path, monkeypatch, small_windows
):
    def results(folder):
        paths = elsewhere(without_report(destinations), tmp_path / folder)
        run(name, **inputs, **paths)
        found = contents(paths)
        if name == "change":  # measured again in other windows, where float32 rounds otherwise
            magnitude = np.frombuffer(found["MAGNITUDE"]).tolist()
            found["MAGNITUDE"] = magnitude if folder != "plenty" else pytest.approx(magnitude, 1e-4)
            del found["KIND_TABLE"]  # it holds means of the magnitude
        return found

    rewrite(first_raster(inputs), TILES)
    plenty = results("plenty")
    monkeypatch.setattr("raster_pca.raster.engine.spool._MOST_BYTES", 30_000)
    assert results("little") == plenty
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert results("none") == plenty


@pytest.mark.parametrize(
    ("name", "key"),
    [
        *((name, "MODEL") for name in ("apply", "contributions", "explain", "inverse")),
        ("reconstruct", "MODEL"),
        ("merge", "MODELS"),
        ("standardized", "REFERENCE"),
    ],
)
def test_a_model_that_cannot_be_used(run, name, key, inputs, earlier, originals, tmp_path):
    text, path = (originals / "model.json").read_text(), tmp_path / "bad.json"
    for damaged, message in (
        (text[: len(text) // 2], "not a whole Raster PCA model"),
        (json.dumps({**json.loads(text), "mean": [1, 2]}), "damaged .*mean"),
        (json.dumps({**json.loads(text), "format_version": 2}), "update Raster PCA"),
    ):
        path.write_text(damaged)
        with pytest.raises(QgsProcessingException, match=rf"bad\.json.*{message}"):
            run(name, **{**inputs, key: [path] if name == "merge" else path}, **earlier)


@pytest.mark.parametrize("name", IDS)
def test_without_scipy_and_matplotlib(run, log, name, inputs, destinations, monkeypatch):
    for module in {"scipy", "matplotlib", *sys.modules}:
        if module.partition(".")[0] in ("scipy", "matplotlib"):
            monkeypatch.setitem(sys.modules, module, None)
    destinations.pop("POLYGONS", None)
    if name in ("change", "classify", "mosaic"):
        with pytest.raises(QgsProcessingException, match="needs scipy"):
            run(name, **inputs, **destinations)
    else:
        run(name, **inputs, **destinations)
        assert all(map(os.path.exists, destinations.values()))
        assert ("no matplotlib" in str(log)) == ("REPORT" in destinations)


@pytest.mark.parametrize(
    ("name", "limit", "message"),
    [
        ("standardized", "raster.read.source.MAX_BANDS", "more than the 5 bands"),
        ("apply", "core.model.file.MAX_MODEL_BYTES", "a model may be"),
        ("table", "jobs.common.delimited.MAX_BYTES", "larger than"),
        ("explain", "jobs.explain.MAX_ROWS", "more than 5 rows"),
    ],
)
def test_input_past_a_limit_is_refused(run, name, limit, message, inputs, earlier, monkeypatch):
    monkeypatch.setattr(f"raster_pca.{limit}", 5)
    with pytest.raises(QgsProcessingException, match=message):
        run(name, **inputs, **earlier)


def test_a_file_that_a_vector_format_adds_cannot_replace_an_input(run, originals, tmp_path):
    scene = tmp_path / "scene.dat"
    gdal.Translate(str(scene), str(originals / "scene.tif"), format="ENVI")
    before = scene.read_bytes()
    with pytest.raises(QgsProcessingException, match="would destroy the input"):
        run("osp", INPUT=[scene], POINTS=tmp_path / "scene.tab")
    assert scene.read_bytes() == before
    assert os.path.exists(run("osp", INPUT=[scene], POINTS=tmp_path / "picks.mif")["POINTS"])


@pytest.mark.parametrize(
    ("name", "key"), [("alteration", "ANOMALIES"), ("change", "CHANGE"), ("classify", "OUTPUT")]
)
def test_lossy_options_never_change_a_class(run, name, key, inputs, tmp_path):
    run(name, **inputs, **{key: tmp_path / "plain.tif"})
    options = "COMPRESS=DEFLATE PREDICTOR=3 DISCARD_LSB=2"
    run(name, **inputs, **{key: tmp_path / "packed.tif"}, CREATION_OPTIONS=options)
    np.testing.assert_array_equal(*read_raster(tmp_path / "plain.tif", tmp_path / "packed.tif"))
    assert gdal.Open(str(tmp_path / "packed.tif")).GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE")
