"""The composite index of vulnerability and suitability studies."""

from __future__ import annotations

import numpy as np

from ...model.contract import Transform
from ...model.linear import Model
from ...statistics.pixels import Projection


def index_shares(model: Model, count: int) -> np.ndarray:
    """The weight of each of the first `count` components: its share of all the variance."""
    return model.percent[:count] / 100


def index_projection(model: Model, count: int) -> Projection:
    """From the model's x to the weighted sum of those components' scores."""
    shares = index_shares(model, count)[None]
    constant = shares @ model.score_mean[:count]
    return Projection(shares @ model.weights[:count], model.moments.mean, constant)


def index_transform(model: Model, count: int) -> Transform:
    projection = index_projection(model, count)
    return Transform(["Index"], lambda pixels, _: model.prepared(pixels).project(projection))
