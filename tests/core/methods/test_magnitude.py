import numpy as np
import pytest
from scipy import ndimage, stats

from raster_pca.core.methods.change.magnitude import (
    automatic_threshold,
    end_of_unchanged,
    histogram,
    sampled_threshold,
    smoothed,
    without_changed_majority,
)


def noise(freedom, shape=(300, 300)):
    return np.sqrt(np.random.default_rng(0).chisquare(freedom, shape) / freedom).astype("float32")


def lognormal(middle, deviation, count):
    return middle * np.exp(deviation * stats.norm.ppf((np.arange(count) + 0.5) / count))


def test_smoothing_is_a_binomial_mean_of_squares_without_nodata_and_certain_change():
    image = noise(6, (20, 30))
    image[3:6, 4:9], image[10:13, 20:23], image[14:18, 5:9] = np.nan, 500, 4
    used, kernel = image < 5, np.outer([1, 2, 1], [1, 2, 1])
    sums, weights = (
        ndimage.convolve(np.where(used, values, 0.0), kernel, mode="constant")
        for values in (image**2, 1)
    )
    mean = np.minimum(
        np.sqrt(sums / np.maximum(weights, 1)), np.maximum(image**2, 1 + image**2 / 5)
    )
    np.testing.assert_allclose(smoothed(image), np.where(used, mean, image), rtol=1e-5)


def test_smoothing_gives_a_patch_no_rim():
    image = np.ones((9, 9), "float32")
    image[3:6, 3:6] = 4.9
    np.testing.assert_array_equal(smoothed(image) > 1.25, image > 1)


@pytest.mark.parametrize("freedom", [1, 3, 6, 200])
@pytest.mark.parametrize("smooth", [False, True])
def test_noise_alone_hardly_passes_the_threshold(freedom, smooth):
    image = noise(freedom)
    threshold = automatic_threshold(histogram(smoothed(image)), freedom, smooth)
    assert ((smoothed(image) if smooth else image) > threshold).mean() < 0.002


def skewed():
    """Unchanged ground around 0.9 with a deviation of 0.22, and a fifth of change."""
    return np.concatenate([lognormal(0.9, 0.22, 8000), lognormal(2.5, 0.3, 2000)])


def test_unchanged_ground_ends_three_deviations_above_its_middle():
    assert end_of_unchanged(histogram(skewed())) == pytest.approx(0.9 * np.exp(3 * 0.22), rel=0.1)


@pytest.mark.parametrize(("middle", "within"), [(1e4, 0), (3, 0.05), (0.2, 0.05), (0.45, 0.15)])
def test_a_cloud_a_flood_or_a_calm_lake_hardly_moves_the_threshold(middle, within):
    more = np.concatenate([skewed(), lognormal(middle, 0.15, 500)])
    expected = end_of_unchanged(histogram(skewed()))
    assert end_of_unchanged(histogram(more)) == pytest.approx(expected, rel=within)


@pytest.mark.parametrize("value", [0, 1, 9, np.nan])
def test_one_magnitude_everywhere_gives_the_threshold_of_noise(value):
    assert automatic_threshold(histogram(np.full(100, value)), 6, True) == 1.45


def test_stable_ground_tells_unchanged_ground_from_a_changed_majority():
    stable = histogram(lognormal(0.9, 0.2, 500))
    flooded = histogram(np.concatenate([lognormal(0.9, 0.2, 3000), lognormal(4, 0.05, 7000)]))
    assert without_changed_majority(flooded, stable).sum() == 3000
    assert without_changed_majority(histogram(skewed()), stable).sum() == 10_000


@pytest.mark.parametrize(("middles", "automatic"), [((1, 3), 1.2), ((6, 15), 1.5), ((0.5, 1), 2)])
def test_samples_bring_the_threshold_between_them(middles, automatic):
    unchanged, changed = (lognormal(middle, 0.15, 400) for middle in middles)
    threshold = sampled_threshold(histogram(unchanged), histogram(changed), automatic)
    assert (unchanged > threshold).mean() + (changed <= threshold).mean() < 0.05
