"""Jobs on file paths, for scripts. They need GDAL but not QGIS."""

import inspect

try:
    from osgeo import gdal  # noqa: F401
except ImportError as error:
    raise ImportError(
        "raster_pca.api needs GDAL's Python bindings: install them with `conda install -c "
        "conda-forge gdal` or `apt install python3-gdal`, or use the Python that comes with QGIS. "
        "raster_pca.core.arrays works on numpy arrays without them."
    ) from error

from .core.errors import Cancelled, PcaError
from .core.model.file import load_model, save_model
from .core.model.linear import Model
from .core.python_names import with_python_names
from .core.tables.samples import Reading
from .core.tables.spectra import Spectra
from .jobs.alteration.bare_ground import Masking
from .jobs.alteration.crosta import alteration, crosta
from .jobs.alteration.target_scores import Anomalies
from .jobs.apply import apply
from .jobs.change.change import change
from .jobs.change.outputs import ChangeOutputs
from .jobs.classify.classify import classify
from .jobs.common.csv_tables import write_contributions, write_matrices
from .jobs.common.extract import Result
from .jobs.common.outputs import Outputs
from .jobs.common.spectra import read_spectra
from .jobs.contributions import contributions
from .jobs.decorrelate import decorrelate
from .jobs.detection.anomaly import anomaly
from .jobs.detection.detect import detect
from .jobs.explain import explain
from .jobs.features.ica import ica
from .jobs.features.mnf import mnf
from .jobs.features.osp import osp
from .jobs.features.pursuit import pursuit
from .jobs.features.segmented import segmented
from .jobs.inverse import inverse
from .jobs.merge import merge
from .jobs.mosaic import mosaic
from .jobs.pca import pca
from .jobs.reconstruct import reconstruct
from .jobs.table import table
from .jobs.timeseries import timeseries
from .raster.engine.run import Feedback, Run
from .raster.geometry.area import Area
from .raster.read.imagery import Imagery
from .raster.read.source import Source
from .ui.report.any_report import report
from .ui.report.pages.model import model_page
from .ui.report.publish import write_report
from .ui.stacks import stack

__all__ = [
    "Anomalies",
    "Area",
    "Cancelled",
    "ChangeOutputs",
    "Feedback",
    "Imagery",
    "Masking",
    "Model",
    "Outputs",
    "PcaError",
    "Reading",
    "Result",
    "Run",
    "Source",
    "Spectra",
    "alteration",
    "anomaly",
    "apply",
    "change",
    "classify",
    "contributions",
    "crosta",
    "decorrelate",
    "detect",
    "explain",
    "ica",
    "inverse",
    "load_model",
    "merge",
    "mnf",
    "model_page",
    "mosaic",
    "osp",
    "pca",
    "pursuit",
    "read_spectra",
    "reconstruct",
    "report",
    "save_model",
    "segmented",
    "stack",
    "table",
    "timeseries",
    "write_contributions",
    "write_matrices",
    "write_report",
]


def _name_arguments_in_errors() -> None:
    bundles = Imagery, Outputs, Reading, Masking, Anomalies
    for name in __all__:
        job = globals()[name]
        if inspect.isfunction(job):
            globals()[name] = with_python_names(job, bundles)
            globals()[name].__module__ = __name__  # where pickle must look for it


_name_arguments_in_errors()
