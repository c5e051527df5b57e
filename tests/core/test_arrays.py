import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from spoiling import error_left, noisy, textured_cube

from raster_pca.core.arrays import PcaError, decorrelate, fit, invert, reconstruct, transform
from raster_pca.core.arrays.pipeline import Components
from raster_pca.core.methods.alteration.crosta import CrostaDetails
from support import assert_images, correlated_cube, svd_pca

CUBE = correlated_cube()
CLEAN = textured_cube()
SPECTRA = noisy(CLEAN, "white")


def labelled(cube=CUBE, name="band", labels=("blue", "green", "red", "nir")):
    coordinates = {name: list(labels), "y": np.arange(30.0), "x": np.arange(40.0), "spatial_ref": 0}
    return xr.DataArray(cube, coordinates, (name, "y", "x"))


def test_empty_and_constant_bands_are_dropped_and_found_again(caplog):
    padded = np.insert(CUBE, [1, 3], np.array([np.nan, 7])[:, None, None], axis=0)
    model = fit(padded)
    assert [band.number for band in model.bands] == [1, 3, 4, 6]
    assert "Band 2: no valid pixels" in caplog.text and "Band 5: the same value" in caplog.text
    for data in (padded, CUBE):
        assert_images(transform(model, data), svd_pca(CUBE)[2], 1e-9)


def test_nodata_and_sentinels_do_not_count():
    cube = CUBE.astype("float32")
    cube[0, :3], cube[2, 3:5] = -9999, np.finfo("float32").min
    np.testing.assert_allclose(fit(cube, nodata=-9999).eigenvalues, svd_pca(cube[:, 5:])[0])


def test_an_untagged_collar_is_found_unless_the_caller_says_none():
    cube = CUBE.astype("uint16")
    cube[:, :, :6] = 0
    assert fit(cube).moments.count == 30 * 34
    assert np.isnan(transform(fit(cube), cube)[:, :, :6]).all()
    assert np.isfinite(transform(fit(cube, nodata="none"), cube)).all()


def test_crosta_makes_the_material_bright():
    cube = CUBE[:1] + np.random.default_rng(0).normal(size=CUBE.shape)
    cube[2:, :3] += np.array([30, -30])[:, None, None]
    model = fit(cube, "crosta", reflects=3, absorbs=4)
    scores = transform(model, cube)[CrostaDetails.of(model).component - 1]
    assert scores[:3].min() > scores[3:].max()


@pytest.mark.parametrize(
    "cube",
    [
        CUBE,
        SPECTRA,
        SPECTRA[:, :30, :30],
        SPECTRA[:, :20, :35],
        np.random.default_rng(0).normal(size=(3, 50, 50)),
    ],
    ids=lambda cube: str(cube.shape),
)
def test_bands_last_are_refused_and_bands_first_are_not(cube):
    last, model = cube.transpose(1, 2, 0), fit(cube)
    with pytest.raises(PcaError, match="band_axis=-1"):
        fit(last)
    with pytest.raises(PcaError, match="band_axis"):
        transform(model, last)
    np.testing.assert_allclose(fit(last, band_axis=-1).eigenvalues, model.eigenvalues)
    assert_images(invert(model, transform(model, cube)), cube, 1e-9)


def test_scores_with_the_components_last_are_refused():
    model = fit(SPECTRA)
    with pytest.raises(PcaError, match="band_axis=-1"):
        invert(model, transform(model, SPECTRA[:, :30], 3).transpose(1, 2, 0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit(CUBE, "ica", standardize=True), "ica has no use for standardize"),
        (lambda: fit(CUBE, "PCA2"), "choose one of pca, mnf"),
        (lambda: fit(CUBE, components=2), "give components or variance to transform"),
        (lambda: fit(CUBE, "ica", variance=0.95), "variance is 0.95"),
        (lambda: fit(CUBE, "osp", components=-1), "components is -1"),
        (lambda: fit(CUBE, band_axis=3), "axes are 0 to 2"),
        (lambda: fit(CUBE, bands=[1, 2, 3, 4]), "slice"),
        (lambda: fit(CUBE[:, 0].T, "mnf"), "give an image"),
        (lambda: transform(fit(CUBE), CUBE, 9), "components is 9"),
        (lambda: transform(fit(CUBE), CUBE / 1e4), "The array"),
        (lambda: transform(fit(labelled()), labelled()[:3]), "needs nir"),
        (lambda: fit(xr.DataArray(CUBE)), "give its name as band_axis"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(PcaError, match=message):
        call()


def test_a_data_array_is_read_by_its_names_and_keeps_its_coordinates():
    data = labelled().transpose("y", "band", "x")
    model = fit(data)
    scores = transform(model, data.sel(band=["nir", "red", "blue", "green"]), 3)
    assert scores.dims == ("y", "component", "x") and "spatial_ref" in scores.coords
    assert list(scores.component) == ["PC1", "PC2", "PC3"] and scores.x.equals(data.x)
    assert_images(scores.transpose("component", ...).values, svd_pca(CUBE)[2][:3], 1e-9)
    shuffled = transform(model, data).sel(component=["PC3", "PC1", "PC4", "PC2"])
    xr.testing.assert_allclose(invert(model, shuffled), data)


def test_numbers_wavelengths_and_dates_label_bands():
    numbered = labelled(labels=[1, 2, 3, 4])
    model = fit(numbered)
    xr.testing.assert_allclose(transform(model, numbered[::-1]), transform(model, numbered))
    spectral = fit(labelled(name="wavelength", labels=[0.48, 0.56, 0.66, 0.86]))
    assert [band.wavelength_nm for band in spectral.bands] == [480, 560, 660, 860]
    dates = labelled(name="time", labels=pd.date_range("2020-01-01", periods=4))
    assert fit(dates).bands[3].date == "2020-01-04"
    xr.testing.assert_allclose(reconstruct(dates, keep="1-4"), dates)
    assert fit(xr.concat([numbered, numbered], "time")).moments.count == 2400


def test_a_data_array_that_is_not_decoded_gives_its_values():
    stored = CUBE.astype("int16")
    stored[1, :4] = -1
    packed = labelled(stored).assign_attrs(_FillValue=-1, scale_factor=1e-4, add_offset=-0.1)
    np.testing.assert_allclose(fit(packed).centre, stored[:, 4:].mean((1, 2)) * 1e-4 - 0.1)


def test_denoising_and_the_stretch():
    assert error_left(reconstruct(SPECTRA), SPECTRA, CLEAN) < 0.5
    table = reconstruct(SPECTRA.reshape(40, -1).T)
    assert error_left(table.T.reshape(CLEAN.shape), SPECTRA, CLEAN) < 0.5
    np.testing.assert_allclose(np.corrcoef(decorrelate(CUBE).reshape(4, -1)), np.eye(4), atol=1e-9)


@pytest.mark.parametrize("method", ["pca", "mnf", "ica", "pursuit", "osp", "segmented"])
def test_every_method_sits_in_a_pipeline(method):
    table, target = SPECTRA.reshape(40, -1).T[:900], CLEAN[7].ravel()[:900]
    pipeline = make_pipeline(Components(method, 4), LinearRegression())
    assert clone(pipeline).fit(table, target).score(table, target) > 0.6
    assert len(pipeline.fit(table, target)[0].get_feature_names_out()) == 4


def test_the_transformer_agrees_with_scikit_learn_and_can_be_searched():
    table = pd.DataFrame(CUBE.reshape(4, -1).T, columns=list("abcd"))
    ours, theirs = Components(components=2).fit(table), PCA(2).fit(table)
    restored = theirs.inverse_transform(theirs.transform(table))
    np.testing.assert_allclose(
        ours.inverse_transform(ours.transform(table[list("dcba")])), restored
    )
    pipeline = make_pipeline(Components(), LinearRegression())
    search = GridSearchCV(pipeline, {"components__components": [1, 4]}, cv=2).fit(table, table.d)
    assert search.best_params_ == {"components__components": 4}


def test_a_saved_model_is_not_fitted_again(tmp_path):
    model, other = fit(CUBE), CUBE[:, :5].reshape(4, -1).T
    model.save(tmp_path / "model.json")
    step = clone(Components(model=tmp_path / "model.json", components=2))
    np.testing.assert_allclose(step.fit_transform(other), transform(model, other, 2))


def test_only_the_transformer_needs_another_library():
    code = (
        "import sys; sys.modules.update(dict.fromkeys('sklearn xarray pandas osgeo'.split()));"
        "from raster_pca.core.arrays import fit; print(fit([[1, 2], [3, 1], [0, 0]]).method);"
        "import raster_pca.core.arrays.pipeline"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "unstandardized" in done.stdout and "needs scikit-learn" in done.stderr
