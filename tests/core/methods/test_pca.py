import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from raster_pca.core.arrays import fit, invert, transform
from raster_pca.core.bands.band import numbered_bands
from raster_pca.core.errors import PcaError
from raster_pca.core.methods.pca import principal_components
from raster_pca.core.model import rank
from raster_pca.core.model.contributions import correlations, has_variance
from raster_pca.core.model.pooling import merge_models
from raster_pca.core.statistics.moments import Moments
from support import assert_images, correlated_cube, published, svd_pca


def model_of(covariance):
    size = len(covariance)
    moments = Moments.from_covariance(1000, np.zeros(size), np.array(covariance))
    return principal_components(moments, numbered_bands(size))


def full(triangle):
    lower = np.array([row + [0] * (len(triangle) - len(row)) for row in triangle])
    return lower + np.tril(lower, -1).T


def test_reproduces_gaos_auckland_tables():
    table = published("gao_auckland_tm")
    model = model_of(full(table["covariance"]))
    np.testing.assert_allclose(model.eigenvalues, table["eigenvalues"], atol=2e-4)
    np.testing.assert_allclose(np.cumsum(model.percent), table["cumulative_percent"], atol=0.01)
    np.testing.assert_allclose(model.moments.correlation, full(table["correlation"]), atol=2e-4)


def test_reproduces_grass_m_eigensystem():
    table = published("grass_m_eigensystem")
    model, order = model_of(table["covariance"]), [0, 2, 1]
    np.testing.assert_allclose(model.eigenvalues, np.take(table["eigenvalues"], order), atol=1e-9)
    printed = np.array(table["eigenvectors"])[order] * [[1], [-1], [1]]
    np.testing.assert_allclose(model.eigenvectors, printed, atol=1e-9)


@given(st.integers(0, 999), st.integers(3, 9), st.booleans())
def test_agrees_with_svd_and_inverts(seed, bands, standardize):
    cube = correlated_cube(bands, 12, 15, seed)
    cube[0, 3, 4] = np.nan
    model = fit(cube, standardize=standardize)
    values, _, scores = svd_pca(cube, standardize)
    np.testing.assert_allclose(model.eigenvalues, values, atol=1e-12 * values[0])
    assert_images(transform(model, cube), scores, 1e-9)
    cube[:, 3, 4] = np.nan
    assert_images(invert(model, transform(model, cube)), cube, 1e-12)


def test_a_tie_for_the_largest_weight_goes_to_the_first_band():
    for seed in range(20):
        assert (fit(correlated_cube(2, seed=seed), standardize=True).eigenvectors[:, 0] > 0).all()


def test_tables_images_and_masked_arrays_give_one_model():
    cube = correlated_cube()
    hidden = np.ma.masked_array(cube, np.zeros_like(cube, bool))
    hidden[2, :5] = np.ma.masked
    expected = fit(cube[:, 5:]).eigenvalues
    np.testing.assert_allclose(fit(hidden).eigenvalues, expected)
    np.testing.assert_allclose(fit(cube[:, 5:].reshape(4, -1).T).eigenvalues, expected)
    last = np.moveaxis(cube[:, 5:], 0, -1)
    assert transform(fit(last, band_axis=-1), last, 2, band_axis=-1).shape == (25, 40, 2)


def test_normalizing_removes_brightness():
    cube = correlated_cube()
    shaded = cube * np.random.default_rng(0).uniform(0.2, 3, cube.shape[1:])
    expected = svd_pca(cube / np.linalg.norm(cube, axis=0))[2]
    assert_images(transform(fit(shaded, normalize=True), shaded), expected, 1e-8)


def test_uncentred_scores_keep_the_mean_and_still_invert_when_cut_down():
    cube = correlated_cube()
    model, centred = fit(cube, centred=False), fit(cube)
    assert_images(transform(model, cube), np.tensordot(model.eigenvectors, cube, 1), 1e-12)
    expected = invert(centred, transform(centred, cube, 2))
    assert_images(invert(model, transform(model, cube, 2)), expected, 1e-12)


@pytest.mark.parametrize("standardize", [False, True])
def test_collinear_bands_and_few_pixels_give_a_lower_rank(standardize):
    cube = correlated_cube(3)
    repeated = np.concatenate([cube, cube[:1], cube[:1] - 2 * cube[1:2]])
    for data, expected_rank in ((repeated, 3), (correlated_cube(30, 1, 6), 5)):
        model = fit(data, standardize=standardize, band_axis=0)
        assert model.eigenvalues.min() >= 0
        assert np.sum(model.eigenvalues > 1e-12 * model.eigenvalues[0]) == expected_rank
        assert has_variance(model).sum() == expected_rank
        assert np.isfinite(correlations(model)).all()
        assert_images(invert(model, transform(model, data)), data, 1e-10)


def test_variance_keeps_the_fewest_components_that_reach_it():
    model = model_of(np.diag([70.0, 20, 9, 1]))
    kept = [model.count_to_keep(variance=share) for share in (10, 70, 70.1, 99, 100)]
    assert kept == [1, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.ones((9, 1)), "two bands"),
        (np.array([[1.0, 2], [np.nan, 3], [2, np.nan]]), "two pixels"),
        (np.ones((9, 3)), "the same value everywhere"),
        (np.array([["a", "b"]]), "real numbers"),
    ],
)
def test_data_without_a_pca_is_refused(data, message):
    with pytest.raises(PcaError, match=message):
        fit(data)


def test_reconstruction_error_is_that_of_real_reconstructions():
    cube = correlated_cube(5)
    for model in (fit(cube), fit(cube, standardize=True)):
        restored = (invert(model, transform(model, cube, count)) for count in range(1, 6))
        expected = [np.sqrt(np.mean((cube - bands) ** 2)) for bands in restored]
        np.testing.assert_allclose(rank.reconstruction_error(model), expected, atol=1e-6)


def test_rules_for_how_many_to_keep():
    values = np.array([50.0, 27, 13, 10])  # a broken stick of four: 52.1, 27.1, 14.6, 6.3
    assert (rank.kaiser(values), rank.broken_stick(values)) == (2, 1)
    assert rank.broken_stick(np.array([55.0, 30, 10, 5])) == 2
    random = np.random.default_rng(0)
    mixtures = random.dirichlet(np.ones(5), 5000) @ random.random((5, 60))
    assert rank.hysime(fit(mixtures + random.normal(0, 0.002, mixtures.shape)).moments) == 5


def test_merging_refuses_models_that_do_not_belong_together():
    cube = correlated_cube()
    for other, message in (
        (fit(cube, standardize=True), "same settings"),
        (fit(cube[:3]), "same BANDS"),
        (fit(cube / 10000), "different units"),
    ):
        with pytest.raises(PcaError, match=message):
            merge_models([fit(cube), other])
