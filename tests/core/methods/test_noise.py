import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter
from spoiling import noisy, textured_cube

from raster_pca.core.bands.band import numbered_bands
from raster_pca.core.methods.mnf import minimum_noise_fraction
from raster_pca.core.methods.noise.denoising import denoising_gains
from raster_pca.core.methods.noise.estimate import estimated_noise
from raster_pca.core.methods.noise.neighbours import Neighbours
from raster_pca.core.statistics.pixels import Pixels


def measured(cube):
    pixels = Pixels.of(cube.reshape(len(cube), -1))
    return pixels.moments(), estimated_noise(
        pixels.moments(), Neighbours.of(pixels, cube.shape[1:])
    )


def fit(cube):
    return minimum_noise_fraction(*measured(cube), numbered_bands(len(cube)))


@settings(max_examples=4)
@given(st.integers(0, 999))
def test_texture_is_not_taken_for_noise(seed):
    clean = textured_cube(100, seed=seed)
    spoiled = noisy(clean, "unequal", seed)
    _, noise = measured(spoiled)
    ratios = noise.moments.deviation / (spoiled - clean).std(axis=(1, 2))
    assert np.median(ratios) == pytest.approx(1, abs=0.05)
    assert (noise.row_stripes, noise.column_stripes) == (0, 0)


@pytest.mark.parametrize("bands", [6, 40])
@pytest.mark.parametrize(("kind", "axis"), [("row stripes", 2), ("column stripes", 1)])
def test_stripes_rank_with_the_noise(kind, axis, bands):
    clean = textured_cube(bands, materials=3)
    spoiled = noisy(clean, kind)
    stripes = np.broadcast_to((spoiled - clean).mean((0, axis), keepdims=True)[0], clean.shape[1:])
    model = fit(spoiled)
    scores = model.weights @ spoiled.reshape(bands, -1)
    likeness = np.abs(np.corrcoef(stripes.ravel(), scores)[0, 1:])
    assert likeness[0] < 0.1 and model.eigenvalues[likeness.argmax()] < 2


def test_fields_a_gradient_and_a_ragged_mask_are_not_stripes():
    random = np.random.default_rng(0)
    fields = np.repeat(textured_cube(40, 1, 6), 15, axis=2) + 20 * np.arange(80)[:, None]
    cube = fields + random.normal(size=fields.shape)
    cube[:, random.random(cube.shape[1:]) < 0.4] = np.nan
    _, noise = measured(cube)
    assert (noise.row_stripes, noise.column_stripes) == (0, 0)
    assert np.median(noise.moments.deviation) == pytest.approx(1, abs=0.15)


def test_an_image_that_only_one_band_shows_is_not_noise():
    spoiled = noisy(textured_cube(), "white")
    plume = gaussian_filter(np.random.default_rng(1).normal(size=spoiled.shape[1:]), 3)
    spoiled[20] += 200 * plume / plume.std()
    deviation = measured(spoiled)[1].moments.deviation
    assert deviation[20] < 1.3 * np.median(deviation)


def test_repeated_and_interpolated_bands_change_nothing():
    cube = noisy(textured_cube(), "unequal")
    padded = np.concatenate([cube, cube[:1], (cube[7:8] + cube[8:9]) / 2])
    np.testing.assert_allclose(fit(padded).eigenvalues[:4], fit(cube).eigenvalues[:4], rtol=0.01)


def test_band_units_do_not_matter():
    cube = noisy(textured_cube(), "row stripes")
    rescaled = cube * np.geomspace(1e-5, 1e4, 40)[:, None, None]
    np.testing.assert_allclose(fit(rescaled).eigenvalues, fit(cube).eigenvalues, rtol=1e-6)


@given(st.integers(1, 4), st.integers(1, 20), st.integers(1, 20))
@settings(max_examples=25)
def test_blocks_give_what_the_whole_image_gives(step, height, width):
    cube = textured_cube(3, 17, 19)
    cube[:, np.random.default_rng(step).random((17, 19)) < 0.2] = np.nan
    found = Neighbours(3, (17, 19), step)
    for top in range(0, 17, height):
        for left in range(0, 19, width):
            block = cube[:, top : top + height, left : left + width]
            found.add(found.summarise(Pixels.of(block.reshape(3, -1)), block.shape[1:], top, left))
    pairs = np.diff(cube[:, ::step]).reshape(3, -1)
    np.testing.assert_allclose(found.differences.covariance, np.cov(pairs[:, pairs[0] == pairs[0]]))
    np.testing.assert_allclose(found.rows.sums, np.nansum(cube[:, :, ::step], axis=2))
    np.testing.assert_allclose(found.columns.sums, np.nansum(cube[:, ::step], axis=1))


def test_gains_are_near_the_best_that_the_clean_scene_would_tell():
    clean = textured_cube(60, materials=12)
    spoiled = noisy(clean, "white")
    model, (moments, noise) = fit(spoiled), measured(spoiled)
    seen, true = (
        model.weights @ (c.reshape(60, -1) - moments.mean[:, None]) for c in (spoiled, clean)
    )
    best = np.sum(seen * true, axis=1) / np.sum(seen**2, axis=1)
    gains = denoising_gains(model, moments, noise.moments.covariance)
    np.testing.assert_allclose(gains, best, atol=0.25)
    np.testing.assert_allclose(gains[:6], best[:6], atol=0.05)
