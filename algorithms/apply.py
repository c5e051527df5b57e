"""pca:apply."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..core.errors import PcaError
from ..jobs.apply import apply
from ..ui import styles
from ..ui.translation import tr
from .common import parameters as p
from .common.base import INTERPRETATION, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import imagery, outputs


class Apply(Algorithm):
    PAGE = "pca"
    ID = "apply"
    TITLE = tr("Apply a model")
    GROUP = INTERPRETATION
    TAGS = tr("transform, project, forward, saved model, mosaic, eigenvector")
    HELP = tr(
        "Computes a saved model's components for other imagery. Use it to make several scenes or "
        "dates comparable: with one model, the same surface has the same tone in all of them.\n\n"
        "It also takes a classifier's model, and then writes the same classes.\n\n"
        "Bands are matched by wavelength, name or date, so their order does not matter; only bands "
        "with none of these are taken in order. The log shows the pairing. Input with another unit "
        "or offset than the model's, such as raw DN for reflectance, is refused."
    )

    def declare(self) -> Iterator[Declaration]:
        yield from (imagery.inputs(), outputs.model_input(), imagery.bands())
        yield from outputs.how_many()
        yield p.advanced(imagery.area())
        yield from imagery.reading_options(ndvi=False)
        yield imagery.allow_unlike()
        yield from (*outputs.format_options(), outputs.components(optional=False))
        yield from outputs.counts()

    def execute(self, call: Call) -> dict[str, Any]:
        given = imagery.read(call)
        if (given.area or given.mask) and not given.clip:
            raise PcaError(
                "AREA and MASK would have no effect, since no statistics are taken: set CLIP to "
                "write only their pixels, or leave them out."
            )
        result = apply(
            given,
            call.text("MODEL"),
            outputs.read(call),
            allow_unlike=call.flag("ALLOW_UNLIKE"),
            run=call.run,
        )
        if result.transform.palette:
            entries = [
                styles.Entry(number, tr("Class {}").format(number), colour)
                for number, colour in enumerate(result.transform.palette, 1)
            ]
            call.present("OUTPUT", styles.classes(entries), imagery.title(call, tr("classes")))
            return {}
        return outputs.present(call, result, imagery.title(call, tr("components")))
