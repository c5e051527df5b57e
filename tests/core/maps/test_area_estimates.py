import numpy as np
import pytest

from raster_pca.core.maps.agreement import Agreement
from raster_pca.core.maps.area_estimates import AreaEstimates


def estimates(by_map_class, mapped):
    counts = np.transpose(by_map_class)
    return AreaEstimates.of(Agreement(counts, {i: i for i in range(len(counts))}), np.array(mapped))


def test_the_worked_example_of_olofsson_and_others():
    counts = [[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]]
    found = estimates(counts, 0.09 * np.array([200_000, 150_000, 3_200_000, 6_450_000]))
    np.testing.assert_allclose(found.areas, [21_158, 11_686, 285_770, 581_386], atol=1)
    np.testing.assert_allclose(found.margins, [6158, 3756, 15_510, 16_282], atol=1)
    assert (found.accuracy, found.accuracy_margin) == pytest.approx((0.95, 0.02), abs=0.005)


def test_intervals_hold_the_true_area_in_95_of_100_stratified_samples():
    random, shares, mapped = np.random.default_rng(0), np.array([0.1, 0.8]), np.array([900, 100])
    held = []
    for changed in random.binomial(300, shares, (1000, 2)):
        found = estimates(np.column_stack([300 - changed, changed]), mapped)
        held.append(abs(found.areas[1] - shares @ mapped) <= found.margins[1])
    assert np.mean(held) == pytest.approx(0.95, abs=0.02)


def test_a_class_without_a_sample_is_left_out():
    found = estimates([[8, 2], [0, 1]], [100, 30])
    assert (found.areas.tolist(), found.unsampled) == ([80, 20], 30)
    assert estimates([[1, 0], [0, 1]], [100, 30]) is None
