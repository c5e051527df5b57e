import numpy as np
import pytest
from osgeo import gdal
from simulated_classes import matched_accuracy, simulated_mixture
from sklearn.metrics import cohen_kappa_score

from raster_pca.core.errors import Cancelled, PcaError
from raster_pca.core.statistics.pixels import Pixels
from raster_pca.jobs.classify import classify as job
from raster_pca.jobs.classify.classify import classify
from raster_pca.raster.engine import windows
from raster_pca.raster.engine.run import Feedback, Run
from raster_pca.raster.read.imagery import Imagery
from raster_pca.raster.write.origin import MODEL_TAG
from rasters import TRANSFORM, read_raster, write_raster
from support import data


@pytest.fixture
def scene(tmp_path, monkeypatch):
    """Scaled integers with a hole, read in many windows, and their labels."""
    monkeypatch.setattr(windows, "TARGET_VALUES", 4000)
    monkeypatch.setattr(job, "SAMPLE_SIZE", 1500)
    image, labels, _ = simulated_mixture(0, side=130, patch=10)
    stored = (100 * image).astype("int16")
    stored[:, 60:70, 50:80] = -9999
    tiles = ["TILED=YES", "BLOCKXSIZE=64", "BLOCKYSIZE=64"]
    path = write_raster(
        tmp_path / "in.tif", stored, nodata=-9999, scale=0.5, offset=7, options=tiles
    )
    return path, labels.astype("uint8")


def test_windows_leave_no_seams_and_tallies_are_exact(scene, tmp_path):
    path, labels = scene
    labels[:, :20] = 0
    truth = write_raster(tmp_path / "truth.tif", 10 * labels)
    outputs = tmp_path / "classes.tif", tmp_path / "confidence.tif"
    result = classify(path, outputs[0], confidence=outputs[1], classes=3, truth=truth)
    cube, (classes, confidence) = read_raster(path), read_raster(*outputs)
    features = Pixels.of(cube.reshape(4, -1)).project(result.features.projection)
    at_once = result.fit.mixture.classify(features.reshape(cube.shape))
    np.testing.assert_array_equal(np.nan_to_num(classes), at_once[0])
    np.testing.assert_allclose(confidence, at_once[1], atol=1e-3)
    np.testing.assert_array_equal(np.isnan(classes), np.isnan(cube[0]))
    for index in range(3):
        members = classes == index + 1
        assert result.map.sizes[index] == members.sum()
        assert result.map.confidence[index] == pytest.approx(confidence[members].mean())
        np.testing.assert_allclose(result.map.spectra[index], cube[:, members].mean(axis=1))
    assert result.assessment.labels == ["10", "20", "30"]
    assert result.agreement.accuracy == matched_accuracy(classes, labels) > 0.97
    label_of = {column + 1: row + 1 for row, column in result.agreement.matches.items()}
    both = (classes > 0) & (labels > 0)
    expected = cohen_kappa_score(labels[both], [label_of[found] for found in classes[both]])
    assert result.agreement.kappa == pytest.approx(expected)


def test_neither_threads_nor_truth_nor_skipped_outputs_change_the_result(scene, tmp_path):
    path, labels = scene
    truth = write_raster(tmp_path / "truth.tif", labels)
    first = classify(path, classes=3, seed=4, run=Run(threads=1))
    out = tmp_path / "confidence.tif"
    second = classify(path, classes=3, seed=4, truth=truth, confidence=out, run=Run(threads=4))
    np.testing.assert_array_equal(first.map.images, second.map.images)
    np.testing.assert_array_equal(read_raster(out)[0], first.map.images[1])


def test_truth_on_another_grid_is_scored_where_clipped_classes_meet_it(scene, tmp_path):
    path, labels = scene
    x, _, _, y, _, _ = TRANSFORM
    coarse = write_raster(
        tmp_path / "truth.tif", labels[::10, 30::10], (x + 900, 300, 0, y, 0, -300)
    )
    mask = write_raster(tmp_path / "mask.tif", np.ones((50, 70), "uint8"))
    result = classify(Imagery(path, mask=mask, clip=True), classes=3, truth=coarse)
    assert (result.map.sizes.sum(), result.agreement.total) == (50 * 70, 50 * 40)
    assert result.agreement.accuracy > 0.95


@pytest.mark.parametrize("name", ["classes.tif", "classes.img"])
def test_the_file_carries_its_palette(scene, tmp_path, name):
    classify(scene[0], tmp_path / name, classes=2, context=False)
    dataset = gdal.Open(str(tmp_path / name))
    band = dataset.GetRasterBand(1)
    assert (band.DataType, band.GetNoDataValue()) == (gdal.GDT_Byte, 0)
    assert band.GetColorTable().GetColorEntry(1) == (0, 0x72, 0xB2, 255)


def test_an_extractor_keeps_its_ranking(tmp_path):
    random = np.random.default_rng(0)
    labels = random.integers(1, 3, (30, 30))
    features = 50 * random.normal(size=(3, 30, 30))
    features[0] = labels + 0.05 * random.normal(size=labels.shape)
    path = write_raster(tmp_path / "features.tif", features)
    dataset = gdal.Open(path, gdal.GA_Update)
    dataset.SetMetadataItem(MODEL_TAG, "0")
    del dataset
    result = classify(path, classes=2, components=1)
    assert matched_accuracy(result.map.images[0], labels) == 1


def test_too_few_different_pixels_give_fewer_classes_and_a_warning(tmp_path):
    cube = np.array([[1, 9], [4, 2], [8, 4]], "uint8").repeat(50, axis=1).reshape(3, 10, 10)
    result = classify(write_raster(tmp_path / "two.tif", cube), classes=5, context=False)
    assert result.map.sizes.tolist() == [50, 50]
    assert "Only 2 of the 5 classes" in result.warnings[0]


def test_salinas_is_classified_better_than_by_k_means():
    cube, truth = data("salinas-a/salinasA.bsq"), data("salinas-a/salinasA_gt.tif")[0]
    assert classify(cube, classes=6, truth=truth).agreement.accuracy > 0.82  # k-means: 0.80 or less


@pytest.mark.parametrize(
    ("value", "shift", "words"),
    [(0.5, 0, "does not hold classes"), (0, 0, "is 0 or nodata"), (1, 1e5, "does not overlap")],
)
def test_unusable_truth_is_refused(scene, tmp_path, value, shift, words):
    place = (TRANSFORM[0] + shift, *TRANSFORM[1:])
    truth = write_raster(tmp_path / "truth.tif", np.full((130, 130), value, "float32"), place)
    with pytest.raises(PcaError, match=words):
        classify(scene[0], tmp_path / "out.tif", truth=truth)


def test_cancelling_the_fit_leaves_no_file(scene, tmp_path):
    class Impatient(Feedback):
        done = 0

        def progress(self, fraction):
            self.done = fraction

        def cancelled(self):
            return self.done > 0.25

    feedback = Impatient()
    with pytest.raises(Cancelled):
        classify(scene[0], tmp_path / "out.tif", run=Run(feedback))
    assert feedback.done < 0.26
    assert [path.name for path in tmp_path.iterdir()] == ["in.tif"]
