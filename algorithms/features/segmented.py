"""pca:segmented."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...jobs.features.segmented import segmented
from ...ui.report.pages.features.segmented import segmented_page
from ...ui.translation import tr
from ..common import parameters as p
from ..common.base import HYPERSPECTRAL, Algorithm, Declaration
from ..common.call import Call
from ..parameter_groups import extractor, imagery, outputs, reports


class SegmentedPca(Algorithm):
    PAGE = "hyperspectral"
    ID = "segmented"
    GROUP = HYPERSPECTRAL
    TITLE = tr("Segmented PCA")
    TAGS = tr("hyperspectral, feature extraction, segments, blocks, correlation, spectral range")
    HELP = tr(
        "PCA within each block of highly correlated bands, with all features ranked by variance. "
        "Use it on hyperspectral imagery, where one bright part of the spectrum would otherwise "
        "dominate every leading component.\n\n"
        "Each feature is named by its spectral range. Features of different segments may be "
        "correlated. The report draws the segments on the correlation matrix."
    )

    def declare(self) -> Iterator[Declaration]:
        segments = p.text(
            "SEGMENTS",
            tr("Segments, such as 1-35,36-100 or 400-700nm,701-1340nm"),
            tr(
                "One range of input positions, names or wavelengths per segment; other bands are "
                "left out. Empty: found from the correlation matrix."
            ),
        )
        return extractor.declarations([segments])

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        result = segmented(
            imagery.read(call), outputs.read(call), segments=call.text("SEGMENTS"), run=call.run
        )
        reports.write(call, lambda: segmented_page(result.model, result.preview), result.model)
        return outputs.present(call, result, imagery.title(call, tr("segmented PCA")))
