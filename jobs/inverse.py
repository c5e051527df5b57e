"""Bands from component images, which may have been edited or cut down."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ..core.bands.band import Band, listing, number_ranges
from ..core.bands.selection import Listed, select_components
from ..core.errors import PcaError
from ..core.model.history import without_folders
from ..core.model.linear import Model
from ..raster.engine.engine import Engine
from ..raster.engine.run import Run
from ..raster.read.imagery import Imagery, ImageryLike
from ..raster.read.scene import Scene
from ..raster.read.stack import Stack
from ..raster.write.origin import MODEL_TAG, Origin
from ..raster.write.writer import RasterSpec, WrittenRaster
from .common.models import ModelLike, read_any_model, read_model
from .common.outputs import COUNTS, Outputs, OutputsLike


def inverse(
    scores: ImageryLike,
    model: ModelLike,
    outputs: OutputsLike,
    *,
    keep: Listed = "",
    run: Run | None = None,
) -> WrittenRaster:
    """Turn component images back into the model's bands.

    Parameters
    ----------
    scores : the component images, which may have been filtered or edited.
    model : the one that made them.
    outputs : the raster to write, with one band for each of the model's.
    keep : the components to use, such as [1, 2] or "1-3". Empty: all that `scores` has.
    """
    outputs, imagery = Outputs.of(outputs, ["model", *COUNTS]), Imagery.of(scores)
    if outputs.raster is None:
        raise PcaError("The inverse needs a destination: set OUTPUT.")
    with run or Run() as run:
        outputs.claim(run)
        whole = read_any_model(model, run)
        model, stack = read_model(whole, run), Stack.open(imagery.sources).usable()
        guided = {label for part in whole.linear_parts()[1:] for label in part.labels}
        own = [index for index, band in enumerate(stack.bands) if band.name not in guided]
        if not own:
            raise PcaError("A guided score has no inverse: give the component images as INPUT.")
        stack = stack.select(own)
        _check_are_scores(stack, model)
        kept = select_components(keep, model.component_count, "KEEP")
        present = _components_present(stack.bands, model, kept)
        absent = [index + 1 for index in kept if index not in present]
        if absent:
            raise PcaError(
                f"KEEP asks for component {number_ranges(absent)}, but the input holds only "
                f"{number_ranges([index + 1 for index in present])}."
            )
        kept = kept or present
        # A score of 0 is a value like any other, so no fill is looked for.
        chosen = stack.select([present.index(index) for index in kept])
        scene = Scene.of(chosen, replace(imagery, nodata=imagery.nodata or "none"), stack, False)
        run.files.protect(scene.paths)
        labels = listing([model.labels[index] for index in kept])
        run.feedback.info(f"Restoring {len(model.bands)} bands from {labels}.")
        if model.normalize:
            run.feedback.warn("The model used NORMALIZE, so the restored spectra have unit length.")
        projection, dtype = model.backward(kept), model.band_dtype
        origin = Origin(model, [], range(1, len(model.bands) + 1))
        spec = RasterSpec(
            outputs.raster, model.bands, dtype, origin=origin, options=outputs.options
        )
        with Engine(scene, run) as engine:
            run.stages(write=1)("write")
            return engine.write(lambda block: [block.pixels.project(projection, dtype)], [spec])[0]


def _check_are_scores(stack: Stack, model: Model) -> None:
    sources = set(map(without_folders, model.history.inputs))
    names = {band.name for band in model.bands if not band.name.startswith(("Band ", model.prefix))}
    for stored in stack.stored:
        # Components may have their source's file name in another folder, but then they say so.
        says_so = MODEL_TAG in stored.file.tags or stored.band.name.startswith(model.prefix)
        is_source = without_folders(stored.file.path) in sources and not says_so
        if is_source or stored.band.wavelength_nm or stored.band.name in names:
            raise PcaError(
                f"{stored.file.name} holds the band {stored.band.name}, not components: "
                "give the component images as INPUT."
            )
        if stored.file.tags.get(MODEL_TAG, model.fingerprint) != model.fingerprint:
            raise PcaError(
                f"{stored.file.name} was made with another model: choose the MODEL saved with it."
            )


def _components_present(bands: Sequence[Band], model: Model, kept: list[int]) -> list[int]:
    """The component that each band holds: by its name or its file's, else by its position."""
    label = re.compile(rf"(?<![a-z]){re.escape(model.prefix)}[ _]?(\d+)(?![\d-])", re.IGNORECASE)
    # A band called "pc3 band 2" has only its file's name, which says nothing about the band.
    named = [None if " band " in band.name else label.search(band.name) for band in bands]
    present = [int(found[1]) - 1 if found else index for index, found in enumerate(named)]
    if not any(named) and len(kept) == len(bands) and max(kept) >= len(bands):
        present = kept  # an editor dropped the names, and KEEP says what the bands are
    if max(present) >= model.component_count or min(present) < 0:
        raise PcaError(
            f"The input has component {max(present) + 1}, but the model has only "
            f"{model.component_count}: choose the MODEL saved with these components."
        )
    if len(set(present)) < len(present):
        raise PcaError(
            f"Two of the input bands ({listing([band.name for band in bands])}) stand for the same "
            f"component: give each once, in order, or name files like {model.prefix}2.tif."
        )
    return present
