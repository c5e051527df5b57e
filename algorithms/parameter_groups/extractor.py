"""The dialog that PCA and the feature extractors share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...ui.translation import tr
from ..common import parameters as p
from ..common.base import Declaration
from . import imagery, outputs, reports


def declarations(
    own: Sequence[p.Parameter] = (),
    advanced: Sequence[p.Parameter] = (),
    destinations: Sequence[p.Parameter] = (),
    *,
    estimated: bool = False,
) -> Iterator[Declaration]:
    """The arguments are the method's own. `estimated`: 0 components means an estimate, not all."""
    yield from (imagery.inputs(), imagery.bands(), imagery.area(), *own)
    yield from outputs.how_many(tr("an estimated number") if estimated else "")
    yield from map(p.advanced, advanced)
    yield from imagery.reading_options()
    yield from (*outputs.format_options(), outputs.components(), *destinations)
    yield from (outputs.model_output(), *reports.report(), *reports.tables(), *outputs.counts())


def seed() -> p.Parameter:
    return p.integer(
        "SEED",
        tr("Random seed"),
        tr("Chooses the sample of pixels and the start. The same seed gives the same result."),
    )
