"""Anomaly scores against plain definitions, Spectral Python and labelled scenes."""

import numpy as np
import pytest

from raster_pca import api
from raster_pca.core.methods.detection import surroundings
from raster_pca.core.methods.detection.places import APART, peaks
from raster_pca.ui.detection import why_odd
from rasters import TRANSFORM, read_raster, write_raster
from support import correlated_cube, data

TILES = ["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]


def scored(tmp_path, cube, wavelengths=(), options=(), **keywords):
    path = write_raster(tmp_path / "in.tif", cube, wavelengths=wavelengths, options=options)
    result = api.anomaly(path, tmp_path / "score.tif", **keywords)
    return read_raster(tmp_path / "score.tif")[0], result


def auc(score, truth):
    return (score[truth > 0][:, None] > score[truth == 0]).mean()


def test_rx_agrees_with_spectral_python(tmp_path):
    spectral = pytest.importorskip("spectral")
    path = data("anomalies/hydice_urban.tif")[0]
    api.anomaly(path, tmp_path / "rx.tif", method="rx")
    expected = spectral.rx(read_raster(path).transpose(1, 2, 0))
    np.testing.assert_allclose(read_raster(tmp_path / "rx.tif")[0], expected, 1e-4)


def test_the_default_halves_the_error_of_rx(tmp_path):
    errors = {"local": [], "rx": []}
    for truth in data("anomalies/*_truth.tif"):
        for method, its in errors.items():
            api.anomaly(truth.replace("_truth", ""), tmp_path / "score.tif", method=method)
            its.append(1 - auc(*read_raster(tmp_path / "score.tif", truth)))
    assert np.mean(errors["rx"]) == pytest.approx(0.0727, abs=0.0005)
    assert np.mean(errors["local"]) < np.mean(errors["rx"]) / 3


@pytest.mark.parametrize("seed", range(3))
def test_ring_distance_and_peaks_follow_their_definitions(seed):
    random = np.random.default_rng(seed)
    image = random.normal(size=(3, *random.integers(8, 30, 2))).astype("float32")
    image[:, random.random(image.shape[1:]) < 0.2] = np.nan
    found = surroundings.ring_distance(image, tuple(slice(0, side) for side in image.shape[1:]))
    padded, is_peak = (
        np.pad(image, ((0, 0), (12, 12), (12, 12)), constant_values=np.nan),
        peaks(found),
    )
    assert (np.isnan(found) == np.isnan(image[0])).all()
    for row, column in np.argwhere(np.isfinite(found)):
        rings = [
            padded[(..., *np.add(surroundings.ring(n), (row + 12, column + 12)).T)]
            for n in range(3)
        ]
        apart = [np.linalg.norm(its.T - image[:, row, column], axis=1) for its in rings]
        expected = np.mean([np.nanmin(its) for its in apart if np.isfinite(its).any()])
        assert found[row, column] == pytest.approx(expected, abs=1e-3)
        near = found[
            max(row - APART, 0) : row + APART + 1, max(column - APART, 0) : column + APART + 1
        ]
        assert is_peak[row, column] == (found[row, column] == np.nanmax(near))


def test_a_flat_top_is_one_place():
    score = np.zeros((20, 20))
    score[8:12, 8:12] = 1
    assert np.argwhere(peaks(score) & (score > 0)).tolist() == [[8, 8]]


def test_an_object_outranks_a_road_of_the_same_material(tmp_path):
    cube = correlated_cube(6, 70, 70)
    cube[2, 50] += 1500
    cube[2, 15:19, 30:34] += 1500
    score, result = scored(tmp_path, cube)
    assert score[15:19, 30:34].min() > score[50].max()
    first = result.places[0]
    assert 15 <= first.row < 19 and first.score == score.max()
    x, y = TRANSFORM[0] + 30 * (first.column + 0.5), TRANSFORM[3] - 30 * (first.row + 0.5)
    assert first.point == (x, y)


@pytest.mark.parametrize("method", ["local", "rx"])
def test_a_faint_narrow_absorption_is_found_and_named(tmp_path, method):
    random, nm = np.random.default_rng(0), np.arange(1500, 2300, 20)
    smooth = np.cos(np.outer(np.arange(40), np.arange(14)) / 13)
    cube = 3000 + np.tensordot(smooth, random.normal(0, 100, (14, 60, 60)), 1)
    cube += random.normal(0, 5, cube.shape)
    cube[30, 22, 33] -= 200  # less than a deviation of that band
    result = scored(tmp_path, cube, nm, method=method)[1]
    assert (result.places[0].row, result.places[0].column) == (22, 33)
    assert why_odd(result.places[0], result.model.bands).startswith("low at 2100 nm")


@pytest.mark.parametrize("method", ["local", "rx"])
def test_windows_gain_and_a_repeated_band_change_nothing(tmp_path, method, request):
    cube = correlated_cube(5, 70, 90)
    cube[:, 20:40, :30] = np.nan
    whole, result = scored(tmp_path, cube, method=method)
    assert (np.isnan(whole) == np.isnan(cube[0])).all()
    request.getfixturevalue("small_windows")
    cut, again = scored(tmp_path, np.vstack([cube, cube[:1]]) / 1e4 + 3, (), TILES, method=method)
    np.testing.assert_allclose(cut, whole, 2e-3)
    assert [(p.row, p.column) for p in again.places] == [(p.row, p.column) for p in result.places]


def test_places_keep_to_the_mask(tmp_path):
    cube, mask = correlated_cube(4, 40, 60), np.ones((40, 60), "uint8")
    cube[0, 10, 10] += 3000
    mask[:, :30] = 0
    paths = write_raster(tmp_path / "in.tif", cube), write_raster(tmp_path / "mask.tif", mask)
    for clip in (False, True):
        result = api.anomaly(api.Imagery(paths[0], mask=paths[1], clip=clip), top=3)
        assert len(result.places) == 3 and all(place.column >= 30 for place in result.places)
        first = result.places[0]
        np.testing.assert_allclose(first.spectrum, cube[:, first.row, first.column])


@pytest.mark.parametrize("shape", [(1, 30), (30, 1), (3, 3)])
def test_a_scene_smaller_than_the_rings_is_scored(tmp_path, shape):
    assert np.isfinite(scored(tmp_path, correlated_cube(3, *shape))[0]).all()


@pytest.mark.parametrize(
    ("bands", "keywords", "message"),
    [(4, {"method": "RXD"}, "local, rx"), (4, {"top": -1}, "is -1"), (30, {}, "more pixels")],
)
def test_refusals(tmp_path, bands, keywords, message):
    with pytest.raises(api.PcaError, match=message):
        scored(tmp_path, correlated_cube(bands, 5, 5), **keywords)
