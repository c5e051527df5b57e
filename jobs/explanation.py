"""What pca:explain finds, and its table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..core.bands.band import listing
from ..core.model.contract import FittedModel
from ..core.model.contributions import terms
from ..core.model.linear import Model
from ..raster.read.probe import Spectrum
from .common.places import Place, Polygon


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


class RegionTerm(NamedTuple):
    """A `Term` of a mean spectrum, then the pixels behind it and their standard deviations."""

    point_id: object
    component: int
    band: int
    band_name: str
    value: float | None
    mean: float
    weight: float
    term: float | None
    score: float | None
    pixels: int
    value_sd: float | None
    score_sd: float | None


@dataclass(frozen=True)
class Part:
    """One set of components. Most models are a single part."""

    model: Model
    component_count: int
    spectra: Sequence[Spectrum | str]  # per place, its spectrum or why there is none


@dataclass(frozen=True)
class Explanation:
    model: FittedModel
    places: Sequence[Place]
    parts: Sequence[Part]
    notes: Sequence[str] = ()

    @property
    def has_regions(self) -> bool:
        return any(isinstance(place, Polygon) for place in self.places)

    @property
    def columns(self) -> tuple[str, ...]:
        return (RegionTerm if self.has_regions else Term)._fields

    def rows(self) -> Iterator[Term | RegionTerm]:
        """One per place, component and band. Components are numbered on through the parts."""
        kind, width = RegionTerm if self.has_regions else Term, len(self.columns)
        for index, place in enumerate(self.places):
            first = 1
            for part in self.parts:
                for component, *row in _rows(part, part.spectra[index]):
                    yield kind._make((place.id, first + component, *row)[:width])
                first += part.component_count

    def missing(self) -> list[str]:
        """A sentence for each reason that some places have no pixel."""
        ids: dict[str, list[object]] = {}
        for place, *spectra in zip(self.places, *(part.spectra for part in self.parts)):
            for reason in {its for its in spectra if isinstance(its, str)}:
                ids.setdefault(reason, []).append(place.id)
        what = "features" if self.has_regions else "points"
        return [
            f"{len(its)} of {len(self.places)} {what} {'is' if len(its) == 1 else 'are'} {reason} "
            f"({listing(its, 20)}): their values are empty."
            for reason, its in ids.items()
        ]


def _rows(part: Part, spectrum: Spectrum | str) -> Iterator[tuple[Any, ...]]:
    model, empty = part.model, [None] * len(part.model.bands)
    known = None if isinstance(spectrum, str) else spectrum
    values = known.values.tolist() if known else empty
    spreads = known.deviation.tolist() if known and known.deviation is not None else empty
    all_terms = terms(model, known.values) if known else None
    for index in range(part.component_count):
        its_terms = empty if all_terms is None else all_terms[index].tolist()
        score = None if all_terms is None else float(all_terms[index].sum())
        spread = None
        if known and known.score_deviation is not None:
            spread = float(known.score_deviation[index])
        columns = values, model.moments.mean.tolist(), model.eigenvectors[index].tolist(), its_terms
        pixels = known.pixels if known else 0
        for number, (band, sd, *numbers) in enumerate(zip(model.bands, spreads, *columns), 1):
            yield index, number, band.name, *numbers, score, pixels, sd, spread
