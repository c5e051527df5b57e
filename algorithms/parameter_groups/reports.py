"""The parameters for the report and its tables."""

from __future__ import annotations

from collections.abc import Callable

from ...core.model.linear import Model
from ...jobs.common.csv_tables import write_contributions, write_matrices
from ...ui.report.page import Page
from ...ui.report.publish import page_or_apology, write_report
from ...ui.sentences import unit_warning
from ...ui.translation import tr
from ..common import parameters as p
from ..common.call import Call


def report() -> list[p.Parameter]:
    return [
        p.file_output(
            "REPORT",
            tr("Report"),
            tr("One HTML file that explains the result. It works offline and prints."),
            p.HTML,
        ),
        p.advanced(
            p.folder_output(
                "FIGURES",
                tr("Folder for figures"),
                tr("Each figure of the report as SVG and as a 300 dpi PNG."),
            )
        ),
    ]


def tables(by_default: bool = False) -> list[p.Parameter]:
    return [
        p.file_output(
            "TABLE",
            tr("Contribution table"),
            tr("CSV: each band's weight, loading, correlation and contribution per component."),
            p.CSV,
            by_default,
        ),
        p.advanced(
            p.folder_output(
                "MATRICES",
                tr("Folder for matrices"),
                tr("The variance table, eigenvectors, covariance and correlation as CSV files."),
            )
        ),
    ]


def claim(call: Call) -> None:
    """Check these destinations before the long work."""
    for name, path in call.destinations.items():
        if name in ("FIGURES", "MATRICES"):
            call.run.files.claim_folder(path)
        elif name in ("REPORT", "TABLE"):
            call.run.files.claim(path)


def write(call: Call, page: Callable[[], Page], model: Model | None = None) -> None:
    """Write those that were asked for. `page` is not called unless it is needed."""
    wanted = call.destinations
    if model and (warning := unit_warning(model)):
        call.run.feedback.warn(warning)
    if model and "TABLE" in wanted:
        write_contributions(model, wanted["TABLE"], call.run)
    if model and "MATRICES" in wanted:
        write_matrices(model, wanted["MATRICES"], call.run)
    if "REPORT" in wanted or "FIGURES" in wanted:
        composed = page_or_apology(page, call.run)
        write_report(composed, wanted.get("REPORT"), wanted.get("FIGURES"), call.run)
