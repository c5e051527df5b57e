"""pca:osp."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem, QgsGeometry, QgsPointXY, QgsWkbTypes

from ...core.methods.osp import OspDetails
from ...core.model.linear import Model
from ...jobs.features.osp import osp
from ...ui.report.pages.features.osp import osp_page
from ...ui.translation import tr
from ..common import parameters as p
from ..common import sinks
from ..common.base import HYPERSPECTRAL, Algorithm, Declaration
from ..common.call import Call
from ..parameter_groups import extractor, imagery, outputs, reports


class OrthogonalSubspaceProjection(Algorithm):
    PAGE = "hyperspectral"
    ID = "osp"
    GROUP = HYPERSPECTRAL
    TITLE = tr("Orthogonal subspace projection (OSP)")
    TAGS = tr("hyperspectral, feature extraction, endmembers, targets, ATGP, pure pixels")
    HELP = tr(
        "Picks the brightest pixel, then again and again the pixel least like all earlier picks. "
        "Use it to find the distinct materials and the anomalies of a scene. Every valid pixel is "
        "examined.\n\n"
        "Each feature shows how much a pixel has of what its pick added. The picks are also saved "
        "as points with their spectra. Clouds and faulty pixels are picked early: mask them."
    )

    def declare(self) -> Iterator[Declaration]:
        points = sinks.declare(
            "POINTS",
            tr("Picked pixels"),
            tr("A point per pick, with its order, its column and row, and a field per band."),
            p.SourceType.TypeVectorPoint,
            optional=True,
        )
        return extractor.declarations(destinations=[points], estimated=True)

    def execute(self, call: Call) -> dict[str, Any]:
        reports.claim(call)
        sinks.claim(call, "POINTS")
        result = osp(imagery.read(call), outputs.read(call), run=call.run)
        _write_picks(call, result.model)
        reports.write(call, lambda: osp_page(result.model, result.preview), result.model)
        return outputs.present(call, result, imagery.title(call, tr("OSP")))


def _write_picks(call: Call, model: Model) -> None:
    types = {"pick": "integer", "column": "integer", "row": "integer", "residual": "double"}
    for band in model.bands:
        wavelength = f"_{band.wavelength_nm:.0f}nm" if band.wavelength_nm else ""
        types[f"b{band.number}{wavelength}"] = "double"
    details = OspDetails.of(model)
    picks = zip(details.points, details.spectra, details.columns, details.rows, details.residuals)
    rows = [
        ([number, *facts, *spectrum], point and QgsGeometry.fromPointXY(QgsPointXY(*point)))
        for number, (point, spectrum, *facts) in enumerate(picks, 1)
    ]
    crs = QgsCoordinateReferenceSystem.fromWkt(details.crs)
    sinks.write(call, "POINTS", sinks.fields(types), rows, QgsWkbTypes.Type.Point, crs)
