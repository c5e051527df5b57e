"""Simulated noise, stripes and cloud for clean scenes, and a textured scene without any."""

import numpy as np

NOISE_KINDS = ("white", "unequal", "row stripes", "column stripes")
CLOUD_KINDS = ("opaque", "half clear", "fading")


def textured_cube(bands=40, rows=60, columns=70, materials=5, seed=0):
    """Mixtures of smooth spectra, whose shares change from each pixel to the next."""
    random = np.random.default_rng(seed)
    spectra = 1000 + 60 * random.normal(size=(bands, materials)).cumsum(axis=0)
    shares = random.dirichlet(np.ones(materials), (rows, columns))
    return np.einsum("bm,rcm->brc", spectra, shares)


def noisy(cube, kind, seed=0):
    """Noise of a fiftieth of the mean. Unequal: times a lognormal factor for each band.

    Stripes come on top of white noise, three times as strong and the same in every band.
    """
    random, level = np.random.default_rng(seed), np.nanmean(cube) / 50
    factors = np.exp(random.normal(size=(len(cube), 1, 1))) if kind == "unequal" else 1
    noise = factors * random.normal(size=cube.shape)
    if kind == "row stripes":
        noise += 3 * random.normal(size=(cube.shape[1], 1))
    if kind == "column stripes":
        noise += 3 * random.normal(size=cube.shape[2])
    return cube + level * noise


def error_left(denoised, spoiled, clean):
    """Root mean square, as a share of what was added."""
    return np.sqrt(np.nanmean((denoised - clean) ** 2) / np.nanmean((spoiled - clean) ** 2))


def clouded(cube, kind, seed=0):
    """The scene with a round cloud on a tenth of it, and where that is.

    The cloud is grey, half as bright again as the brightest ground. Its opacity is 1, or falls
    from the middle to 0.3, or to nothing.
    """
    random = np.random.default_rng(seed)
    rows, columns = np.indices(cube.shape[1:])
    middle = random.uniform(0.25, 0.75, 2) * cube.shape[1:]
    squares = (rows - middle[0]) ** 2 + (columns - middle[1]) ** 2
    depth = 1 - squares / np.quantile(squares, 0.1)
    edge = dict(zip(CLOUD_KINDS, (1, 0.3, 0)))[kind]
    opacity = np.where(depth > 0, edge + (1 - edge) * depth, 0)
    top = 1.5 * np.nanpercentile(cube, 99.9, axis=(1, 2)).max()
    cloud = top * (
        1 + 0.05 * random.normal(size=depth.shape) + 0.01 * random.normal(size=cube.shape)
    )
    return (1 - opacity) * cube + opacity * cloud, depth > 0


def degrees_apart(ours, theirs, count=3):
    """The largest angle between the leading eigenvectors, which are in rows."""
    cosines = np.abs(np.sum(ours[:count] * theirs[:count], axis=1))
    return np.degrees(np.arccos(np.minimum(cosines, 1))).max()
