"""pca:detect."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingParameterField

from ..core.methods.detection.choice import METHODS
from ..jobs.common.spectra import FILE_FILTER
from ..jobs.detection.detect import detect
from ..ui.detection import best_style, scores_style
from ..ui.report.pages.detection import detection_page
from ..ui.translation import tr
from .common import parameters as p
from .common.base import MATERIALS, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import imagery, outputs, reports


class Detect(Algorithm):
    ID = "detect"
    TITLE = tr("Find given materials")
    GROUP = MATERIALS
    PAGE = "detection"
    LAYERS = ("BEST", "OUTPUT")
    TAGS = tr(
        "target detection, spectral library, ACE, matched filter, spectral angle mapper, SAM, "
        "spectral feature fitting, minerals"
    )
    HELP = tr(
        "Finds the pixels that are like given spectra. The spectra come from a table, an ENVI "
        "spectral library, or polygons or a mask on the image itself.\n\n"
        "It writes a score for each spectrum, and one map of the best match, with 0 where nothing "
        "fits. Spectra from a laboratory need an image of surface reflectance.\n\n"
        "The report lays each reference over the spectrum of what was found: check there that the "
        "shapes agree."
    )

    def declare(self) -> Iterator[Declaration]:
        yield imagery.inputs()
        yield from _references()
        yield p.choice(
            "METHOD",
            tr("Method"),
            tr(
                "auto fits absorption features for laboratory spectra of minerals, and otherwise "
                "uses adaptive, which suits both rare targets and common covers. ace, matched "
                "filter and angle (its cosine) are the textbook methods."
            ),
            METHODS,
        )
        threshold = p.number(
            "THRESHOLD",
            tr("Lowest score of a match"),
            tr("In the unit of the scores: a cosine for angle. Empty: the method's own."),
            -1,
            100,
        )
        yield from map(p.advanced, (threshold, imagery.bands(), imagery.area()))
        yield from (*imagery.reading_options(), *outputs.format_options())
        yield p.raster_output(
            "OUTPUT", tr("Scores"), tr("A Float32 band per spectrum, high where a pixel is alike.")
        )
        yield p.raster_output(
            "BEST", tr("Best match"), tr("The number of the best spectrum, from 1; 0 for none.")
        )
        yield from reports.report()

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        result = detect(
            imagery.read(call),
            outputs.read(call, counted=False),
            spectra=call.text("SPECTRA") or None,
            names=call.text("NAMES"),
            regions=call.area("REGIONS"),
            regions_field=call.text("REGIONS_FIELD"),
            region_mask=call.raster("REGION_MASK"),
            method=call.text("METHOD"),
            threshold=call.number("THRESHOLD"),
            best=call.destinations.get("BEST"),
            run=call.run,
        )
        reports.write(call, lambda: detection_page(result))
        if "OUTPUT" in call.destinations:
            call.present("OUTPUT", scores_style(result), imagery.title(call, tr("scores")))
        if "BEST" in call.destinations:
            call.present("BEST", best_style(result), imagery.title(call, tr("best match")))
        return {}


def _references() -> Iterator[p.Parameter]:
    yield p.input_file(
        "SPECTRA",
        tr("Spectra to look for"),
        tr("A table or an ENVI spectral library. It is resampled to the image's bands."),
        FILE_FILTER,
        optional=True,
    )
    yield p.text(
        "NAMES",
        tr("Only these spectra, such as alunite, kaolinite"),
        tr("Names or parts of names, separated by commas. Empty: all of them."),
    )
    yield p.features(
        "REGIONS",
        tr("Or polygons or points that show the materials"),
        tr("The mean spectrum of the features of each label is looked for."),
        p.SourceType.TypeVectorAnyGeometry,
        optional=True,
    )
    field = QgsProcessingParameterField(
        "REGIONS_FIELD", tr("Field with their labels"), None, "REGIONS", optional=True
    )
    yield p.explained(field, tr("Empty: a field with a name such as class, or the only field."))
    yield p.optional_raster(
        "REGION_MASK",
        tr("Or a raster that shows the materials"),
        tr("Each whole number but 0 is one material. The inspector saves a selection like this."),
    )
