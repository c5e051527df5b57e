"""What tells a fill value from data. Images here are (patches, rows, columns)."""

from __future__ import annotations

import numpy as np

MANY = 16  # so many equal extremes are no accident
# What programs write for "no value". One pixel of these is enough, if it lies far from the data.
CODES = (
    *(-999, -9999, -99999, -999999),
    *(-(2**15), 1 - 2**15, 2**15 - 1, 2**16 - 1, -(2**31), 1 - 2**31, 2**31 - 1, 2**32 - 1),
    *(1e20, 9.969209968386869e36),
)
_HUGE = 9e19
_CLIFF = 4  # times the step between neighbouring data
_STRAY_SHARES = (0.01, 0.04)
_ENOUGH_FOR_QUANTILES = 1 << 13


def is_code(value: float) -> bool:
    return value in CODES or abs(value) >= _HUGE


def quantiles(values: np.ndarray, *shares: float) -> np.ndarray:
    thinned = values[:: len(values) // _ENOUGH_FOR_QUANTILES + 1]
    return np.quantile(thinned.astype("float64"), shares)


def spread(values: np.ndarray, tail: float = 0.25) -> float:
    """The width of the data without a `tail` at each end."""
    low, high = quantiles(values, tail, 1 - tail)
    return float(high - low)


def gap(value: float, data: np.ndarray, strays: int = 0) -> float:
    """How far `value` lies beyond all but `strays` of the data; negative if it lies among them."""
    if not strays:
        return max(float(data.min()) - value, value - float(data.max()))
    ends = np.partition(data, [strays, len(data) - 1 - strays])
    return max(float(ends[strays]) - value, value - float(ends[-1 - strays]))


def lies_apart(value: float, data: np.ndarray, count: int = 0) -> bool:
    """Whether a gap parts `value`, which `count` pixels have, from the data.

    Resampling and lossy compression blend pixels along the edge of a large fill. So a few may lie
    in the gap, if the data then begin abruptly and are no tail that thins out towards the value.
    """
    width = spread(data)
    if gap(value, data) > width / 2:
        return True
    distances = np.abs(data.astype("float64") - value)
    for share in _STRAY_SHARES:
        strays = min(count // 4, int(share * len(data)))
        if strays >= MANY and gap(value, data, strays) > width / 8:
            near, farther = np.partition(distances, [strays, 3 * strays])[[strays, 3 * strays]]
            following = distances[distances > near].min(initial=np.inf)
            if near > max(_CLIFF * (farther - near), 2 * (following - near)):
                return True
    return False


def ends_in_a_cliff(image: np.ndarray, flat: np.ndarray, data: np.ndarray) -> bool:
    """Whether the step off the `flat` pixels is far larger than the next step, within the `data`.

    Fill is cut out of a scene. A sea, a desert without rain or a saturated cloud fades into it.
    """
    off, onward = [], []
    for axes in ((0, 1, 2), (0, 2, 1)):
        for way in (1, -1):
            values, here, there = (a.transpose(axes)[..., ::way] for a in (image, flat, data))
            edge = here[..., :-2] & there[..., 1:-1] & there[..., 2:]
            inner, first, second = (
                part[edge].astype("float64")
                for part in (values[..., :-2], values[..., 1:-1], values[..., 2:])
            )
            off.append(np.abs(first - inner))
            onward.append(np.abs(second - first))
    step, following = np.concatenate(off), np.concatenate(onward)
    following = following[following > 0]  # an enlarged raster repeats its pixels
    steep = _CLIFF if image[flat].any() else _CLIFF / 2  # a saturated cloud may be steep too
    return bool(len(following)) and np.median(step) > steep * np.median(following)


def adjoining(pixels: np.ndarray, fill: np.ndarray) -> np.ndarray:
    """The `pixels` from which a row or a column of them leads to `fill`."""
    reached = np.zeros(pixels.shape, bool)
    for axes in ((0, 1, 2), (0, 2, 1)):
        either = (pixels | fill).transpose(axes)
        starts = ~either
        starts[..., 0] = True
        run = starts.cumsum().reshape(either.shape)
        touches = np.bincount(run[fill.transpose(axes)], minlength=run.max() + 1) > 0
        reached |= touches[run].transpose(axes)
    return pixels & reached
