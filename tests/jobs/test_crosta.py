from pathlib import Path

import numpy as np
import pytest
from scenes import desert
from scipy.stats import rankdata

from raster_pca.core.errors import PcaError
from raster_pca.core.methods.alteration.crosta import CrostaDetails
from raster_pca.jobs.alteration.bare_ground import Masking
from raster_pca.jobs.alteration.crosta import alteration, crosta
from raster_pca.jobs.alteration.target_scores import Anomalies, library
from raster_pca.jobs.apply import apply
from raster_pca.jobs.common.outputs import Outputs
from raster_pca.raster.products.sensors import sensors
from raster_pca.raster.read.imagery import Imagery
from raster_pca.raster.resources import read_table
from rasters import band_names, read_raster, write_raster
from support import assert_images, data, svd_pca

TM, OLI = "Landsat TM/ETM+", "Landsat OLI"
PRESETS = read_table("alteration_presets.json")
TM_NM = (485, 560, 660, 830, 1650, 2215)
GROUND = desert().astype(float)
LEAVES, WATER = (0.03, 0.06, 0.04, 0.45, 0.2, 0.08), (0.06, 0.06, 0.04, 0.02, 0.01, 0.005)


@pytest.fixture(scope="module")
def cuprite():
    return read_raster(*data("cuprite/*_tm.tif")) / 1e4


@pytest.fixture(scope="module")
def aviris():
    (path,) = data("cuprite/*.bil")
    header = Path(path).with_suffix(".hdr").read_text()
    nm = np.array(header.split("wavelength = {")[1].split("}")[0].split(","), float)
    cube = read_raster(path)
    return path, lambda low, high: cube[(nm >= low) & (nm <= high)].mean(axis=0)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.tif"


def seen_through(low, high):
    """One band of a generated mixture of minerals, as counts."""
    passband = library().averaging(np.array([[low, high]], float))[0]
    minerals = [passband @ its.mean(axis=0) for its in library().families.values()]
    shares = np.random.default_rng(0).dirichlet(np.full(len(minerals), 0.3), (40, 50))
    return (
        4000 * shares @ minerals + 2 * low + np.random.default_rng(int(low)).normal(0, 5, (40, 50))
    ).round()


def scene(folder, cube, dtype="float32"):
    return write_raster(folder / "scene.tif", cube.astype(dtype), wavelengths=TM_NM)


def textbook(cube, reflects, absorbs, standardize=False):
    _, vectors, scores = svd_pca(cube, standardize)
    r, a = vectors[:, reflects].mean(axis=1), vectors[:, absorbs].mean(axis=1)
    best = np.argmax(np.abs(r - a) * (r * a < 0))
    return scores[[best]] * np.sign(r - a)[best]


def covered(cube, leafy_rows, wet_rows=0):
    cube, noise = cube.copy(), np.random.default_rng(0).uniform(0.9, 1.1, cube.shape)
    noise *= cube[3] / cube[3].mean()
    wet = slice(leafy_rows, leafy_rows + wet_rows)
    for rows, spectrum in ((slice(leafy_rows), LEAVES), (wet, WATER)):
        cube[:, rows] = np.reshape(spectrum, (6, 1, 1)) * noise[:, rows]
    return cube


def as_bytes(cube):
    gain, haze = np.array([[290, 150, 180, 150, 200, 140], [45, 16, 12, 8, 5, 3]])[..., None, None]
    return np.round(cube * gain + haze)


def test_hydroxyl_at_cuprite_is_pc2_and_follows_the_band_ratio(cuprite, out):
    result = crosta(data("cuprite/*_tm.tif"), out)
    assert result.findings[0].selection.chosen.index == 1
    assert np.corrcoef(read_raster(out).ravel(), (cuprite[4] / cuprite[5]).ravel())[0, 1] > 0.9


def test_alunite_is_brightest_where_the_2170_nm_absorption_is_deepest(aviris, out, tmp_path):
    path, mean = aviris
    crosta(path, out, target="alunite", guided=tmp_path / "guided.tif")
    depth = 1 - 2 * mean(2160, 2180) / (mean(2070, 2090) + mean(2250, 2270))
    for score in read_raster(out, tmp_path / "guided.tif"):
        brightest = np.argsort(score.ravel())[-45:]
        assert rankdata(depth)[brightest].mean() > 0.97 * depth.size


@pytest.mark.parametrize(
    ("sensor", "target"),
    [(name, target) for name in PRESETS for target in PRESETS[name]["targets"]],
)
def test_every_preset_gives_the_textbook_component(tmp_path, out, sensor, target):
    layout, preset = sensors()[sensor].layouts[0].split(), PRESETS[sensor]["targets"][target]
    bands = {code: seen_through(*sensors()[sensor].bands[code].nm) for code in layout}
    path = write_raster(tmp_path / "in.tif", np.array([*bands.values()], "int16"))
    crosta(path, out, target=target, sensor=sensor, guided=tmp_path / "guided.tif")
    subset = preset["bands"].split()
    sides = (
        [subset.index(code) for code in preset[key].split()] for key in ("reflects", "absorbs")
    )
    assert_images(read_raster(out), textbook([bands[code] for code in subset], *sides))
    guided = read_raster(tmp_path / "guided.tif")
    assert (guided.mean(), guided.std(ddof=1)) == pytest.approx(
        (0, 1), abs=0.1
    )  # on exposed ground


@pytest.mark.parametrize("standardize", [False, True])
def test_a_cube_is_averaged_and_its_model_applies_to_the_cube(aviris, tmp_path, out, standardize):
    path, mean = aviris
    outputs = Outputs(out, tmp_path / "model.json")
    result = crosta(path, outputs, target="alunite", standardize=standardize)
    bands = [mean(520, 600), mean(780, 860), mean(2145, 2185), mean(2235, 2285)]
    expected = textbook(np.array(bands) / 1e4, [3], [2], standardize)
    assert_images(read_raster(out), expected)
    apply(path, outputs.model, tmp_path / "all.tif")
    assert_images(
        read_raster(tmp_path / "all.tif")[[CrostaDetails.of(result.model.main).component - 1]],
        expected,
    )


@pytest.mark.parametrize(
    ("labels", "sensor"),
    [
        ({"wavelengths": [2215, 1650, 830, 660, 560, 485]}, "auto"),
        ({"names": ["TM7", "TM5", "TM4", "TM3", "TM2", "TM1"]}, "auto"),
        ({"names": ["swir2", "SWIR 1", "NIR", "Red", "Green", "Blue"]}, "auto"),
        ({"names": ["SR_B7", "SR_B6", "SR_B5", "SR_B4", "SR_B3", "SR_B2"]}, OLI),
        ({"names": ["Band 7", "Band 5", "Band 4", "Band 3", "Band 2", "Band 1"]}, TM),
    ],
)
def test_labelled_bands_are_found_in_any_order(tmp_path, out, labels, sensor):
    crosta(write_raster(tmp_path / "in.tif", GROUND[::-1], **labels), out, sensor=sensor)
    assert_images(read_raster(out), textbook(GROUND[[0, 3, 4, 5]], [2], [3]))


def test_four_listed_bands_are_the_presets_own(tmp_path, out):
    crosta(Imagery(write_raster(tmp_path / "in.tif", GROUND[[0, 3, 4, 5]]), "1-4"), out, sensor=TM)
    assert_images(read_raster(out), textbook(GROUND[[0, 3, 4, 5]], [2], [3]))


def test_a_custom_target_counts_positions_in_the_input(tmp_path, out):
    imagery = Imagery(write_raster(tmp_path / "in.tif", GROUND), "2,3,5,6")
    guided = tmp_path / "guided.tif"
    crosta(imagery, out, target="custom", reflects="5", absorbs="6", guided=guided)
    assert_images(read_raster(out), textbook(GROUND[[1, 2, 4, 5]], [2], [3]))
    assert np.corrcoef(read_raster(guided).ravel(), (GROUND[4] / GROUND[5]).ravel())[0, 1] > 0.8


@pytest.mark.parametrize(
    ("pattern", "options", "message"),
    [
        ("oli-sistan/*8.tif", {}, "set SENSOR"),
        ("oli-sistan/*8.tif", {"sensor": "ASTER"}, "6 unlabelled bands"),
        ("tm5-rstoolbox/*.TIF", {"sensor": OLI}, "the bands are Landsat TM"),
        ("tm5-rstoolbox/*.TIF", {"target": "alunite"}, "cannot resolve alunite"),
        ("tm5-rstoolbox/*B[1-5].TIF", {}, r"needs Landsat TM/ETM\+ B7"),
        ("cd-taizhou/2000TM", {"target": "kaolinite"}, "no usable band"),
        ("cd-taizhou/200?TM", {}, "more than once"),
        ("muufl/target.bsq", {}, "no usable band"),
        (None, {"component": 5}, "give 1 to 4"),
        (None, {"target": "gold"}, "TARGET is"),
        (None, {"reflects": "5"}, "choose custom"),
        (None, {"target": "custom", "reflects": "5"}, "needs ABSORBS"),
        (None, {"target": "custom", "reflects": "5", "absorbs": "9"}, "^ABSORBS"),
        (None, {"target": "custom", "reflects": "5", "absorbs": "5"}, "in both"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_reason(
    tmp_path_factory, out, pattern, options, message
):
    generated = scene(tmp_path_factory.mktemp("in"), GROUND)
    with pytest.raises(PcaError, match=message):
        crosta(data(pattern) if pattern else generated, out, **options)
    assert not list(out.parent.iterdir())


@pytest.mark.parametrize(
    ("encode", "dtype"),
    [(np.asarray, "float32"), (as_bytes, "uint8"), (lambda x: (x + 0.2) / 2.75e-5, "uint16")],
)
def test_vegetation_and_water_are_left_out_in_any_units(cuprite, tmp_path, out, encode, dtype):
    path = scene(tmp_path, encode(covered(cuprite, 10, 5)), dtype)
    result = crosta(path, out, anomalies=Anomalies(tmp_path / "classes.tif"))
    assert (result.ground.vegetation_count, result.ground.water_count) == (900, 450)
    bare = read_raster(path)[[0, 3, 4, 5], 15:]
    assert_images(read_raster(out)[:, 15:], textbook(bare, [2], [3]))
    left_out = np.isnan(read_raster(tmp_path / "classes.tif")[0])
    assert left_out[:15].all() and not left_out[15:].any()
    assert crosta(path, masking=Masking(1, 1)).model.moments.count == 4500


def test_a_forest_gives_scores_and_a_warning_but_no_anomalies(cuprite, tmp_path, out):
    result = crosta(scene(tmp_path, covered(cuprite, 50)), out, anomalies=Anomalies(patches=5))
    assert "land cover, not rock" in result.ground.warnings[0]
    assert np.isfinite(read_raster(out)).all()
    assert (result.class_counts, result.leads) == ([0, 0, 0], [])


def test_the_composite_is_both_components_and_their_shared_one(cuprite, tmp_path, out):
    path, outputs = scene(tmp_path, cuprite), Outputs(out, tmp_path / "model.json")
    alteration(path, outputs)
    cube = read_raster(path)
    h, f = textbook(cube[[0, 3, 4, 5]], [2], [3]), textbook(cube[[0, 2, 3, 4]], [1], [0])
    _, vectors, scores = svd_pca(np.vstack([h, f]), standardize=True)
    expected = np.vstack([h, scores[vectors.prod(axis=1) > 0], f])
    assert_images(read_raster(out), expected)
    assert band_names(out) == ["H", "H+F", "F"]
    apply(path, outputs.model, tmp_path / "again.tif")
    assert_images(read_raster(tmp_path / "again.tif")[: len(expected)], expected)
