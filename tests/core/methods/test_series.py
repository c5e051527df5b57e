import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from series_oracle import interpolated

from raster_pca.core.methods.series import fill_gaps, short_gap, vegetation_vector
from raster_pca.core.statistics.pixels import Pixels


@given(st.integers(0, 999), st.integers(2, 14), st.integers(0, 4), st.floats(0, 0.8))
def test_filling_agrees_with_numpy_pixel_by_pixel(seed, dates, longest, cloud):
    random = np.random.default_rng(seed)
    times = random.integers(1, 40, dates).cumsum().astype(float)
    stored = np.where(random.random((dates, 40)) < cloud, np.nan, random.normal(size=(dates, 40)))
    gain, offset = random.uniform(0.5, 2, dates), random.normal(size=dates)
    seen, untouched = ~np.isnan(stored).all(axis=0), stored.copy()
    filled, count = fill_gaps(Pixels(stored, seen, gain, offset), times, longest)
    expected = interpolated(stored * gain[:, None] + offset[:, None], times, longest)
    kept = np.isfinite(expected[0])
    np.testing.assert_array_equal(filled.valid, kept)
    np.testing.assert_allclose(filled.values(), expected[:, kept], atol=1e-12)
    np.testing.assert_array_equal(count.filled, np.isnan(stored[:, kept]).sum(axis=1))
    assert count.mended == np.isnan(stored[:, kept]).any(axis=0).sum()
    assert count.lost == (seen & ~kept).sum()
    np.testing.assert_array_equal(stored, untouched)


def test_a_gap_between_two_values_of_its_own_day_takes_their_mean():
    pixels = Pixels.of(np.array([[1], [np.nan], [3], [9]]), np.array([True]))
    assert fill_gaps(pixels, np.array([5.0, 5, 5, 8]), 1)[0].values()[1, 0] == 2


def test_a_short_gap_follows_the_spacing():
    assert [short_gap(step * np.arange(20.0)) for step in (5, 16, 30, 365)] == [12, 4, 3, 3]
    assert short_gap(None) == 3


def test_directions_turn_from_pc1_to_pc2_and_stay_below_a_full_turn():
    scores = np.array([[2, 0, -1, 0, 1, np.nan], [0, 3, 0, -4, -1e-9, np.nan]], "float32")
    expected = [[2, 3, 1, 4, 1, np.nan], [0, 90, 180, 270, 0, np.nan]]
    np.testing.assert_allclose(vegetation_vector(scores), expected, atol=1e-4)
