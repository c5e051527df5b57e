"""pca:mosaic."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..jobs.mosaic import mosaic
from ..ui import styles
from ..ui.report.pages.mosaic import mosaic_page
from ..ui.translation import tr
from .common import parameters as p
from .common.base import PREPARATION, Algorithm, Declaration
from .common.call import Call
from .parameter_groups import imagery, outputs, reports


class MosaicScenes(Algorithm):
    ID = "mosaic"
    PAGE = "mosaic"
    TITLE = tr("Join scenes into one mosaic")
    GROUP = PREPARATION
    TAGS = tr("mosaic, merge, seam, balance, flight lines, tiles, neighbours, cloud")
    HELP = tr(
        "Joins neighbouring scenes with the same bands into one raster. Use it before PCA or "
        "alteration mapping when your area does not fit in one scene.\n\n"
        "The first scene keeps its values, pixel size and CRS. The others are balanced to it on "
        "unchanged ground where they overlap. Earlier scenes lie on top, but their clouds give way "
        "to clear pixels. The report shows how large a step remains at each seam."
    )

    def declare(self) -> Iterator[Declaration]:
        yield p.rasters(
            "INPUT",
            tr("Scenes, the best one first"),
            tr("One multiband raster for each scene. They may differ in CRS and pixel size."),
        )
        yield p.flag(
            "BALANCE",
            tr("Balance the scenes to the first"),
            tr("Gives each band of each scene the gain and offset that make the overlaps agree."),
            True,
        )
        yield p.features(
            "AREA",
            tr("Area of interest"),
            tr("Polygons in any CRS. Only the pixels inside are written."),
            p.SourceType.TypeVectorPolygon,
            optional=True,
        )
        yield from map(p.advanced, (imagery.bands(), *imagery.grid_options()[:2]))
        yield from outputs.format_options()
        yield p.raster_output(
            "OUTPUT",
            tr("Mosaic"),
            tr("Float32 bands with their names and wavelengths."),
            optional=False,
        )
        yield from reports.report()

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        result = mosaic(
            imagery.read(call),
            outputs.read(call, counted=False),
            balance=call.flag("BALANCE"),
            run=call.run,
        )
        style = styles.composite(result.raster, styles.true_colour(result.bands))
        call.present("OUTPUT", style, imagery.title(call, tr("mosaic")))
        reports.write(call, lambda: mosaic_page(result))
        return {}
