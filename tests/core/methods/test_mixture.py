import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulated_classes import matched_accuracy, simulated_mixture

from raster_pca.core.errors import PcaError
from raster_pca.core.methods.classify import mixture as module
from raster_pca.core.methods.classify.mixture import FLAT, GAUSSIAN, NEIGHBOURS, PEAKED, Mixture
from raster_pca.core.methods.classify.mixture_fit import fit_mixture
from raster_pca.core.methods.classify.mixture_steps import expect


def patches_of(image, context=True):
    features, rows, columns = image.shape
    padded = np.pad(image, ((0, 0), (1, 1), (1, 1)), constant_values=np.nan)
    steps = [(0, 0), *(NEIGHBOURS if context else ())]
    shifted = [padded[:, 1 + i : 1 + i + rows, 1 + j : 1 + j + columns] for i, j in steps]
    return np.stack(shifted, axis=1).reshape(features, len(steps), -1)


def random_mixture(random, classes, features):
    return Mixture(
        random.dirichlet(np.ones(classes)),
        random.normal(size=(classes, features)),
        np.eye(features) + 0.3 * random.normal(size=(classes, features, features)),
        random.choice([PEAKED, FLAT], (classes, features)),
        random.dirichlet(np.ones(classes), classes),
    )


@pytest.mark.parametrize("sign", [PEAKED, GAUSSIAN, FLAT])
def test_each_source_density_integrates_to_one(sign):
    one = np.ones((1, 1))
    mixture = Mixture(one[0], one * 3, one[None] * 0.5, np.array([[sign]]), one)
    x = np.linspace(-30, 30, 6001)
    assert np.exp(mixture.log_densities(x[None])[0]).sum() * 0.01 == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(("seed", "separation"), [(0, 1), (1, 1), (2, 0.5), (3, 2)])
def test_it_comes_within_a_point_of_the_true_densities(seed, separation):
    image, labels, best = simulated_mixture(seed, separation)
    fit = fit_mixture(patches_of(image), 3)
    assert fit.converged and fit.pooling < 0.001
    assert matched_accuracy(fit.mixture.classify(image)[0], labels) > best - 0.01


def test_it_unmixes_the_sources_of_each_class():
    random = np.random.default_rng(0)
    mixing = random.normal(size=(2, 3, 3))
    sources = [random.laplace(size=(3, 4000)), random.uniform(-1, 1, (3, 3000))]
    pixels = np.hstack([mixing[0] @ sources[0], mixing[1] @ sources[1] + 20])
    mixture = fit_mixture(pixels[:, None], 2).mixture
    assert mixture.signs.tolist() == [[PEAKED] * 3, [FLAT] * 3]
    assert mixture.priors == pytest.approx([4 / 7, 3 / 7], abs=0.002)
    recovered = np.abs(mixture.unmixing @ mixing)
    assert (recovered.max(axis=2) / np.linalg.norm(recovered, axis=2) > 0.99).all()


def test_neighbours_help_where_classes_form_patches():
    image, labels, best = simulated_mixture(0, separation=0.5, side=80, patch=10, features=2)
    classes = fit_mixture(patches_of(image), 3).mixture.classify(image)[0]
    assert best < 0.8 and matched_accuracy(classes, labels) > 0.95


def test_a_faulty_pixel_takes_no_class():
    image, labels, best = simulated_mixture(3, separation=2, side=60)
    image[:, 5, 5], image[0, 20, 20] = 1e6, -900
    classes = fit_mixture(patches_of(image), 3).mixture.classify(image)[0]
    assert matched_accuracy(classes, labels) > best - 0.015


def test_classes_of_identical_pixels_survive_and_surplus_ones_are_dropped():
    labels = np.repeat([0, 1, 2], [200, 120, 80]).reshape(20, 20)
    image = np.array([[0.0, 1, 5], [2, -1, 0]])[:, labels]
    classes, confidence = fit_mixture(patches_of(image), 6).mixture.classify(image)
    assert matched_accuracy(classes, labels + 1) == 1
    assert np.isfinite(confidence).all()


@pytest.mark.parametrize(("classes", "words"), [(1, "2 to 64"), (65, "2 to 64"), (6, "only 5")])
def test_impossible_numbers_of_classes_are_refused(classes, words):
    with pytest.raises(PcaError, match=words):
        fit_mixture(np.arange(10.0).reshape(2, 1, 5), classes)


@settings(max_examples=15, deadline=None)
@given(st.integers(0, 999), st.integers(2, 7), st.integers(1, 4), st.integers(3, 6), st.booleans())
def test_any_small_image_gets_classes_and_probabilities(seed, classes, features, side, context):
    image = np.random.default_rng(seed).integers(3, size=(features, side, side)).astype(float)
    mixture = fit_mixture(patches_of(image, context), classes).mixture
    found, confidence = mixture.classify(image, context)
    assert 1 <= found.min() <= found.max() <= mixture.class_count <= classes
    assert ((confidence >= 1 / classes - 1e-6) & (confidence <= 1)).all()


def test_strips_of_an_image_agree_with_the_posterior_of_patches(monkeypatch):
    monkeypatch.setattr(module, "_STRIP_VALUES", 1)
    random = np.random.default_rng(0)
    mixture, image = random_mixture(random, 4, 3), random.normal(size=(3, 25, 7))
    image[:, 8, 3] = np.nan
    classes, confidence = (part.ravel() for part in mixture.classify(image))
    weights, valid = expect(mixture, patches_of(image)).weights, np.isfinite(image[0]).ravel()
    np.testing.assert_array_equal(classes, np.where(valid, weights.argmax(axis=0) + 1, 0))
    np.testing.assert_allclose(confidence, np.where(valid, weights.max(axis=0), np.nan), 1e-4)
