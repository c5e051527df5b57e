from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raster_pca.core.arrays import invert, transform
from raster_pca.core.bands.band import Band, numbered_bands
from raster_pca.core.methods.segmented import (
    automatic_segments,
    segmented_components,
    spectral_range,
)
from raster_pca.core.statistics.pixels import Pixels
from support import assert_images, correlated_cube, svd_pca


def fit(cube, segments):
    moments = Pixels.of(cube.reshape(len(cube), -1)).moments()
    return segmented_components(moments, numbered_bands(len(cube)), segments)


def test_one_segment_is_pca():
    cube = correlated_cube(7)
    model = fit(cube, [range(7)])
    values, vectors, scores = svd_pca(cube)
    np.testing.assert_allclose(model.eigenvalues, values)
    np.testing.assert_allclose(model.eigenvectors, vectors, atol=1e-10)
    assert_images(transform(model, cube), scores, 1e-10)


@settings(max_examples=25)
@given(st.sets(st.integers(1, 8)), st.integers(0, 99))
def test_features_are_each_segments_pca_ranked_by_variance(cuts, seed):
    cube = correlated_cube(9, seed=seed)
    segments = np.split(np.arange(9), sorted(cuts))
    parts = [svd_pca(cube[segment]) for segment in segments]
    order = np.argsort(-np.concatenate([part[0] for part in parts]))
    model = fit(cube, [segment.tolist() for segment in segments])
    scores = transform(model, cube)
    assert_images(scores, np.concatenate([part[2] for part in parts])[order], 1e-9)
    assert_images(invert(model, scores), cube, 1e-12)
    assert model.percent.sum() == pytest.approx(100)


def test_planted_blocks_are_found_whatever_the_sign_of_their_correlation():
    random = np.random.default_rng(0)
    owner = np.repeat(range(4), [12, 30, 8, 25])
    values = (random.normal(size=(4, 3000)) + 0.6 * random.normal(size=3000))[owner]
    values = values * random.choice([-1, 1], (75, 1)) + 0.3 * random.normal(size=values.shape)
    found = automatic_segments(np.corrcoef(values))
    assert found == [range(12), range(12, 42), range(42, 50), range(50, 75)]


def test_equally_correlated_bands_stay_together():
    assert automatic_segments(np.full((60, 60), 0.95) + 0.05 * np.eye(60)) == [range(60)]


@settings(max_examples=20)
@given(st.integers(2, 9), st.integers(0, 999))
def test_no_other_cut_is_worth_more(size, seed):
    strength = np.abs(np.corrcoef(np.random.default_rng(seed).normal(size=(size, 6)).cumsum(0)))

    def worth(edges):
        runs = [(a, b) for a, b in zip(edges, edges[1:])]
        if min(b - a for a, b in runs) < 2:
            return -np.inf
        return sum(strength[a:b, a:b].sum() / (b - a) - 0.025 * size for a, b in runs)

    every = [[0, *cuts, size] for n in range(size) for cuts in combinations(range(1, size), n)]
    found = [0, *(segment.stop for segment in automatic_segments(strength))]
    assert worth(found) == pytest.approx(max(map(worth, every)))


def test_ranges_are_named_by_wavelength_where_known():
    assert spectral_range([Band("a", 1, 450.2), Band("b", 2, 689.9)]) == "450-690 nm"
    assert spectral_range([Band("a", 1, 450.2)]) == "450 nm"
    assert spectral_range([Band("a", 3), Band("b", 4), Band("c", 7)]) == "bands 3-4, 7"
