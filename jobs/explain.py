"""Each band's part in the scores of chosen pixels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.bands.band import listing
from ..core.errors import PcaError
from ..core.model.contributions import terms
from ..core.model.linear import Model
from ..raster.engine.engine import Engine
from ..raster.engine.run import Run
from ..raster.read.imagery import Imagery, ImageryLike
from ..raster.read.probe import Probe
from .apply import check_quantity, scene_for_model
from .common.models import ModelLike, read_model

MAX_ROWS = 20_000_000
_NO_GEOMETRY = "without a geometry"


class Point(NamedTuple):
    id: object
    x: float  # NaN for a feature without a geometry
    y: float


class Term(NamedTuple):
    """One row of the table. Where the point has no pixel, its value, term and score are None."""

    point_id: object
    component: int
    band: int
    band_name: str
    value: float | None
    mean: float
    weight: float
    term: float | None
    score: float | None


@dataclass(frozen=True)
class Explanation:
    model: Model
    component_count: int
    points: Sequence[Point]
    spectra: Sequence[np.ndarray | str]  # per point, the model's x or why there is none

    def rows(self) -> Iterator[Term]:
        model = self.model
        for point, spectrum in zip(self.points, self.spectra):
            known = not isinstance(spectrum, str)
            values = np.asarray(spectrum if known else np.full(len(model.bands), None))
            parts = terms(model, values) if known else np.full(model.weights.shape, None)
            for component, its_terms in enumerate(parts[: self.component_count]):
                score = float(its_terms.sum()) if known else None
                columns = (values, model.moments.mean, model.eigenvectors[component], its_terms)
                for index, numbers in enumerate(zip(*(column.tolist() for column in columns))):
                    name = model.bands[index].name
                    yield Term._make((point.id, component + 1, index + 1, name, *numbers, score))

    def missing(self) -> list[str]:
        """A sentence for each reason that some points have no pixel."""
        reasons = [spectrum if isinstance(spectrum, str) else "" for spectrum in self.spectra]
        ids = {
            reason: [point.id for point, its in zip(self.points, reasons) if its == reason]
            for reason in filter(None, reasons)
        }
        return [
            f"{len(its)} of {len(self.points)} points {'is' if len(its) == 1 else 'are'} {reason} "
            f"({listing(its, 20)}): their values are empty."
            for reason, its in ids.items()
        ]


def explain(
    imagery: ImageryLike,
    model: ModelLike,
    points: Sequence[tuple[object, float, float]],
    *,
    crs: str = "",
    components: int = 0,
    run: Run | None = None,
) -> Explanation:
    """`points` are (id, x, y) in `crs`, by default the raster's own."""
    with run or Run() as run:
        model = read_model(model, run)
        count = model.count_to_keep(components)
        if not points:
            raise PcaError("POINTS has no features: choose a layer with points, or select some.")
        if len(points) * count * len(model.bands) > MAX_ROWS:
            raise PcaError(
                f"{len(points):,} points, {count} components and {len(model.bands)} bands make "
                f"more than {MAX_ROWS:,} rows: lower COMPONENTS, or select fewer points."
            )
        scene = scene_for_model(Imagery.of(imagery), model, run)
        with Engine(scene, run) as engine:
            check_quantity(engine, model)
        run.stages(read=1, report=1)("read")
        located = [Point(*point) for point in points]
        spectra: list[np.ndarray | str] = [_NO_GEOMETRY] * len(located)
        with closing(Probe(scene, model)) as probe:
            pixels = probe.pixels_at(np.array([point[1:] for point in located], float), crs)
            # Neighbours in turn, so that a compressed block is decoded once for all its points.
            blocks = pixels // scene.stack.stored[0].file.block
            for done, index in enumerate(np.lexsort(blocks.T)):
                run.progress(done / len(located))
                if not np.isnan(located[index].x):
                    spectra[index] = probe.spectrum(*pixels[index])
        explanation = Explanation(model, count, located, spectra)
        for sentence in explanation.missing():
            run.feedback.warn(sentence)
        return explanation
