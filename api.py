"""Jobs on file paths, for scripts. They need GDAL but not QGIS."""

from .core.errors import Cancelled, PcaError
from .core.model import Model
from .core.model_file import load_model, save_model
from .core.samples import Reading
from .raster.area import Area
from .raster.bare_ground import Masking
from .raster.findings import Anomalies
from .raster.imagery import Imagery
from .raster.jobs.apply import apply
from .raster.jobs.change import ChangeOutputs, change
from .raster.jobs.classify import classify
from .raster.jobs.crosta import alteration, crosta
from .raster.jobs.decorrelate import decorrelate
from .raster.jobs.explain import explain
from .raster.jobs.extract import Outputs, Result
from .raster.jobs.ica import ica
from .raster.jobs.inverse import inverse
from .raster.jobs.merge import merge
from .raster.jobs.mnf import mnf
from .raster.jobs.osp import osp
from .raster.jobs.pca import pca
from .raster.jobs.pursuit import pursuit
from .raster.jobs.reconstruct import reconstruct
from .raster.jobs.segmented import segmented
from .raster.jobs.stack import stack
from .raster.jobs.table import table
from .raster.jobs.timeseries import timeseries
from .raster.run import Feedback, Run
from .raster.source import Source
from .ui.report.csv_tables import write_contributions, write_matrices
from .ui.report.model_page import model_page
from .ui.report.publish import write_report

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
    "alteration",
    "apply",
    "change",
    "classify",
    "crosta",
    "decorrelate",
    "explain",
    "ica",
    "inverse",
    "load_model",
    "merge",
    "mnf",
    "model_page",
    "osp",
    "pca",
    "pursuit",
    "reconstruct",
    "save_model",
    "segmented",
    "stack",
    "table",
    "timeseries",
    "write_contributions",
    "write_matrices",
    "write_report",
]
