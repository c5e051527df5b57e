from dataclasses import replace

import numpy as np
import pytest

from raster_pca.core.bands.band import Band, numbered_bands
from raster_pca.core.methods.pca import principal_components
from raster_pca.core.statistics.moments import Moments
from raster_pca.ui.sentences import component_sentence, pattern_sentence, pixel_sentence
from raster_pca.ui.wording import stretches

TM = [Band(f"B{n}", n, nm) for n, nm in zip((1, 3, 4, 5, 7), (485, 660, 830, 1650, 2215))]
CUBE = [Band(str(n), n + 1, 400.0 + 10 * n) for n in range(200)]


def model_with_first(weights, bands):
    covariance = np.eye(len(weights)) + 95 * np.outer(weights, weights) / np.dot(weights, weights)
    return principal_components(
        Moments.from_covariance(99, np.full(len(weights), 50), covariance), bands
    )


def test_a_component_is_described_by_its_large_weights():
    model = model_with_first([0, 0.1, 0.8, -0.3, 0.1], TM)
    expected = "PC1 (96.0 %) is bright where near infrared (B4) is high and SWIR 1 (B5) is low."
    assert component_sentence(model, 0).startswith(expected)


def test_a_surface_is_only_a_possibility_and_needs_wavelengths():
    pattern = np.array([0, 0, 0.1, -0.7, 0.7])
    assert "Dark areas may be clay" in pattern_sentence("PC4", TM, pattern)
    unknown = [replace(band, wavelength_nm=None) for band in TM]
    assert (
        pattern_sentence("PC4", unknown, pattern) == "PC4 is bright where B7 is high and B5 is low."
    )


def test_many_bands_are_described_by_ranges():
    pattern = np.where(np.arange(200) < 110, -0.01, 1) * np.where(np.arange(200) < 160, 1, -1)
    assert "1500–1990 nm (SWIR 1 to SWIR 2) is high" in pattern_sentence("PC2", CUBE, pattern)
    assert "noise" in pattern_sentence("PC9", CUBE, (-1.0) ** np.arange(200))
    assert "overall brightness" in pattern_sentence("PC1", CUBE, np.ones(200))


@pytest.mark.parametrize(
    ("band", "change", "tone", "cause", "sign"),
    [
        (3, 20, "bright", "strong reflection", "positive"),
        (3, -20, "dark", "absorption", "positive"),
        (1, 20, "dark", "strong reflection", "negative"),
        (1, -20, "bright", "absorption", "negative"),
    ],
)
def test_the_four_reasons_for_a_pixel(band, change, tone, cause, sign):
    model = model_with_first([0.1, -0.6, 0, 0.8], numbered_bands(4))
    assert pixel_sentence(model, 0, 50 + change * np.eye(4)[band]) == (
        f"{tone} in PC1 mainly because of {cause} in band {band + 1}, "
        f"which has a large {sign} weight"
    )
    assert pixel_sentence(model, 0, np.full(4, 50.1)).startswith("near the scene's average")


def test_curves_break_at_dropped_bands_with_or_without_wavelengths():
    for bands in (CUBE, numbered_bands(200)):
        parts = stretches([*bands[:50], *bands[51:100], *bands[120:]])
        assert [len(part) for part in parts] == [50, 49, 80]
