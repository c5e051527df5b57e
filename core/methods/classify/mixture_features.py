"""The few uncorrelated features that a mixture is fitted to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...bands.band import Band
from ...errors import PcaError
from ...statistics.moments import Moments
from ...statistics.pixels import Projection
from ..pca import principal_components

DEFAULT_FEATURES = 10
MOST_FEATURES = 30
_LEAST_VARIANCE = 1e-12  # of the first component's: any less is rounding


@dataclass(frozen=True, eq=False)
class Features:
    projection: Projection  # from all bands; the first feature has unit variance
    description: str

    @property
    def count(self) -> int:
        return len(self.projection.matrix)


def check_feature_count(components: int, bands: int) -> None:
    most = min(bands, MOST_FEATURES)
    if not 0 <= components <= most:
        raise PcaError(
            f"COMPONENTS is {components}: give 1 to {most} features to classify, or 0 to use "
            f"{min(bands, DEFAULT_FEATURES)}."
        )


def features_for(
    moments: Moments, bands: Sequence[Band], components: int = 0, ranked: bool = False
) -> Features:
    """The leading principal components or, if the bands are `ranked` features, the first of them.

    Those are rotated too, which changes no distance. A second PCA of all of them would undo the
    ranking of extractors that do not rank by variance.
    """
    wanted = min(components or DEFAULT_FEATURES, len(bands))
    if ranked and wanted == 1:
        matrix = np.eye(1, len(bands)) / moments.divisor[0]
        description = f"the first of {len(bands)} ranked features"
        return Features(Projection(matrix, moments.mean, np.zeros(1)), description)
    used = wanted if ranked else len(bands)
    model = principal_components(moments.select(range(used)), bands[:used])
    count = min(wanted, int(np.sum(model.eigenvalues > _LEAST_VARIANCE * model.eigenvalues[0])))
    matrix = np.zeros((count, len(bands)))
    matrix[:, :used] = model.eigenvectors[:count] / np.sqrt(model.eigenvalues[0])
    if ranked:
        description = f"the first {used} of {len(bands)} ranked features"
    else:
        description = (
            f"{count} principal component{'s' * (count > 1)} of {used} bands, with "
            f"{model.percent[:count].sum():.2f} % of the variance"
        )
    precision = model.forward(range(count)).precision
    return Features(Projection(matrix, moments.mean, np.zeros(count), precision), description)
