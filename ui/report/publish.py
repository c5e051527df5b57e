"""Writing a page as one HTML file, and its figures as files for a paper."""

from __future__ import annotations

import base64
import gc
import io
import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from ...core.errors import Cancelled
from ...raster.credentials import without_secrets
from ...raster.engine.run import Run
from ...raster.resources import render
from ...raster.write.staging import PathLike
from .figures.canvas import house_style, keep_texts_plain
from .page import Page, Picture, Section, Text

_SCREEN_DPI, _PRINT_DPI = 105, 300
_log = logging.getLogger(__name__)


def write_report(
    page: Page, report: PathLike | None, figures: PathLike | None = None, run: Run | None = None
) -> None:
    """Write `report`, and each figure as SVG and PNG into the folder `figures`.

    A figure that cannot be drawn is left out. The report and the log say which, and why.
    """
    with run or Run() as run, _without_collecting():
        if figures is not None:
            run.files.claim_folder(figures)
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


def load_drawing_early() -> None:
    """Importing matplotlib takes as long as a small PCA, so it is begun while a dialog is open."""
    if "matplotlib.figure" not in sys.modules and find_spec("matplotlib"):
        threading.Thread(target=import_module, args=["matplotlib.figure"], daemon=True).start()


@contextmanager
def _without_collecting() -> Iterator[None]:
    """matplotlib makes so many objects that Python would search all of QGIS's for garbage."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _drawn(picture: Picture, for_print: bool) -> dict[str, bytes]:
    from matplotlib.backends.backend_svg import FigureCanvasSVG
    from matplotlib.figure import Figure

    with house_style():
        size = picture.width, picture.height
        figure = Figure(size, _SCREEN_DPI, constrained_layout=not picture.laid_out)
        picture.draw(figure)
        keep_texts_plain(figure)
        # No date or maker, so that the same run gives the same bytes.
        anonymous = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        svg, png = io.BytesIO(), io.BytesIO()
        FigureCanvasSVG(figure).print_svg(svg, metadata=anonymous)  # savefig would draw it twice
        if not for_print:
            return {"svg": svg.getvalue()}
        figure.savefig(png, format="png", dpi=_PRINT_DPI, metadata={"Software": None})
        return {"svg": svg.getvalue(), "png": png.getvalue()}
