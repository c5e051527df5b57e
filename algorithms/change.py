"""pca:change."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingOutputNumber

from ..core.methods.change.components import METHODS
from ..jobs.change.change import ChangeOutputs, change
from ..raster.read.imagery import Imagery
from ..ui import change_styles, styles
from ..ui.report.pages.change import change_page
from ..ui.translation import tr
from .common import imagery, outputs, reports
from .common import parameters as p
from .common.base import CHANGE, Algorithm, Declaration
from .common.call import Call


class ChangeDetection(Algorithm):
    PAGE = "change"
    ID = "change"
    TITLE = tr("Change detection")
    GROUP = CHANGE
    TAGS = tr("change detection, IR-MAD, MAD, selective, stacked, multitemporal, difference")
    HELP = tr(
        "Finds what changed between two dates. They may differ in sensor, grid, gain and offset: "
        "bands are paired by wavelength, and what is the same all over the scene is not change. "
        "More than half of the ground must be unchanged. Clouds count as change unless masked."
        "\n\nThe mask is 1 where the magnitude passes the threshold. Unchanged ground has a "
        "magnitude of about 1. Colours in the components tell kinds of change apart, and the "
        "report says which bands drive each."
    )

    def declare(self) -> Iterator[Declaration]:
        rasters_help = tr("One multiband raster or several rasters of the {} date, on any grid.")
        yield p.rasters("BEFORE", tr("Before"), rasters_help.format(tr("earlier")))
        yield p.rasters("AFTER", tr("After"), rasters_help.format(tr("later")))
        yield from _decision()
        bands_help = tr(
            "Positions, names or wavelengths in BEFORE; their partners in AFTER are found. Empty: "
            "every reflective band that has a partner."
        )
        yield from (p.explained(imagery.bands(), bands_help), imagery.area())
        yield from map(p.advanced, _options())
        yield from imagery.reading_options(ndvi=False)
        yield from (*outputs.format_options(), outputs.components(), *_rasters())
        yield from (outputs.model_output(), *reports.report(), *reports.tables())
        for name, label in (
            ("THRESHOLD_USED", tr("Threshold used")),
            ("CHANGED_PIXELS", tr("Changed pixels")),
            ("CHANGED_PERCENT", tr("Changed share of the pixels compared (%)")),
            ("CHANGED_KM2", tr("Changed area (square kilometres)")),
        ):
            yield QgsProcessingOutputNumber(name, label)

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        wanted = call.destinations
        result = change(
            imagery.read(call, "BEFORE"),
            Imagery(call.rasters("AFTER"), bands=call.text("AFTER_BANDS")),
            ChangeOutputs(
                components=wanted.get("OUTPUT"),
                magnitude=wanted.get("MAGNITUDE"),
                change=wanted.get("CHANGE"),
                model=wanted.get("MODEL"),
                creation_options=outputs.read_creation_options(call),
                compress=call.flag("COMPRESS"),
            ),
            method=call.text("METHOD"),
            threshold=call.number("THRESHOLD"),
            min_patch=call.integer("MIN_PATCH"),
            smooth=call.flag("SMOOTH"),
            run=call.run,
        )
        reports.write(call, lambda: change_page(result), result.model)

        def present(name: str, style: str, what: str) -> None:
            if name in wanted:
                call.present(name, style, imagery.title(call, what, "AFTER"))

        if result.components:
            style = change_styles.components(result.components, result)
            present("OUTPUT", style, tr("{} components").format(result.model.method))
        ramp = styles.ramp(change_styles.magnitude_entries(result))
        present("MAGNITUDE", ramp, tr("change magnitude"))
        present("CHANGE", change_styles.mask(), tr("change"))
        return {
            "THRESHOLD_USED": result.threshold,
            "CHANGED_PIXELS": result.tally.changed,
            "CHANGED_PERCENT": result.tally.percent,
            "CHANGED_KM2": result.changed_km2,
        }


def _decision() -> list[p.Parameter]:
    return [
        p.choice(
            "METHOD",
            tr("Method"),
            tr(
                "IR-MAD is the most accurate. Stacked PCA also shows what stayed the same. "
                "Selective PCA gives one change image per band."
            ),
            METHODS,
        ),
        p.number(
            "THRESHOLD",
            tr("Threshold on the magnitude (empty: automatic)"),
            tr("Pixels above it have changed. The report's histogram helps to choose one."),
            0,
            1e9,
        ),
        p.integer(
            "MIN_PATCH",
            tr("Smallest patch of change, in pixels (0: any)"),
            tr("Smaller patches become no change. Pixels that touch at a corner are one patch."),
        ),
    ]


def _options() -> list[p.Parameter]:
    return [
        p.text(
            "AFTER_BANDS",
            tr("Bands of the later date, in the order of BANDS"),
            tr("Pairs the bands by hand. Empty: by wavelength, else by name, else by position."),
        ),
        p.flag(
            "SMOOTH",
            tr("Smooth the magnitude"),
            tr("Averages weak change over 3 x 3 pixels, which removes most speckle."),
            default=True,
        ),
    ]


def _rasters() -> list[p.Parameter]:
    return [
        p.raster_output(
            "MAGNITUDE",
            tr("Magnitude"),
            tr("How far each pixel is from no change, in units of the noise of unchanged ground."),
        ),
        p.raster_output("CHANGE", tr("Change"), tr("1: changed. 0: not changed. 255: no data.")),
    ]
