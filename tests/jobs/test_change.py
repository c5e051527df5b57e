import tempfile

import numpy as np
import pytest
from scipy import ndimage
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from raster_pca.api import ChangeOutputs, change
from raster_pca.core.errors import Cancelled, PcaError
from raster_pca.core.methods.change.components import METHODS
from raster_pca.core.methods.change.magnitude import smoothed
from raster_pca.jobs.apply import apply
from raster_pca.raster.engine import windows
from raster_pca.raster.engine.run import Feedback, Run
from raster_pca.raster.read.imagery import Imagery
from rasters import read_raster, write_raster
from support import assert_images, correlated_cube, data


@pytest.fixture
def outputs(tmp_path):
    (tmp_path / "out").mkdir()
    names = ("components.tif", "magnitude.tif", "change.tif", "model.json")
    return ChangeOutputs(*(tmp_path / "out" / name for name in names))


@pytest.fixture
def taizhou():
    return data("cd-taizhou/200?TM")


@pytest.fixture
def planted(tmp_path):
    """Two dates, and where they differ: a square of 400 pixels, and one pixel."""
    before = correlated_cube(4, 80, 90)
    truth = np.zeros((80, 90), bool)
    truth[20:40, 30:50] = truth[60, 70] = True
    after = 0.5 * before + 100 + np.random.default_rng(1).normal(0, 2, before.shape)
    after[2, truth] += 80
    return write_raster(tmp_path / "a.tif", before), write_raster(tmp_path / "b.tif", after), truth


def test_defaults_reach_the_targets_on_taizhou(taizhou, outputs):
    result = change(*taizhou, outputs)
    changed, unchanged = (read_raster(path)[0] > 0 for path in data("cd-taizhou/*.bmp"))
    labelled = changed | unchanged
    magnitude, mask = read_raster(outputs.magnitude, outputs.change)
    assert roc_auc_score(changed[labelled], magnitude[labelled]) >= 0.995
    assert cohen_kappa_score(changed[labelled], mask[labelled] == 1) >= 0.955
    np.testing.assert_array_equal(mask, magnitude.astype("float32") > result.threshold)
    assert result.changed_km2 == pytest.approx(mask.sum() * 0.0009)
    assert result.histogram.sum() == mask.size
    assert not result.warnings


def test_defaults_reach_the_target_across_seasons():
    *dates, truth = data("cd-nanjing-north/*.tif")
    assert change(*dates, truth=truth).assessment.agreement.kappa >= 0.8


@pytest.mark.parametrize("on_both_dates", [False, True])
def test_a_very_bright_corner_hides_no_change_elsewhere(taizhou, tmp_path, on_both_dates):
    cubes = [read_raster(path) for path in taizhou]
    plain = change(*taizhou).change.preview.image[0]
    for cube in cubes[not on_both_dates :]:
        cube[:, :80, :100] = np.random.default_rng(0).uniform(500, 700, (80, 100))
    dates = (write_raster(tmp_path / f"{index}.tif", cube) for index, cube in enumerate(cubes))
    found = change(*dates).change.preview.image[0]
    assert cohen_kappa_score(plain[82:].ravel(), found[82:].ravel()) > 0.95


def test_a_date_under_cloud_is_warned_of():
    result = change(data("landsat-c2/LT05*/*.TIF"), data("landsat-c2/LC08_L1*/*.TIF"))
    assert "hardly agree" in result.warnings[0]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("scene", "noise"),
    [("etm-2002-pair/july.tif", 0), ("etm-2002-pair/nov.tif", 0.05), ("s2-*/sen2.tif", 0.1)],
)
def test_a_copy_with_another_gain_and_noise_has_no_change(tmp_path, method, scene, noise):
    cube = read_raster(*data(scene))
    copy = cube + np.random.default_rng(0).normal(size=cube.shape) * noise * cube.std(
        axis=(1, 2), keepdims=True
    )
    before = write_raster(tmp_path / "a.tif", cube)
    after = write_raster(tmp_path / "b.tif", np.round(1.2 * copy + 9)) if noise else before
    assert change(before, after, method=method).tally.percent < (1 if noise else 1e-9)


def test_noise_that_grows_with_brightness_is_no_change(tmp_path):
    cube = read_raster(*data("etm-2002-pair/july.tif"))
    copy = cube * np.random.default_rng(0).normal(1.2, 0.02, cube.shape)
    dates = write_raster(tmp_path / "a.tif", cube), write_raster(tmp_path / "b.tif", copy)
    assert change(*dates).tally.percent < 1


@pytest.mark.parametrize("method", METHODS)
def test_planted_change_is_found_to_the_pixel(planted, outputs, method):
    change(*planted[:2], outputs, method=method)
    mask = read_raster(outputs.change)[0]
    assert mask[planted[2]].all()
    assert mask[~planted[2]].mean() < 0.002


@pytest.mark.parametrize("method", METHODS)
def test_the_saved_model_gives_the_components_again(outputs, tmp_path, method):
    before, after = data("landsat-c2/LT05*/*.TIF"), data("landsat-c2/LC08_L1*/*.TIF")
    change(before, after, outputs, method=method)
    apply([*before, *after], outputs.model, tmp_path / "again.tif")
    assert_images(read_raster(tmp_path / "again.tif"), read_raster(outputs.components), 1e-4)


def test_neither_windows_nor_threads_show_in_the_result(taizhou, outputs, monkeypatch):
    monkeypatch.setattr(windows, "TARGET_VALUES", 20_000)
    change(*taizhou, outputs, smooth=False)
    expected = smoothed(read_raster(outputs.magnitude)[0].astype("float32"))
    labels = ndimage.label(expected > 1.7, np.ones((3, 3)))[0]
    large = (labels > 0) & (np.bincount(labels.ravel())[labels] >= 40)
    for threads in (1, 3):
        result = change(*taizhou, outputs, threshold=1.7, min_patch=40, run=Run(threads=threads))
        np.testing.assert_array_equal(read_raster(outputs.magnitude)[0], expected)
        np.testing.assert_array_equal(read_raster(outputs.change)[0], large)
        assert (result.tally.above, result.tally.changed) == ((labels > 0).sum(), large.sum())


def test_frames_that_are_some_pixels_apart_meet_in_their_overlap(planted, outputs, tmp_path):
    cube = read_raster(planted[1])[:, 5:, 7:].round().astype("uint16")
    cube[1, 0, 0] = 0
    moved = write_raster(tmp_path / "c.tif", cube, (500210, 30, 0, 3999850, 0, -30), nodata=0)
    change(planted[0], moved, outputs, threshold=3, min_patch=5)
    expected = np.zeros((75, 83))
    expected[15:35, 23:43], expected[0, 0] = 1, np.nan
    np.testing.assert_array_equal(read_raster(outputs.change)[0], expected)


@pytest.mark.parametrize("clip", [False, True])
def test_pixels_outside_a_mask_are_nodata_and_clip_crops_them(planted, outputs, tmp_path, clip):
    corner = (500000 + 40 * 30, 30, 0, 4000000, 0, -30)
    mask = write_raster(tmp_path / "mask.tif", np.ones((80, 50), "uint8"), corner)
    before = Imagery(planted[0], mask=mask, clip=clip)
    result = change(before, planted[1], outputs, threshold=3, min_patch=5)
    assert (result.tally.valid, result.tally.changed) == (4000, 200)
    for path in (outputs.components, outputs.magnitude, outputs.change):
        image = read_raster(path)[0]
        assert image.shape == (80, 50 if clip else 90)
        assert np.isfinite(image).sum() == np.isfinite(image[:, -50:]).sum() == 4000
    assert np.nansum(image) == 200


def test_one_band_per_date_is_enough(planted):
    result = change(Imagery(planted[0], "3"), planted[1], min_patch=5)
    assert result.tally.changed == pytest.approx(400, abs=5)


def test_cancelling_leaves_neither_outputs_nor_scratch_files(planted, outputs, monkeypatch):
    class Impatient(Feedback):
        def cancelled(self):
            return run.done > 0.75

    folder, run = outputs.change.parent, Run(Impatient())
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    with pytest.raises(Cancelled):
        change(*planted[:2], outputs, run=run)
    assert not list(folder.iterdir())


def test_bad_requests_are_refused(planted):
    with pytest.raises(PcaError, match="threshold is nan"):
        change(*planted[:2], threshold=float("nan"))
    with pytest.raises(PcaError, match="No raster was given as after"):
        change(planted[0], [])
    with pytest.raises(PcaError, match="would destroy the input"):
        change(*planted[:2], ChangeOutputs(change=planted[1]))
    with pytest.raises(PcaError, match="does not overlap"):
        change(data("landsat-c2/LT05*/*.TIF"), data("landsat-c2/LC08_L2*/*.TIF"))
