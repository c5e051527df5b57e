"""The decorrelation stretch: rotate, equalise variances, rotate back, restore each band's level."""

from __future__ import annotations

import numpy as np

from ..model.contributions import has_variance
from ..model.linear import Model
from ..statistics.moments import Moments
from ..statistics.pixels import Projection

_NOTHING_LEFT = 1e-10


def decorrelation(model: Model) -> Projection:
    """From the bands of a PCA model to uncorrelated bands with the same means and deviations.

    Components without variance hold only rounding error, and are not stretched.
    """
    moments, real = model.moments, has_variance(model)
    whitening = model.weights[real] / np.sqrt(model.eigenvalues[real])[:, None]
    back = model.inverse[:, real]
    deviation = np.linalg.norm(back, axis=1)  # 1, unless components were left out
    gain = moments.deviation / np.where(deviation > 0, deviation, 1)
    return Projection(gain[:, None] * back @ whitening, moments.mean, moments.mean)


def telling_bands(moments: Moments, count: int = 3) -> list[int]:
    """The bands that, taken one by one, best predict all the others; in band order.

    A noisy band predicts none but itself, so it is passed over.
    """
    left = moments.correlation
    chosen: list[int] = []
    for _ in range(count):
        own = np.maximum(np.diag(left), _NOTHING_LEFT)
        explained = np.sum(left**2, axis=0) / own
        explained[chosen] = -1
        best = int(explained.argmax())
        chosen.append(best)
        left = left - np.outer(left[best], left[best]) / own[best]
    return sorted(chosen)
