import numpy as np
import pytest
from scipy import ndimage

from raster_pca.core.methods.change.magnitude import (
    BIN_WIDTH,
    automatic_threshold,
    histogram,
    otsu,
    smoothed,
)


def noise(freedom, shape=(300, 300)):
    return np.sqrt(np.random.default_rng(0).chisquare(freedom, shape) / freedom).astype("float32")


def test_smoothing_is_a_binomial_mean_that_leaves_out_nodata_and_certain_change():
    image = noise(6, (20, 30))
    image[3:6, 4:9], image[10:13, 20:23] = np.nan, 500
    used, kernel = image < 5, np.outer([1, 2, 1], [1, 2, 1])
    sums, weights = (
        ndimage.convolve(np.where(used, values, 0.0), kernel, mode="constant")
        for values in (np.sqrt(image), 1)
    )
    expected = np.where(used, (sums / np.maximum(weights, 1)) ** 2, image)
    np.testing.assert_allclose(smoothed(image), expected, rtol=1e-5)


def test_otsu_leaves_the_least_variance_within_the_two_sides():
    values = np.concatenate([noise(6, 3000), 2.5 * noise(6, 600)])
    edges = np.arange(50, 350) * BIN_WIDTH
    within = [
        sum(side.var() * side.size for side in (values[values < edge], values[values >= edge]))
        for edge in edges
    ]
    assert otsu(histogram(values)) == pytest.approx(edges[np.argmin(within)], abs=0.015)


@pytest.mark.parametrize("freedom", [1, 3, 6, 200])
@pytest.mark.parametrize("smooth", [False, True])
def test_noise_alone_hardly_passes_the_threshold(freedom, smooth):
    image = smoothed(noise(freedom)) if smooth else noise(freedom)
    threshold = automatic_threshold(histogram(image.ravel()), freedom, smooth)
    assert (image > threshold).mean() < 0.002


def test_clouds_do_not_move_the_threshold():
    values = np.concatenate([noise(6, 9000), 3.5 * noise(60, 1000)])
    cloudy = np.concatenate([values, 1e4 * noise(6, 1000)])
    clear = automatic_threshold(histogram(values), 6, True)
    assert 1.8 < clear == automatic_threshold(histogram(cloudy), 6, True) < 2.8
