import numpy as np
import pytest

from raster_pca.core.methods.change.radiometry import gains_and_offsets
from support import correlated_cube

GAINS, OFFSETS = np.array([0.5, 1.3, 1e-4, 20]), np.array([40, -7, 0.2, 0])


def dates(noise, clouded):
    ground, random = correlated_cube(4, 60, 70).reshape(4, -1), np.random.default_rng(0)
    first, second = ground + random.normal(0, noise, (2, *ground.shape))
    count = int(clouded * ground.shape[1])
    second[:, :count] += random.uniform(0.2, 1, count) * (3 * ground.max() - second[:, :count])
    return np.vstack([first, (second - OFFSETS[:, None]) / GAINS[:, None]])


@pytest.mark.parametrize("clouded", [0, 0.05, 0.3])
def test_dates_that_agree_up_to_gain_and_offset_give_both_exactly(clouded):
    gains, offsets = gains_and_offsets(dates(0, clouded))
    np.testing.assert_allclose(gains, GAINS, rtol=1e-9)
    np.testing.assert_allclose(offsets, OFFSETS, atol=1e-6)


def test_noise_and_cloud_do_not_flatten_the_second_date():
    np.testing.assert_allclose(gains_and_offsets(dates(3, 0.2))[0], GAINS, rtol=0.02)


def test_a_constant_band_is_only_shifted():
    sample = dates(0, 0)
    sample[1], sample[5] = 0.3, 0.7
    gains, offsets = gains_and_offsets(sample)
    assert (gains[1], offsets[1]) == (1, pytest.approx(-0.4))
