"""Models of format version 1, one per method, fitted on simulated scenes. Never rewrite them."""

import json
from pathlib import Path

import numpy as np
import pytest

from raster_pca.core.arrays import invert, transform
from raster_pca.core.model.file import load_model

FILES = sorted((Path(__file__).parent / "models_v1").glob("*.json"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_it_opens_whole_and_means_what_the_format_says(path):
    saved, model = json.loads(path.read_text("utf-8")), load_model(path)
    again = json.loads(model.to_json())
    for key in ("method", "bands", "history", "details", "captions", "pixel_count", "eigenvalues"):
        assert again[key] == saved[key]
    np.testing.assert_allclose(again["covariance"], saved["covariance"], rtol=1e-14)
    x = np.array(saved["mean"]) * np.linspace(0.8, 1.3, len(saved["mean"]))
    x /= np.linalg.norm(x) if saved["normalize"] else 1
    vectors = np.array(saved["eigenvectors"])
    scores, mean_scores = (
        vectors @ ((v - np.array(saved["centre"])) / saved["scale"]) for v in (x, saved["mean"])
    )
    np.testing.assert_allclose(transform(model, x[None])[0], scores, atol=1e-9)
    back = np.array(saved.get("inverse", vectors.T)) @ (scores - mean_scores)
    np.testing.assert_allclose(
        invert(model, scores[None])[0], saved["mean"] + back * saved["scale"]
    )
