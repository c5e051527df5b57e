"""Changed pixels grouped by how they changed, as a raster and as patches."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...core.colours import class_colours
from ...core.methods.change.components import ChangeFit
from ...core.methods.change.details import ChangeDetails
from ...core.methods.change.kinds import find_kinds
from ...core.methods.change.no_change import difference_weights
from ...core.statistics.kernels import product
from ...raster.engine.block import Block
from ...raster.engine.engine import Engine
from ...raster.engine.outlines import Patch, Patches
from ...raster.engine.preview import Preview
from ...raster.geometry.grid import Window
from ...raster.write.writer import RasterSpec, WrittenRaster
from ..common.ground import Ground
from .change_mask import NODATA, ChangeMask, write_image
from .draw import Draw

_SAMPLE_PIXELS, _ENOUGH_PIXELS = 10_000, 3000
_MAGNITUDE, _AREA, _KINDS = 0, 1, 2  # rows of the values that patches add up


@dataclass(frozen=True, eq=False)
class Kind:
    """Means are over all of its pixels. Areas are in the `area_unit` of the result."""

    number: int  # its value in the raster
    pixels: int
    area: float
    magnitude: float
    before: np.ndarray  # (bands,)
    after: np.ndarray  # (bands,), on the scale of `before`


@dataclass(frozen=True)
class ChangedPatch:
    kind: int  # that of most of its pixels
    kind_share: float  # from 0 to 1
    pixels: int
    area: float
    magnitude: float  # the mean
    peak: float
    outline: bytes  # a multipolygon as WKB, in the CRS of the map


def kind_weights(
    engine: Engine, fit: ChangeFit, mask: ChangeMask, dates: Preview, changed: Preview, count: int
) -> np.ndarray:
    """(kinds, both dates' bands): a centred pixel scores highest on its own kind."""
    columns = np.flatnonzero(changed.values[0] == 1)
    if dates.step == changed.step and (len(columns) >= _ENOUGH_PIXELS or dates.step == 1):
        values = dates.values[:, np.random.default_rng(0).permutation(columns)[:_SAMPLE_PIXELS]]
    else:  # rare change escapes a preview
        drawn = Draw(_SAMPLE_PIXELS, len(fit.model.bands))
        for part in engine.fold(lambda block: drawn.of(block, mask.at(block.window)[1])):
            drawn.add(part)
        values = drawn.values
    contrast = difference_weights(fit.by_band.covariance)
    return find_kinds(product(contrast, values - fit.by_band.mean[:, None]), count) @ contrast


def map_kinds(
    engine: Engine,
    fit: ChangeFit,
    mask: ChangeMask,
    weights: np.ndarray,
    spec: RasterSpec,
    polygons: int,
) -> tuple[WrittenRaster, list[Kind], list[ChangedPatch]]:
    """The raster, its kinds, and up to `polygons` patches of change, the largest first."""
    mean = fit.by_band.mean[:, None]
    count, ground, found = len(weights), Ground(engine.scene.grid), {}
    sums = np.zeros((count, 3 + len(mean)))  # of 1, the magnitude, the area and each band
    patches = Patches(polygons, lambda _, its: its[_AREA])

    def compute(block: Block) -> np.ndarray:
        window = block.window
        magnitudes, changed = mask.at(window)
        columns = np.flatnonzero(changed)
        values = block.pixels.values(columns)
        kinds = product(weights, values - mean).argmax(axis=0)
        members = 1.0 * (kinds == np.arange(count)[:, None])
        own = np.stack([magnitudes.stored[0][columns], ground.each(window, changed)])
        totals = [members.sum(axis=1), product(members, own.T), product(members, values.T)]
        wanted = polygons and columns.size
        pieces = patches.pieces(window, changed, np.vstack([own, members])) if wanted else None
        found[window] = np.column_stack(totals), pieces
        image = (~magnitudes.valid).view("uint8") * np.uint8(NODATA)
        image[columns] = kinds + 1
        return image

    def add(window: Window, _image: np.ndarray) -> None:
        totals, pieces = found.pop(window)
        sums[:] += totals
        if pieces:
            patches.add(pieces)

    spec = replace(spec, palette=class_colours(count))
    raster = write_image(engine, compute, spec, add)
    kinds = [_kind(number, its, fit) for number, its in enumerate(sums, 1) if its[0]]
    return raster, kinds, [_patch(its) for its in patches.ranked(engine.scene.grid)]


def _kind(number: int, sums: np.ndarray, fit: ChangeFit) -> Kind:
    details, (pixels, magnitude, area) = ChangeDetails.of(fit.model), sums[:3].tolist()
    before, after = np.split(sums[3:] / pixels, 2)
    after = after * details.gains + details.offsets
    return Kind(number, int(pixels), area, magnitude / pixels, before, after)


def _patch(patch: Patch) -> ChangedPatch:
    pixels, kinds = patch.pixel_count, patch.sums[_KINDS:]
    return ChangedPatch(
        int(kinds.argmax()) + 1,
        float(kinds.max() / pixels),
        pixels,
        float(patch.sums[_AREA]),
        float(patch.sums[_MAGNITUDE] / pixels),
        float(patch.peak[_MAGNITUDE]),
        patch.outline,
    )
