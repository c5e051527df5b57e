"""Claims about surfaces and noise, against labels that came with real scenes and planted truth."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from osgeo import gdal
from scipy.ndimage import gaussian_filter

from raster_pca import api
from raster_pca.core.evidence.components import gather_evidence, triplets
from raster_pca.core.evidence.surfaces import Surface, surface_pixels
from raster_pca.raster.geometry.area import AreaOnGrid
from raster_pca.raster.geometry.grid import Grid
from raster_pca.ui.sentences import component_sentence, unit_warning
from rasters import read_raster, write_raster
from support import data

TM_NM = 485, 560, 660, 830, 1650, 2215


def explained(imagery):
    result = api.pca(imagery)
    evidence = gather_evidence(result.model, result.preview.values, result.preview.cells)
    sentences = [component_sentence(result.model, index, its) for index, its in evidence.items()]
    return result, evidence, sentences


@cache
def scene(pattern):
    return explained(data(pattern))


@pytest.mark.parametrize("pattern", ["cuprite/*.bil", "cuprite/*aster.tif"])
def test_cuprite_has_alteration_in_pc2_and_no_plants(pattern):
    result, evidence, sentences = scene(pattern)
    assert "darkest pixels absorb near 2200 nm" in sentences[1]
    assert not any("vegetation" in its or "water" in its for its in sentences)
    assert triplets(result.model, evidence)[0] == (1, 2, 3)
    scores = result.model.weights[1] @ result.preview.values
    darkest = result.preview.values[:, np.argsort(scores)[:90]].mean(axis=1)
    np.testing.assert_allclose(evidence[1].dark.spectrum, darkest)


@pytest.mark.parametrize("folder", ["tm5-rstoolbox/*.TIF", "s2-rstoolbox/*.tif"])
def test_water_and_forest_agree_with_the_labelled_polygons(folder):
    result = scene(folder)[0]
    found = surface_pixels(result.model.bands, result.preview.values)
    grid = Grid.of(gdal.Open(data(folder)[0]))
    areas = api.Area.from_file(data(f"{folder.partition('/')[0]}/training.geojson")[0])
    for label, area in areas.by_label("class", "FIELD").items():
        inside = AreaOnGrid(area, grid).inside(grid.whole)
        if label in ("water", "forest"):
            own = Surface.WATER if label == "water" else Surface.VEGETATION
            assert found[own][inside].mean() > 0.7
        if label in ("forest", "village", "cleared"):
            assert found[Surface.WATER][inside].mean() < 0.01
        if label == "water":
            assert not found[Surface.VEGETATION][inside].any()


@pytest.mark.parametrize(
    "pattern",
    [
        "tm5-rstoolbox/*.TIF",
        "s2-rstoolbox/*.tif",
        "enmap-potsdam/enmap*.tif",
        "cd-taizhou/2000TM",
        "cd-nanjing-north/2000*.tif",
        "muufl/target.bsq",
    ],
)
def test_towns_fields_and_forests_have_no_minerals_and_one_unit(pattern):
    result, _, sentences = scene(pattern)
    assert not any("bare ground" in sentence for sentence in sentences)
    assert not unit_warning(result.model)


@pytest.mark.parametrize("product", ["LC08_L1*/*MTL.txt", "LC09*.tar"])
def test_clouds_and_salt_lakes_are_no_clay(tmp_path, product):
    api.stack(data(f"landsat-c2/{product}")[0], tmp_path / "scene.vrt")
    assert not any("clay" in its for its in explained(tmp_path / "scene.vrt")[2][:2])


@pytest.mark.parametrize(
    ("pattern", "index"),
    [("cuprite/*.bil", 1), ("cuprite/*aster.tif", 1), ("cuprite95-west/*tm.tif", 2)],
)
def test_the_pixels_said_to_absorb_are_alunite_and_kaolinite_to_tetracorder(pattern, index):
    result = api.pca(data(pattern))
    model, values = result.model, result.preview.values
    if not model.bands[0].wavelength_nm:
        bands = (replace(b, wavelength_nm=nm) for b, nm in zip(model.bands, TM_NM))
        model = replace(model, bands=tuple(bands))
    evidence = gather_evidence(model, values, result.preview.cells)
    assert evidence[index].dark.surfaces == (Surface.HYDROXYL,)
    truth = read_raster(*data(f"{pattern.partition('/')[0]}/tetracorder_2um.tif"))[1].ravel()
    darkest = np.argsort(model.weights[index] @ values)[: truth.size // 50]
    assert np.isin(truth[darkest], (1, 2)).mean() > 0.97


def test_noise_on_a_real_cube_is_named_and_kept_out_of_colours():
    result, evidence, sentences = scene("muufl/target.bsq")
    assert ["mostly noise" in its for its in sentences[:8]] == [False] * 3 + [True] * 5
    assert not any("spectrum" in its for its in sentences[3:])
    assert not {0, 3, 4, 5, 6, 7} & {i for its in triplets(result.model, evidence) for i in its}


@pytest.mark.parametrize("most_pixels", [1 << 18, 300])
def test_noise_is_judged_on_true_neighbours_however_thin_the_preview(
    tmp_path, monkeypatch, small_windows, most_pixels
):
    monkeypatch.setattr("raster_pca.raster.engine.preview._MOST_PIXELS", most_pixels)
    random = np.random.default_rng(1)
    images = random.normal(size=(7, 200, 200))
    for index, blur in ((0, 8), (1, 1.2), (3, 1.2), (4, 2), (5, (0, 20))):
        images[index] = gaussian_filter(images[index], blur)
    images *= (0.5 ** np.arange(7) / images.std(axis=(1, 2)))[:, None, None]
    mixing = np.linalg.qr(np.column_stack([np.ones(7), random.normal(size=(7, 6))]))[0]
    path = write_raster(tmp_path / "in.tif", np.tensordot(mixing, images, 1) + 9)
    result, evidence, sentences = explained(path)
    assert [index for index, its in enumerate(sentences) if "noise" in its] == [2, 6]
    assert "stripes along the rows" in sentences[5]
    assert triplets(result.model, evidence) == [(1, 3, 4)]
    assert np.isin(result.preview.cells[0], read_raster(path)[0]).all()
