import numpy as np
import pytest
from osgeo import ogr, osr
from scenes import SURFACES, WAVELENGTHS, desert
from scipy import ndimage

from raster_pca.api import (
    Anomalies,
    Imagery,
    Outputs,
    Run,
    alteration,
    apply,
    crosta,
    inverse,
    load_model,
    model_page,
    write_contributions,
)
from raster_pca.core.errors import PcaError
from raster_pca.core.model.contributions import terms
from raster_pca.core.statistics.pixels import Pixels
from raster_pca.jobs.alteration.target_scores import library
from raster_pca.raster.engine import engine
from raster_pca.raster.products.sensors import sensors
from rasters import band_names, read_raster, write_raster
from support import assert_images

SOIL, ROCK, CLAY, IRON, _ = np.array(SURFACES)[:, :, None, None]
LEAVES = np.reshape((0.04, 0.08, 0.04, 0.6, 0.28, 0.12), (6, 1, 1))
PATCH = np.s_[:, 10:16, 20:28]
ASTER = sensors()["ASTER"].layouts[0].split()


def saved(folder, cube, name="scene.tif"):
    return write_raster(folder / name, cube, wavelengths=WAVELENGTHS)


def barren(soil=SOIL, rock=ROCK):
    """Soil and dark rock in uneven light."""
    random = np.random.default_rng(0)
    fields = ndimage.gaussian_filter(random.normal(size=(2, 60, 70)), (0, 3, 3))
    share, light = 1 / (1 + np.exp(-fields / fields.std()))
    cube = (soil + 0.5 * share * (rock - soil)) * (0.7 + 0.6 * light)
    return (cube + random.normal(0, 0.0005, cube.shape)).astype("float32")


def with_patch(surface, share, cube=None):
    cube = barren() if cube is None else cube
    cube[PATCH] += (share * (surface - cube[PATCH])).astype("float32")
    return cube


def as_bytes(cube):
    gain, haze = np.array([[490, 350, 380, 350, 400, 440], [45, 16, 12, 8, 2, 1]])[..., None, None]
    return np.round(cube * gain + haze).clip(1, 254).astype("uint8")


def as_level_2(cube):
    return ((cube + 0.2) / 2.75e-5).astype("uint16")


@pytest.mark.parametrize("encode", [np.asarray, as_bytes, as_level_2])
@pytest.mark.parametrize(("surface", "target"), [(CLAY, "hydroxyl"), (IRON, "iron oxide")])
def test_an_altered_patch_is_the_one_lead_in_any_units(tmp_path, encode, surface, target):
    scene = saved(tmp_path, encode(with_patch(surface, 0.6)))
    (lead,) = alteration(scene, anomalies=Anomalies(patches=9)).leads
    assert (lead.target, lead.rank, lead.pixel_count) == (target, 1, 48)
    assert lead.hectares == pytest.approx(48 * 0.09) and lead.agreeing >= 2


@pytest.mark.parametrize(
    "cube",
    [
        barren(),
        with_patch(LEAVES, 0.15),
        with_patch(LEAVES, 0.3),
        with_patch(0.6, 0.6),
        with_patch(0.1 * CLAY, 1),
    ],
    ids=["nothing", "15 % leaves", "30 % leaves", "white crust", "deep shade"],
)
def test_absence_is_an_answer(tmp_path, cube):
    result = alteration(saved(tmp_path, cube), anomalies=Anomalies(patches=9))
    assert result.anomaly_counts == {"hydroxyl": 0, "iron oxide": 0}
    assert result.verdicts()[0].startswith("No sign of hydroxyl")


@pytest.mark.parametrize(("score", "source"), [("", "guided.tif"), ("textbook", "out.tif")])
def test_without_a_least_depth_anomalies_are_deviations_of_the_score(tmp_path, score, source):
    wanted = Anomalies(tmp_path / "classes.tif", score, min_depth=0)
    scene = saved(tmp_path, barren())
    result = crosta(scene, tmp_path / "out.tif", guided=tmp_path / "guided.tif", anomalies=wanted)
    values = read_raster(tmp_path / source)
    expected = np.digitize((values - values.mean()) / values.std(ddof=1), [2, 2.5, 3])
    np.testing.assert_array_equal(read_raster(wanted.raster), expected)
    assert result.class_counts == np.bincount(expected.ravel(), minlength=4)[1:].tolist()


@pytest.mark.parametrize("threads", [1, 3])
def test_leads_are_whole_across_blocks_and_carry_their_evidence(tmp_path, monkeypatch, threads):
    monkeypatch.setattr(engine, "window_shape", lambda *_: (16, 16))
    cube, wanted = desert(80, 90), Anomalies(tmp_path / "classes.tif", "", (1, 2, 3), 99, 6)
    paths = [tmp_path / "textbook.tif", tmp_path / "guided.tif"]
    result = crosta(
        saved(tmp_path, cube), paths[0], guided=paths[1], anomalies=wanted, run=Run(threads=threads)
    )
    textbook, guided = read_raster(*paths)
    labels, _ = ndimage.label(read_raster(wanted.raster)[0] > 0, np.ones((3, 3)))
    assert len(result.leads) == np.sum(np.bincount(labels.ravel())[1:] >= 6) > 2
    deviation = np.sqrt(result.model.main.eigenvalues[result.findings[0].selection.chosen.index])
    own, wgs84 = osr.SpatialReference(result.grid.crs), osr.SpatialReference()
    wgs84.ImportFromEPSG(4326)
    for lead in result.leads:
        x, y = lead.peak_at
        peak = int((4000000 - y) / 30), int((x - 500000) / 30)
        inside, shape = labels == labels[peak], ogr.CreateGeometryFromWkb(lead.outline)
        assert shape.IsValid() and shape.GetArea() == pytest.approx(900 * inside.sum())
        expected = (
            guided[inside].max(),
            guided[inside].mean(),
            textbook[inside].mean() / deviation,
        )
        assert (lead.peak_sd, lead.guided_sd, lead.textbook_sd) == pytest.approx(expected, abs=1e-3)
        assert lead.ratio == pytest.approx((cube[4] / cube[5])[inside].mean(), rel=1e-4)
        np.testing.assert_allclose(lead.spectrum, cube[:, inside].mean(axis=1), rtol=1e-5)
        place = osr.CoordinateTransformation(own, wgs84).TransformPoint(x, y)
        assert (lead.latitude, lead.longitude) == pytest.approx(place[:2])


def test_a_small_strong_lead_outranks_a_large_weak_one(tmp_path):
    cube = with_patch(CLAY, 0.9)
    cube[:, 40:52, 40:56] += 0.45 * (CLAY - cube[:, 40:52, 40:56])
    leads = crosta(saved(tmp_path, cube), anomalies=Anomalies(patches=9)).leads
    assert [lead.pixel_count for lead in leads] == [48, 192]


def test_anomalies_and_leads_lie_inside_the_mask(tmp_path):
    cube, licence = with_patch(CLAY, 0.6), np.zeros((1, 60, 70), "uint8")
    cube[:, 40:50, 40:50], licence[:, :30, 24:] = CLAY, 1
    imagery = Imagery(saved(tmp_path, cube), mask=write_raster(tmp_path / "mask.tif", licence))
    wanted = Anomalies(tmp_path / "classes.tif", patches=9)
    assert [lead.pixel_count for lead in crosta(imagery, anomalies=wanted).leads] == [24]
    np.testing.assert_array_equal(np.isnan(read_raster(wanted.raster)), licence == 0)


@pytest.mark.parametrize("composite", ["textbook", "guided"])
def test_a_saved_model_gives_the_same_scores_and_their_terms(tmp_path, composite):
    cube = as_bytes(desert())
    scene, outputs = saved(tmp_path, cube), Outputs(tmp_path / "out.tif", tmp_path / "model.json")
    alteration(scene, outputs, composite=composite)
    crosta(scene, target="iron oxide", guided=tmp_path / "iron.tif")
    apply(scene, outputs.model, tmp_path / "again.tif")
    names = band_names(tmp_path / "again.tif")
    assert names == ["H", "H+F", "F", "hydroxyl (guided, SD)", "iron oxide (guided, SD)"]
    again = read_raster(tmp_path / "again.tif")
    assert_images(again[[0, 1, 2, 4]], read_raster(outputs.raster, tmp_path / "iron.tif"))
    guided = load_model(outputs.model).linear_parts()[1]
    x = guided.prepared(Pixels.of(cube[:, 7, 9, None])).values()[:, 0]
    np.testing.assert_allclose(terms(guided, x).sum(axis=1), again[3:, 7, 9], atol=1e-4)


@pytest.mark.parametrize(
    ("family", "found"),
    [
        ("alunite", {"alunite"}),
        ("kaolinite", {"kaolinite"}),
        ("white mica", {"muscovite"}),
        ("carbonate", {"calcite"}),
        ("jarosite", {"jarosite"}),
        ("dry plants", set()),
    ],
)
def test_a_mineral_is_found_by_its_own_target_alone(tmp_path, family, found):
    spans = np.array([sensors()["ASTER"].bands[code].nm for code in ASTER], float)
    soil, rock = (np.interp(spans.mean(axis=1), WAVELENGTHS, its.ravel()) for its in (SOIL, ROCK))
    mineral = library().averaging(spans) @ library().families[family].mean(axis=0)
    cube = with_patch(mineral[:, None, None], 0.5, barren(soil[:, None, None], rock[:, None, None]))
    scene = write_raster(tmp_path / "aster.tif", cube, names=ASTER)
    targets = ("alunite", "kaolinite", "muscovite", "calcite", "jarosite")
    leads = {it: crosta(scene, target=it, anomalies=Anomalies(patches=1)).leads for it in targets}
    assert {target for target in targets if leads[target]} == found


def test_a_sensor_may_share_a_preset(tmp_path):
    sensor, names = "HLS L30", "B2 B3 B4 B5 B6 B7"
    scene = write_raster(tmp_path / "in.tif", with_patch(CLAY, 0.6), names=names.split())
    assert crosta(scene, sensor=sensor, anomalies=Anomalies(patches=9)).leads[0].pixel_count == 48


@pytest.mark.parametrize("target", ["hydroxyl", "iron oxide", "alunite"])
def test_a_sensor_without_shortwave_is_refused(tmp_path, target):
    scene = write_raster(tmp_path / "in.tif", barren()[:4], names=["blue", "green", "red", "nir"])
    with pytest.raises(PcaError, match="no usable band"):
        crosta(scene, target=target, sensor="PlanetScope")


@pytest.mark.parametrize("spread", [0, 5])
def test_dead_shortwave_bands_are_refused(tmp_path, spread):
    cube = 250 + np.random.default_rng(0).integers(0, spread + 1, (9, 60, 70), "uint8")
    cube[:3] = as_bytes(barren())[1:4]
    with pytest.raises(PcaError, match="April 2008"):
        crosta(write_raster(tmp_path / "in.tif", cube, names=ASTER), target="alunite")


def test_an_alteration_model_serves_where_a_linear_one_did(tmp_path):
    cube = desert()
    model = crosta(saved(tmp_path, cube)).model
    apply(tmp_path / "scene.tif", model, tmp_path / "all.tif")
    inverse(tmp_path / "all.tif", model, tmp_path / "bands.tif")
    assert_images(read_raster(tmp_path / "bands.tif"), cube[[0, 3, 4, 5]])
    write_contributions(model, tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text().count("\n") == 17 and model_page(model).sections


def test_a_model_whose_parts_disagree_is_damaged(tmp_path):
    text = crosta(saved(tmp_path, desert())).model.to_json()
    (tmp_path / "model.json").write_text(text.replace('"number": 1', '"number": 9', 1), "utf-8")
    with pytest.raises(PcaError, match="its parts have other bands"):
        load_model(tmp_path / "model.json")
