import numpy as np
import pytest
from spoiling import clouded, noisy, textured_cube

from raster_pca import api
from raster_pca.core import arrays
from rasters import read_raster, write_raster
from support import assert_images, data

CUBE = noisy(textured_cube(20), "unequal")
CUBE[4], CUBE[9], CUBE[2, 7:9] = np.nan, 5, np.nan


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("pca", {"standardize": True}),
        ("mnf", {}),
        ("mnf", {"noise": "differences"}),
        ("ica", {"seed": 2}),
        ("pursuit", {}),
        ("osp", {}),
        ("segmented", {}),
        ("segmented", {"segments": "1-8,9-15"}),
    ],
)
def test_an_array_gives_what_its_file_gives(method, options, tmp_path):
    path = write_raster(tmp_path / "in.tif", CUBE)
    theirs = getattr(api, method)(path, tmp_path / "out.tif", **options).model
    tolerance = 1e-2 if method == "ica" else 1e-4  # it iterates, and stops short of the limit
    for model in theirs, arrays.fit(CUBE, method, **options):
        assert_images(arrays.transform(model, CUBE), read_raster(tmp_path / "out.tif"), tolerance)


def test_so_do_denoising_outliers_and_a_dark_frame(tmp_path):
    path = write_raster(tmp_path / "in.tif", CUBE)
    api.reconstruct(path, tmp_path / "out.tif")
    assert_images(arrays.reconstruct(CUBE), read_raster(tmp_path / "out.tif"))
    dark = np.random.default_rng(0).normal(size=(20, 25, 30))
    theirs = api.mnf(path, noise_raster=write_raster(tmp_path / "dark.tif", dark)).model
    ours = arrays.fit(CUBE, "mnf", noise_raster=dark)
    np.testing.assert_allclose(ours.eigenvalues, theirs.eigenvalues)
    cloudy, options = clouded(CUBE[10:], "opaque")[0], {"robust": True, "rotation": "varimax"}
    theirs = api.pca(write_raster(tmp_path / "cloudy.tif", cloudy), **options).model
    np.testing.assert_allclose(arrays.fit(cloudy, **options).eigenvectors, theirs.eigenvectors)


def test_a_classifier_applies_to_an_array(tmp_path):
    path = write_raster(tmp_path / "in.tif", CUBE)
    model = api.classify(path, tmp_path / "out.tif", classes=3).model
    np.testing.assert_array_equal(arrays.transform(model, CUBE), read_raster(tmp_path / "out.tif"))


@pytest.mark.parametrize(
    "pattern",
    [
        "enmap-potsdam/enmap*64.tif",
        "jasper-ridge/*.bsq",
        "cuprite/*.bil",
        "salinas-a/*.bsq",
        "fenix-rock/*.dat",
        "muufl/target.bsq",
    ],
)
def test_the_band_axis_of_a_real_cube_is_never_mistaken(pattern):
    cube = read_raster(data(pattern)[0])
    assert arrays.fit(cube).history.input_band_count == len(cube)
    with pytest.raises(api.PcaError, match="band_axis=-1"):
        arrays.fit(cube.transpose(1, 2, 0))
