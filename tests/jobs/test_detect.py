"""Detection against Spectral Python, labelled scenes, and scenes whose make-up is known."""

import json

import numpy as np
import pytest
from osgeo import gdal
from scenes import desert

from raster_pca import api
from rasters import TRANSFORM, read_raster, write_raster
from support import data

NM = np.arange(420.0, 2450, 10)
TILES = ["TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16"]


def dipped(centre, depth=0.3, width=18):
    return 1 - depth * np.exp(-0.5 * ((NM - centre) / width) ** 2)


def detected(tmp_path, scene, **keywords):
    result = api.detect(scene, tmp_path / "score.tif", best=tmp_path / "best.tif", **keywords)
    return read_raster(tmp_path / "score.tif"), read_raster(tmp_path / "best.tif")[0], result


@pytest.fixture
def covers(tmp_path):
    """Three covers in stripes of 30, 15 and 5 columns, in uneven light, and one that is absent."""
    random, labels = np.random.default_rng(0), np.tile(np.repeat([1, 2, 3], [30, 15, 5]), (40, 1))
    spectra = 0.3 * np.exp(np.cumsum(random.normal(0, 0.03, (4, len(NM))), axis=1))
    cube = spectra.T[:, labels - 1] * random.uniform(0.6, 1.4, labels.shape)
    cube += random.normal(0, 0.005, cube.shape)
    cube[:, 0, 0] = np.nan
    path = write_raster(tmp_path / "covers.tif", cube.astype("float32"), wavelengths=NM)
    labels = labels.astype(float)
    labels[0, 0] = np.nan
    return path, api.Spectra(list("abcd"), spectra, NM), labels


@pytest.mark.parametrize("method", ["ace", "matched filter", "angle"])
def test_textbook_methods_agree_with_spectral_python(tmp_path, method):
    spectral = pytest.importorskip("spectral")
    path, table = data("muufl/target.bsq")[0], data("muufl/target_spectrum.csv")[0]
    cube = read_raster(path).transpose(1, 2, 0)
    target = np.loadtxt(table, delimiter=",", skiprows=1)[:, 1]
    expected = {
        "ace": lambda: spectral.ace(cube, target),
        "matched filter": lambda: spectral.matched_filter(cube, target),
        "angle": lambda: np.cos(spectral.spectral_angles(cube, target[None])[..., 0]),
    }[method]()
    found = detected(tmp_path, path, spectra=table, method=method)[0][0]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_default_ranks_three_rare_targets_within_15(tmp_path):
    path, table, truth = (data(f"muufl/target{end}")[0] for end in (".bsq", "_s*.csv", "_t*.tif"))
    (score,), best, _ = detected(tmp_path, path, spectra=table)
    for row, column in np.argwhere(read_raster(truth)[0]):
        assert (score >= score[row - 1 : row + 2, column - 1 : column + 2].max()).sum() <= 15
    assert 0 < best.sum() <= 15


def test_the_default_agrees_with_tetracorder(tmp_path):
    cube, table = *data("cuprite/*.bil"), *data("usgs-splib/*.csv")
    best = detected(tmp_path, cube, spectra=table)[1].astype(int)
    truth = read_raster(*data("cuprite/tetracorder_2um.tif"))[1]
    found = np.array([0, 2, 1, 3, 3, *[0] * 10])[best]
    assert (found == truth)[np.isin(truth, [1, 2, 3])].mean() > 0.79


def test_green_ground_is_no_carbonate_and_absent_minerals_are_not_found():
    result = api.detect(*data("enmap-potsdam/enmap*.tif"), spectra=data("usgs-splib/*.csv")[0])
    shares = dict(zip(result.references.names, result.found.counts / result.model.moments.count))
    assert shares["Lawn_Grass GDS91 green BECKa AREF"] > 0.5
    assert sum(list(shares.values())[:5]) < 0.01


def test_a_trace_of_a_library_mineral_is_hunted_as_a_rare_target(tmp_path):
    library, path = api.read_spectra(*data("usgs-splib/*.csv")), data("cuprite/*.bil")[0]
    mineral, bands = library.chosen(["buddingtonite"]), api.pca(path).model.bands
    cube = read_raster(path)
    cube[:, 20, 30] = 0.9 * cube[:, 20, 30] + 0.1e4 * mineral.on(bands)[0]
    scene = write_raster(tmp_path / "in.tif", cube, wavelengths=[b.wavelength_nm for b in bands])
    assert api.detect(scene, spectra=mineral).found.top_places.tolist() == [[30, 20]]


def test_the_default_maps_real_crops(tmp_path):
    cube, labels = *data("salinas-a/*.bsq"), *data("salinas-a/*gt.tif")
    truth = read_raster(labels)[0]
    best = detected(tmp_path, cube, region_mask=labels)[1].astype(int)
    assert (np.unique(np.nan_to_num(truth))[best] == truth)[truth > 0].mean() > 0.95


def test_most_pixels_of_real_polygons_get_their_own_label(tmp_path):
    scene, polygons = *data("s2-rstoolbox/sen2.tif"), *data("s2-rstoolbox/*.geojson")
    best, result = detected(tmp_path, scene, regions=polygons)[1:]
    assert list(result.references.names) == ["dryout", "forest", "village", "water"]
    for number, name in enumerate(result.references.names, 1):
        burnt = gdal.Translate("", scene, format="MEM", bandList=[1])
        gdal.Rasterize(burnt, polygons, burnValues=[7], where=f"class = '{name}'")
        assert (best[burnt.ReadAsArray() == 7] == number).mean() > 0.85


def test_covers_are_mapped_and_what_has_no_reference_is_none(tmp_path, covers):
    path, spectra, labels = covers
    _, best, result = detected(tmp_path, path, spectra=spectra)
    assert (best == labels).mean() > 0.995 and np.isnan(best[0, 0])
    assert result.found.counts.tolist() == [(best == number).sum() for number in (1, 2, 3, 4)]
    np.testing.assert_allclose(result.found.means[:3], spectra.values[:3], 0.05)
    best = detected(tmp_path, path, spectra=spectra, names="b, a")[1]
    assert (best == 3 - labels).mean() > 0.995
    assert not np.nansum(detected(tmp_path, path, spectra=spectra, threshold=1)[1])


@pytest.mark.parametrize("method", ["auto", "ace", "matched filter", "angle"])
def test_the_unit_of_the_spectra_does_not_matter(tmp_path, covers, method):
    path, spectra, _ = covers
    expected = detected(tmp_path, path, spectra=spectra, method=method)[:2]
    for gain in (100, 10_000):
        scaled = api.Spectra(spectra.names, gain * spectra.values, NM)
        found = detected(tmp_path, path, spectra=scaled, method=method)
        np.testing.assert_allclose(found[0], expected[0], atol=1e-5)
        np.testing.assert_array_equal(found[1], expected[1])


def test_a_spectrum_that_covers_too_little_keeps_its_number(tmp_path, covers, caplog):
    path, spectra, labels = covers
    spectra.values[0, 20:] = spectra.values[1, 50:60] = np.nan
    scores, best, _ = detected(tmp_path, path, spectra=spectra)
    assert np.isnan(scores[0]).all() and "Not scored" in caplog.text
    assert (best == np.where(labels == 1, 0, labels)).mean() > 0.995


@pytest.mark.parametrize("kinds", [("rock", "sand"), (1, 2), (None, None)])
def test_polygons_give_their_mean_spectra(tmp_path, covers, kinds):
    def square(column, kind):
        x, y = TRANSFORM[0] + 30 * column, TRANSFORM[3] - 300
        ring = [[x, y], [x + 90, y], [x + 90, y - 90], [x, y - 90], [x, y]]
        shape = {"type": "Polygon", "coordinates": [ring]}
        return {"type": "Feature", "properties": {"kind": kind} if kind else {}, "geometry": shape}

    crs = {"type": "name", "properties": {"name": "EPSG:32611"}}
    features = [square(2, kinds[0]), square(35, kinds[1]), square(900, kinds[1])]
    regions = tmp_path / "regions.geojson"
    regions.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    references, cube = api.detect(covers[0], regions=regions).references, read_raster(covers[0])
    means = np.array([cube[:, 10:13, left : left + 3].mean(axis=(1, 2)) for left in (2, 35)])
    np.testing.assert_allclose(references.values, means if kinds[0] else [means.mean(axis=0)])
    assert list(references.names) == (list(map(str, kinds)) if kinds[0] else ["Regions"])


def test_laboratory_minerals_are_found_in_any_host_rock(tmp_path, small_windows):
    random, labels = np.random.default_rng(0), np.tile(np.repeat([0, 1, 2, 3], 10), (40, 1))
    labels[20, 15] = 2  # a clear pixel is not outvoted by its neighbours
    pure = np.array([np.ones(len(NM)), dipped(2200), dipped(2330), dipped(900, 0.6, 90)])
    slopes = np.multiply.outer(NM / 2500, random.uniform(-0.3, 1, labels.shape))
    cube = 0.2 * np.exp(slopes) * pure.T[:, labels] ** 0.3 * random.normal(1, 0.002, slopes.shape)
    path = write_raster(tmp_path / "rock.tif", cube, wavelengths=NM, options=TILES)
    library = api.Spectra(["clay", "lime", "rust"], 0.9 * pure[1:] * (1.5 - NM / 2500), NM)
    _, best, result = detected(tmp_path, path, spectra=library)
    assert [matcher.method for matcher in result.matchers] == ["features"] * 2
    np.testing.assert_array_equal(best, labels)
    assert result.found.counts.tolist() == [399, 401, 400]


def test_more_spectra_than_a_byte_can_number(tmp_path):
    cube = np.random.default_rng(0).uniform(1, 2, (8, 15, 20))
    spectra = api.Spectra([f"s{n}" for n in range(300)], cube.reshape(8, -1).T)
    best = detected(tmp_path, write_raster(tmp_path / "in.tif", cube), spectra=spectra)[1]
    np.testing.assert_array_equal(best.ravel(), np.arange(1, 301))


def test_refusals(covers):
    path, spectra, _ = covers
    thermal = api.Spectra(["t"], spectra.values[:1], 8000 + NM)
    flat = api.Spectra(["flat"], np.ones((1, len(NM))), NM)
    for keywords, message in (
        ({}, "nothing to look for"),
        ({"spectra": spectra, "region_mask": path}, "twice"),
        ({"region_mask": path, "names": "a"}, "chooses among"),
        ({"region_mask": path}, "whole numbers"),
        ({"spectra": spectra, "method": "sam"}, "angle"),
        ({"spectra": thermal}, "check the wavelengths"),
        ({"spectra": flat, "method": "features"}, "with an absorption"),
    ):
        with pytest.raises(api.PcaError, match=message):
            api.detect(path, **keywords)


def test_a_green_town_is_not_made_of_calcite():
    scene, library = data("enmap-potsdam/*64x64.tif"), data("usgs-splib/minerals*.csv")[0]
    result = api.detect(scene, spectra=library, names=["kaolinite", "alunite", "calcite"])
    assert result.found.counts.sum() < 0.1 * result.model.moments.count  # 0.67 with its plants


@pytest.mark.parametrize(("method", "threshold"), [("angle", 0.1), ("ace", 80)])
def test_a_threshold_in_another_unit_is_refused(tmp_path, method, threshold):
    scene = write_raster(tmp_path / "scene.tif", desert())
    spectra = api.Spectra(["a"], desert()[None, :, 5, 5].astype(float))
    with pytest.raises(api.PcaError, match="threshold is"):
        api.detect(scene, spectra=spectra, method=method, threshold=threshold)
