import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition._factor_analysis import _ortho_rotation

from raster_pca.core.bands.band import numbered_bands
from raster_pca.core.methods.options.varimax import varimax
from raster_pca.core.methods.pca import principal_components
from raster_pca.core.model.contributions import correlations
from raster_pca.core.statistics.moments import Moments

# R 4.6.1: cor(USArrests), and varimax(loadings of its first components, eps = 1e-15).
ARRESTS = [
    [1, 0.801873312, 0.069572622, 0.563578833],
    [0.801873312, 1, 0.258871702, 0.66524123],
    [0.069572622, 0.258871702, 1, 0.411341236],
    [0.563578833, 0.66524123, 0.411341236, 1],
]
TWO = [
    [-0.938989431, -0.919962807, -0.071724781, -0.726619782],
    [0.060667082, -0.179397090, -0.969946233, -0.481864874],
]
THREE = [
    [-0.935506655, -0.872724484, -0.052450726, -0.386534737],
    [0.035643591, -0.173412882, -0.980720928, -0.233200894],
    [0.22462550, 0.33531030, 0.17979698, 0.89153449],
]


def pca_of(covariance, standardize=False):
    bands = len(covariance)
    moments = Moments.from_covariance(50, np.zeros(bands), np.array(covariance))
    return principal_components(moments, numbered_bands(bands), standardize=standardize)


@pytest.mark.parametrize("expected", [TWO, THREE])
def test_it_agrees_with_r(expected):
    expected = np.array(expected) * np.sign(np.sum(expected, axis=1))[:, None]
    found = correlations(varimax(pca_of(ARRESTS, True), len(expected)))
    np.testing.assert_allclose(found, expected, atol=1e-6)


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(1, 5))
def test_it_keeps_the_variance_and_is_as_simple_as_scikit_learns(seed, count):
    random = np.random.default_rng(seed)
    mixing = random.normal(size=(12, 12)) * random.binomial(1, 0.3, (12, 12)) + 0.3 * np.eye(12)
    pca = pca_of(mixing @ mixing.T)
    model = varimax(pca, count)
    covariance = model.moments.transformed(model.weights).covariance
    np.testing.assert_allclose(covariance, np.diag(model.eigenvalues), atol=1e-9)
    assert model.percent.sum() == pytest.approx(pca.percent_held(count))
    kept = pca.eigenvectors[:count]
    np.testing.assert_allclose(model.inverse @ model.weights, kept.T @ kept, atol=1e-9)
    plain = kept.T * np.sqrt(pca.eigenvalues[:count])
    reach = np.linalg.norm(plain, axis=1, keepdims=True)
    theirs = _ortho_rotation(plain / reach, tol=1e-12, max_iter=5000).T
    ours = model.inverse * np.sqrt(model.eigenvalues) / reach
    if reach.min() > 1e-6:
        assert np.var(ours**2, axis=0).sum() >= np.var(theirs**2, axis=0).sum() - 1e-9


def test_two_bands_do_not_stay_on_the_diagonals():
    found = correlations(varimax(pca_of([[1, 0.6], [0.6, 1]])))
    np.testing.assert_allclose(np.sort(found.ravel()) ** 2, [0.1, 0.1, 0.9, 0.9])
