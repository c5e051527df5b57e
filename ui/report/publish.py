"""Writing a page as one HTML file, and its figures as files for a paper."""

from __future__ import annotations

import base64
import io
from importlib.util import find_spec
from pathlib import Path

from ...raster.engine.run import Run
from ...raster.resources import render
from ...raster.write.staging import PathLike
from .figures.canvas import house_style
from .page import Page, Picture

_SCREEN_DPI, _PRINT_DPI = 130, 300


def write_report(
    page: Page, report: PathLike | None, figures: PathLike | None = None, run: Run | None = None
) -> None:
    """Write `report`, and each figure as SVG and PNG into the folder `figures`."""
    with run or Run() as run:
        pictures = [i for part in page.sections for i in part.items if isinstance(i, Picture)]
        if not find_spec("matplotlib"):
            run.feedback.warn("This QGIS has no matplotlib, so the report has no figures.")
            pictures = []
        run.stages(figures=1)("figures")
        images = {}
        for index, picture in enumerate(pictures):
            run.progress(index / len(pictures))
            drawn = _drawn(picture, for_print=figures is not None)
            images[picture.name] = base64.b64encode(drawn["svg"]).decode()
            for extension, content in drawn.items() if figures is not None else ():
                with run.files.writing(
                    Path(figures or "", f"{picture.name}.{extension}")
                ) as staged:
                    staged.write_bytes(content)
        if report is not None:
            with run.files.writing(report) as staged:
                staged.write_text(render("report.html", page=page, images=images), "utf-8")


def _drawn(picture: Picture, for_print: bool) -> dict[str, bytes]:
    from matplotlib.figure import Figure

    with house_style():
        figure = Figure((picture.width, picture.height), constrained_layout=True)
        picture.draw(figure)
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
