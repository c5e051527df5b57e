"""The full report of any job's result."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...core.errors import PcaError
from ...core.methods.ica import ICA
from ...core.methods.mnf import MNF
from ...core.methods.osp import OSP
from ...core.methods.pursuit import PURSUIT
from ...core.methods.segmented import SEGMENTED
from ...core.model.linear import Model
from ...jobs.alteration.alteration_map import AlterationMap
from ...jobs.change.result import ChangeResult
from ...jobs.classify.classify import Classification
from ...jobs.contributions import Contributions
from ...jobs.decorrelate import Stretch
from ...jobs.detection.anomaly import AnomalyResult
from ...jobs.detection.detect import Detection
from ...jobs.explanation import Explanation
from ...jobs.mosaic import Mosaic
from ...jobs.pca import PcaResult
from ...jobs.reconstruct import Reconstruction
from ...jobs.table import Scored
from ...jobs.timeseries import Series
from ...raster.engine.preview import Preview
from ...raster.engine.run import Run
from ...raster.write.staging import PathLike
from .page import Page
from .pages.alteration.page import alteration_page
from .pages.change.page import change_page
from .pages.classify import classification_page
from .pages.contributions import contributions_page
from .pages.detection import anomaly_page, detection_page
from .pages.explain import explain_page
from .pages.features.ica import ica_page
from .pages.features.mnf import mnf_page
from .pages.features.osp import osp_page
from .pages.features.pursuit import pursuit_page
from .pages.features.segmented import segmented_page
from .pages.model import model_page
from .pages.mosaic import mosaic_page
from .pages.pca import pca_page
from .pages.reconstruction import reconstruction_page
from .pages.series import series_page
from .pages.stretch import stretch_page
from .pages.table import table_page
from .publish import write_report

_BY_RESULT: dict[type, Callable[[Any], Page]] = {
    AlterationMap: alteration_page,
    AnomalyResult: anomaly_page,
    ChangeResult: change_page,
    Classification: classification_page,
    Contributions: contributions_page,
    Detection: detection_page,
    Explanation: explain_page,
    Mosaic: mosaic_page,
    PcaResult: pca_page,
    Reconstruction: reconstruction_page,
    Scored: table_page,
    Series: series_page,
    Stretch: stretch_page,
}
_BY_METHOD: dict[str, Callable[[Model, Preview | None], Page]] = {
    ICA: ica_page,
    MNF: mnf_page,
    OSP: osp_page,
    PURSUIT: pursuit_page,
    SEGMENTED: segmented_page,
}


def report(
    result: object,
    path: PathLike | None,
    figures: PathLike | None = None,
    *,
    run: Run | None = None,
) -> None:
    """Write the same report as the job's algorithm does.

    Parameters
    ----------
    result : what a job returned, or a linear model. A model alone has no images to show.
    path : the HTML file.
    figures : a folder for each figure as SVG and PNG.
    """
    write_report(page_of(result), path, figures, run)


def page_of(result: object) -> Page:
    if type(result) in _BY_RESULT:
        return _BY_RESULT[type(result)](result)
    model = getattr(result, "model", result)
    if not isinstance(model, Model):
        raise PcaError(
            f"This result ({type(result).__name__}) has no report: give the result of a job that "
            "fits something, or a linear model."
        )
    return _BY_METHOD.get(model.method, model_page)(model, getattr(result, "preview", None))
