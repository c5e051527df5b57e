import numpy as np
import pytest
from mixtures import planted, recovery
from scipy import stats

from raster_pca.core.arrays import transform
from raster_pca.core.bands.band import numbered_bands
from raster_pca.core.methods.pursuit import projection_pursuit
from raster_pca.core.methods.sphering import sphered
from raster_pca.core.statistics.pixels import Pixels


def fit(values, dimensions, count=0, **options):
    sphere = sphered(Pixels.of(values).moments(), numbered_bands(len(values)))
    model = projection_pursuit(sphere, values, dimensions, count, **options)
    return model, transform(model, values, band_axis=0)


@pytest.mark.parametrize("seed", range(4))
def test_planted_sources_are_recovered_among_gaussian_dimensions(seed):
    values, sources = planted(seed=seed)
    model, features = fit(values, 12, 5, seed=seed)
    assert recovery(features[:4], sources).min() > 0.99
    assert model.details["index"][4] < model.details["index"][3] / 5
    np.testing.assert_allclose(np.cov(features), np.eye(5), atol=1e-9)


def test_the_index_is_the_divergence_of_the_features_histogram():
    model, features = fit(planted()[0], 4)
    edges = np.concatenate([[-np.inf], np.linspace(-5, 5, 41), [np.inf]])
    gaussian = np.diff(stats.norm.cdf(edges))
    for index, feature in enumerate(features):
        counts = np.histogram(feature, edges)[0]
        # A pixel that was an earlier direction projects to 0, which is the edge of two bins.
        np.testing.assert_allclose(model.details["histograms"][index], counts, atol=index)
        both_ways = stats.entropy(counts + 0.5, gaussian) + stats.entropy(gaussian, counts + 0.5)
        assert model.details["index"][index] == pytest.approx(both_ways, rel=1e-3)


def test_unrefined_the_first_direction_is_the_best_pixel_itself():
    values = planted(bands=4, pixels=300)[0]
    model, features = fit(values, 4, refine=False)
    along = features[0] / np.linalg.norm(features, axis=0)
    assert np.abs(along).max() == pytest.approx(1, abs=1e-12)
    assert fit(values, 4)[0].details["index"][0] >= model.details["index"][0] - 1e-12


def test_a_small_faint_target_comes_first_and_bright():
    random = np.random.default_rng(3)
    values = random.normal(size=(8, 10000)) * np.geomspace(500, 1, 8)[:, None]
    values[-1, :20] -= 12
    _, features = fit(values, 8, 1)
    assert set(np.argsort(-features[0])[:20]) == set(range(20))


def test_the_search_ends_once_the_variance_is_held():
    model, _ = fit(planted()[0], 8, variance=60)
    assert model.percent[:-1].sum() < 60 <= model.percent.sum()
