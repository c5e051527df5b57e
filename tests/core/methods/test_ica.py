import numpy as np
import pytest
from mixtures import planted, recovery

from raster_pca.core.arrays import invert, transform
from raster_pca.core.bands.band import numbered_bands
from raster_pca.core.methods.ica import convergence_warning, independent_components
from raster_pca.core.methods.sphering import sphered
from raster_pca.core.statistics.pixels import Pixels


def fit(values, count, every=1, **options):
    sphere = sphered(Pixels.of(values).moments(), numbered_bands(len(values)))
    model = independent_components(sphere, values[:, ::every], count, **options)
    return model, transform(model, values, band_axis=0)


@pytest.mark.parametrize("seed", range(5))
def test_planted_sources_are_recovered_down_to_the_faint_one(seed):
    values, sources = planted(seed=seed)
    model, features = fit(values, 4, seed=seed)
    assert model.details["converged"]
    assert model.percent.min() < 0.1
    assert recovery(features, sources).min() > 0.995


def test_features_are_white_over_the_scene_though_fitted_on_a_sample():
    values, sources = planted()
    _, features = fit(values, 4, every=5)
    np.testing.assert_allclose(np.cov(features), np.eye(4), atol=1e-9)
    assert recovery(features, sources).min() > 0.99


def test_order_and_sign_follow_the_stated_rule_for_any_seed():
    values, sources = planted()
    model, features = fit(values, 4)
    negentropy = (np.log(np.cosh(features)).mean(axis=1) - 0.374567) ** 2
    assert (np.diff(negentropy) < 0).all()
    assert np.corrcoef(sources[3], features)[0, 1:].max() > 0.99  # the skewed one, tail up
    np.testing.assert_allclose(fit(values, 4, seed=7)[1], features, atol=0.05)
    np.testing.assert_array_equal(fit(values, 4)[0].eigenvectors, model.eigenvectors)


def test_all_features_restore_the_bands():
    values, _ = planted(bands=4)
    model, features = fit(values, 4)
    np.testing.assert_allclose(invert(model, features, band_axis=0), values, atol=1e-7)


def test_an_unfinished_search_says_so():
    model, _ = fit(planted()[0], 4, iterations=1)
    assert not model.details["converged"]
    assert "did not converge in 1 iteration: IC1" in convergence_warning(model)


def test_a_direction_that_the_sample_misses_does_no_harm():
    values, sources = planted(bands=4, noise=0)
    rare = np.zeros((1, values.shape[1]))
    rare[0, 1] = 500
    _, features = fit(np.vstack([values, rare]), 5, every=2)
    assert recovery(features, np.vstack([sources, rare])).min() > 0.99
