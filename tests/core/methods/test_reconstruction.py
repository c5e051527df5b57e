from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from raster_pca.core.arrays import fit
from raster_pca.core.errors import PcaError
from raster_pca.core.methods.decorrelation import decorrelation, telling_bands
from raster_pca.core.methods.reconstruction import band_errors, chosen_gains, rebuild
from raster_pca.core.statistics.pixels import Pixels
from support import correlated_cube, svd_pca

ALL = ("restored", "difference", "error")


def table(bands=5, seed=0):
    return correlated_cube(bands, seed=seed).reshape(bands, -1)


@given(st.integers(0, 999), st.sets(st.integers(0, 4), min_size=1, max_size=4))
def test_the_error_equals_the_dropped_eigenvalues(seed, kept):
    values, kept = table(seed=seed), sorted(kept)
    model, count = fit(values.T), values.shape[1]
    gains = chosen_gains(model, ",".join(str(index + 1) for index in kept))
    parts = rebuild(model, gains, Pixels.of(values), ALL)
    dropped = np.delete(svd_pca(values)[0], kept).sum() * (count - 1) / count
    assert 5 * np.mean(parts["error"].astype(float) ** 2) == pytest.approx(dropped, rel=1e-6)
    assert np.sum(band_errors(model, gains, model.moments) ** 2) == pytest.approx(dropped, rel=1e-9)
    np.testing.assert_allclose(parts["restored"] + parts["difference"], values, rtol=1e-6)


def test_an_oblique_model_on_other_pixels_gives_their_own_error():
    mixing = np.random.default_rng(1).normal(size=(5, 5))
    model = replace(fit(table().T), eigenvectors=mixing, inverse=np.linalg.inv(mixing))
    other = table(seed=3) + 70
    centred = other - model.moments.mean[:, None]
    scores = mixing @ centred
    scores[2:] = 0
    expected = centred - np.linalg.solve(mixing, scores)
    found = rebuild(model, chosen_gains(model, "1-2"), Pixels.of(other), ALL)["difference"]
    np.testing.assert_allclose(found, expected, atol=1e-3)
    errors = band_errors(model, chosen_gains(model, "1-2"), Pixels.of(other).moments())
    np.testing.assert_allclose(errors, np.sqrt(np.mean(expected**2, axis=1)))


def test_unit_length_spectra_get_their_length_back():
    values = table()
    parts = rebuild(fit(values.T, normalize=True), np.ones(5), Pixels.of(values), ["restored"])
    np.testing.assert_allclose(parts["restored"], values, rtol=1e-6)


def test_two_choices_are_refused():
    with pytest.raises(PcaError, match="both set"):
        chosen_gains(fit(table().T), "1", 90)


@given(st.integers(0, 999), st.booleans())
def test_a_stretch_decorrelates_and_keeps_means_and_deviations(seed, standardize):
    values = table(seed=seed)
    projection = decorrelation(fit(values.T, standardize=standardize))
    stretched = Pixels.of(values).project(projection, "float64")
    np.testing.assert_allclose(np.cov(stretched), np.diag(values.var(axis=1, ddof=1)), atol=1e-7)
    np.testing.assert_allclose(stretched.mean(axis=1), values.mean(axis=1))


def test_a_repeated_band_is_not_stretched_into_noise():
    values = table(3)[[0, 1, 2, 0]]
    stretched = Pixels.of(values).project(decorrelation(fit(values.T)), "float64")
    np.testing.assert_allclose(stretched[0], stretched[3])
    np.testing.assert_allclose(stretched.std(axis=1), values.std(axis=1))


def test_telling_bands_take_one_of_each_group_and_no_noise():
    random = np.random.default_rng(0)
    groups = np.repeat(random.normal(size=(3, 2000)), 6, axis=0)
    values = np.vstack([groups, np.zeros((2, 2000))]) + 0.1 * random.normal(size=(20, 2000))
    values[18:] *= 1000
    assert [band // 6 for band in telling_bands(Pixels.of(values).moments())] == [0, 1, 2]
