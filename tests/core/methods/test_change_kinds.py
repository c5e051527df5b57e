import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raster_pca.core.methods.change.kinds import find_kinds


@settings(max_examples=10)
@given(st.integers(0, 999), st.integers(1, 4))
def test_planted_directions_are_found_whatever_their_length(seed, count):
    random = np.random.default_rng(seed)
    directions = np.linalg.qr(random.normal(size=(6, 6)))[0][:count]
    moves = directions.repeat([400, 300, 200, 100][:count], axis=0).T
    moves = moves * random.uniform(3, 30, moves.shape[1]) + random.normal(0, 0.3, moves.shape)
    np.testing.assert_allclose(find_kinds(moves), directions, atol=0.03)


@pytest.mark.parametrize("moves", [np.empty((3, 0)), np.zeros((3, 5)), np.ones((3, 5))])
def test_no_more_kinds_are_made_than_there_are(moves):
    assert find_kinds(moves, 4).shape == (1, 3)


def test_one_band_can_only_rise_or_fall():
    assert find_kinds(np.array([[3.0, -2, 5, 9]])).tolist() == [[1], [-1]]
