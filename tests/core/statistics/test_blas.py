import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from raster_pca.core.statistics import blas, kernels
from raster_pca.core.statistics.products import LoopProducts, NumpyProducts, ScipyProducts
from support import blas_threads

LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "part of wider rows": lambda a: np.hstack([a, a])[:, : a.shape[1]],
    "every other value": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "upside down": lambda a: a[::-1].copy()[::-1],
}
layouts, sizes = st.sampled_from(list(LAYOUTS)), st.integers(1, 20)
types = st.sampled_from(["float32", "float64"])
each_way = pytest.mark.parametrize("way", [NumpyProducts, ScipyProducts, LoopProducts])


@each_way
@given(st.tuples(sizes, sizes, sizes), st.tuples(layouts, layouts, layouts), types, types)
def test_products_of_whole_numbers_are_exact_in_any_layout(way, shape, stored, dtype, out_type):
    random = np.random.default_rng(shape)
    left, right = random.integers(-99, 99, shape[:2]), random.integers(-99, 99, shape[1:])
    arrays = left.astype(dtype), right.astype(dtype), np.full(shape[::2], np.nan, out_type)
    a, b, out = (LAYOUTS[name](array) for name, array in zip(stored, arrays))
    way().multiply(a, b, out)
    np.testing.assert_array_equal(out, left @ right)
    np.testing.assert_array_equal(way().gram(a), left @ left.T)


@each_way
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("bands", [3, 40])
def test_the_kernels_agree_with_numpy(monkeypatch, way, order, bands):
    monkeypatch.setattr(kernels, "fastest_products", way)
    random = np.random.default_rng(2)
    values = np.asarray(random.normal(50, 9, (bands, 9000)), order=order)
    keep, weights = np.ones(9000, bool), random.normal(size=(2, bands + 1))
    found = kernels.moments_of(values, keep).covariance
    np.testing.assert_allclose(found, np.cov(values), atol=1e-11)
    found = kernels.project(values, keep, np.zeros(bands), weights, np.empty((2, 9000)))
    np.testing.assert_allclose(found, weights[:, :-1] @ values + weights[:, -1:], atol=1e-10)
    for pair in (weights[0, 1:], values), (values, values[0]), (values.astype("int16"), values.T):
        np.testing.assert_allclose(kernels.product(*pair), pair[0] @ pair[1], rtol=1e-9)


@pytest.mark.parametrize(
    ("slow", "chosen"),
    [
        ([LoopProducts], NumpyProducts),
        ([LoopProducts, NumpyProducts], ScipyProducts),
        ([LoopProducts, NumpyProducts, ScipyProducts], LoopProducts),
    ],
)
def test_a_slow_blas_is_passed_over(monkeypatch, slow, chosen):
    for way in slow:
        seconds = 0.002 if way is LoopProducts else 0.03
        monkeypatch.setattr(way, "multiply", lambda *_, seconds=seconds: time.sleep(seconds))
    assert type(blas.fastest_products.__wrapped__()) is chosen


def test_every_openblas_is_held_to_one_thread_until_the_last_run_ends():
    ScipyProducts().gram(np.eye(2))  # loads scipy's, which may be a second one
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        assert before and set(before) == {2}
        first, second = blas.one_blas_thread(), blas.one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() == [1] * len(before)
        assert blas_threads() == before
