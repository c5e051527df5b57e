"""A job's log, progress and cancelling, through Processing."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsApplication, QgsProcessingFeedback

from ...raster.engine.run import Feedback


class ProcessingFeedback(Feedback):
    def __init__(self, feedback: QgsProcessingFeedback) -> None:
        self._feedback = feedback

    def info(self, message: str) -> None:
        self._feedback.pushInfo(message)

    def warn(self, message: str) -> None:
        self._feedback.pushWarning(message)

    def table(self, lines: Sequence[str]) -> None:
        in_dialog = QgsApplication.platform() == "desktop"  # whose log collapses spaces
        for line in lines:
            self._feedback.pushConsoleInfo(line.replace(" ", "\u00a0") if in_dialog else line)

    def progress(self, fraction: float) -> None:
        self._feedback.setProgress(100 * fraction)

    def cancelled(self) -> bool:
        return bool(self._feedback.isCanceled())
