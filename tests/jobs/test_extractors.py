"""The five extractors on files: real scenes against oracles, and many blocks against one array."""

import numpy as np
import pytest
import spectral
from mixtures import planted, recovery
from osgeo import ogr
from scipy.linalg import eigh, qr
from sklearn.decomposition import FastICA

from raster_pca.core.arrays import transform
from raster_pca.core.errors import Cancelled, PcaError
from raster_pca.core.methods import feature_count
from raster_pca.core.methods import osp as core_osp
from raster_pca.core.methods.mnf import MnfDetails
from raster_pca.jobs.apply import apply
from raster_pca.jobs.common.outputs import Outputs
from raster_pca.jobs.features.ica import ica
from raster_pca.jobs.features.mnf import mnf
from raster_pca.jobs.features.osp import osp
from raster_pca.jobs.features.pursuit import pursuit
from raster_pca.jobs.features.segmented import segmented
from raster_pca.jobs.inverse import inverse
from raster_pca.raster.engine import engine, preview
from raster_pca.raster.engine.run import Feedback, Run
from raster_pca.raster.geometry.area import Area
from raster_pca.raster.read.imagery import Imagery
from rasters import TRANSFORM, band_names, read_raster, write_raster
from support import assert_images, data, svd_pca

JOBS = [segmented, mnf, osp, ica, pursuit]


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a small raster behave like a large one: many blocks, thinned preview, real sample."""
    monkeypatch.setattr(engine, "window_shape", lambda *_: (32, 48))
    monkeypatch.setattr(preview, "_MOST_PIXELS", 100)
    monkeypatch.setattr(core_osp, "_MOST_SHORTLISTED", 600)
    monkeypatch.setattr(feature_count, "_SAMPLE_PIXELS", (6000, 6000))


@pytest.fixture
def scene(tmp_path):
    """A scaled integer raster with scattered nodata, its values, and its planted sources."""
    values, sources = planted(bands=20)
    stored = np.round(4 * values).reshape(20, 100, 120).astype("int16")
    stored[5, np.random.default_rng(0).random((100, 120)) < 0.05] = -32768
    path = write_raster(
        tmp_path / "scene.tif",
        stored,
        nodata=-32768,
        scale=0.25,
        offset=10,
        wavelengths=range(400, 2400, 100),
    )
    cube = read_raster(path)
    return path, np.where(np.isnan(cube[5]), np.nan, cube), sources


def box(left, top, right, bottom):
    x, y = (TRANSFORM[0] + 30 * left, TRANSFORM[0] + 30 * right), TRANSFORM[3]
    corners = [(x[0], y - 30 * top), (x[1], y - 30 * top), (x[1], y - 30 * bottom)]
    corners += [(x[0], y - 30 * bottom), corners[0]]
    polygon = f"POLYGON(({','.join(f'{a} {b}' for a, b in corners)}))"
    return Area([bytes(ogr.CreateGeometryFromWkt(polygon).ExportToWkb())])


def valid_table(cube):
    return cube[:, np.isfinite(cube).all(axis=0)]


def mnf_eigenvalues(signal, noise):
    differences = valid_table(np.diff(noise, axis=2))
    return eigh(np.cov(valid_table(signal)), np.cov(differences) / 2, eigvals_only=True)[::-1]


@pytest.mark.parametrize("job", JOBS)
def test_a_saved_model_applies_and_inverts(job, scene, tmp_path):
    path, cube, _ = scene
    scores, saved = tmp_path / "scores.tif", tmp_path / "model.json"
    model = job(path, Outputs(scores, saved)).model
    assert_images(read_raster(scores), transform(model, cube))
    apply(path, saved, tmp_path / "again.tif")
    assert_images(read_raster(tmp_path / "again.tif"), read_raster(scores), 1e-6)
    assert band_names(tmp_path / "again.tif") == band_names(scores)
    inverse(scores, saved, tmp_path / "back.tif")
    lost = valid_table(read_raster(tmp_path / "back.tif") - cube).var(axis=1).sum()
    total = valid_table(cube).var(axis=1).sum()
    assert 100 * lost / total == pytest.approx(100 - model.percent.sum(), abs=1e-6)
    assert lost / total < 1e-3


@pytest.mark.parametrize("job", JOBS)
def test_threads_change_nothing(job, scene, small_blocks):
    one, three = (job(scene[0], run=Run(threads=threads)).model for threads in (1, 3))
    assert one.fingerprint == three.fingerprint


@pytest.mark.parametrize("job", JOBS)
def test_variance_keeps_the_fewest_that_reach_it(job, scene):
    result = job(scene[0], Outputs(variance=90))
    assert result.model.percent[: result.component_count - 1].sum() < 90
    assert result.explained_variance >= 90


@pytest.mark.parametrize("job", JOBS)
def test_cancelling_midway_leaves_no_file(job, scene, tmp_path):
    class Impatient(Feedback):
        def cancelled(self):
            return run.done > 0.45

    run = Run(Impatient())
    with pytest.raises(Cancelled):
        job(scene[0], Outputs(tmp_path / "out.tif", tmp_path / "out.json"), run=run)
    assert [file.name for file in tmp_path.iterdir()] == ["scene.tif"]


def test_one_segment_of_salinas_is_its_pca(tmp_path):
    (path,) = data("salinas-a/*.bsq")
    segmented(path, Outputs(tmp_path / "out.tif", components=8), segments="1-204")
    assert_images(read_raster(tmp_path / "out.tif"), svd_pca(read_raster(path))[2][:8])


def test_segments_count_input_bands_and_skip_bad_ones():
    (path,) = data("enmap-potsdam/enmap*.tif")
    model = segmented(path, segments="1-50, 120-140").model
    numbers = [[model.bands[n - 1].number for n in group] for group in model.details["segments"]]
    assert numbers == [[*range(1, 51)], [*range(120, 130), *range(136, 141)]]
    assert "Left out bands 51-119, 141-224: in no segment." in model.history.notes


def test_segments_by_wavelength_name_the_features(scene, tmp_path):
    segmented(scene[0], tmp_path / "out.tif", segments="400-900,1000-2300 nm")
    ranges = [name.split("(")[1].split(",")[0] for name in band_names(tmp_path / "out.tif")]
    assert sorted(ranges) == ["1000-2300 nm"] * 14 + ["400-900 nm"] * 6


@pytest.mark.parametrize(
    ("text", "message"),
    [("1-10,10-20", "band 10 in more"), ("1-30", "^SEGMENTS asks"), ("4", "two"), (",", "two")],
)
def test_bad_segments_are_explained(scene, text, message):
    with pytest.raises(PcaError, match=message):
        segmented(scene[0], segments=text)


def test_mnf_of_jasper_ridge_agrees_with_spectral_python(tmp_path):
    (path,) = data("jasper-ridge/*.bsq")
    image = read_raster(path).transpose(1, 2, 0)
    theirs = spectral.mnf(spectral.calc_stats(image), spectral.noise_from_diffs(image, "right"))
    model = mnf(path, Outputs(tmp_path / "out.tif", components=10), noise="differences").model
    np.testing.assert_allclose(model.eigenvalues, theirs.napc.eigenvalues.real, rtol=1e-7)
    expected = theirs.reduce(image, num=10).real.transpose(2, 0, 1)
    assert_images(np.abs(read_raster(tmp_path / "out.tif")), np.abs(expected))


def test_mnf_counts_pairs_across_block_edges_but_not_across_the_areas(scene, small_blocks):
    path, cube, _ = scene
    inside = cube[:, 10:90, 40:110]
    model = mnf(Imagery(path, area=box(40, 10, 110, 90)), noise="differences").model
    assert MnfDetails.of(model).noise_pairs == valid_table(np.diff(inside, axis=2)).shape[1]
    np.testing.assert_allclose(model.eigenvalues, mnf_eigenvalues(inside, inside), rtol=1e-7)


def test_the_noise_area_may_lie_outside_the_area(scene, small_blocks):
    path, cube, _ = scene
    model = mnf(Imagery(path, area=box(0, 0, 50, 100), clip=True), noise_area=box(55, 5, 99, 60))
    expected = mnf_eigenvalues(cube[:, :, :50], cube[:, 5:60, 55:99])
    np.testing.assert_allclose(model.model.eigenvalues, expected, rtol=1e-7)


@pytest.mark.parametrize("area", [box(500, 0, 600, 9), box(0, 0, 3, 3)])
def test_a_useless_noise_area_is_named(scene, area):
    with pytest.raises(PcaError, match="NOISE_AREA"):
        mnf(scene[0], noise_area=area)


@pytest.mark.parametrize("pattern", ["salinas-a/*.bsq", "cuprite/*.bil", "jasper-ridge/*.bsq"])
def test_osp_picks_the_pivots_of_qr_in_few_passes(pattern, small_blocks):
    (path,) = data(pattern)
    cube = read_raster(path)
    pivots = qr(cube.reshape(len(cube), -1), mode="r", pivoting=True)[1][:15]
    details = osp(path, Outputs(components=15)).details
    picked = cube[:, details.rows, details.columns]
    np.testing.assert_array_equal(picked, cube.reshape(len(cube), -1)[:, pivots])
    unit = 1e-4 if "cuprite" in pattern else 1  # its header's reflectance scale factor
    np.testing.assert_allclose(details.spectra, unit * picked.T)
    assert details.passes <= 5


def test_osp_looks_only_inside_the_area(scene, small_blocks):
    path, cube, _ = scene
    inside = valid_table(cube[:, 10:90, 40:110])
    details = osp(Imagery(path, area=box(40, 10, 110, 90)), Outputs(components=8)).model.details
    expected = inside[:, qr(inside, mode="r", pivoting=True)[1][:8]]
    np.testing.assert_array_equal(cube[:, details["rows"], details["columns"]], expected)


def test_osp_finds_every_pure_pixel_of_a_noise_free_mixture_by_default(tmp_path):
    random = np.random.default_rng(0)
    abundances = random.dirichlet(np.ones(5), 400).T
    abundances[:, 7:12] = np.eye(5)
    cube = (random.random((30, 5)) @ abundances).reshape(30, 20, 20)
    details = osp(write_raster(tmp_path / "mixed.tif", cube)).model.details
    assert sorted(zip(details["rows"], details["columns"])) == [(0, n) for n in range(7, 12)]


@pytest.mark.parametrize("job", [ica, pursuit])
def test_bands_of_unlike_units_all_count(job, tmp_path):
    values, sources = planted(bands=4, noise=0)
    cube = (values * [[1e-6], [1e-6], [1], [100]]).reshape(4, 100, 120)
    model = job(write_raster(tmp_path / "units.tif", cube)).model
    assert recovery(transform(model, cube), sources).min() > 0.99


@pytest.mark.parametrize("job", [ica, pursuit])
def test_defaults_recover_planted_sources_from_a_sample(job, scene, small_blocks, tmp_path):
    path, cube, sources = scene
    model = job(path, tmp_path / "out.tif").model
    valid = np.isfinite(cube[0]).ravel()
    found = valid_table(read_raster(tmp_path / "out.tif"))
    assert model.details["sample_size"] == pytest.approx(6000, abs=12)
    assert model.component_count == 5 and "HySime" in model.details["count_rule"]
    assert recovery(found, sources[:, valid]).min() > 0.99
    assert job(path, seed=1).model.fingerprint != model.fingerprint


def test_ica_of_salinas_agrees_with_scikit_learn():
    (path,) = data("salinas-a/*.bsq")
    cube = read_raster(path)
    theirs = FastICA(4, tol=1e-8, random_state=0).fit_transform(valid_table(cube).T)
    ours = transform(ica(path, Outputs(components=4)).model, cube)
    assert recovery(ours, theirs.T).min() > 0.9999
