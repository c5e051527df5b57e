import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import eigh

from raster_pca.core.arrays import invert, transform
from raster_pca.core.bands.band import numbered_bands
from raster_pca.core.errors import PcaError
from raster_pca.core.methods.mnf import MnfDetails, minimum_noise_fraction
from raster_pca.core.methods.noise.estimate import estimated_noise
from raster_pca.core.methods.noise.neighbours import Neighbours, neighbour_differences
from raster_pca.core.statistics.pixels import Pixels
from support import assert_images, correlated_cube


def smooth_cube(seed=0):
    return correlated_cube(5, seed=seed).cumsum(axis=1) / 5 + correlated_cube(5, seed=seed + 1)


def fit(cube):
    pixels = Pixels.of(cube.reshape(len(cube), -1))
    noise = estimated_noise(pixels.moments(), Neighbours.of(pixels, cube.shape[1:]), "differences")
    return minimum_noise_fraction(pixels.moments(), noise, numbered_bands(len(cube)))


def covariance(cube):
    return np.cov(cube.reshape(len(cube), -1))


@settings(max_examples=20)
@given(st.integers(0, 999))
def test_it_solves_the_generalised_eigenproblem(seed):
    cube = smooth_cube(seed)
    values, vectors = eigh(covariance(cube), covariance(np.diff(cube, axis=2)) / 2)
    model = fit(cube)
    np.testing.assert_allclose(model.eigenvalues, values[::-1], rtol=1e-9)
    np.testing.assert_allclose(MnfDetails.of(model).snr, values[::-1] - 1, atol=1e-7)
    np.testing.assert_allclose(np.abs(model.weights), np.abs(vectors.T[::-1]), atol=1e-9)
    assert (model.weights.max(axis=1) == np.abs(model.weights).max(axis=1)).all()
    assert_images(invert(model, transform(model, cube)), cube, 1e-11)


def test_band_units_do_not_matter():
    cube = smooth_cube()
    rescaled = cube * np.array([1e-6, 1, 1e5, 3, 1e-3])[:, None, None]
    np.testing.assert_allclose(fit(rescaled).eigenvalues, fit(cube).eigenvalues)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint16", "int32", "float32"])
def test_differences_skip_invalid_pixels_and_row_ends_and_never_overflow(dtype):
    random = np.random.default_rng(1)
    limits = np.iinfo("int32" if dtype == "float32" else dtype)
    cube = random.integers(limits.min, limits.max, (3, 9, 11)).astype(dtype)
    valid = random.random((9, 11)) > 0.2
    found = neighbour_differences(Pixels.of(cube.reshape(3, -1), valid.ravel()), 11)
    expected = np.diff(cube.astype(float), axis=2)[:, valid[:, 1:] & valid[:, :-1]]
    assert found.count == expected.shape[1]
    np.testing.assert_allclose(found.covariance, np.cov(expected), rtol=1e-10)


def test_close_values_near_the_top_of_an_unsigned_type_differ_exactly():
    values = np.random.default_rng(2).integers(30000, 60000, (3, 50)).astype("uint16")
    found = neighbour_differences(Pixels.of(values), 50)
    np.testing.assert_allclose(found.covariance, np.cov(np.diff(values.astype(float))))


def test_interpolated_and_repeated_bands_add_no_components():
    cube = smooth_cube()
    padded = np.concatenate([cube, cube[:1], (cube[1:2] + cube[2:3]) / 2])
    model = fit(padded)
    np.testing.assert_allclose(model.eigenvalues, fit(cube).eigenvalues)
    assert_images(invert(model, transform(model, padded)), padded, 1e-11)


def test_a_band_without_noise_comes_first_and_stays_finite():
    stripes = np.broadcast_to(np.sin(np.arange(30.0))[:, None], (1, 30, 40))
    cube = np.concatenate([smooth_cube(), stripes])
    model = fit(cube)
    scores = transform(model, cube)
    assert MnfDetails.of(model).noise_free_components == 1
    assert np.corrcoef(scores[0].ravel(), stripes.ravel())[0, 1] == pytest.approx(1)
    assert_images(invert(model, scores), cube, 1e-10)


def test_too_few_pairs_and_no_noise_are_refused():
    with pytest.raises(PcaError, match="from 0 pairs"):
        fit(smooth_cube()[:, :, :1])
    with pytest.raises(PcaError, match="no noise"):
        fit(smooth_cube()[:, :, :1].repeat(4, axis=2))
