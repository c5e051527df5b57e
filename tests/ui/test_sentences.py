from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from raster_pca.core.bands.band import Band, numbered_bands
from raster_pca.core.methods.pca import principal_components
from raster_pca.core.statistics.moments import Moments
from raster_pca.ui.pixel_sentences import pixel_sentence
from raster_pca.ui.report.pages.model import model_page
from raster_pca.ui.sentences import component_sentence, pattern_sentence, unit_warning
from raster_pca.ui.wording import fixed, group_name, significant, stretches

TM = [Band(f"B{n}", n, nm) for n, nm in zip((1, 3, 4, 5, 7), (485, 660, 830, 1650, 2215))]
CUBE = [Band(str(n), n + 1, 400.0 + 10 * n) for n in range(200)]


def model_of(covariance, bands, **options):
    moments = Moments.from_covariance(99, np.full(len(bands), 50), covariance)
    return principal_components(moments, bands, **options)


def model_with_first(weights, bands):
    outer = np.outer(weights, weights) / np.dot(weights, weights)
    return model_of(np.eye(len(weights)) + 95 * outer, bands)


def test_a_component_is_described_by_its_large_weights_and_names_no_surface_without_pixels():
    model = model_with_first([0, -0.1, 0.8, -0.3, 0.1], TM)
    expected = "PC1 (96.0 %) is bright where near infrared (B4) is high and SWIR 1 (B5) is low."
    assert component_sentence(model, 0) == expected


@given(st.integers(0, 10_000))
def test_a_sentence_names_the_largest_weight_of_its_chart_with_its_sign(seed):
    random = np.random.default_rng(seed)
    weights = random.normal(size=(5, 5))  # not orthogonal, as in an alteration composite
    model = replace(model_of(np.eye(5), TM), eigenvectors=weights, inverse=np.linalg.inv(weights))
    sentence, largest = component_sentence(model, 0), np.abs(weights[0]).argmax()
    after = sentence.partition("nearly all" if "nearly all" in sentence else TM[largest].name)[2]
    side = next(word for word in after.replace(",", " ").split() if word[:3] in ("hig", "low"))
    assert side.startswith("high" if weights[0, largest] > 0 else "low")


def test_many_bands_are_described_by_ranges_and_weights_alone_never_prove_noise():
    pattern = np.where(np.arange(200) < 110, -0.01, 1) * np.where(np.arange(200) < 160, 1, -1)
    assert "1500–1990 nm (SWIR 1 to SWIR 2) is high" in pattern_sentence("PC2", CUBE, pattern)
    assert "noise" not in pattern_sentence("PC9", CUBE, (-1.0) ** np.arange(200))
    assert "overall brightness" in pattern_sentence("PC1", CUBE, np.ones(200))


def test_bands_of_one_region_are_told_apart():
    aster = [Band(f"B{n}", n, nm) for n, nm in ((4, 1650), (5, 2165.28), (6, 2205), (7, 2260))]
    names = [group_name(aster, [index]) for index in range(3)]
    assert names == ["SWIR 1 (B4)", "B5 (2165 nm)", "B6 (2205 nm)"]


DAYS = np.delete(np.arange(0, 3650, 16), np.arange(5, 200, 7))
YEARS = (DAYS - 195) / 365.25  # from the middle of July


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        (np.cos(2 * np.pi * YEARS), "is a yearly cycle (a period of 12 months), with its highest"),
        (np.cos(2 * np.pi * YEARS), "weights in July"),
        (np.cos(4 * np.pi * YEARS), "is a cycle with a period of 183 days (6.0 months)"),
        (np.cos(2 * np.pi * YEARS / 3.5), "a period of 3.5 years"),
        (np.exp(8 * np.cos(2 * np.pi * YEARS)) - 430, "a yearly cycle"),
        (2 + np.cos(2 * np.pi * YEARS), "overall level. Its weights also follow a yearly cycle"),
        (YEARS - 4, "is a trend: it is bright where values rise"),
        (1.0 * (DAYS == 32), "is mostly one date: it is bright where 2001-02-02 is high"),
        (np.random.default_rng(0).normal(size=len(DAYS)), "weights that often change sign"),
    ],
)
def test_the_course_of_a_series(weights, words):
    dates = [str(date(2001, 1, 1) + timedelta(int(day))) for day in DAYS]
    bands = [Band(f"ndvi_{day}", n, date=day) for n, day in enumerate(dates, 1)]
    model = model_with_first(weights, bands)
    model = model if model.eigenvectors[0] @ weights > 0 else model.flipped([0])
    assert words in component_sentence(model, 0)


@pytest.mark.parametrize(
    ("band", "change", "tone", "cause", "sign"),
    [
        (3, 20, "bright", "strong reflection in SWIR 1 (B5)", "positive"),
        (3, -20, "dark", "absorption in SWIR 1 (B5)", "positive"),
        (1, 20, "dark", "strong reflection in red (B3)", "negative"),
        (1, -20, "bright", "absorption in red (B3)", "negative"),
        (3, 5, "slightly bright", "a value a little above the mean in SWIR 1 (B5)", "positive"),
    ],
)
def test_the_reasons_for_a_pixel(band, change, tone, cause, sign):
    model = model_with_first([0.1, -0.6, 0, 0.8], TM[:4])
    assert pixel_sentence(model, 0, 50 + change * np.eye(4)[band]) == (
        f"{tone} in PC1 mainly because of {cause}, which has a large {sign} weight"
    )
    assert pixel_sentence(model, 0, np.full(4, 50.1)).startswith("near the scene's average")


def test_no_band_is_the_main_cause_unless_it_is():
    model = model_with_first(np.ones(8), numbered_bands(8))
    assert "because of many bands, most of all" in pixel_sentence(model, 0, np.full(8, 70.0))


def test_a_shadow_is_no_absorption_and_terms_that_cancel_are_named():
    model = model_with_first([0, -0.6, 0, 0.8], TM[:4])
    sentence = pixel_sentence(model, 0, np.full(4, 20.0))
    assert "weak reflection in SWIR 1" in sentence and "partly cancelled by" in sentence
    unknown = model_with_first([0, -0.6, 0, 0.8], numbered_bands(4))
    assert "a low value in band 4" in pixel_sentence(unknown, 0, np.full(4, 20.0))


@pytest.mark.parametrize(
    ("extra", "deviations", "named"),
    [
        ([Band("ST_B10", 8, 10900)], [5], "thermal infrared (ST_B10)"),
        ([Band("B10", 8, 10900), Band("B11", 9, 12000)], [5, 4], "B10 (10900 nm) and B11"),
        ([Band("dem", 8)], [300], "dem"),
        ([Band("unscaled", 8, 560)], [1e4], "green (unscaled)"),
        ([Band("ST_B10", 8, 10900)], [1], ""),
        ([Band("near", 8, 1240)], [9], ""),
    ],
)
def test_a_report_opens_with_a_band_of_another_unit(extra, deviations, named):
    covariance, bands = np.diag([1.0] * 5 + [d**2 for d in deviations]), [*TM, *extra]
    opening = model_page(model_of(covariance, bands)).sections[0].items[0]
    assert (opening.style == "warning") == bool(named)
    assert not named or (f"variance is in {named}" in opening.text and "BANDS" in opening.text)
    assert not unit_warning(model_of(covariance, bands, standardize=True))


def test_a_band_of_another_unit_among_unnamed_ones():
    assert "in band 3," in unit_warning(model_of(np.diag([1, 2, 400, 3]), numbered_bands(4)))
    assert not unit_warning(model_of(np.diag([1, 2, 20, 3]), numbered_bands(4)))


def test_no_number_is_printed_as_inf_or_nan():
    assert {fixed(np.inf), significant(np.nan), significant(-np.inf)} == {"–"}


def test_curves_break_at_dropped_bands_with_or_without_wavelengths():
    for bands in (CUBE, numbered_bands(200)):
        parts = stretches([*bands[:50], *bands[51:100], *bands[120:]])
        assert [len(part) for part in parts] == [50, 49, 80]
