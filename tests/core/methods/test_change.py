import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg, stats

from raster_pca.core.bands.band import numbered_bands
from raster_pca.core.errors import PcaError
from raster_pca.core.methods.change.components import (
    IR_MAD,
    METHODS,
    SELECTIVE,
    STACKED,
    canonical_differences,
    fit_change,
)
from raster_pca.core.methods.change.no_change import NoChange, difference_correlations
from raster_pca.core.statistics.pixels import Pixels
from support import correlated_cube, svd_pca


def two_dates(changed=0, seed=0, bands=4):
    """10,000 pixels with noise of 3 on each date. The first `changed` rise in the second band."""
    ground = correlated_cube(bands, 100, 100, seed).reshape(bands, -1)
    values = np.vstack([ground, ground])
    values += np.random.default_rng(seed + 1).normal(0, 3, values.shape)
    values[bands + 1, :changed] += 60
    return values


def fitted(values, method=IR_MAD):
    pixels = Pixels.of(values)
    fit = fit_change(method, pixels.moments(), values, numbered_bands(len(values)))
    return fit, *fit.measure(pixels)


def test_canonical_correlations_are_the_cosines_of_the_angles_between_the_dates():
    values = two_dates(2000)
    weights, correlations = canonical_differences(np.cov(values))
    centred = (values - values.mean(axis=1, keepdims=True)).T
    expected = np.sort(np.cos(linalg.subspace_angles(centred[:, :4], centred[:, 4:])))
    np.testing.assert_allclose(correlations, expected, atol=1e-9)
    np.testing.assert_allclose(np.cov(weights @ values), np.diag(2 * (1 - expected)), atol=1e-9)


def test_stacked_components_are_standardized_pca_with_change_told_from_stable():
    values = two_dates(1000)
    fit, scores, _ = fitted(values, STACKED)
    eigenvalues, vectors, expected = svd_pca(values, standardize=True)
    np.testing.assert_allclose(fit.model.eigenvalues, eigenvalues, atol=1e-10)
    np.testing.assert_allclose(scores, expected, atol=1e-5)
    opposed = np.sum(vectors[:, :4] * vectors[:, 4:], axis=1)
    assert fit.ranked == list(np.flatnonzero(opposed < 0))
    assert fit.model.captions[opposed.argmin()].startswith("change 1,")
    assert [name.split()[1][:7] == "(change" for name in fit.model.component_names] == list(
        opposed < 0
    )


def test_selective_components_are_each_bands_second_component_over_unchanged_ground():
    values = two_dates(1000)
    fit, scores, _ = fitted(values, SELECTIVE)
    for band in range(4):
        expected = svd_pca(values[[band, band + 4], 1000:], standardize=True)[2][1]
        assert abs(np.corrcoef(scores[band, 1000:], expected)[0, 1]) > 0.99
    assert fit.ranked[0] == 1
    assert scores[1, :1000].min() > 0


def test_the_magnitude_of_gaussian_noise_follows_chi_square():
    noise = np.random.default_rng(2).normal(0, 30, (8, 10_000))  # well above the noise floor
    fit, _, magnitude = fitted(two_dates() + noise, SELECTIVE)
    shares = [0.1, 0.5, 0.9, 0.99]
    expected = np.sqrt(stats.chi2.ppf(shares, fit.freedom) / fit.freedom)
    np.testing.assert_allclose(np.quantile(magnitude, shares), expected, rtol=0.04)


@pytest.mark.parametrize("method", METHODS)
def test_a_third_of_the_pixels_may_change(method):
    _, _, magnitude = fitted(two_dates(3300), method)
    assert magnitude[:3300].min() > np.quantile(magnitude[3300:], 0.999)


def test_the_leading_variate_is_driven_by_the_band_that_changed():
    values = two_dates(1000)
    fit, scores, _ = fitted(values)
    model = fit.model
    driving = difference_correlations(model.weights, model.moments, model.scale)
    rises = values[4:] / model.scale[4:, None] - values[:4] / model.scale[:4, None]
    np.testing.assert_allclose(driving, np.corrcoef(scores, rises)[:4, 4:], atol=1e-5)
    assert np.abs(driving[fit.ranked[0]]).argmax() == 1


@settings(max_examples=12)
@given(st.sampled_from(METHODS), st.integers(0, 1000))
def test_gain_offset_and_the_order_of_the_dates_leave_the_magnitude_alone(method, seed):
    values, random = two_dates(500, seed), np.random.default_rng(seed)
    other = np.roll(values, 4, axis=0) * 10 ** random.uniform(-4, 2, (8, 1))
    other += random.normal(0, 100, (8, 1))
    np.testing.assert_allclose(fitted(other, method)[2], fitted(values, method)[2], rtol=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_identical_dates_with_a_repeated_band_have_no_magnitude(method):
    date = two_dates()[[0, 1, 2, 2]]
    assert fitted(np.vstack([date, date]), method)[2].max() < 0.01


def test_too_few_pixels_and_unknown_methods_are_refused():
    with pytest.raises(PcaError, match=r"needs 40 pixels .* there are 12"):
        fitted(two_dates()[:, :12])
    with pytest.raises(PcaError, match='METHOD is "CVA"'):
        fitted(two_dates(), "CVA")


@pytest.mark.parametrize("freedom", [1, 2, 6, 200])
def test_weights_are_the_tail_of_chi_square(freedom):
    values = np.random.default_rng(0).normal(size=(freedom, 500)) * np.geomspace(1e-3, 1e3, 500)
    found = NoChange(np.zeros(freedom), np.eye(freedom), np.eye(freedom) / freedom**0.5, 1, 1, True)
    np.testing.assert_allclose(
        found.weights(values), stats.chi2.sf((values**2).sum(axis=0), freedom), atol=1e-6
    )
