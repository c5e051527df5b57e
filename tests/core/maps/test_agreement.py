from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from raster_pca.core.maps.agreement import Agreement, cross_counts


def test_a_table_worked_by_hand():
    agreement = Agreement.of(np.array([[5, 20], [15, 10]]))
    assert agreement.matches == {0: 1, 1: 0}
    assert (agreement.accuracy, agreement.kappa) == pytest.approx((0.7, 0.4))


def test_a_surplus_class_is_wrong_but_pure():
    agreement = Agreement.of(np.array([[6, 4, 0], [0, 0, 10]]))
    assert (agreement.accuracy, agreement.purity) == (0.8, 1)


def test_kappa_is_undefined_for_one_label_in_one_class():
    assert np.isnan(Agreement.of(np.array([[7, 0]])).kappa)


@given(st.integers(0, 999), st.integers(1, 4), st.integers(1, 4))
def test_no_other_matching_is_better(seed, labels, classes):
    random = np.random.default_rng(seed)
    truth, found = random.integers(labels, size=40), random.integers(classes, size=40)
    best = max(np.mean(np.array(names)[found] == truth) for names in permutations(range(4)))
    counts = cross_counts(truth, found, (labels, classes))
    assert Agreement.of(counts).accuracy == pytest.approx(best)
