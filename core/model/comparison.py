"""Which components of two analyses are the same, whatever their signs and order."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..bands.band import Band, listing, name_key
from ..bands.matching import pair_bands
from ..errors import PcaError
from ..tables.eigen_table import EigenTable
from .linear import Model

ALIKE_DEGREES = 15


@dataclass(frozen=True)
class Pair:
    ours: int
    theirs: int
    inverted: bool
    swapped: bool  # they stand at different places in the two orders
    degrees: float  # between the two directions, signs aside

    @property
    def alike(self) -> bool:
        return self.degrees <= ALIKE_DEGREES

    @property
    def verdict(self) -> str:
        if not self.alike:
            return "differs"
        faults = ["swapped"] * self.swapped + ["inverted"] * self.inverted
        return " and ".join(faults) or "matches"


@dataclass(frozen=True, eq=False)
class Comparison:
    ours: EigenTable
    theirs: EigenTable
    their_vectors: np.ndarray  # unit length, in our order of bands
    band_rule: str
    pairs: Sequence[Pair]  # in our order; a component without a partner has none


def compare(ours: EigenTable, theirs: EigenTable) -> Comparison:
    order, rule = band_order(ours.bands, ours.name, theirs)
    their_vectors = theirs.unit_vectors[:, order]
    cosines = ours.unit_vectors @ their_vectors.T
    closeness = np.abs(cosines)
    pairs = []
    for _ in range(min(cosines.shape)):  # the closest two first
        row, column = map(int, np.unravel_index(closeness.argmax(), closeness.shape))
        degrees = float(np.degrees(np.arccos(min(closeness[row, column], 1))))
        swapped = ours.numbers[row] != theirs.numbers[column]
        pairs.append(Pair(row, column, bool(cosines[row, column] < 0), swapped, degrees))
        closeness[row] = closeness[:, column] = -1
    return Comparison(ours, theirs, their_vectors, rule, sorted(pairs, key=lambda pair: pair.ours))


def with_signs_of(reference: EigenTable, model: Model) -> Model:
    """Negate each component that points away from its nearest one in `reference`."""
    comparison = compare(EigenTable.of(model, "this PCA"), reference)
    inverted = [pair.ours for pair in comparison.pairs if pair.inverted]
    negated = listing([model.labels[index] for index in inverted]) or "none"
    notes = [
        f"Signs follow {reference.name} (bands paired by {comparison.band_rule}); "
        f"negated: {negated}. {reference.orientation}".strip()
    ]
    swapped = [
        f"{model.labels[pair.ours]} is its {reference.labels[pair.theirs]}"
        for pair in comparison.pairs
        if pair.alike and pair.swapped
    ]
    unlike = [model.labels[pair.ours] for pair in comparison.pairs if not pair.alike]
    notes += [f"The order differs from {reference.name}: {listing(swapped)}."] if swapped else []
    notes += [f"Nothing in {reference.name} is close to {listing(unlike)}."] if unlike else []
    return model.flipped(inverted).noted(*notes)


def band_order(bands: Sequence[Band], name: str, theirs: EigenTable) -> tuple[list[int], str]:
    """Where `theirs` has each of the bands of `name`, and how that was told."""
    if len(bands) != len(theirs.bands):
        raise PcaError(
            f"{theirs.name} has {len(theirs.bands)} bands, but {name} has {len(bands)} "
            f"({listing([band.name for band in bands])}): use the same bands in both."
        )
    our_numbers, their_numbers = _band_numbers(bands), _band_numbers(theirs.bands)
    counting = [str(number) for number in range(1, len(bands) + 1)]
    spectral = all(band.wavelength_nm for band in (*bands, *theirs.bands))
    # Papers write TM1, "Band 1" or just 1 for B1; a plain count is only a position.
    same_numbers = sorted(our_numbers) == sorted(set(their_numbers)) and "" not in our_numbers
    if same_numbers and not spectral and (their_numbers != counting or bands[0].code):
        return [their_numbers.index(number) for number in our_numbers], "band number"
    return pair_bands(bands, theirs.bands, ordered_by_user=True)


def _band_numbers(bands: Sequence[Band]) -> list[str]:
    found = (re.fullmatch(r"\D*(\d+a?)", name_key(band.code or band.name)) for band in bands)
    return [number[1] if number else "" for number in found]
