"""Writing a page as one HTML file, and its figures as files for a paper."""

from __future__ import annotations

import base64
import io
import logging
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from ...core.errors import Cancelled
from ...raster.credentials import without_secrets
from ...raster.engine.run import Run
from ...raster.resources import render
from ...raster.write.staging import PathLike
from .figures.canvas import house_style, keep_texts_plain
from .page import Page, Picture, Section, Text

_SCREEN_DPI, _PRINT_DPI = 130, 300
_log = logging.getLogger(__name__)


def write_report(
    page: Page, report: PathLike | None, figures: PathLike | None = None, run: Run | None = None
) -> None:
    """Write `report`, and each figure as SVG and PNG into the folder `figures`.

    A figure that cannot be drawn is left out. The report and the log say which, and why.
    """
    with run or Run() as run:
        pictures = [i for part in page.sections for i in part.items if isinstance(i, Picture)]
        images, missing = {}, {}
        if not find_spec("matplotlib"):
            run.feedback.warn("This QGIS has no matplotlib, so the report has no figures.")
            missing = {picture.name: "this QGIS has no matplotlib" for picture in pictures}
            pictures = []
        run.stages(figures=1)("figures")
        for index, picture in enumerate(pictures):
            run.progress(index / len(pictures))
            try:
                drawn = _drawn(picture, for_print=figures is not None)
            except Exception as error:  # whatever it is, it must not cost the run its results
                missing[picture.name] = reason = _reason(error)
                run.feedback.warn(f'The figure "{picture.name}" is missing: {reason}.')
                continue
            images[picture.name] = base64.b64encode(drawn["svg"]).decode()
            for extension, content in drawn.items() if figures is not None else ():
                with run.files.writing(
                    Path(figures or "", f"{picture.name}.{extension}")
                ) as staged:
                    staged.write_bytes(content)
        if report is not None:
            with run.files.writing(report) as staged:
                html = render("report.html", page=page, images=images, missing=missing)
                staged.write_text(html, "utf-8")


def page_or_apology(compose: Callable[[], Page], run: Run) -> Page:
    """The page, or else one that says why there is none, so that the run keeps its results."""
    try:
        return compose()
    except Cancelled:
        raise
    except Exception as error:
        apology = f"The report is empty: {_reason(error)}. The other outputs are complete."
        run.feedback.warn(apology)
        return Page("Raster PCA", "No report", [Section("Fault", [Text(apology, "warning")])])


def _reason(error: Exception) -> str:
    _log.debug("Part of a report failed", exc_info=error)
    said = " ".join(without_secrets(str(error)).split()).rstrip(".")
    return f"making it failed with {type(error).__name__} ({said})"


def _drawn(picture: Picture, for_print: bool) -> dict[str, bytes]:
    from matplotlib.figure import Figure

    with house_style():
        figure = Figure((picture.width, picture.height), constrained_layout=True)
        picture.draw(figure)
        keep_texts_plain(figure)
        files = {}
        for extension in ("svg", "png") if for_print else ("svg",):
            buffer = io.BytesIO()
            dpi = _PRINT_DPI if extension == "png" else _SCREEN_DPI
            figure.savefig(buffer, format=extension, dpi=dpi, metadata=_metadata(extension))
            files[extension] = buffer.getvalue()
        return files


def _metadata(extension: str) -> dict[str, None]:
    """No date or maker, so that the same run gives the same bytes."""
    keys = ("Creator", "Date", "Format", "Type") if extension == "svg" else ("Software",)
    return dict.fromkeys(keys)
