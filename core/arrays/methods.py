"""The linear methods on pixels that are all in memory. Keywords are named as in the jobs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..bands.selection import Listed, as_text, select_bands
from ..errors import PcaError
from ..methods.alteration.crosta import CrostaDetails, Pattern, select
from ..methods.feature_count import sample_size
from ..methods.ica import ITERATIONS, check_iterations, convergence_warning, fit_ica
from ..methods.mnf import minimum_noise_fraction, noise_free_warning
from ..methods.noise.estimate import AUTO, check_choice, estimated_noise, noise_of_dark_frame
from ..methods.noise.neighbours import Neighbours, thinning_step
from ..methods.options.details import PcaDetails
from ..methods.options.outliers import outlier_rule
from ..methods.options.varimax import NONE, VARIMAX, check_rotation, varimax
from ..methods.osp import Candidates, Picks, orthogonal_subspace, pick_count, squared_residuals
from ..methods.pca import principal_components
from ..methods.pursuit import fit_pursuit
from ..methods.segmented import grouped, segment_numbers, segmented_components
from ..methods.sphering import sphered_by_variance
from ..model.linear import Model
from ..statistics.pieces import BATCH_VALUES, pieces
from ..statistics.pixels import Pixels
from .cube import Cube
from .gaps import log


def pca(
    cube: Cube,
    *,
    standardize: bool = False,
    normalize: bool = False,
    centred: bool = True,
    robust: bool = False,
    rotation: str = NONE,
    components: int = 0,
    variance: float | None = None,
) -> Model:
    check_rotation(rotation)
    if rotation == NONE and (components or variance is not None):
        raise PcaError("A PCA holds all its components: give COMPONENTS or VARIANCE to transform.")
    pixels = counted = cube.pixels
    if robust and (rule := outlier_rule(_sample(pixels, 0), standardize)):
        pixels = rule.without_outliers(pixels)
    details = PcaDetails(int(counted.valid.sum() - pixels.valid.sum()) if robust else None)
    model = principal_components(
        (pixels.normalized() if normalize else pixels).moments(),
        cube.bands,
        standardize=standardize,
        centred=centred,
        normalize=normalize,
    )
    return details.added_to(varimax(model, components, variance) if rotation == VARIMAX else model)


def mnf(cube: Cube, *, noise: str = AUTO, noise_raster: Any = None) -> Model:
    check_choice(noise)
    moments = cube.pixels.moments()
    if noise_raster is None:
        estimate = estimated_noise(moments, neighbours_in(cube, cube.pixels, noise), noise)
    else:
        dark = cube.dark_frame(noise_raster)
        neighbours = neighbours_in(dark, dark.pixels, noise)
        estimate = noise_of_dark_frame(dark.pixels.moments(), neighbours, moments, noise)
    model = minimum_noise_fraction(moments, estimate, cube.bands, given=noise_raster is not None)
    return _warned(model, noise_free_warning(model))


def ica(
    cube: Cube,
    *,
    components: int = 0,
    variance: float | None = None,
    seed: int = 0,
    iterations: int = ITERATIONS,
) -> Model:
    check_iterations(iterations)
    sphere = sphered_by_variance(cube.pixels.moments(), cube.bands)
    sample = _sample(cube.pixels, seed)
    model = fit_ica(sphere, sample, components, variance, seed=seed, iterations=iterations)
    return _warned(model, convergence_warning(model))


def pursuit(
    cube: Cube,
    *,
    components: int = 0,
    variance: float | None = None,
    seed: int = 0,
    refine: bool = True,
) -> Model:
    sphere = sphered_by_variance(cube.pixels.moments(), cube.bands)
    sample = _sample(cube.pixels, seed)
    return fit_pursuit(sphere, sample, components, variance, seed=seed, refine=refine)


def osp(cube: Cube, *, components: int = 0, variance: float | None = None) -> Model:
    pixels = cube.pixels
    moments, places = pixels.moments(), _drawn(pixels, 0)

    def scan(picks: Picks) -> Iterator[tuple[Pixels, np.ndarray, np.ndarray]]:
        for part in pieces(pixels.valid.size, len(cube.bands), BATCH_VALUES):
            some = replace(pixels, stored=pixels.stored[:, part], valid=pixels.valid[part])
            yield some, np.arange(part.start, part.stop), squared_residuals(some, picks)

    count = pick_count(moments, cube.bands, components, variance)
    shortlist, width = Candidates(pixels.values(places), places), (cube.image_shape or (0, 1))[1]
    model = orthogonal_subspace(
        moments, cube.bands, shortlist, scan, count.number, variance, width=width
    )
    return count.added_to(model)


def segmented(cube: Cube, *, segments: str | Sequence[str | range] = "") -> Model:
    given = segment_numbers(segments, cube.offered)
    if given:
        listed = {number for numbers in given for number in numbers}
        cube = cube.select([at for at, band in enumerate(cube.bands) if band.number in listed])
    return segmented_components(cube.pixels.moments(), cube.bands, grouped(cube.bands, given))


def crosta(
    cube: Cube, *, reflects: Listed = "", absorbs: Listed = "", standardize: bool = False
) -> Model:
    if not (as_text(reflects) and as_text(absorbs)):
        raise PcaError("crosta needs the bands where the material REFLECTS and where it ABSORBS.")
    sides = []
    for name, listed in {"REFLECTS": reflects, "ABSORBS": absorbs}.items():
        wanted = [cube.offered[at] for at in select_bands(as_text(listed), cube.offered, name)]
        if not set(wanted) <= set(cube.bands):
            raise PcaError(f"{name} lists a band that is empty or constant.")
        sides.append([cube.bands.index(band) for band in wanted])
    found = select(pca(cube, standardize=standardize), Pattern(*sides), "given")
    details = CrostaDetails("custom", found.chosen.index + 1, found.chosen.negated)
    return details.added_to(found.model)


METHODS: dict[str, Callable[..., Model]] = {
    method.__name__: method for method in (pca, mnf, ica, pursuit, osp, segmented, crosta)
}


def neighbours_in(cube: Cube, pixels: Pixels, noise: str = AUTO) -> Neighbours | None:
    step = thinning_step(pixels.valid.size) if noise == AUTO else 1
    return cube.image_shape and Neighbours.of(pixels, cube.image_shape, step)


def _warned(model: Model, warning: str) -> Model:
    if warning:
        log.warning(warning)
    return model


def _drawn(pixels: Pixels, seed: int) -> np.ndarray:
    valid = np.flatnonzero(pixels.valid)
    size = min(sample_size(len(pixels.stored)), valid.size)
    return np.sort(np.random.default_rng(seed).choice(valid, size, replace=False))


def _sample(pixels: Pixels, seed: int) -> np.ndarray:
    return pixels.values(_drawn(pixels, seed))
