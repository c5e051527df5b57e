import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from osgeo import ogr
from scipy import ndimage

from raster_pca.raster.engine import outlines
from raster_pca.raster.engine.windows import Tiling
from raster_pca.raster.geometry.grid import Grid

GRID = Grid(23, 19, (100, 2, 0, 500, 0, -2))


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 999), st.floats(0, 1), st.sampled_from([(5, 4), (23, 3), (64, 64)]))
def test_patches_agree_with_scipy_however_the_mask_is_cut(seed, density, shape):
    values = np.random.default_rng(seed).random((2, *GRID.whole.shape))
    mask, patches = values[1] < density, outlines.Patches(6, least_pixels=2)
    for window in Tiling(GRID.whole, shape).windows:
        part = window.within(GRID.whole)
        patches.add(patches.pieces(window, mask[part], values[(..., *part)][:, mask[part]]))
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(outlines, "_MOST_TRACED_PIXELS", 150)
        ranked = patches.ranked(GRID)
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    expected = [labels == n for n in range(1, count + 1) if np.sum(labels == n) >= 2]
    expected = sorted(expected, key=lambda inside: -values[0][inside].sum())[:6]
    assert len(ranked) == len(expected)
    for patch, inside in zip(ranked, expected):
        np.testing.assert_allclose(patch.sums, values[:, inside].sum(axis=1))
        row, column = np.unravel_index(np.argmax(values[0] * inside), inside.shape)
        assert patch.peak_at == (101 + 2 * column, 499 - 2 * row)
        assert patch.peak.tolist() == values[:, row, column].tolist()
        outline = ogr.CreateGeometryFromWkb(patch.outline)
        assert outline.IsValid() and outline.GetArea() == 4 * patch.pixel_count == 4 * inside.sum()
        assert outline.Contains(ogr.CreateGeometryFromWkt("POINT ({} {})".format(*patch.peak_at)))
