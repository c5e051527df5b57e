"""One run of a job: its log, its progress, its cancelling, and its scratch and unfinished files."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Sequence

from ...core.errors import Cancelled, PcaError
from ..write.staging import Staging
from .spool import Spool

_MOST_THREADS = 8
_log = logging.getLogger("raster_pca")


class Feedback:
    """Writes to the `raster_pca` logger. Override it to show progress or to cancel."""

    def info(self, message: str) -> None:
        _log.info(message)

    def warn(self, message: str) -> None:
        _log.warning(message)

    def table(self, lines: Sequence[str]) -> None:
        """Lines whose columns are aligned with spaces."""
        for line in lines:
            self.info(line)

    def progress(self, fraction: float) -> None:
        """Called with a value that rises from 0 to 1."""

    def cancelled(self) -> bool:
        return False


class Run:
    """Used in a `with` statement: outputs appear at its end, all of them or none.

    Jobs enter the run that they are given, so only the outermost `with` publishes.
    """

    def __init__(
        self, feedback: Feedback | None = None, threads: int = 0, command: str = ""
    ) -> None:
        self.feedback = feedback or Feedback()
        self.threads = threads or min(_cores(), _MOST_THREADS)
        self.command = command
        self.files = Staging()
        self.spool = Spool()
        self.done = 0.0
        self._depth = 0

    def __enter__(self) -> Run:
        self._depth += 1
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, _trace: object) -> None:
        self._depth -= 1
        self.spool.reset()  # no job needs what another has kept
        if self._depth:
            return
        files, self.files = self.files, Staging()
        try:
            if kind is None:
                self.advance(1)
                files.commit()
        finally:
            files.clean_up()
            self.done = 0.0
        if isinstance(error, MemoryError):
            raise PcaError("Out of memory: close other programs or use fewer BANDS.") from error
        if isinstance(error, ModuleNotFoundError) and (error.name or "").startswith("scipy"):
            raise PcaError("This method needs scipy, which this QGIS lacks: install it.") from error

    def advance(self, fraction: float) -> None:
        """Report progress, which never moves back, and stop if the user has cancelled."""
        if self.feedback.cancelled():
            raise Cancelled
        if fraction > self.done:
            self.done = fraction
            self.feedback.progress(fraction)

    def progress_until(self, until: float) -> Callable[[float], None]:
        """For a computation that reports the share of itself that is done."""
        start = self.done
        return lambda share: self.advance(start + (until - start) * share)


def _cores() -> int:
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(allowed) or os.cpu_count() or 1
