import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from raster_pca.core.statistics.kernels import moments_of
from raster_pca.core.statistics.moments import pooled
from raster_pca.core.statistics.pixels import Pixels, Projection

TYPES = ["uint8", "int16", "uint16", "int32", "float32", "float64"]


@given(
    seed=st.integers(0, 999),
    dtype=st.sampled_from(TYPES),
    order=st.sampled_from("CF"),
    share=st.sampled_from([0.1, 0.6, 1]),
    cuts=st.lists(st.integers(0, 300), max_size=4),
)
def test_any_split_of_any_type_gives_numpys_covariance(seed, dtype, order, share, cuts):
    random = np.random.default_rng(seed)
    values = np.asarray(random.uniform(0, 250, (3, 300)), dtype, order)
    keep = random.random(300) < share
    parts = zip(np.split(values, sorted(cuts), axis=1), np.split(keep, sorted(cuts)))
    moments = pooled(moments_of(*part) for part in parts)
    kept = values[:, keep].astype(float)
    assert moments.count == keep.sum()
    np.testing.assert_allclose(moments.mean, kept.mean(axis=1), rtol=1e-13)
    np.testing.assert_allclose(moments.covariance, np.cov(kept), atol=1e-9)


def test_integers_near_the_top_of_their_range_lose_nothing():
    small = np.random.default_rng(0).integers(0, 2, (2, 2_500_000))
    moments = moments_of((small + 65534).astype("uint16"), np.ones(small.shape[1], bool))
    np.testing.assert_allclose(moments.covariance, np.cov(small), atol=1e-12)


def test_whatever_lies_in_invalid_pixels_is_ignored():
    values = np.array([[1, np.nan, 3, np.inf, 8], [2, 1e308, 5, -np.inf, 1]])
    np.testing.assert_allclose(Pixels.of(values).moments().covariance, np.cov(values[:, ::2]))


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_scale_and_offset_are_folded_into_moments_and_projections(precision):
    random = np.random.default_rng(1)
    stored = random.integers(7000, 20000, (3, 70_000)).astype("uint16")
    gain, offset = np.array([2.75e-5, 1e-4, -2]), np.array([-0.2, 0, 5])
    valid = np.arange(70_000) > 40_000
    pixels, values = Pixels(stored, valid, gain, offset), stored * gain[:, None] + offset[:, None]
    np.testing.assert_allclose(pixels.moments().covariance, np.cov(values[:, valid]))
    matrix, origin = random.normal(size=(2, 3)), values.mean(axis=1)
    found = pixels.project(Projection(matrix, origin, np.array([0, 7]), precision))
    expected = np.where(valid, matrix @ (values - origin[:, None]) + [[0], [7]], np.nan)
    np.testing.assert_allclose(found, expected, atol=1e-6 * np.nanmax(expected))
