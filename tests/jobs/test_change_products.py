"""What an analyst gives beside the two dates, and what comes back beside the map."""

import numpy as np
import pytest
from labelled import box, point, write_features
from osgeo import ogr, osr
from scenes import WAVELENGTHS, desert
from scipy import ndimage
from sklearn.metrics import confusion_matrix

from raster_pca.api import ChangeOutputs, Imagery, Outputs, PcaError, change
from raster_pca.raster.engine import windows
from raster_pca.ui.change_kinds import described
from rasters import read_raster, write_raster

GAINS, OFFSET = np.linspace(0.8, 1.3, 6)[:, None, None], 0.05
ROOF, CROP = np.s_[10:30, 10:40], np.s_[50:65, 60:80]
WATER = np.array([0.04, 0.05, 0.03, 0.01, 0.005, 0.004])[:, None, None]


def write_pair(folder, later, **place):
    noise = np.random.default_rng(1).normal(0, 0.004, (2, *later.shape))
    cubes = desert(80, 90) + noise[0], GAINS * (later + noise[1]) + OFFSET
    paths = folder / "a.tif", folder / "b.tif"
    return [write_raster(*its, wavelengths=WAVELENGTHS, **place) for its in zip(paths, cubes)]


@pytest.fixture
def later():
    """The later ground on the earlier date's scale, with a roof of 600 pixels and a crop of 300."""
    cube = desert(80, 90)
    cube[(..., *ROOF)] += 0.2
    cube[(..., *CROP)] += np.array([-0.02, -0.02, -0.08, 0.25, 0, -0.05])[:, None, None]
    return cube


@pytest.fixture
def dates(later, tmp_path):
    return write_pair(tmp_path, later)


@pytest.mark.parametrize("given", [str, Outputs])
def test_the_main_output_is_the_map(dates, tmp_path, given):
    result = change(*dates, given(tmp_path / "c.tif"), min_patch=5)
    assert read_raster(tmp_path / "c.tif").sum() == result.details.changed_pixels
    assert result.tally.changed == pytest.approx(900, abs=5)


@pytest.mark.parametrize("previewed", [500, 8000])
def test_kinds_and_patches_add_up_to_the_map(dates, later, tmp_path, monkeypatch, previewed):
    monkeypatch.setattr("raster_pca.raster.engine.preview._MOST_PIXELS", previewed)
    monkeypatch.setattr(windows, "TARGET_VALUES", 10_000)
    outputs = ChangeOutputs(magnitude=tmp_path / "m.tif", kinds=tmp_path / "k.tif")
    result = change(*dates, outputs, threshold=3, min_patch=5, polygon_count=9)
    magnitude, kinds = read_raster(outputs.magnitude, outputs.kinds)
    assert np.count_nonzero(kinds) == 900
    before = read_raster(dates[0])
    for kind, patch, part in zip(result.kinds, result.patches, (ROOF, CROP)):
        assert (kinds[part] == kind.number).all() and patch.kind == kind.number
        assert (kind.area, patch.area) == pytest.approx([kinds[part].size * 0.0009] * 2)
        assert ogr.CreateGeometryFromWkb(patch.outline).Area() == pytest.approx(1e6 * patch.area)
        assert (kind.magnitude, patch.magnitude) == pytest.approx([magnitude[part].mean()] * 2)
        np.testing.assert_allclose(kind.before, before[(..., *part)].mean(axis=(1, 2)))
        np.testing.assert_allclose(kind.after, later[(..., *part)].mean(axis=(1, 2)), atol=0.004)
    assert [its.title.split(",")[0] for its in described(result)] == ["Brighter", "Greener"]
    assert "largest patches" in change(*dates, polygon_count=1).warnings[0]


def test_no_change_has_no_kinds(dates):
    result = change(*dates, threshold=1e6, polygon_count=9)
    assert (result.kinds, result.patches, described(result)) == ([], [], [])


def test_the_normalized_date_is_on_the_scale_of_the_earlier_also_outside_the_area(
    dates, later, tmp_path
):
    area = write_features(tmp_path / "area.geojson", [(box(0, 80, 0, 70), 1)])
    change(Imagery(dates[0], area=area), dates[1], ChangeOutputs(normalized=tmp_path / "n.tif"))
    error = read_raster(tmp_path / "n.tif") - later
    assert abs(error.mean()) < 0.001 and error.std() < 0.0045


def test_areas_on_a_geographic_grid_follow_the_latitude(later, tmp_path):
    dates = write_pair(tmp_path, later, transform=(0, 0.25, 0, 65, 0, -0.25), epsg=4326)
    result = change(*dates, tmp_path / "c.tif", polygon_count=999)
    per_row = 6371**2 * np.radians(0.25) * -np.diff(np.sin(np.radians(65 - np.arange(81) / 4)))
    expected = read_raster(tmp_path / "c.tif")[0].sum(axis=1) @ per_row
    assert result.changed_km2 == pytest.approx(expected, rel=0.01)
    for parts in (result.kinds, result.patches):
        assert sum(part.area for part in parts) == pytest.approx(result.changed_km2)


def test_stable_ground_finds_a_flood_of_most_of_the_scene(later, tmp_path):
    later[:, 30:] = WATER
    stable = write_features(tmp_path / "stable.geojson", [(box(0, 28, 50, 90), 1)])
    change(*write_pair(tmp_path, later), tmp_path / "c.tif", stable=stable)
    found = read_raster(tmp_path / "c.tif")[0]
    assert found[30:].mean() > 0.99 and found[ROOF].all() and found[:9].mean() < 0.01


def test_samples_can_declare_weak_change_to_be_none(tmp_path):
    later = desert(80, 90)
    later[2][ROOF] += 0.06
    later[2][CROP] += 0.25
    labelled = [(box(12, 20, 12, 20), "No change"), (box(52, 60, 62, 70), "Changed")]
    samples, dates = write_features(tmp_path / "s.geojson", labelled), write_pair(tmp_path, later)
    assert change(*dates).tally.changed > 850
    assert change(*dates, samples=samples, min_patch=20).tally.changed == 300
    swapped = [(shape, label == "No change") for shape, label in labelled]
    for wrong, words in ((swapped, "not swapped"), (labelled[:1], "no pixel of change")):
        with pytest.raises(PcaError, match=words):
            change(*dates, samples=write_features(tmp_path / "s.geojson", wrong))
    with pytest.raises(PcaError, match="only one of them"):
        change(*dates, samples=samples, threshold=2)


@pytest.mark.parametrize("form", ["tagged", "untagged", "polygons", "words", "points", "degrees"])
def test_truth_in_any_form_gives_one_confusion_matrix(dates, tmp_path, form):
    truth = np.full((80, 90), 255, "uint8")
    truth[25:35, 20:24], truth[45:55, 70:73] = 1, 0
    boxes = box(25, 35, 20, 24), box(45, 55, 70, 73)
    points = [(point(*at), int(truth[tuple(at)])) for at in np.argwhere(truth < 2).tolist()]
    path, crs = tmp_path / "truth.geojson", "EPSG:32611"
    if form == "degrees":
        utm, degrees, crs = osr.SpatialReference(), osr.SpatialReference(), "OGC:CRS84"
        utm.ImportFromEPSG(32611)
        degrees.SetFromUserInput(crs)
        for shape, _ in points:
            moved = osr.CoordinateTransformation(utm, degrees).TransformPoint(*shape["coordinates"])
            shape["coordinates"] = moved[:2]
    if "tagged" in form:
        given = write_raster(tmp_path / "t.tif", truth, nodata=255 if form == "tagged" else None)
    else:
        labels = {"polygons": zip(boxes, (1.0, 0.0)), "words": zip(boxes, ("Yes", "no-change"))}
        given = write_features(path, labels.get(form, points), crs=crs)
    result = change(*dates, tmp_path / "c.tif", truth=given)
    found = read_raster(tmp_path / "c.tif")[0]
    expected = confusion_matrix(truth[truth < 2], found[truth < 2])
    np.testing.assert_array_equal(result.assessment.agreement.counts, expected)
    assert result.assessment.estimates.areas.sum() == pytest.approx(80 * 90 * 0.0009)


def test_labels_that_do_not_say_what_changed_are_refused(dates, tmp_path):
    ramp = ndimage.zoom(np.array([[0, 255]], "uint8"), (80, 45), order=0)
    with pytest.raises(PcaError, match=r"neither change nor no change \(255\)"):
        change(*dates, truth=write_raster(tmp_path / "t.tif", ramp))
    named = write_features(tmp_path / "t.geojson", [(box(0, 5, 0, 5), "forest")])
    with pytest.raises(PcaError, match=r"\(forest\)"):
        change(*dates, truth=named)
    with pytest.raises(PcaError, match="holds 25 pixels"):
        change(*dates, stable=named)
    with pytest.raises(PcaError, match="would destroy the input"):
        change(*dates, Outputs(model=named), stable=named)
