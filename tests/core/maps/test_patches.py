from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from raster_pca.core.maps.patches import labelled, rim, sieve, whole_sizes


@given(st.integers(0, 999), st.floats(0, 0.7), st.integers(2, 13), st.integers(2, 30))
def test_sieving_tile_by_tile_equals_sieving_the_whole(seed, density, side, least):
    mask = np.random.default_rng(seed).random((17, 23)) < density
    corners = list(product(range(0, 17, side), range(0, 23, side + 1)))
    tiles = [np.s_[top : top + side, left : left + side + 1] for top, left in corners]
    rims = [rim(*labelled(mask[tile]), *corner) for tile, corner in zip(tiles, corners)]
    found = np.empty_like(mask)
    for tile, its, sizes in zip(tiles, rims, whole_sizes(rims)):
        found[tile] = sieve(mask[tile], least, its.labels, sizes)
    labels = ndimage.label(mask, np.ones((3, 3)))[0]
    np.testing.assert_array_equal(found, mask & (np.bincount(labels.ravel())[labels] >= least))
