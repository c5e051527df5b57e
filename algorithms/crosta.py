"""pca:crosta and pca:alteration."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingOutputBoolean, QgsProcessingOutputNumber

from ..jobs.alteration.crosta import alteration, crosta
from ..jobs.alteration.presets import target_names
from ..jobs.alteration.tables import write_target_contributions, write_target_matrices
from ..jobs.alteration.target_scores import GUIDED, TEXTBOOK
from ..ui import alteration_styles, styles
from ..ui.report.pages.alteration.page import alteration_page
from ..ui.translation import tr
from .common import parameters as p
from .common.base import GEOLOGY, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import anomalies, imagery, outputs, reports

_CAUTION = tr(
    "Dense vegetation and water are left out of the statistics and the anomalies. Mask clouds "
    "beforehand. An anomaly is a lead to check in the field, not a mineral identification."
)


class Crosta(Algorithm):
    PAGE = "alteration"
    LAYERS = ("POLYGONS", "ANOMALIES", "GUIDED", "OUTPUT")
    ID = "crosta"
    TITLE = tr("Map one mineral group (Crosta)")
    GROUP = GEOLOGY
    TAGS = tr("crosta, fpcs, alteration, hydroxyl, clay, iron oxide, mineral, exploration, aster")
    HELP = (
        tr(
            "Maps one mineral group by the Crosta technique. It takes the four bands that suit the "
            "target, finds the principal component with opposite weights where the target reflects "
            "and absorbs, and turns it so that the target is bright.\n\n"
            "That component is the textbook result. The guided score measures the target's own "
            "absorption, and the anomalies and the ranked leads come from it. Ground without the "
            "target gives few or none, and a single mineral must fit better than its rivals."
        )
        + f"\n\n{_CAUTION}"
    )

    def declare(self) -> Iterator[Declaration]:
        yield imagery.inputs()
        yield p.choice(
            "TARGET",
            tr("Target"),
            tr(
                "Single minerals need ASTER, WorldView-3 or hyperspectral data, and stand for "
                "groups. custom uses BANDS, REFLECTS and ABSORBS."
            ),
            target_names(),
        )
        yield from (imagery.sensor(), imagery.area())
        yield from map(p.advanced, (imagery.bands(), *_choice_options()))
        yield from anomalies.options()
        yield p.raster_output(
            "OUTPUT",
            tr("Chosen component"),
            tr("The textbook result, turned so that the target is bright."),
        )
        yield p.raster_output(
            "GUIDED",
            tr("Guided score"),
            tr("Depth of the absorption, in standard deviations above the mean of bare ground."),
        )
        yield from anomalies.results()
        yield QgsProcessingOutputNumber("COMPONENT_USED", tr("Component used"))
        yield QgsProcessingOutputBoolean("NEGATED", tr("Whether it was negated"))

    def execute(self, call: Call) -> dict[str, Any]:
        anomalies.claim(call)
        target = call.text("TARGET")
        result = crosta(
            imagery.read(call),
            outputs.read(call, counted=False),
            target=target,
            reflects=call.text("REFLECTS"),
            absorbs=call.text("ABSORBS"),
            component=call.integer("COMPONENT"),
            standardize=call.flag("STANDARDIZE"),
            guided=call.destinations.get("GUIDED"),
            anomalies=anomalies.read(call),
            masking=anomalies.masking(call),
            run=call.run,
        )
        selection = result.findings[0].selection
        if result.raster:
            title = imagery.title(call, f"{target} {selection.chosen.label}")
            call.present("OUTPUT", styles.grey(result.raster), title)
        if result.guided:
            title = imagery.title(call, tr("{} guided").format(target))
            call.present("GUIDED", alteration_styles.guided(), title)
        anomalies.present(call, result, target)
        reports.write(call, lambda: alteration_page(result), selection.model)
        return {"COMPONENT_USED": selection.chosen.index + 1, "NEGATED": selection.chosen.negated}


class Alteration(Algorithm):
    PAGE = "alteration"
    LAYERS = ("POLYGONS", "ANOMALIES", "OUTPUT")
    ID = "alteration"
    TITLE = tr("Alteration map (hydroxyl and iron oxide)")
    GROUP = GEOLOGY
    TAGS = tr(
        "crosta, fpcs, alteration, hydroxyl, clay, iron oxide, gossan, exploration, composite"
    )
    HELP = (
        tr(
            "Maps hydroxyl minerals and iron oxide together by the Crosta technique. Use it for a "
            "first look at a scene of exposed rock.\n\n"
            "The composite has hydroxyl (H) in red, both (H+F) in green and iron oxide (F) in "
            "blue: orange ground is high in hydroxyl, blue in iron oxide, and white in both. The "
            "anomalies, in the same colours, mark where an absorption is real and stands out. The "
            "leads are their ranked outlines: start with H1 and F1."
        )
        + f"\n\n{_CAUTION}"
    )

    def declare(self) -> Iterator[Declaration]:
        yield from (
            imagery.inputs(),
            imagery.sensor(),
            imagery.area(),
            p.advanced(imagery.bands()),
        )
        yield p.advanced(
            p.choice(
                "COMPOSITE",
                tr("Scores in the composite"),
                tr("textbook: the chosen components. guided: the guided scores."),
                [TEXTBOOK, GUIDED],
            )
        )
        yield from anomalies.options()
        yield p.raster_output(
            "OUTPUT", tr("Alteration composite"), tr("H, H+F and F, shown in red, green and blue.")
        )
        yield from anomalies.results()

    def execute(self, call: Call) -> dict[str, Any]:
        anomalies.claim(call)
        result = alteration(
            imagery.read(call),
            outputs.read(call, counted=False),
            standardize=call.flag("STANDARDIZE"),
            composite=call.text("COMPOSITE"),
            anomalies=anomalies.read(call),
            masking=anomalies.masking(call),
            run=call.run,
        )
        if result.raster:
            title = imagery.title(
                call, tr("alteration (orange hydroxyl, blue iron oxide, white both)")
            )
            call.present("OUTPUT", alteration_styles.composite(result), title)
        anomalies.present(call, result, tr("alteration"))
        if "TABLE" in call.destinations:
            write_target_contributions(result, call.destinations["TABLE"], call.run)
        if "MATRICES" in call.destinations:
            write_target_matrices(result, call.destinations["MATRICES"], call.run)
        reports.write(call, lambda: alteration_page(result))
        return {}


def _choice_options() -> list[p.Parameter]:
    written = tr("Some of BANDS, written in the same way: positions count the input's bands.")
    return [
        p.text("REFLECTS", tr("Bands where a custom target reflects"), written),
        p.text("ABSORBS", tr("Bands where a custom target absorbs"), written),
        p.integer(
            "COMPONENT",
            tr("Component to use (0: by the rule)"),
            tr("Overrides the choice. It is still turned so that the target is bright."),
        ),
    ]
