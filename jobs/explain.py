"""Each band's part in the scores of chosen pixels and regions."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing
from typing import Union

import numpy as np

from ..core.errors import PcaError
from ..core.methods.series import longest_filled_gap
from ..core.model.contract import FittedModel
from ..core.model.linear import Model, check_keep
from ..core.model.same_quantity import check_same_quantity
from ..core.statistics.pixels import Pixels
from ..raster.engine.engine import Engine
from ..raster.engine.run import Run
from ..raster.geometry.area import Area
from ..raster.read.imagery import Imagery, ImageryLike
from ..raster.read.probe import NO_DATA, Probe, Spectrum, pixels_at
from ..raster.read.scene import Scene
from .apply import check_quantity, scene_for_model
from .common.delimited import write_csv
from .common.models import ModelLike, read_any_model, read_model
from .common.outputs import FORMAT, Outputs, OutputsLike
from .common.places import Place, Point, Polygon, places_of, positions, read_features, unstated_crs
from .explanation import Explanation, Part
from .feature_space import sample_of

MAX_ROWS = 20_000_000
_NO_GEOMETRY = "without a position"

PlacesLike = Union[Sequence[Union[Place, tuple[object, float, float]]], str, "os.PathLike[str]"]


def explain(
    imagery: ImageryLike,
    model: ModelLike,
    points: PlacesLike,
    outputs: OutputsLike = None,
    *,
    crs: str = "",
    components: int = 0,
    id_field: str = "",
    at_peaks: bool = True,
    allow_unlike: bool = False,
    run: Run | None = None,
) -> Explanation:
    """Split the scores of pixels, or of polygons' mean spectra, into one term per band.

    Parameters
    ----------
    imagery : the original bands, not the component images.
    model : a fitted model, or its file.
    points : a list of (id, x, y), a file of points or polygons, or a table with coordinates.
    outputs : a path for the table as CSV, or `Outputs` with that path and a count of components.
    crs : of the points. By default it is the file's, else the raster's, else degrees (WGS 84).
    components : how many of the leading ones to explain. 0: all.
    id_field : the field of a file that names its features. By default they are numbered.
    at_peaks : explain polygons that have `peak_x` and `peak_y`, as our leads do, at that pixel.
    allow_unlike : go on even if the values do not look like those that the model was fitted to.

    Returns
    -------
    An `Explanation`, whose `rows()` are the table.
    """
    outputs = Outputs.of(outputs, refusing=["model", *FORMAT])
    with run or Run() as run:
        if outputs.raster is not None:
            if not os.fspath(outputs.raster).lower().endswith(".csv"):
                raise PcaError(f"The table is written as CSV: end {outputs.raster} in .csv.")
            run.files.claim(outputs.raster)
        whole = read_any_model(model, run)
        counts = _counts(whole, components, outputs, run)
        places, crs = _places(points, crs, id_field, at_peaks, run)
        if len(places) * sum(counts) * len(whole.bands) > MAX_ROWS:
            raise PcaError(
                f"{len(places):,} points, {sum(counts)} components and {len(whole.bands)} bands "
                f"make more than {MAX_ROWS:,} rows: lower COMPONENTS, or select fewer points."
            )
        scene = scene_for_model(Imagery.of(imagery), whole, run)
        if not allow_unlike:
            _check_quantity(scene, whole, run)
        notes = []
        if not crs and (crs := unstated_crs(positions(places), scene.grid)):
            notes.append("POINTS has no CRS, and was read as longitude and latitude (WGS 84).")
            run.feedback.info(notes[-1])
        stage = run.stages(**{str(n): 1 for n in range(len(counts) + 1)})
        parts: list[Part] = []
        for part, count in zip(whole.linear_parts(), filter(None, counts)):
            stage(str(len(parts)))
            with closing(Probe(scene, part, whole)) as probe:
                parts.append(Part(part, count, _spectra(probe, scene, places, crs, run)))
        explanation = Explanation(whole, places, parts, notes)
        _check_some_meet(explanation)
        for sentence in explanation.missing():
            run.feedback.warn(sentence)
        if outputs.raster is not None:
            write_csv(outputs.raster, explanation.columns, explanation.rows(), run)
        return explanation


def _counts(whole: FittedModel, components: int, outputs: Outputs, run: Run) -> list[int]:
    """How many components of each linear part are explained."""
    if components and outputs.components:
        raise PcaError("COMPONENTS is given twice, once in the outputs: give it once.")
    first, wanted = read_model(whole, run), components or outputs.components
    sizes = np.array([part.component_count for part in whole.linear_parts()])
    check_keep(wanted, outputs.variance, int(sizes.sum()))
    if outputs.variance is not None:
        wanted = first.count_to_keep(variance=outputs.variance)
    return np.clip((wanted or sizes.sum()) - sizes.cumsum() + sizes, 0, sizes).tolist()


def _places(
    points: PlacesLike, crs: str, id_field: str, at_peaks: bool, run: Run
) -> tuple[list[Place], str]:
    if isinstance(points, (str, os.PathLike)):
        run.files.protect([points])
        features, stated = read_features(points)
        places, crs = list(places_of(features, id_field, at_peaks)), crs or stated
    elif id_field:
        raise PcaError("ID_FIELD names a field of a file, but POINTS is a list: leave it out.")
    else:
        places = [its if isinstance(its, Polygon) else Point(*its) for its in points]
    if not places:
        raise PcaError("POINTS has no features: choose a layer with points, or select some.")
    return places, crs


def _check_quantity(scene: Scene, whole: FittedModel, run: Run) -> None:
    if isinstance(whole, Model) and longest_filled_gap(whole):  # no pixel may have every date
        seen = Pixels.of(sample_of(scene, whole, 0, run).values).moments()
        if seen.count > 1:
            check_same_quantity(whole.moments, seen, scene.stack.stored[0].file.name)
    else:
        with Engine(scene, run) as engine:
            check_quantity(engine, whole)


def _spectra(
    probe: Probe, scene: Scene, places: Sequence[Place], crs: str, run: Run
) -> list[Spectrum | str]:
    spectra: list[Spectrum | str] = [_NO_GEOMETRY] * len(places)
    pixels = pixels_at(scene.grid, positions(places), crs)
    # Neighbours in turn, so that a compressed block is decoded once for all its points.
    blocks = np.nan_to_num(pixels) // scene.stack.stored[0].file.block
    for done, index in enumerate(np.lexsort(blocks.T)):
        run.progress(done / len(places))
        place = places[index]
        if isinstance(place, Polygon):
            area = Area([place.wkb], crs, parameter="POINTS")
            spectra[index] = probe.region(area, run.check_cancelled)
        elif not np.isnan(place.x + place.y):
            spectra[index] = probe.pixel(*pixels[index])
    return spectra


def _check_some_meet(explanation: Explanation) -> None:
    if all(isinstance(its, str) and its != NO_DATA for its in explanation.parts[0].spectra):
        x, y = positions(explanation.places[:1])[0]
        first = "" if np.isnan(x + y) else f" (the first is at x {x:.10g}, y {y:.10g})"
        raise PcaError(
            f"Nothing in POINTS lies on the raster{first}: set the layer's CRS, and check that x "
            "is the longitude or easting and y the latitude or northing."
        )
