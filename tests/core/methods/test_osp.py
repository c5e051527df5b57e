import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import qr

from raster_pca.core.arrays import transform
from raster_pca.core.bands.band import numbered_bands
from raster_pca.core.methods import osp
from raster_pca.core.statistics.pixels import Pixels


def fit(values, count, start=slice(0), variance=None):
    places = np.arange(values.shape[1])

    def scan(picks):
        for part in np.array_split(places, 7):
            pixels = Pixels.of(values[:, part])
            yield pixels, part, osp.squared_residuals(pixels, picks)

    moments, bands = Pixels.of(values).moments(), numbered_bands(len(values))
    first = osp.Candidates(values[:, start], places[start])
    return osp.orthogonal_subspace(moments, bands, first, scan, count, variance)


def spectra(seed, bands=12, pixels=500):
    random = np.random.default_rng(seed)
    mixed = random.random((bands, 5)) @ random.dirichlet(np.ones(5), pixels).T
    return mixed + 0.01 * random.normal(size=mixed.shape)


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(1, 12), st.sampled_from([1, 20, 200, 5000]))
def test_picks_are_the_pivots_of_qr_however_short_the_shortlist(seed, count, room):
    values = spectra(seed)
    _, triangle, pivots = qr(values, mode="economic", pivoting=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(osp, "_MOST_SHORTLISTED", room)
        model = fit(values, count)
    diagonal = np.diag(triangle)[:count]
    assert model.details["rows"] == pivots[:count].tolist()
    assert model.details["passes"] <= count + 1
    np.testing.assert_allclose(model.details["residuals"], np.abs(diagonal))
    features = transform(model, values, band_axis=0)[:, pivots]
    np.testing.assert_allclose(features, triangle[:count] * np.sign(diagonal)[:, None], atol=1e-10)


def test_a_good_start_needs_one_pass():
    assert fit(spectra(0), 10, slice(None)).details["passes"] == 1


def test_invalid_pixels_are_never_picked_and_the_first_of_equal_ones_is():
    values = spectra(1)
    pivots = qr(values, mode="r", pivoting=True)[1]
    spoiled = np.hstack([np.full((12, 80), 1e30), values, values])
    spoiled[3, :80] = np.nan
    assert fit(spoiled, 6).details["rows"] == (pivots[:6] + 80).tolist()


def test_picking_stops_when_the_data_are_spanned():
    values = np.random.default_rng(2).random((9, 3)) @ spectra(2)[:3]
    assert fit(values, 9).component_count == 3


def test_picking_stops_once_the_variance_is_held():
    model = fit(spectra(3), 12, variance=90)
    assert model.percent[:-1].sum() < 90 <= model.percent.sum()
