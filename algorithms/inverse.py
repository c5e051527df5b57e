"""pca:inverse."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..jobs.common.models import read_model
from ..jobs.inverse import inverse
from ..ui import styles
from ..ui.translation import tr
from .common import parameters as p
from .common.base import INTERPRETATION, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import imagery, outputs


class Inverse(Algorithm):
    PAGE = "pca"
    ID = "inverse"
    TITLE = tr("Inverse transform")
    GROUP = INTERPRETATION
    TAGS = tr("backward, restore, rotate back, denoise, filter, eigenvector")
    HELP = tr(
        "Turns component images back into bands, with their names and wavelengths. Use it after "
        "filtering or editing components, or to leave noisy ones out.\n\n"
        "Components are recognised by band or file names such as PC2, else by their order. A "
        "component that is absent counts as its mean. With all of them, the result equals the "
        "original input."
    )

    def declare(self) -> Iterator[Declaration]:
        yield p.rasters(
            "INPUT",
            tr("Component images"),
            tr("All or some of the components that the model made, in one raster or several."),
        )
        yield outputs.model_input()
        yield p.text(
            "KEEP",
            tr("Components to use, such as 1-3"),
            tr("Empty: all that the input holds."),
        )
        yield from outputs.format_options()
        yield p.raster_output(
            "OUTPUT",
            tr("Restored bands"),
            tr("The model's bands in their own units, with NaN as nodata."),
            optional=False,
        )

    def execute(self, call: Call) -> dict[str, Any]:
        model = read_model(call.text("MODEL"), call.run)
        restored = inverse(
            call.rasters("INPUT"),
            model,
            outputs.read(call, counted=False),
            keep=call.text("KEEP"),
            run=call.run,
        )
        style = styles.composite(restored, styles.true_colour(model.bands))
        call.present("OUTPUT", style, imagery.title(call, tr("restored")))
        return {}
