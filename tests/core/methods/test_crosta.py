import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from raster_pca.core.bands.band import numbered_bands
from raster_pca.core.errors import PcaError
from raster_pca.core.methods.alteration.anomalies import Marked, classify, thresholds
from raster_pca.core.methods.alteration.cover import Index
from raster_pca.core.methods.alteration.crosta import Pattern, candidates, ranked, select
from raster_pca.core.methods.pca import principal_components
from raster_pca.core.statistics.moments import Moments
from raster_pca.core.statistics.pixels import Pixels
from support import correlated_cube, published

HYDROXYL = Pattern([2], [3])


def pca_of(values):
    return principal_components(Pixels.of(values).moments(), numbered_bands(len(values)))


@pytest.mark.parametrize(
    ("table_id", "pattern"),
    [("aster_limestone_4689", Pattern([1, 3], [2])), ("meiduk_etm_6band", Pattern([4], [5]))],
)
def test_the_rule_makes_the_authors_choice(table_id, pattern):
    table = published(table_id)
    best = ranked(candidates(np.array(table["eigenvectors"]).T, pattern))[0]
    choice = table["authors_choice"][0]
    assert (best.index + 1, best.negated) == (choice["component"], choice["negated"])


@given(st.integers(0, 10_000))
def test_the_chosen_component_is_turned_toward_the_target(seed):
    pca = pca_of(correlated_cube(seed=seed).reshape(4, -1))
    pairs = pca.eigenvectors[:, 2:]
    assume(((pairs.prod(axis=1) < 0) & (abs(pairs).min(axis=1) > 0.05)).any())
    selection = select(pca, HYDROXYL, "hydroxyl")
    weights = selection.model.eigenvectors[selection.chosen.index]
    assert weights[2] > 0 > weights[3]
    assert selection.runner_up is None or selection.runner_up.contrast <= selection.chosen.contrast


def test_unrelated_bands_have_no_pattern_but_a_component_can_be_forced():
    values = np.random.default_rng(0).normal(size=(4, 20_000)) * [[40], [20], [8], [3]]
    with pytest.raises(PcaError, match="No component has the hydroxyl pattern"):
        select(pca_of(values), HYDROXYL, "hydroxyl")
    forced = select(pca_of(values), HYDROXYL, "hydroxyl", component=4)
    assert (forced.chosen.index, forced.chosen.negated, forced.by_rule) == (3, True, None)


def test_a_component_left_empty_by_repeated_bands_is_never_chosen():
    covariance = np.array([[9, 0, 0, 0], [0, 5, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]], float)
    moments = Moments.from_covariance(100, np.ones(4), covariance)
    with pytest.raises(PcaError, match="No component"):
        select(principal_components(moments, numbered_bands(4)), HYDROXYL, "hydroxyl")


@given(st.floats(-0.9, 0.9), st.floats(0.5, 2), st.floats(0, 50))
def test_an_index_is_the_normalized_difference(limit, gain, zero):
    stored = np.random.default_rng(1).integers(200, 9000, (2, 500)).astype("uint16")
    pixels = Pixels(stored, np.ones(500, bool), np.array([gain, 1.5]), np.array([-7.0, 11.0]))
    high, low = pixels.band(0) - zero, pixels.band(1) - 3
    index = (high - low) / (high + low)
    clear = np.abs(index - limit) > 1e-5
    found = Index(0, 1, zero, 3, limit).exceeded(pixels)
    np.testing.assert_array_equal(found[clear], (index > limit)[clear])


def test_classes_of_two_targets():
    found = [
        Marked(np.array(columns), np.array(strengths), None, None)
        for columns, strengths in (([1, 2, 4, 5], [1, 3, 3, 2]), ([3, 4, 5], [2, 1, 3]))
    ]
    assert classify(np.arange(7) < 6, found).tolist() == [0, 1, 3, 5, 7, 8, 255]


@pytest.mark.parametrize("values", [[2], [3, 2, 1], [0, 1, 2], [1, 2, np.nan]])
def test_thresholds_must_be_three_and_rise(values):
    with pytest.raises(PcaError, match="THRESHOLDS"):
        thresholds("hydroxyl", values)
