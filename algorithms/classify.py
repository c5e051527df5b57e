"""pca:classify."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from qgis.core import QgsProcessingOutputNumber

from ..core.colours import class_colours
from ..core.methods.classify.mixture_features import DEFAULT_FEATURES, MOST_FEATURES
from ..core.methods.classify.mixture_fit import MOST_CLASSES
from ..jobs.classify.classify import DEFAULT_CLASSES, Classification, classify
from ..ui import styles
from ..ui.report.figures.classify import CONFIDENCE_RANGE
from ..ui.report.pages.classify import classification_page
from ..ui.translation import tr
from .common import parameters as p
from .common.base import MATERIALS, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import imagery, labels, outputs, reports

_VIRIDIS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")


class Classify(Algorithm):
    PAGE = "classification"
    ID = "classify"
    TITLE = tr("Unsupervised classification (ICA mixture)")
    LAYERS = ("OUTPUT", "CONFIDENCE")
    GROUP = MATERIALS
    TAGS = tr("cluster, land cover, k-means, isodata, mixture model, confusion matrix, kappa")
    HELP = tr(
        "Groups pixels into classes without training data. Give it raw bands, which it reduces "
        "to principal components, or the output of any feature extractor.\n\n"
        "Each class is modelled as a mixture of independent sources that need not be Gaussian. A "
        "pixel's neighbours count as evidence, as far as the scene's classes form patches.\n\n"
        "Classes are numbered from the largest down. Name them from their mean spectra in the "
        "report. Given known classes, the report also has the confusion matrix, kappa and area "
        "estimates. Apply the saved model to give another scene the same classes."
    )

    def declare(self) -> Iterator[Declaration]:
        yield imagery.inputs()
        yield p.integer(
            "CLASSES",
            tr("Number of classes"),
            tr("2 to {}. Ask for a few more than the covers that you expect.").format(MOST_CLASSES),
            DEFAULT_CLASSES,
            2,
        )
        yield from (imagery.bands(), imagery.area())
        yield labels.layer(
            "TRUTH",
            tr("Known classes, to measure accuracy"),
            tr(
                "Labelled polygons or points, or a raster of whole numbers with 0 or nodata where "
                "unlabelled. It does not affect the classes."
            ),
        )
        yield labels.field("TRUTH")
        yield from map(p.advanced, _options())
        yield from (*imagery.reading_options(), *outputs.format_options())
        yield p.raster_output(
            "OUTPUT", tr("Classes"), tr("A paletted Byte raster: classes from 1, and 0 as nodata.")
        )
        yield p.raster_output(
            "CONFIDENCE",
            tr("Confidence"),
            tr("The model's probability of each pixel's class, from 0 to 1."),
            by_default=False,
        )
        yield from (outputs.model_output(), *reports.report())
        yield QgsProcessingOutputNumber("CLASS_COUNT", tr("Number of classes that hold pixels"))
        yield from labels.accuracy_outputs()

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        result = classify(
            imagery.read(call),
            outputs.read(call, counted=False),
            classes=call.integer("CLASSES"),
            confidence=call.destinations.get("CONFIDENCE"),
            truth=labels.read(call, "TRUTH"),
            truth_field=call.text("TRUTH_FIELD"),
            components=call.integer("COMPONENTS"),
            context=call.flag("CONTEXT"),
            seed=call.integer("SEED"),
            run=call.run,
        )
        reports.write(call, lambda: classification_page(result))
        if "OUTPUT" in call.destinations:
            call.present("OUTPUT", _class_style(result), imagery.title(call, tr("classes")))
        if "CONFIDENCE" in call.destinations:
            call.present("CONFIDENCE", _confidence_style(), imagery.title(call, tr("confidence")))
        filled = int((result.map.sizes > 0).sum())
        return {"CLASS_COUNT": filled, **labels.accuracy(result.assessment)}


def _options() -> list[p.Parameter]:
    return [
        p.integer(
            "COMPONENTS",
            tr("Features to classify (0: up to {})").format(DEFAULT_FEATURES),
            tr(
                "How many principal components of raw bands, or leading features of an "
                "extractor's output, to use: at most {}."
            ).format(MOST_FEATURES),
        ),
        p.flag(
            "CONTEXT",
            tr("Use neighbouring pixels"),
            tr("Off: each pixel is classed by its own spectrum alone, which is noisier."),
            True,
        ),
        p.integer("SEED", tr("Random seed"), tr("The same seed gives the same classes.")),
    ]


def _class_style(result: Classification) -> str:
    sizes = result.map.sizes
    label = tr("Class {number} ({share:.1f}%)")
    return styles.classes(
        [
            styles.Entry(
                number, label.format(number=number, share=100 * size / sizes.sum()), colour
            )
            for number, (size, colour) in enumerate(zip(sizes, class_colours(len(sizes))), 1)
        ]
    )


def _confidence_style() -> str:
    low, high = CONFIDENCE_RANGE
    values = [low + (high - low) * step / (len(_VIRIDIS) - 1) for step in range(len(_VIRIDIS))]
    return styles.ramp([styles.Entry(v, f"{v:g}", colour) for v, colour in zip(values, _VIRIDIS)])
