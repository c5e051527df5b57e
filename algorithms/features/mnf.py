"""pca:mnf."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...jobs.features.mnf import mnf
from ...ui.report.pages.features.mnf import mnf_page
from ...ui.translation import tr
from ..common import extractor, imagery, outputs, reports
from ..common import parameters as p
from ..common.base import HYPERSPECTRAL, Algorithm, Declaration
from ..common.call import Call


class MinimumNoiseFraction(Algorithm):
    ID = "mnf"
    GROUP = HYPERSPECTRAL
    TITLE = tr("Minimum noise fraction (MNF)")
    TAGS = tr("hyperspectral, feature extraction, noise, signal-to-noise, SNR, denoise, NAPC")
    HELP = tr(
        "Components in order of signal-to-noise ratio rather than variance. Use it when some bands "
        "are much noisier than others, or to remove noise with the inverse transform.\n\n"
        "Noise is measured from the differences between pixels side by side, and has a variance "
        "of 1 in every component. Components with an SNR below 1 are mostly noise."
    )

    def declare(self) -> Iterator[Declaration]:
        uniform = p.features(
            "NOISE_AREA",
            tr("Uniform area for the noise"),
            tr(
                "Polygons over an even surface, such as water, so that texture is not taken for "
                "noise. They may lie outside AREA and MASK. Empty: all pixels that count."
            ),
            p.SourceType.TypeVectorPolygon,
            optional=True,
        )
        return extractor.declarations([uniform])

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        result = mnf(
            imagery.read(call),
            outputs.read(call),
            noise_area=call.area("NOISE_AREA"),
            run=call.run,
        )
        reports.write(call, lambda: mnf_page(result.model, result.preview), result.model)
        return outputs.present(call, result, imagery.title(call, tr("MNF")))
