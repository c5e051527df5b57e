import contextlib
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from raster_pca.core.arrays import fit, transform
from raster_pca.core.bands.band import Band
from raster_pca.core.errors import PcaError
from raster_pca.core.model.contributions import loadings
from raster_pca.core.model.file import load_model, model_from_json, save_model
from support import correlated_cube

CUBE = correlated_cube(3)
BANDS = [Band("синий", 1, 482.0), Band('a "b"\n', 2), Band("B4", 4, date="2020-01-02")]
MODEL = fit(CUBE, standardize=True, bands=BANDS).noted("A note.")
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


def test_a_saved_model_gives_the_same_scores_to_the_bit(tmp_path):
    save_model(MODEL, tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert (loaded.bands, loaded.history) == (MODEL.bands, MODEL.history)
    assert loaded.fingerprint == MODEL.fingerprint
    np.testing.assert_array_equal(transform(loaded, CUBE), transform(MODEL, CUBE))


def test_the_public_keys():
    document = json.loads(MODEL.to_json())
    assert (document["format_version"], document["method"]) == (1, "standardized")
    assert document["pixel_count"] == 1200
    assert [band["wavelength_nm"] for band in document["bands"]] == [482, None, None]
    np.testing.assert_allclose(document["mean"], CUBE.mean(axis=(1, 2)))
    np.testing.assert_allclose(document["covariance"], np.cov(CUBE.reshape(3, -1)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "update Raster PCA"),
        ({"mean": [1, 2]}, "mean is not 3 finite numbers"),
        ({"scale": [1, 0, 1]}, "scale is not positive"),
        ({"covariance": [[1, 2, 0], [0, 1, 0], [0, 0, 1]]}, "not symmetric"),
    ],
)
def test_a_newer_or_inconsistent_model_is_refused(change, message):
    with pytest.raises(PcaError, match=message):
        model_from_json(json.dumps(json.loads(MODEL.to_json()) | change), "m.json")


@pytest.mark.parametrize("text", ["", "[]", "{}", MODEL.to_json()[:400], b"\xff\x00II*"])
def test_other_files_are_refused_by_name(text):
    with pytest.raises(PcaError, match=r"m\.json is not a whole Raster PCA model"):
        model_from_json(text, "m.json")


@given(st.data())
def test_any_damage_gives_a_model_or_our_own_error(data):
    document = node = json.loads(MODEL.to_json())
    while True:
        key = data.draw(st.sampled_from(list(node if isinstance(node, dict) else range(len(node)))))
        if not (isinstance(node[key], (dict, list)) and node[key] and data.draw(st.booleans())):
            break
        node = node[key]
    node[key] = data.draw(JSON_VALUES)
    with contextlib.suppress(PcaError):
        model = model_from_json(json.dumps(document), "m.json")
        assert len(model.component_names) == 3 and np.isfinite(loadings(model)).all()
        assert model_from_json(model.to_json().encode(), "m.json").bands == model.bands


@pytest.mark.parametrize(
    "change",
    [{"eigenvalues": [3, 2, -1]}, {"prefix": "\ud800"}, {"details": {"snr": float("nan")}}],
)
def test_values_that_would_fail_later_are_refused_at_once(change):
    with pytest.raises(PcaError, match="is damaged"):
        model_from_json(json.dumps({**json.loads(MODEL.to_json()), **change}), "m.json")
