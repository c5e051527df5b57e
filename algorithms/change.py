"""pca:change."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..core.methods.change.components import METHODS
from ..core.methods.change.kinds import MOST_KINDS
from ..jobs.change.change import change
from ..raster.read.imagery import Imagery
from ..ui.translation import tr
from .common import parameters as p
from .common.base import CHANGE, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import change_outputs, imagery, labels, outputs

_POLYGON_COUNT = 20_000


class ChangeDetection(Algorithm):
    ID = "change"
    TITLE = tr("Change detection")
    GROUP = CHANGE
    PAGE = "change"
    LAYERS = ("CHANGE", "POLYGONS", "KINDS", "MAGNITUDE", "OUTPUT", "NORMALIZED")
    TAGS = tr(
        "change detection, IR-MAD, MAD, selective, stacked, multitemporal, difference, "
        "normalization, accuracy, kappa"
    )
    HELP = tr(
        "Finds what changed between two dates. They may differ in sensor, grid, gain and offset, "
        "and lie a few pixels apart. What is the same all over the scene is not change. Clouds "
        "count as change unless they are masked.\n\n"
        "The map is 1 where the magnitude passes the threshold. Unchanged ground has a magnitude "
        "of about 1. The kinds tell changed pixels apart by how they changed, and the report gives "
        "the area and the spectra of each.\n\n"
        "Stable ground helps across seasons, and is needed if more than half of the scene changed."
    )

    def declare(self) -> Iterator[Declaration]:
        rasters_help = tr("One multiband raster or several rasters of the {} date, on any grid.")
        yield p.rasters("BEFORE", tr("Before"), rasters_help.format(tr("earlier")))
        yield p.rasters("AFTER", tr("After"), rasters_help.format(tr("later")))
        yield from _decision()
        area_help = tr("Polygons in any CRS. Pixels outside them are nodata on the map.")
        yield p.explained(imagery.area(), area_help)
        yield from _known_ground()
        yield from map(p.advanced, _options())
        clip_help = tr("Crops the rasters to AREA and MASK. Pixels outside are nodata either way.")
        for option in imagery.reading_options(ndvi=False):
            yield p.explained(option, clip_help) if option.name() == "CLIP" else option
        yield from (*outputs.format_options(), *change_outputs.declare())

    def execute(self, call: Call) -> dict[str, Any]:
        change_outputs.claim(call)
        count = call.integer("KIND_COUNT")
        result = change(
            imagery.read(call, "BEFORE"),
            Imagery(
                call.rasters("AFTER"),
                bands=call.text("AFTER_BANDS"),
                sensor=call.text("AFTER_SENSOR"),
            ),
            change_outputs.read(call),
            method=call.text("METHOD"),
            threshold=call.number("THRESHOLD"),
            min_patch=call.integer("MIN_PATCH"),
            smooth=call.flag("SMOOTH"),
            align=call.flag("ALIGN"),
            stable=call.area("STABLE"),
            samples=call.area("SAMPLES"),
            samples_field=call.text("SAMPLES_FIELD"),
            truth=labels.read(call, "TRUTH"),
            truth_field=call.text("TRUTH_FIELD"),
            kind_count=count if count or "KIND_TABLE" in call.destinations else None,
            polygon_count=call.integer("POLYGON_COUNT") if call.parameters.get("POLYGONS") else 0,
            run=call.run,
        )
        return change_outputs.present(call, result)


def _decision() -> list[p.Parameter]:
    return [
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


def _known_ground() -> list[p.Parameter]:
    polygons = p.SourceType.TypeVectorPolygon
    label_help = tr('Labels are 1 and 0, or "change" and "no change".')
    samples = p.features(
        "SAMPLES",
        tr("Samples of change and no change, to set the threshold"),
        tr("A few polygons of each, in place of THRESHOLD.") + f" {label_help}",
        polygons,
        optional=True,
    )
    return [
        p.features(
            "STABLE",
            tr("Ground known to be stable"),
            tr(
                "Polygons where nothing that matters changed. They show how ground differs between "
                "the dates without changing. The whole scene is still mapped."
            ),
            polygons,
            optional=True,
        ),
        labels.layer(
            "TRUTH",
            tr("Known change, to measure accuracy"),
            tr("A raster, polygons or points. They do not affect the map.") + f" {label_help}",
        ),
        labels.field("TRUTH"),
        p.advanced(samples),
        labels.field("SAMPLES"),
    ]


def _options() -> list[p.Parameter]:
    bands_help = tr(
        "Positions, names or wavelengths in BEFORE; their partners in AFTER are found. Empty: "
        "every reflective band that has a partner."
    )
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
        p.explained(imagery.bands(), bands_help),
        p.text(
            "AFTER_BANDS",
            tr("Bands of the later date, in the order of BANDS"),
            tr("Pairs the bands by hand. Empty: by wavelength, else by name, else by position."),
        ),
        imagery.sensor("AFTER_SENSOR", tr("Sensor of the later date, if it is another")),
        p.flag(
            "ALIGN",
            tr("Remove a shift between the dates"),
            tr("Moves the later date onto the earlier one, by up to 12 pixels."),
            default=True,
        ),
        p.flag(
            "SMOOTH",
            tr("Smooth the magnitude"),
            tr("Averages weak change over 3 x 3 pixels, which removes most speckle."),
            default=True,
        ),
        p.integer(
            "KIND_COUNT",
            tr("Kinds of change (0: automatic)"),
            tr("Up to {}. 0: as many as clearly differ, up to six.").format(MOST_KINDS),
        ),
        p.integer(
            "POLYGON_COUNT",
            tr("Most polygons to write"),
            tr("POLYGONS holds up to this many patches, the largest first."),
            _POLYGON_COUNT,
            1,
        ),
    ]
