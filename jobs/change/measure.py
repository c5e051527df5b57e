"""The two passes over both dates: finding unchanged ground, and each pixel's distance from it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...core.methods.change.components import ChangeFit, fit_change
from ...core.methods.change.details import ChangeDetails
from ...core.methods.change.radiometry import matched
from ...core.statistics.pixels import Pixels, Projection
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.kept_pixels import KeptPixels
from ...raster.engine.preview import Preview
from ...raster.engine.sampling import sample
from ...raster.engine.survey import survey
from ...raster.geometry.area import AreaOnGrid
from ...raster.write.origin import origin_of
from ...raster.write.writer import RasterSpec, WrittenRaster
from ..common.models import with_history
from .draw import Draw, affordable
from .outputs import ChangeOutputs

_SAMPLE_PIXELS, _STABLE_PIXELS = 50_000, 20_000


def fit_pair(engine: Engine, method: str, stable: AreaOnGrid | None) -> tuple[ChangeFit, Preview]:
    """The fit, and a preview of both dates' bands."""
    bands = engine.scene.bands
    known = Draw(_STABLE_PIXELS, len(bands))

    def on_stable_ground(block: Block) -> tuple[np.ndarray, np.ndarray]:
        return known.of(block, block.counted.valid & (stable.inside(block.window) if stable else 0))

    found = survey(engine, rider=(on_stable_ground, known.add) if stable else None)
    size, values = affordable(_SAMPLE_PIXELS, len(bands)), found.preview.values
    columns = np.flatnonzero(np.isfinite(values[0]))
    if 2 * len(columns) < min(size, 2 * found.moments.count):  # scattered areas escape a preview
        values = sample(engine, found.moments.count, size, 0)
    else:
        values = values.take(np.sort(np.random.default_rng(0).permutation(columns)[:size]), axis=1)
    tick = engine.run.check_cancelled
    fit = fit_change(method, found.moments, values, bands, tick, known.values if stable else None)
    gains, offsets = matched(values, fit.no_change.weights(values))
    details = replace(
        ChangeDetails.of(fit.model),
        change_components=[index + 1 for index in fit.ranked],
        iterations=fit.no_change.iterations,
        gains=gains.tolist(),
        offsets=offsets.tolist(),
    )
    model = with_history(details.added_to(fit.model), engine.scene, engine.run)
    return replace(fit, model=model), found.preview


def measure(
    engine: Engine, fit: ChangeFit, outputs: ChangeOutputs
) -> tuple[KeptPixels, WrittenRaster | None, WrittenRaster | None]:
    """The magnitudes, which are kept, and the components and the normalized later date.

    Only the last of these reaches beyond AREA and MASK, since it is an image and not a finding.
    """
    scored = outputs.components is not None  # also if measured again, for the same rounding
    magnitudes = engine.derived(lambda block: fit.measure(block.counted, scored)[1][None])
    model, half, normalizing = fit.model, len(fit.model.bands) // 2, _normalizing(fit)
    later = [replace(band, name=band.code or band.name) for band in model.bands[half:]]
    origin = origin_of(model, engine.scene)
    specs = {
        name: RasterSpec(path, bands, origin=origin, options=outputs.options)
        for name, path, bands in (
            ("components", outputs.components, model.component_names),
            ("normalized", outputs.normalized, later),
        )
        if path is not None
    }

    def compute(block: Block) -> list[np.ndarray]:
        pixels = block.counted
        scores, length = fit.measure(pixels, scored)
        magnitudes.keep(block.window, Pixels.of(length[None], pixels.valid))
        return [scores if n == "components" else block.pixels.project(normalizing) for n in specs]

    written = dict(zip(specs, engine.write(compute, list(specs.values()))))
    return magnitudes, written.get("components"), written.get("normalized")


def _normalizing(fit: ChangeFit) -> Projection:
    """From both dates' bands to the later one's, on the scale of the earlier."""
    details, mean = ChangeDetails.of(fit.model), fit.no_change.mean
    gains = np.diag(details.gains)
    matrix = np.hstack([0 * gains, gains])
    return Projection(matrix, mean, matrix @ mean + details.offsets)
