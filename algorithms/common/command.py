"""The qgis_process line that repeats a call."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from qgis.core import QgsApplication

from ...ui.shell import command_line


def repeating(algorithm: str, settings: Sequence[str], unsaid: Sequence[str], shared: bool) -> str:
    """`unsaid` is what no line can say. A line that is to be `shared` names no folder."""
    program = _program().name if shared else str(_program())
    line = command_line([program, "run", f"pca:{algorithm}", "--", *settings])
    # Not a comment: neither cmd.exe nor the zsh of macOS takes a pasted # for one.
    remark = command_line(["echo", f"Also used, but not in this line: {'; '.join(unsaid)}"])
    return f"{line} && {remark}" if unsaid else line


def _program() -> Path:
    # OSGeo4W has a batch file for each package, and macOS keeps the program inside the app.
    batch_file = f"qgis_process-{Path(QgsApplication.prefixPath()).name}"
    if sys.platform == "win32" and shutil.which(batch_file):
        return Path(batch_file)
    beside = Path(QgsApplication.applicationDirPath())
    in_app = (
        (beside / "qgis_process", beside / "bin/qgis_process") if sys.platform == "darwin" else ()
    )
    return next(filter(Path.is_file, in_app), Path("qgis_process"))
