import numpy as np
import pytest
from scipy.linalg import eigh
from spoiling import NOISE_KINDS, error_left, noisy, textured_cube

from raster_pca.api import Imagery, Outputs, PcaError, inverse, merge, mnf, reconstruct
from rasters import read_raster, write_raster
from support import data

CLEAN = textured_cube()


def left_by_default(clean, spoiled, tmp_path, **options):
    reconstruct(write_raster(tmp_path / "in.tif", spoiled), tmp_path / "out.tif", **options)
    return error_left(read_raster(tmp_path / "out.tif"), spoiled, clean)


@pytest.mark.parametrize("kind", NOISE_KINDS)
def test_the_default_removes_most_of_the_noise(kind, tmp_path, small_windows):
    assert left_by_default(CLEAN, noisy(CLEAN, kind), tmp_path) < 0.5


@pytest.mark.parametrize(
    ("pattern", "white", "unequal"),
    [
        ("enmap-potsdam/enmap*64.tif", 0.61, 0.70),
        ("jasper-ridge/*.bsq", 0.87, 0.51),
        ("salinas-a/*.bsq", 0.39, 0.22),
        ("cuprite/*.bil", 0.39, 0.20),
    ],
)
def test_real_cubes_come_within_a_tenth_of_the_best_other_method(pattern, white, unequal, tmp_path):
    clean = read_raster(data(pattern)[0])
    clean = clean[np.isfinite(clean).all(axis=(1, 2))]
    assert left_by_default(clean, noisy(clean, "unequal"), tmp_path) < 1.1 * unequal
    spoiled = noisy(clean, "white")
    assert left_by_default(clean, spoiled, tmp_path) < 1.1 * white
    model = mnf(tmp_path / "in.tif", Outputs(tmp_path / "mnf.tif", components=20)).model
    inverse(tmp_path / "mnf.tif", model, tmp_path / "back.tif")
    assert error_left(read_raster(tmp_path / "back.tif"), spoiled, clean) < 1


def test_a_multispectral_scene_comes_to_no_harm(tmp_path):
    clean = read_raster(*data("oli-sistan/*Landsat8.tif"))
    assert left_by_default(clean, noisy(clean, "white"), tmp_path) < 0.9


def test_a_model_whose_noise_was_texture_does_no_harm_either(tmp_path):
    spoiled = noisy(CLEAN, "white")
    model = mnf(write_raster(tmp_path / "fit.tif", spoiled), noise="differences").model
    assert left_by_default(CLEAN, spoiled, tmp_path, model=model) < 1


def test_a_scene_without_noise_is_left_as_it_is(tmp_path, caplog):
    reconstruct(write_raster(tmp_path / "in.tif", CLEAN), tmp_path / "out.tif")
    np.testing.assert_allclose(read_raster(tmp_path / "out.tif"), CLEAN, rtol=1e-6)
    assert "nothing is removed" in caplog.text


@pytest.fixture
def with_dark_frame(tmp_path):
    """Noise that neighbouring bands share, and a dark frame around 0 of another size."""
    random = np.random.default_rng(0)
    noise, dark = (4 * random.normal(size=(40, *s)).cumsum(axis=0) for s in ((60, 70), (30, 50)))
    return write_raster(tmp_path / "in.tif", CLEAN + noise), CLEAN + noise, dark


def test_a_dark_frame_gives_the_noise_of_the_bands_in_use(with_dark_frame, tmp_path):
    path, cube, dark = with_dark_frame
    frame = write_raster(tmp_path / "dark.tif", dark, transform=None)
    result = mnf(Imagery(path, bands="3-30"), noise_raster=frame)
    covariances = (np.cov(its[2:30].reshape(28, -1)) for its in (cube, dark))
    np.testing.assert_allclose(result.model.eigenvalues, eigh(*covariances)[0][::-1], rtol=1e-7)
    np.testing.assert_allclose(result.details.noise_deviation, dark[2:30].std((1, 2), ddof=1))
    model = mnf(path, noise_raster=frame).model
    assert reconstruct(path, model=model).kept[:4] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda dark: dark[:30], "30 bands of noise_raster"),
        (lambda dark: dark * 1e4, "noise_raster varies more"),
        (lambda dark: dark[:, :2, :2], "noise_raster has 4 valid"),
        (lambda dark: dark * 0, "show no noise"),
    ],
)
def test_a_useless_dark_frame_is_named(with_dark_frame, tmp_path, spoil, message):
    path, _, dark = with_dark_frame
    with pytest.raises(PcaError, match=message):
        mnf(path, noise_raster=write_raster(tmp_path / "dark.tif", spoil(dark)))


@pytest.mark.parametrize(("noise", "tolerance"), [("differences", 1e-8), ("auto", 0.05)])
def test_merged_halves_give_the_mnf_of_the_whole(tmp_path, noise, tolerance):
    cube, names = noisy(CLEAN, "white"), [f"b{n}x" for n in range(40)]
    whole = mnf(write_raster(tmp_path / "whole.tif", cube), noise=noise).model
    top = write_raster(tmp_path / "top.tif", cube[:, :25], names=names)
    bottom = write_raster(tmp_path / "bottom.tif", cube[::-1, 25:], names=names[::-1])
    mnf(top, Outputs(model=tmp_path / "top.json"), noise=noise)
    merged = merge([tmp_path / "top.json", mnf(bottom, noise=noise).model])
    np.testing.assert_allclose(merged.eigenvalues, whole.eigenvalues, rtol=tolerance)


def test_unlike_estimates_of_noise_do_not_merge(tmp_path):
    path = write_raster(tmp_path / "in.tif", noisy(CLEAN, "white"))
    with pytest.raises(PcaError, match=r"(?i)differ in NOISE"):
        merge([mnf(path).model, mnf(path, noise="differences").model])
    with pytest.raises(PcaError, match="choose auto or differences"):
        mnf(path, noise="classic")
