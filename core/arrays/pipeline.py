"""A scikit-learn transformer. Nothing else imports this module, so only it needs scikit-learn."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from ..errors import PcaError
from ..model.contract import FittedModel
from ..model.linear import Model
from . import fit, invert, load_model, transform

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise ImportError(
        "raster_pca.core.arrays.pipeline needs scikit-learn: install it with "
        "`pip install scikit-learn`. The rest of Raster PCA works without it."
    ) from error

_FIT_ONLY_SOME = ("ica", "pursuit", "osp")


class Components(TransformerMixin, BaseEstimator):
    """Turns tables (pixels, bands) into scores (pixels, components). NaN is nodata.

    Parameters
    ----------
    method : "pca", "mnf", "ica", "pursuit", "osp" or "segmented".
    components : how many of the leading components. 0: all, or the method's estimate.
    variance : in place of `components`, the percentage of the variance that they must hold.
    options : the method's other options, as in `fit`, such as {"standardize": True}.
    model : a fitted model or its path, in place of `method` and `options`. Fitting leaves it as is.
    allow_unlike : transform values even if they are unlike those that the model was fitted to.

    Attributes
    ----------
    model_ : the fitted model, which can be saved and applied to rasters.
    """

    def __init__(
        self,
        method: str = "pca",
        components: int = 0,
        variance: float | None = None,
        options: dict[str, Any] | None = None,
        model: FittedModel | str | os.PathLike[str] | None = None,
        allow_unlike: bool = False,
    ) -> None:
        self.method = method
        self.components = components
        self.variance = variance
        self.options = options
        self.model = model
        self.allow_unlike = allow_unlike

    def fit(self, X: Any, y: Any = None) -> Components:
        options = dict(self.options or {})
        if np.ndim(X) != 2:
            raise PcaError(f"X has {np.ndim(X)} axes: give a table of shape (pixels, bands).")
        if self.model is None:
            if self.method in _FIT_ONLY_SOME or options.get("rotation", "none") != "none":
                options.update(components=self.components, variance=self.variance)
            self.model_: FittedModel = fit(X, self.method, **options)
        elif options or self.method != "pca":
            raise PcaError("model is already fitted, so method and options would be ignored.")
        else:
            given = self.model
            self.model_ = given if isinstance(given, FittedModel) else load_model(given)
        self.n_features_in_ = np.shape(X)[1]
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return transform(
            self.model_, X, self.components, variance=self.variance, allow_unlike=self.allow_unlike
        )

    def inverse_transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return invert(self.model_, X)  # type: ignore[arg-type]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        names = self.model_.transform(self.components, self.variance).names
        labels = self.model_.labels if isinstance(self.model_, Model) else names
        return np.array(labels[: len(names)], object)
