import numpy as np
import pytest
from scenes import desert
from scipy import ndimage

from raster_pca.api import ChangeOutputs, change
from raster_pca.raster.engine import windows
from rasters import read_raster, write_raster


def pair(folder, by, holes=False):
    ground = desert(150, 140)
    moved = ndimage.shift(ground, (0, *by), mode="nearest")
    noise = np.random.default_rng(1).normal(0, 0.002, (2, *ground.shape)).astype("float32")
    after = 2 * (moved + noise[1]) + 1
    if holes:
        after[:, 60:70, 50:80] = np.nan
    return write_raster(folder / "a.tif", ground + noise[0]), write_raster(folder / "b.tif", after)


@pytest.mark.parametrize("by", [(0, 0), (0, 1), (2.5, 0), (-3.4, 7.7), (-11, -0.5)])
def test_a_shift_is_measured_and_removed(tmp_path, by):
    result = change(*pair(tmp_path, by))
    assert result.shift.measured == pytest.approx(by, abs=0.1)
    assert result.details.shift == pytest.approx(by, abs=0.1)
    assert result.tally.percent < 1
    assert result.shift.sentence in result.model.history.notes


def test_without_align_the_shift_is_only_reported(tmp_path):
    result = change(*pair(tmp_path, (0, -3)), align=False)
    assert "3.0 pixels left" in result.shift.sentence and "was kept" in result.shift.sentence
    assert result.tally.valid == 150 * 140


def test_unrelated_dates_have_no_shift(tmp_path):
    dates = (write_raster(tmp_path / f"{seed}.tif", desert(150, 140, seed)) for seed in (1, 2))
    assert change(*dates).shift.measured is None


def test_whole_pixels_are_moved_without_changing_a_value(tmp_path):
    dates = pair(tmp_path, (2, -3))
    details = change(*dates, ChangeOutputs(normalized=tmp_path / "n.tif")).details
    expected = np.full((6, 150, 140), np.nan)
    expected[:, :-2, 3:] = read_raster(dates[1])[:, 2:, :-3]
    expected = (expected.T * details.gains + details.offsets).T
    np.testing.assert_allclose(read_raster(tmp_path / "n.tif"), expected, atol=1e-6)


def test_interpolation_leaves_no_seams_and_does_not_widen_nodata(tmp_path, monkeypatch):
    dates = pair(tmp_path, (1.4, -0.7), holes=True)
    change(*dates, ChangeOutputs(normalized=tmp_path / "whole.tif"))
    monkeypatch.setattr(windows, "TARGET_VALUES", 10_000)
    result = change(*dates, ChangeOutputs(normalized=tmp_path / "parts.tif"))
    whole, parts = (read_raster(tmp_path / name) for name in ("whole.tif", "parts.tif"))
    np.testing.assert_allclose(parts, whole, atol=1e-6)
    assert result.tally.valid == 149 * 139 - 300
