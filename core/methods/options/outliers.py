"""Gross outliers, such as clouds and hot pixels, told from ground that is only unusual.

Real scenes have long tails and small classes. Trimming those, as the textbook estimators do,
turns the components of a clean scene by tens of degrees. So only two kinds of pixel go: those
that are very far from all others, and a group that is brighter in nearly every band and apart
from the ground.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...statistics.kernels import product
from ...statistics.pieces import pieces
from ...statistics.pixels import Pixels

_SAMPLE_PIXELS = 10_000
_SAMPLE_BANDS = 32  # a group shows in these as well as in hundreds
_FAR = 12  # times the typical distance from the mean; the ground of real scenes stays within 8
_CORE = 0.6  # of the pixels: so many are taken to be ground, whatever the others are
_MOST_GROUPS = 3
_SEED_SHARES = (0.15, 0.04)  # the outermost bright pixels, where the search for a group starts
_LEAST_SHARE, _LEAST_PIXELS = 0.01, 20  # of a group
_NEARLY_ALL = 0.85  # of the bands; cloud is cold in a thermal one
# How much brighter a group is, in deviations of the ground: in nearly all bands, and in its most
# telling one. Towns and bare fields fade into the ground as thin cloud does, but are no brighter
# than leaves in the near infrared.
_WITH_GAP, _FADING = (0, 4), (1, 10)
_BINS = 16  # between the ground and a group
_RIDGE = 1e-3  # of the first component's variance
_STEPS = 6
_NO_LIMIT = 1e30


class _Group(NamedTuple):
    weights: np.ndarray
    limit: float  # that its pixels exceed
    gap: bool  # between it and the ground
    size: int


@dataclass(frozen=True, eq=False)
class OutlierRule:
    """With `y = (x - centre) / scale`, an outlier has `|y| > 1` or any of `cuts @ y > limits`."""

    centre: np.ndarray  # (bands,)
    scale: np.ndarray  # (bands,)
    cuts: np.ndarray  # (groups, bands)
    limits: np.ndarray  # (groups,)

    def without_outliers(self, pixels: Pixels) -> Pixels:
        dtype = np.result_type(pixels.stored, "float32")
        origin = ((self.centre - pixels.offset) / pixels.gain).astype(dtype)[:, None]
        factor = pixels.gain / self.scale
        cuts, squares = (self.cuts * factor).astype(dtype), (factor**2).astype(dtype)[None]
        limits, kept = self.limits.astype(dtype)[:, None], pixels.valid.copy()
        with np.errstate(all="ignore"):  # pixels that are not valid may hold anything
            for part in pieces(kept.size, len(origin)):
                if kept[part].any():
                    centred = pixels.stored[:, part].astype(dtype)
                    centred -= origin
                    if len(cuts):
                        kept[part] &= (product(cuts, centred) <= limits).all(axis=0)
                    centred *= centred
                    kept[part] &= product(squares, centred)[0] <= 1
        return replace(pixels, valid=kept)


def outlier_rule(sample: np.ndarray, standardize: bool = False) -> OutlierRule | None:
    """From pixels (bands, pixels) spread over the scene. None if they are too few or all alike."""
    found = np.flatnonzero(np.isfinite(sample).all(axis=0))
    # At random, since a regular step could keep to a few columns of the image.
    drawn = np.random.default_rng(0).permutation(found)[:_SAMPLE_PIXELS]
    sample = sample[:, np.sort(drawn)].astype("float64")
    if sample.shape[1] < _LEAST_PIXELS:
        return None
    bands = np.unique(np.linspace(0, len(sample) - 1, _SAMPLE_BANDS).round().astype(int))
    cuts, limits = np.zeros((0, len(sample))), np.zeros(0)
    while True:
        centre, scale, near = _fence(sample, standardize)
        if not scale.all():
            return None
        scaled = (sample[bands][:, near] - centre[bands, None]) / scale[bands, None]
        # Once a cloud is gone, what else fades into the ground is the brightest of the ground.
        group = _group(scaled, fading=not len(cuts)) if len(cuts) < _MOST_GROUPS else None
        if group is None:
            return OutlierRule(centre, scale, cuts * scale, limits - cuts @ centre)
        cut = np.zeros(len(sample))
        cut[bands] = group.weights / scale[bands]
        cuts, limits = np.vstack([cuts, cut]), np.append(limits, group.limit + cut @ centre)
        sample = sample[:, cut @ sample <= limits[-1]]


def _fence(sample: np.ndarray, standardize: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centre, the reach in each band, and the pixels within it.

    It grows outward from the core for as long as it takes in more pixels, so a class that mixed
    pixels join to the rest is inside.
    """
    distance = _from_median(sample)
    near = distance <= np.quantile(distance, _CORE)
    if not sample[:, near].std(axis=1).any():  # saturated or coded: the core has no width
        near = distance <= np.quantile(distance, 1 - _LEAST_SHARE)
    while True:
        inside = sample[:, near]
        centre, unit = inside.mean(axis=1), np.ones(len(sample))
        if standardize:  # a band that is constant here has no say
            unit = np.where(inside.std(axis=1) > 0, inside.std(axis=1), _NO_LIMIT)
        squares = np.sum(((sample - centre[:, None]) / unit[:, None]) ** 2, axis=0)
        reach = _FAR * np.sqrt(squares[near].mean())
        grown = near | (squares <= reach**2)
        if grown.sum() == near.sum():
            return centre, unit * reach, near
        near = grown


def _from_median(sample: np.ndarray) -> np.ndarray:
    return np.linalg.norm(sample - np.median(sample, axis=1)[:, None], axis=0)


def _group(sample: np.ndarray, fading: bool) -> _Group | None:
    """A bright group with a gap or else, if `fading`, one without. Of two, the smaller."""
    is_bright = sample.sum(axis=0) > np.median(sample, axis=1).sum()
    distance = _from_median(sample) * is_bright
    tried = (_separated(sample, distance >= np.quantile(distance, 1 - s)) for s in _SEED_SHARES)
    groups = [its for its in tried if its and (its.gap or fading) and _stands_out(sample, its)]
    return max(groups, key=lambda group: (group.gap, -group.size), default=None)


def _stands_out(sample: np.ndarray, group: _Group) -> bool:
    out = group.weights @ sample > group.limit
    ground = sample[:, ~out]
    step = np.median(sample[:, out], axis=1) - ground.mean(axis=1)
    least, most = np.outer(_WITH_GAP if group.gap else _FADING, ground.std(axis=1))
    return bool(np.mean(step > least) >= _NEARLY_ALL and (step > most).any())


def _separated(sample: np.ndarray, out: np.ndarray) -> _Group | None:
    """Fisher's discriminant between the pixels that are `out` and the rest, which it sorts anew."""
    middle = np.median(sample, axis=1)
    target = np.median(sample[:, out], axis=1)
    step = target - middle
    out = step @ sample > step @ (middle + _CORE * step)
    for _ in range(_STEPS):
        if not _is_minority(out):
            return None
        ground = sample[:, ~out]
        mean, covariance = ground.mean(axis=1), np.cov(ground)
        ridge = _RIDGE * np.linalg.eigvalsh(covariance)[-1]
        if not (ridge > 0 and (target - mean).any()):
            return None
        weights = np.linalg.solve(covariance + ridge * np.eye(len(mean)), target - mean)
        weights /= weights @ (target - mean)
        edge, gap = _edge(weights @ sample - weights @ mean)
        limit = float(edge + weights @ mean)
        before, out = out, weights @ sample > limit
        if np.array_equal(before, out) or not out.any():
            break
        target = np.median(sample[:, out], axis=1)
    return _Group(weights, limit, gap, int(out.sum())) if _is_minority(out) else None


def _is_minority(out: np.ndarray) -> bool:
    return bool(max(_LEAST_SHARE * out.size, _LEAST_PIXELS) <= out.sum() <= (1 - _CORE) * out.size)


def _edge(places: np.ndarray) -> tuple[float, bool]:
    """Where a group around 1 ends toward the ground around 0, and whether a gap lies between.

    It ends in the valley between the two. Without one, as under thin cloud, it ends where the
    pixels become much more common.
    """
    counts = np.histogram(places, np.arange(-0.5, 1.25 * _BINS + 1) / _BINS)[0]
    level = max(counts[_BINS * 3 // 4 :].mean(), counts[_BINS - 1 : _BINS + 2].mean())
    ground = int(np.flatnonzero(counts[:_BINS] > 3 * level).max(initial=0))
    between = counts[ground + 1 : _BINS]
    if not between.size or between.min() >= level / 4:
        return (ground + 0.5) / _BINS, False
    emptiest = ground + 1 + np.flatnonzero(between == between.min())
    return float(emptiest[len(emptiest) // 2] / _BINS), bool(between.min() < level / 20)
