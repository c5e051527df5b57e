"""pca:mnf."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...core.methods.noise.estimate import NOISES
from ...jobs.features.mnf import mnf
from ...ui.report.pages.features.mnf import mnf_page
from ...ui.translation import tr
from ..common import parameters as p
from ..common.base import HYPERSPECTRAL, Algorithm, Declaration
from ..common.call import Call
from ..parameter_groups import extractor, imagery, outputs, reports


class MinimumNoiseFraction(Algorithm):
    PAGE = "hyperspectral"
    ID = "mnf"
    GROUP = HYPERSPECTRAL
    TITLE = tr("Minimum noise fraction (MNF)")
    TAGS = tr("hyperspectral, feature extraction, noise, signal-to-noise, SNR, denoise, NAPC")
    HELP = tr(
        "Components in order of signal-to-noise ratio rather than variance. Use it when some bands "
        "are much noisier than others, or when the scene has stripes. To remove the noise, use "
        "Reconstruct.\n\n"
        "A band's noise is what the other bands cannot predict, so texture is not taken for noise. "
        "Noise has a variance of 1 in every component, and components with an SNR below 1 are "
        "mostly noise."
    )

    def declare(self) -> Iterator[Declaration]:
        dark_frame = p.optional_raster(
            "NOISE_RASTER",
            tr("Dark frame"),
            tr(
                "An image taken with the shutter closed, with the input's bands and units. All "
                "that varies in it is noise. Empty: the noise is estimated from the input."
            ),
        )
        noise = p.choice(
            "NOISE",
            tr("Estimate of the noise"),
            tr(
                "auto: what the other bands cannot predict, and stripes. differences: between "
                "pixels side by side, as in most other software; it takes texture for noise."
            ),
            NOISES,
        )
        uniform = p.features(
            "NOISE_AREA",
            tr("Uniform area for the noise"),
            tr(
                "Polygons over an even surface, such as water. The differences between their "
                "pixels are then the noise. They may lie outside AREA and MASK."
            ),
            p.SourceType.TypeVectorPolygon,
            optional=True,
        )
        return extractor.declarations(advanced=[noise, uniform, dark_frame])

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        result = mnf(
            imagery.read(call),
            outputs.read(call),
            noise=call.text("NOISE"),
            noise_area=call.area("NOISE_AREA"),
            noise_raster=call.raster("NOISE_RASTER"),
            run=call.run,
        )
        reports.write(call, lambda: mnf_page(result.model, result.preview), result.model)
        return outputs.present(call, result, imagery.title(call, tr("MNF")))
