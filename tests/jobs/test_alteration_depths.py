import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import WAVELENGTHS, desert

from raster_pca.core.methods.alteration.calibration import RAW, SCALED, judge_calibration
from raster_pca.core.methods.alteration.depths import MINERALS, estimator
from raster_pca.jobs.alteration.target_scores import library
from raster_pca.raster.products.sensors import sensors
from raster_pca.raster.resources import read_table

PRESETS = read_table("alteration_presets.json")
FAMILY = {"hydroxyl": "kaolinite", "iron oxide": "iron oxide"}


@pytest.mark.parametrize(
    ("sensor", "target"),
    [(name, target) for name in PRESETS for target in PRESETS[name]["targets"]],
)
def test_the_weights_ignore_brightness_and_rise_with_the_mineral(sensor, target):
    spans = np.array(
        [sensors()[sensor].bands[code].nm for code in PRESETS[sensor]["guide"].split()]
    )
    weights = estimator(target, library(), spans)
    own, rock = (
        np.log(library().families[family] @ library().averaging(spans).T) @ weights
        for family in (FAMILY.get(target) or MINERALS[target][0], "rock")
    )
    assert weights.sum() == pytest.approx(0, abs=1e-9)
    assert np.median(own) > np.percentile(rock, 90)


def test_with_a_spectrometer_the_score_is_the_depth_itself():
    nm = np.arange(2080.0, 2401, 10)
    weights = estimator("hydroxyl", library(), np.column_stack([nm - 5, nm + 5]))
    kaolinite = np.interp(nm, library().wavelengths_nm, library().families["kaolinite"][0])
    at = dict(zip(nm, np.log(kaolinite)))
    depth = at[2080] + (at[2270] - at[2080]) * 120 / 190 - at[2200]
    assert weights @ np.log(kaolinite) == pytest.approx(depth, rel=0.25)


@settings(max_examples=10, deadline=None)
@given(st.lists(st.floats(0.3, 1), min_size=6, max_size=6))
def test_the_estimated_black_of_raw_numbers_follows_each_gain(gains):
    values = 300 * desert().reshape(6, -1) + np.c_[[45, 16, 12, 8, 2, 1]]
    first, second = (
        judge_calibration(values * np.c_[its], np.array(WAVELENGTHS)) for its in (np.ones(6), gains)
    )
    assert first.kind == second.kind == RAW
    np.testing.assert_allclose(second.zero, first.zero * gains, atol=1e-6)


@pytest.mark.parametrize(("gain", "offset"), [(1e4, 0), (5e4, 5000), (1 / 2.75e-5, 0.2 / 2.75e-5)])
def test_a_desert_is_not_taken_for_an_offset(gain, offset):
    values = desert().reshape(6, -1).astype(float) - 0.03
    found = judge_calibration(gain * values + offset, np.array(WAVELENGTHS))
    assert (found.kind, found.zero[0]) == (SCALED, pytest.approx(offset))
